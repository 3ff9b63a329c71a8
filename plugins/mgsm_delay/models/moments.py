"""The moments at which orders are looked at, to learn or to forecast.

A model with ``predict_at`` forecasts many past moments at once, each from what was known at it.
"""

import polars as pl

from mgsm_delay.history import History

Moments = pl.DataFrame
"""``order``, ``time``, and how many of the order's events have been ``seen`` by then."""


def present(history: History) -> Moments:
    """Each open order, now."""
    counts = history.events.group_by("order").len("seen")
    orders = history.open_orders.join(counts, "order", "left", maintain_order="left")
    time = pl.lit(history.now, pl.Float64)
    return orders.select("order", pl.col("seen").fill_null(0).cast(pl.Int64), time=time)


def after_each(events: pl.DataFrame) -> Moments:
    """Just after each event, and before the order's next one, even if that has the same time."""
    return events.select("order", seen=pl.int_range(1, pl.len() + 1).over("order"), time="time")
