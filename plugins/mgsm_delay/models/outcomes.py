"""What each order can teach: how long it has lasted, and whether it may still finish."""

from functools import lru_cache

import polars as pl

from mgsm_delay.history import History

_LONG_PAUSE = 0.9
_SHORTEST_PATIENCE = 4 * 24
"""No order is given up over a long weekend."""
_BEFORE_CLOSING = 3
"""How many times the patience is due to an order that has not reached a closing activity."""


def is_closing(history: History) -> pl.Expr:
    """Of events: the end of work at an activity that finishes some part."""
    is_closer = pl.col("activity").is_in(history.finish.closers["activity"].implode())
    return is_closer & (pl.col("stage") == "ended") & (pl.col("kind") == "work")


@lru_cache(maxsize=2)
def outcomes(history: History) -> pl.DataFrame:
    """`History.orders`, with these columns added.

    ``end`` is the finish, or else now, and ``silence`` the hours to it from the last event.
    ``is_stalled``: open, but silent for so long that it will hardly finish, as when a few pieces
    are never packed. It stays open, but says nothing of how long the others will take.
    ``is_inherited``: it may have begun before the log did, so that its age is unknown.
    """
    time, silence, is_open = pl.col("time"), pl.col("silence"), pl.col("finished").is_null()
    pauses = history.events.group_by("order").agg(
        pause=time.diff().max(), has_closed=is_closing(history).any()
    )
    stated = history.lines.group_by("order").agg(is_dated=pl.col("released").count() > 0)
    orders = (
        history.orders.join(pauses, "order", "left", maintain_order="left")
        .join(stated, "order", "left", maintain_order="left")
        .with_columns(end=pl.col("finished").fill_null(history.now))
        .with_columns(silence=(pl.col("end") - pl.coalesce("last", "released")).clip(0))
    )
    before_work = pl.col("first") - pl.col("released")
    pause = pl.max_horizontal("pause", before_work, pl.when(~is_open).then(silence))
    patience = pause.quantile(_LONG_PAUSE).fill_null(float("inf")).clip(_SHORTEST_PATIENCE)
    patience *= pl.when("has_closed").then(1).otherwise(_BEFORE_CLOSING)
    is_early = pl.col("first") - pl.col("first").min() < pl.col("pause").median()
    return orders.with_columns(
        is_stalled=is_open & (silence > patience),
        is_inherited=(is_early & ~pl.col("is_dated")).fill_null(False),
    ).drop("pause", "has_closed", "is_dated")


def lessons(history: History) -> pl.DataFrame:
    """The `outcomes` that a model learns from."""
    return outcomes(history).filter(~pl.col("is_stalled"), pl.col("end") > pl.col("released"))
