"""All of a store's files together: each part's terms, its demand and its open orders."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl

import mgsm
from mgsm_stock.ledger import demand_history
from mgsm_stock.ledger.demand_history import Table
from mgsm_stock.reading.terms import TERMS

_SNAPSHOTS = ("on_hand", "on_order", "backorders")
_OPEN_ORDERS = pl.Schema({"part": pl.String, "quantity": pl.Float64, "due": pl.Date})


@dataclass(frozen=True, eq=False)
class Page:
    """One table: a file, or a sheet of one. A part goes by its term, which has its scope."""

    source: mgsm.Source
    records: dict[str, pl.DataFrame]

    @property
    def parts(self) -> pl.Series:
        return self.records["terms" if "terms" in self.records else "open_orders"]["part"]

    @property
    def as_of(self) -> date | None:
        return self.records["as_of"].item() if "as_of" in self.records else None

    @cached_property
    def demand(self) -> Table | None:
        has_demand = "demand" in self.records
        return demand_history.table_of(self.records, self.source.label) if has_demand else None


class Books:
    def __init__(self, exports: Sequence[mgsm.Export]) -> None:
        self.numbers: dict[str, str] = {}
        """The part number of each term."""
        pages = [page for export in exports for page in self._pages(export)]
        self.pages = _in_turn(_in_turn(pages, "periods"), "as_of")

    @cached_property
    def terms(self) -> pl.DataFrame:
        """The last word on each. A snapshot of stock gives way to a later one that overlaps it."""
        frames = [page.records["terms"] for page in self.pages if "terms" in page.records]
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
        """Those of the last table of them, but where a later one of stock says what is on order."""
        orders = _OPEN_ORDERS.to_frame()
        for page in self.pages:
            if "open_orders" in page.records:
                orders = page.records["open_orders"]
            else:
                orders = orders.join(page.records["terms"].drop_nulls("on_order"), "part", "anti")
        return orders

    def _pages(self, export: mgsm.Export) -> Iterator[Page]:
        sheets: dict[str, dict[str, pl.DataFrame]] = {}
        for name, frame in export.records.items():
            sheet, _, kind = name.partition("/")
            sheets.setdefault(sheet, {})[kind] = frame
        for records in sheets.values():
            parts = {number: export.part(number) for number in Page(export.source, records).parts}
            self.numbers |= dict(parts.values())
            nodes = {number: node for number, (node, _) in parts.items()}
            node = pl.col("part").replace_strict(nodes, return_dtype=pl.String)
            renamed = {k: f.with_columns(node) if "part" in f else f for k, f in records.items()}
            if "terms" in renamed and len(set(nodes.values())) < len(nodes):
                renamed["terms"] = _pooled(renamed["terms"])
            yield Page(export.source, renamed)


def _pooled(terms: pl.DataFrame) -> pl.DataFrame:
    """A part that one table lists under its aliases too has the stock of them all."""
    amounts = pl.col(_SNAPSHOTS)
    totals = pl.when(amounts.count() > 0).then(amounts.sum()).over("part")
    return terms.with_columns(totals)


def _in_turn(pages: list[Page], dates: str) -> list[Page]:
    """Pages stay in the order of adding, but those with dates take their turns by the last."""
    dated = [page for page in pages if dates in page.records]
    turns = iter(sorted(dated, key=lambda page: page.records[dates][-1, 0]))
    return [next(turns) if dates in page.records else page for page in pages]
