"""The parts that a command is about, with their terms and their demand by period."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

import mgsm
from mgsm.wording import some
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.ledger import demand_history
from mgsm_stock.ledger.books import Books
from mgsm_stock.ledger.demand_history import Table
from mgsm_stock.periods import DAYS, Grain

Files = Iterable[str | os.PathLike[str]]

_MANY_PARTS = 20
_ROUNDING = 0.1
"""A lead time is rounded up to whole periods, but 31 days are one month."""


@dataclass(frozen=True, eq=False)
class Catalogue:
    parts: pl.DataFrame
    """`TERMS` and each part's ``node``. Lead times are whole periods, and all have a price."""
    recorded: Floats
    """By period and part, with NaN for a blank."""
    is_sparse: bool
    grain: Grain
    periods: list[int]
    open_orders: pl.DataFrame
    today: date | None
    """The day after the last that any table knows of."""
    notes: list[str]

    def demand(self, cut: int | None = None) -> Floats:
        """As it looked at a cut: blanks between a part's entries are zeros, and the others stay."""
        is_given = ~np.isnan(recorded := self.recorded[:cut])
        is_sold = (is_given.cumsum(axis=0) > 0) & (is_given[::-1].cumsum(axis=0)[::-1] > 0)
        return np.where(is_sold, np.nan_to_num(recorded), recorded)

    def has_demand_before(self, cut: int) -> pl.Series:
        return pl.Series((self.recorded[:cut] > 0).sum(axis=0)) > 0

    def take(self, which: pl.Series) -> "Catalogue":
        return replace(
            self, parts=self.parts.filter(which), recorded=self.recorded[:, which.to_numpy()]
        )


def catalogue(books: Books, files: Files, lead_time: float | None, period: str | None) -> Catalogue:
    """Of the parts that some files name, up to those files' last period; or of all."""
    paths = {Path(file).expanduser().resolve() for file in files}
    asked = [p for p in books.pages if p.source.lies_in(paths)]
    if paths and not asked:
        remedy = "Add it with --as demand, stock or open-orders."
        raise mgsm.InputError("it is not among the store's tables", file=min(paths), remedy=remedy)
    parts, notes = books.terms, list[str]()
    if asked:
        parts = parts.filter(pl.col("part").is_in(pl.concat(p.parts for p in asked).implode()))
    pages = [page for page in books.pages if page.parts.is_in(parts["part"].implode()).any()]
    if not (given := [page.demand for page in pages if page.demand]):
        raise mgsm.InputError(
            "there is no demand for these parts",
            remedy="Give a table of it, by period or as dated transactions.",
        )
    tables = demand_history.in_one_grain(given, period, notes)
    table = demand_history.combined(tables, notes)
    own = [page.demand for page in asked if page.demand]
    if own and all(each.grain == table.grain for each in own):
        last = max(each.periods[-1] for each in own)
        table = replace(table, periods=table.periods.filter(table.periods <= last))
    periods, grain = table.periods.to_list(), table.grain
    if missing := periods[-1] - periods[0] + 1 - len(periods):
        notes.append(f"periods that no table has, and that are passed over: {missing:,}")

    number = pl.col("part").replace_strict(books.numbers, return_dtype=pl.String)
    parts = parts.with_columns(node="part", part=number)
    parts = parts.with_columns(
        _lead_times(parts, grain, len(periods), lead_time, notes), _prices(parts, notes)
    )
    recorded = _recorded(table, tables, parts, notes)
    days = [each.grain.first_day(each.periods[-1] + 1) for each in own or given if grain.is_dated]
    today = max([*days, *(page.as_of for page in pages if page.as_of)], default=None)
    return Catalogue(
        parts, recorded, table.is_sparse, grain, periods, books.open_orders, today, notes
    )


def _recorded(
    table: Table, tables: Sequence[Table], parts: pl.DataFrame, notes: list[str]
) -> Floats:
    """A part that no table of demand names has had none. One whose tables end early is unknown
    since, so its history is moved up to today."""
    nodes, numbers = parts["node"].rename("part"), parts["part"]
    matrix, lags = demand_history.as_matrix(table, nodes), np.full(len(nodes), -1)
    for each in tables:
        lags[nodes.is_in(each.parts.implode())] = (table.periods > each.periods[-1]).sum()
    if table.is_sparse:
        matrix = np.nan_to_num(matrix)
    elif (lags > 0).any():
        notes.append(f"{_some(numbers.filter(lags > 0))}: only an older table has the demand")
        for lag in np.unique(lags[lags > 0]):
            matrix[:, lags == lag] = np.roll(matrix[:, lags == lag], lag, axis=0)
    if (is_unnamed := lags < 0).any():
        matrix[:, is_unnamed] = 0
        notes.append(f"{_some(numbers.filter(is_unnamed))}: in no table of demand, so it is 0")
        plain = numbers.str.to_lowercase().str.strip_chars_start("0")
        if len(alike := numbers.filter(plain.is_duplicated() & pl.Series(is_unnamed))):
            notes.append(f"{_some(alike)}: another number differs only in case or leading zeros")
    if retired := (np.isnan(matrix[-1]) & ~np.isnan(matrix).all(axis=0)).sum():
        notes.append(f"parts whose last periods are blank, so no longer sold: {retired:,}")
    if matrix.shape[1] >= _MANY_PARTS and len(matrix) > 2 and not np.nan_to_num(matrix[-2:]).any():
        notes.append("the last periods have no demand; if they are yet to come, leave them blank")
    return matrix


def _lead_times(
    parts: pl.DataFrame, grain: Grain, history: int, default: float | None, notes: list[str]
) -> pl.Expr:
    missing = parts.filter(pl.col("lead_time").is_null())["part"]
    if default is None and len(missing):
        lack = "no part has a" if len(missing) == parts.height else f"{_some(missing)}: there is no"
        raise mgsm.InputError(
            f"{lack} lead time", remedy=f"Give one with --lead-time, in {grain.unit}s."
        )
    if default is not None and not 0 <= default < np.inf:
        raise mgsm.InputError("a lead time must be 0 or more")
    is_long = pl.col("lead_time") > max(history, 2 * DAYS["year"] / grain.days)
    if len(doubtful := parts.filter(is_long, pl.col("lead_time_unit").is_null())["part"]):
        raise mgsm.InputError(
            f"{_some(doubtful)}: the lead time has no unit, and in {grain.unit}s it is years long",
            remedy="Give the unit in its header, as in 'Lead time (days)'.",
        )
    if default is not None and len(missing) < parts.height:
        notes.append(
            f"--lead-time is used only for the parts that have none: {_some(missing)}"
            if len(missing)
            else "--lead-time has no effect, as the tables give every part its own"
        )
    if parts["lead_time"].count() > parts["lead_time_unit"].count():
        notes.append(f"lead times with no unit are taken as {grain.unit}s")
    elif grain.unit not in DAYS and parts["lead_time_unit"].count():
        notes.append("a period is taken to be a month")
    days = pl.col("lead_time_unit").replace_strict(
        DAYS, default=grain.days, return_dtype=pl.Float64
    )
    periods = (pl.col("lead_time") * days / grain.days).fill_null(default or 0)
    return (periods - _ROUNDING).ceil().clip(0).cast(pl.Int64)


def _prices(parts: pl.DataFrame, notes: list[str]) -> pl.Expr:
    price = pl.col("price")
    if 0 < (missing := parts["price"].null_count()) < parts.height:
        notes.append(f"parts with no price, which counts as 1: {missing:,}")
    # A free part would be worth stocking without end.
    return (
        price.replace(0, None)
        .fill_null(pl.when(price == 0).then(price.filter(price > 0).min()))
        .fill_null(1)
    )


def _some(parts: pl.Series) -> str:
    return f"part{'s' * (len(parts) > 1)} {some(parts, 3)}"
