"""All of a store's files together: each part's terms, its demand and its open orders."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

import mgsm
from mgsm import terms
from mgsm_stock import demand_history
from mgsm_stock.demand_history import Table
from mgsm_stock.estimates import Floats
from mgsm_stock.periods import DAYS, Grain
from mgsm_stock.reading.terms import TERMS

Files = Iterable[str | os.PathLike[str]]

_SNAPSHOTS = ("on_hand", "on_order", "backorders")
_OPEN_ORDERS = pl.Schema({"part": pl.String, "quantity": pl.Float64, "due": pl.Date})
_ROUNDING = 0.1
"""A lead time is rounded up to whole periods, but 31 days are one month."""


class Books:
    """A part goes by its term, which keeps two numbering systems apart."""

    def __init__(self, exports: Sequence[mgsm.Export]) -> None:
        self.exports = exports
        self.numbers: dict[str, str] = {}
        self._records = [self._with_terms(export) for export in exports]

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Of demand, by their files' names."""
        return {
            export.source.name: demand_history.table_of(export, records)
            for export, records in zip(self.exports, self._records, strict=True)
            if "demand" in records
        }

    @cached_property
    def terms(self) -> pl.DataFrame:
        """The last word on each. A snapshot of stock gives way to a later one that overlaps it."""
        frames = [records["terms"] for records in self._by_age() if "terms" in records]
        for name in _SNAPSHOTS:
            later: list[pl.Series] = []
            for number in reversed(range(len(frames))):
                if len(parts := frames[number].drop_nulls(name)["part"]):
                    if any(parts.is_in(other.implode()).any() for other in later):
                        frames[number] = frames[number].with_columns(
                            pl.lit(None, pl.Float64).alias(name)
                        )
                    later.append(parts)
        unit = pl.col("lead_time_unit").filter(pl.col("lead_time").is_not_null()).last()
        return (
            pl.concat([TERMS.to_frame(), *frames, self.open_orders.select("part")], how="diagonal")
            .group_by("part", maintain_order=True)
            .agg(pl.exclude("lead_time_unit").last(ignore_nulls=True), unit)
        )

    @cached_property
    def open_orders(self) -> pl.DataFrame:
        """Those of the last table: what it no longer lists has arrived."""
        tables = [records["open_orders"] for records in self._records if "open_orders" in records]
        return tables[-1] if tables else _OPEN_ORDERS.to_frame()

    def parts_in(self, exports: Sequence[mgsm.Export]) -> pl.Series:
        own = (
            r for export, r in zip(self.exports, self._records, strict=True) if export in exports
        )
        columns = (
            frame["part"] for records in own for frame in records.values() if "part" in frame
        )
        return pl.concat(columns).unique()

    def _by_age(self) -> list[dict[str, pl.DataFrame]]:
        """In the order of adding, but tables of demand take their turns by how far they reach."""
        dated = [records for records in self._records if "periods" in records]
        turns = iter(sorted(dated, key=lambda records: records["periods"]["period"][-1]))
        return [next(turns) if "periods" in records else records for records in self._records]

    def _with_terms(self, export: mgsm.Export) -> dict[str, pl.DataFrame]:
        records, scope = dict(export.records), export.source.options.get("scope")
        named = records["terms" if "terms" in records else "open_orders"]["part"].unique()
        nodes = {number: terms.part(number, scope) for number in named}
        self.numbers |= {node: number for number, node in nodes.items()}
        node = pl.col("part").replace_strict(nodes, return_dtype=pl.String)
        return {name: f.with_columns(node) if "part" in f else f for name, f in records.items()}


@dataclass(frozen=True, eq=False)
class Catalogue:
    parts: pl.DataFrame
    """`TERMS` and each part's ``node``. Lead times are whole periods, and all have a price."""
    demand: Floats
    is_sparse: bool
    grain: Grain
    periods: list[int]
    open_orders: pl.DataFrame
    notes: list[str]

    def has_demand_before(self, cut: int) -> pl.Series:
        return pl.Series((self.demand[:cut] > 0).any(axis=0))

    def take(self, which: pl.Series) -> "Catalogue":
        return replace(
            self, parts=self.parts.filter(which), demand=self.demand[:, which.to_numpy()]
        )


def catalogue(books: Books, files: Files, lead_time: float | None, period: str | None) -> Catalogue:
    """Of the parts that some files name, up to those files' last period; or of all."""
    paths = [Path(file).expanduser().resolve() for file in files]
    asked = [e for e in books.exports if any(map(Path(e.source.name).is_relative_to, paths))]
    if paths and not asked:
        raise mgsm.InputError("it is not among the store's tables", file=paths[0], remedy="Add it.")
    parts, notes = books.terms, list[str]()
    if asked:
        parts = parts.filter(pl.col("part").is_in(books.parts_in(asked).implode()))
    own = [books.tables[e.source.name] for e in asked if e.source.name in books.tables]
    tables = [t for t in books.tables.values() if t.parts.is_in(parts["part"].implode()).any()]
    if not tables:
        raise mgsm.InputError(
            "there is no demand for these parts",
            remedy="Give a table of it, by period or as dated transactions.",
        )
    table = demand_history.combined(demand_history.in_one_grain(tables, period, notes))
    if own and not any(each.grain.unit == "day" for each in own):
        last = max(each.periods[-1] for each in own)
        table = replace(table, periods=table.periods.filter(table.periods <= last))
    periods = table.periods.to_list()
    if missing := periods[-1] - periods[0] + 1 - len(periods):
        notes.append(f"periods that no table has, and that are passed over: {missing:,}")

    number = pl.col("part").replace_strict(books.numbers, return_dtype=pl.String)
    parts = parts.with_columns(node="part", part=number)
    parts = parts.with_columns(
        _lead_times(parts, table.grain, lead_time, notes), _prices(parts, notes)
    )
    demand = demand_history.as_matrix(table, parts["node"].rename("part"))
    return Catalogue(parts, demand, table.is_sparse, table.grain, periods, books.open_orders, notes)


def _lead_times(
    parts: pl.DataFrame, grain: Grain, default: float | None, notes: list[str]
) -> pl.Expr:
    missing = parts.filter(pl.col("lead_time").is_null())["part"]
    if default is None and len(missing):
        some = "no part has a" if len(missing) == parts.height else f"{_some(missing)}: there is no"
        raise mgsm.InputError(
            f"{some} lead time", remedy=f"Give one with --lead-time, in {grain.unit}s."
        )
    if default is not None and default < 0:
        raise mgsm.InputError("a lead time cannot be negative")
    if default is not None and len(missing) < parts.height:
        notes.append(
            f"--lead-time is only for parts with none of their own, and {len(missing):,} have none"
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
    more = f" and {len(parts) - 3:,} more" if len(parts) > 3 else ""
    return f"part{'s' * (len(parts) > 1)} {', '.join(parts.head(3))}{more}"
