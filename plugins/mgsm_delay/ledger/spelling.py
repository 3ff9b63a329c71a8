"""Columns of a shop's frames as terms and facts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from mgsm import terms
from mgsm.namespaces import XSD, numbered
from mgsm_delay.ledger.shop import Shop
from mgsm_delay.namespaces import node


@dataclass(frozen=True)
class Spelling:
    shop: Shop
    offset: float

    def time(self, hours: pl.Expr | str) -> pl.Expr:
        hours = pl.col(hours) if isinstance(hours, str) else hours
        return terms.typed(self.shop.clock.spelled(hours, self.offset), XSD.dateTime)

    @cached_property
    def operation_nodes(self) -> pl.DataFrame:
        """An ``operation``'s ``node`` is the row that first reported it, as ``log.csv#17``."""
        shop = self.shop
        assert shop.rows is not None
        stems = [f"<{numbered(e.source.kind, e.source.sha256)}" for e in shop.exports]
        firsts = shop.events.unique("operation", keep="first", maintain_order=True)
        files, lines = shop.rows.select("file", "line")[firsts["row"]]
        return firsts.select(
            "operation", node=pl.Series(stems)[files] + lines.cast(pl.String) + ">"
        )

    def with_nodes(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Adds ``order_node`` and so on, for each column that names things."""
        makers: dict[str, Callable[[str], str]] = {
            "order": lambda name: node("order", name),
            "station": lambda name: node("station", name),
            "goal": lambda name: node("station", name),
            "part": lambda name: self.shop.parts[name][0],
        }
        for column in makers.keys() & set(rows.columns):
            nodes = {name: makers[column](name) for name in rows[column].drop_nulls().unique()}
            made = pl.col(column).replace_strict(nodes, default=None, return_dtype=pl.String)
            rows = rows.with_columns(made.alias(f"{column}_node"))
        return rows
