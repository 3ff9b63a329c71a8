"""What each order calls for and by when: from tables of orders, or else from the log's columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from mgsm_delay.history import LINES
from mgsm_delay.ledger.overlap import FIRST

_STATED = pl.Schema({**LINES, "planned": pl.Float64(), "finished": pl.Boolean()})


@dataclass(frozen=True)
class OrderBook:
    lines: pl.DataFrame
    stated: list[str]
    """The orders of which a column says whether they are finished."""

    def assign_parts(self, events: pl.DataFrame) -> pl.DataFrame:
        """The events of orders, each with its order's part if that has but one."""
        only = self.lines.filter(pl.len().over("order") == 1).select(
            "order", only="part", is_simple=True
        )
        part = pl.when("is_simple").then("only").otherwise("part")
        return (
            _with_parts(events.drop_nulls("order"))
            .join(only, "order", "left", maintain_order="left")
            .with_columns(part=part)
        )


def order_lines(
    rows: pl.DataFrame | None, tables: Sequence[pl.DataFrame], events: pl.DataFrame, now: float
) -> OrderBook:
    """As known at ``now``. ``events`` may run past it, and tell only whether an order does."""
    time = pl.col("time")
    spans = events.group_by("order").agg(first=time.first(), last=time.last())
    listed, logged = _listed(tables), _logged(rows, now)
    # A log that names no parts cannot follow the several parts of an order one by one.
    unnamed = logged.filter(pl.col("part").is_null().all().over("order"))["order"]
    listed = _by_order(listed, pl.col("order").is_in(unnamed.implode()))
    is_simple = pl.len().over("order") == 1
    listed, logged = (lines.with_columns(simple=is_simple) for lines in (listed, logged))
    simple = pl.concat([listed, logged]).filter(pl.col("simple").all().over("order"))["order"]
    key = pl.when(~pl.col("order").is_in(simple.implode())).then("part").alias("key")
    lines = (
        pl.concat([listed, logged])
        .group_by("order", key)
        .agg(pl.col(_STATED.names()[1:]).first(ignore_nulls=True))
        .with_columns(pl.col("finished").min().over("order"))
        .join(spans, "order", "left")
        .sort("order", "key")
    )
    has_begun, closed = pl.col("first") <= now, pl.col("closed")
    # A date with no time of day is no earlier than that day's last event.
    is_that_day = pl.col("last").is_between(closed, closed + 24)
    closed = pl.coalesce(
        pl.when(is_that_day).then("last"), closed, pl.when("finished").then("last")
    )
    is_awaited = ~pl.col("finished").fill_null(False) | pl.col("last").is_not_null()
    is_awaited &= pl.col("released").is_null() | (pl.col("released") <= now)
    began = pl.coalesce("released", pl.when(has_begun).then("first"))
    lines = lines.filter(has_begun | is_awaited).with_columns(
        due=pl.coalesce("due", began + pl.col("planned")),
        closed=pl.when(closed <= now).then(closed),
    )
    stated = lines.drop_nulls("finished")["order"].unique(maintain_order=True).to_list()
    return OrderBook(lines.select(LINES.names()), stated)


def _listed(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Each order as the newest table that has it. Only the newest of all can say "still open"."""
    if not tables:
        return _STATED.to_frame()
    file, finished = pl.col("file"), pl.col("finished")
    return (
        pl.concat(tables)
        .with_columns(
            pl.when(finished | (file == file.filter(finished.is_not_null()).max())).then(finished)
        )
        .filter(file == file.max().over("order"))
        .select(_STATED.names())
    )


def _logged(rows: pl.DataFrame | None, now: float) -> pl.DataFrame:
    if rows is None:
        return _STATED.to_frame()
    rows = rows.drop_nulls("order")
    is_newest = pl.col("export") == pl.col("export").max()
    statements = rows.drop_nulls("finished").group_by("order")
    finished = statements.agg(pl.col("finished").filter(is_newest).any())
    rows = rows.filter(now >= FIRST).sort("export", FIRST, "sequence")
    return (
        _with_parts(rows)
        .group_by("order", "part")
        .agg(pl.col("order_quantity", "due").last(ignore_nulls=True))
        .rename({"order_quantity": "quantity"})
        .with_columns(pl.when(pl.col("quantity") > 0).then("quantity"))
        .join(finished, "order", "left")
        .match_to_schema(_STATED, missing_columns="insert")
    )


def _by_order(lines: pl.DataFrame, which: pl.Expr) -> pl.DataFrame:
    """Some orders of several parts as one line, for their total quantity."""
    which &= pl.len().over("order") > 1
    merged = (
        lines.filter(which)
        .group_by("order")
        .agg(
            pl.col("quantity").sum().replace(0, None),
            pl.col("released", "finished").min(),
            pl.col("due", "closed", "planned").max(),
        )
    )
    return pl.concat([lines.filter(~which), merged], how="diagonal")


def _with_parts(rows: pl.DataFrame) -> pl.DataFrame:
    """A row that leaves the part out is about its piece's, or else its order's first."""
    for keys in (["order", "piece"], ["order"]):
        if 0 < rows["part"].count() < rows.height:
            known = pl.col("part").first(ignore_nulls=True).over(keys)
            rows = rows.with_columns(pl.col("part").fill_null(known))
    return rows
