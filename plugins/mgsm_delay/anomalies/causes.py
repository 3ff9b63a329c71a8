"""The main reason why each open order is not finished sooner."""

import polars as pl

from mgsm_delay.anomalies.situations import Situations
from mgsm_delay.history import History

_NOTABLE_HOURS = 1.0
_ROOT_CAUSE = 2
"""Orders time out in the queue of a station that is down, so its own trouble counts more."""


def main_causes(history: History, now: Situations, anomalies: pl.DataFrame) -> pl.DataFrame:
    """For each open ``order``: a ``cause`` in words, its ``station``, and perhaps a ``situation``.

    ``anomalies`` has the ``cause`` that each anomalous ``situation`` is.
    """
    weight = pl.col("delay") * pl.when("is_the_stations").then(_ROOT_CAUSE).otherwise(1)
    places = now.rows.select("situation", "station", is_the_stations=pl.col("order").is_null())
    anomalous = (
        now.effects.join(anomalies, "situation")
        .join(places, "situation")
        .select("order", "cause", "station", "situation", hours=weight)
    )
    queues = now.waits.drop_nulls("station").with_columns(cause=pl.lit("queue"))
    # A queue that is one of the order's anomalies goes by that name.
    queues = queues.join(anomalous, ["order", "station"], "anti")
    largest = (
        pl.concat([anomalous, queues], how="diagonal")
        .filter(pl.col("hours") >= _NOTABLE_HOURS)
        .sort("hours", "situation")
        .unique("order", keep="last")
    )
    closed = history.finish.units(history).filter(pl.col("piece").is_null(), pl.col("closing") > 0)
    counts = closed.group_by("order").agg(pl.col("closing", "rejected").sum()).collect()
    missing = pl.col("quantity") - pl.col("closing") - pl.col("rejected")
    shortfall = pl.format("{} of {} pieces to go", _whole(missing), _whole(pl.col("quantity")))
    cause = pl.coalesce(
        pl.when(pl.col("first").is_null()).then(pl.lit("not started")),
        pl.concat_str(
            "cause", pl.when(missing > 0).then(shortfall), separator="; ", ignore_nulls=True
        ),
    )
    return (
        history.open_orders.join(largest, "order", "left", maintain_order="left")
        .join(counts, "order", "left", maintain_order="left")
        .select("order", cause.replace("", None).alias("cause"), "station", "situation")
    )


def _whole(numbers: pl.Expr) -> pl.Expr:
    return numbers.round(3).cast(pl.String).str.strip_suffix(".0")
