"""Demand from several exports as one matrix. The newest wins for each part and period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

import mgsm
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.periods import Grain

_DAILY = Grain("day")
_MOST_CELLS = 50_000_000
_SLACK = 0.1
"""Transactions may miss this share of a period at either end, or as long as they often pause."""


@dataclass(frozen=True)
class Table:
    """One file's, or several's together."""

    grain: Grain
    periods: pl.Series
    parts: pl.Series
    demand: pl.DataFrame
    """``part``, ``period`` and ``quantity``, with no row for a blank."""
    is_sparse: bool
    """Whether a blank is a zero wherever it stands."""
    label: str


def table_of(records: dict[str, pl.DataFrame], label: str) -> Table:
    periods, demand = records["periods"], records["demand"]
    grain = Grain(*periods.select("unit", "is_dated").row(0))
    demand = demand.group_by("part", "period").agg(pl.col("quantity").sum())
    place = pl.col("period").replace_strict(periods["period"], range(periods.height))
    gaps = (
        demand.with_columns(place)
        .group_by("part")
        .agg(pl.col("period").max() - pl.col("period").min() + 1 > pl.len())
    )
    has_zeros = periods["is_wide"][0] and (demand["quantity"] == 0).any()
    is_sparse = grain == _DAILY or (gaps["period"].any() and not has_zeros)
    parts = records["terms"]["part"]
    return Table(grain, periods["period"], parts, demand, is_sparse, label)


def in_one_grain(tables: Sequence[Table], unit: str | None, notes: list[str]) -> list[Table]:
    """Oldest first. Transactions are summed by the periods of the other tables, or by month."""
    fixed = {table.grain: table.label for table in tables if table.grain != _DAILY}
    daily = [table for table in tables if table.grain == _DAILY]
    grain = next(iter(fixed), Grain(unit or "month"))
    if len(fixed) > 1 or (daily and not grain.is_dated) or unit not in (None, grain.unit):
        found = ", ".join(sorted({f"{table.label} in {table.grain}" for table in tables}))
        wanted = f"{unit}s" if unit else "one kind of period"
        raise mgsm.InputError(
            f"the demand does not all come in {wanted}: {found}",
            remedy="Name the files of one kind, or remove the others.",
        )
    tables = [table for table in tables if table.grain != _DAILY]
    if daily:
        summed = _summed(combined(daily, notes), grain, bool(tables), notes)
        if len(summed.periods):
            tables.append(summed)
    return sorted(tables, key=_end)


def combined(tables: Sequence[Table], notes: list[str]) -> Table:
    if tables[0].grain == _DAILY:
        tables = _rejoined(tables, notes)
    *older, newest = sorted(tables, key=_end)
    demand, seen = newest.demand, [newest]
    for table in reversed(older):
        rows = table.demand.join(demand, ["part", "period"], "anti")
        for newer in seen:
            if newer.is_sparse and newer.periods[0] <= table.periods[-1]:
                is_known = pl.col("period").is_in(newer.periods.implode())
                rows = rows.filter(~(is_known & pl.col("part").is_in(newer.parts.implode())))
        demand = pl.concat([demand, rows])
        seen.append(table)
    periods = pl.concat(table.periods for table in tables).unique().sort()
    parts = pl.concat(table.parts for table in tables).unique(maintain_order=True)
    is_sparse = any(table.is_sparse for table in tables)
    return Table(newest.grain, periods, parts, demand, is_sparse, newest.label)


def as_matrix(table: Table, parts: pl.Series) -> Floats:
    """By period and part, with NaN for a blank."""
    if len(parts) * len(table.periods) > _MOST_CELLS:
        raise mgsm.InputError(
            f"{len(parts):,} parts in {len(table.periods):,} periods are too many",
            remedy="Look for a mistyped date, or take a longer --period.",
        )
    columns = parts.to_frame().with_row_index()
    rows = table.demand.join(columns, "part").filter(
        pl.col("period").is_in(table.periods.implode())
    )
    matrix = np.full((len(table.periods), len(parts)), np.nan, np.float32)
    matrix[table.periods.search_sorted(rows["period"]), rows["index"]] = rows["quantity"]
    return matrix


def _end(table: Table) -> int:
    return int(table.periods[-1])


def _rejoined(daily: Sequence[Table], notes: list[str]) -> list[Table]:
    """Where transactions were cut within a day, the export that goes on gets all of that day."""
    tables = sorted(daily, key=lambda table: (_end(table), table.periods[0]))
    for number in range(1, len(tables)):
        older, newer = tables[number - 1 : number + 1]
        if newer.periods[0] != (day := _end(older)) or newer.periods.equals(older.periods):
            continue
        cut = older.demand.filter(period=day)
        # An export that repeats the day has as much of each part, but for a few corrections.
        is_lacking = pl.col("quantity_right").fill_null(0).abs() < pl.col("quantity").abs()
        lacking = cut.join(newer.demand, ["part", "period"], "left").filter(is_lacking)
        if 2 * len(lacking) > len(cut):
            whole = pl.concat([cut, newer.demand]).group_by("part", "period").sum()
            tables[number] = replace(newer, demand=whole)
            notes.append(
                f"{newer.label} goes on within the day on which {older.label} ends: both count"
            )
    return tables


def _summed(days: Table, grain: Grain, has_others: bool, notes: list[str]) -> Table:
    """A period of which the transactions cover only a part would pass for a slump."""
    period = grain.containing(pl.col("period"))
    pauses = np.diff(days.demand["period"].unique().sort(), prepend=days.periods[0] - 1) - 1
    slack = max(_SLACK * grain.days, float(np.quantile(pauses, 0.95, method="higher")))
    slack = min(slack, grain.days / 3) if has_others else slack
    covered = days.periods.to_frame().group_by(period).len().sort("period")
    periods = covered["period"].to_list()
    partial = [
        each
        for each, count in covered.rows()
        if (grain.first_day(each + 1) - grain.first_day(each)).days - count > slack
    ]
    if partial and (has_others or len(periods) > max(len(partial), 2)):
        labels = " and ".join(map(grain.label, partial))
        notes.append(f"left out {labels}, which the transactions cover only in part")
        periods = [each for each in periods if each not in partial]
    demand = days.demand.group_by("part", period).agg(pl.col("quantity").sum())
    demand = demand.filter(pl.col("period").is_in(periods))
    return Table(
        grain, pl.Series("period", periods, pl.Int64), days.parts, demand, True, days.label
    )
