"""What each order can teach: how long it has lasted, and whether it may still finish."""

from functools import lru_cache

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.kaplan_meier import surviving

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
    ``is_closed_short``: stalled after some of its pieces were closed.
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
    is_short = pl.col("order").is_in(_closed_short(history).implode())
    is_early = pl.col("first") - pl.col("first").min() < pl.col("pause").median()
    return orders.with_columns(
        is_stalled=is_short | (is_open & (silence > patience)),
        is_closed_short=is_short,
        is_inherited=(is_early & ~pl.col("is_dated")).fill_null(False),
    ).drop("pause", "has_closed", "is_dated")


def lessons(history: History) -> pl.DataFrame:
    """The `outcomes` that a model learns from.

    An order that was closed short stays open, but the work on it has ended with its last event.
    Counted as still running, it would make every other order seem slow.
    """
    is_over = pl.col("is_closed_short")
    ends = {name: pl.when(is_over).then("last").otherwise(name) for name in ("finished", "end")}
    orders = outcomes(history).filter(is_over | ~pl.col("is_stalled")).with_columns(**ends)
    return orders.filter(pl.col("end") > pl.col("released"))


def _closed_short(history: History) -> pl.Series:
    """The open orders that have closed some pieces, and more likely than not will never resume.

    That goes by the Kaplan-Meier curve of all pauses after a first closing.
    """
    time = pl.col("time")
    lots = history.events.filter(pl.col("piece").is_null())
    after = lots.filter(is_closing(history).cum_max().over("order"))
    pauses = after.select(
        "order", hours=(time.shift(-1) - time).over("order"), silence=history.now - time
    )
    resumed = pauses["hours"].drop_nulls()
    silent = pauses.filter(pl.col("hours").is_null()).join(history.open_orders, "order", "semi")
    if silent.is_empty():
        return silent["order"]
    hours, silences = resumed.to_numpy(), silent["silence"].to_numpy()
    durations = np.concatenate([hours, silences])
    *so_far, for_ever = surviving(
        durations, np.arange(len(durations)) < len(hours), np.append(silences, durations.max())
    )
    is_over = (2 * for_ever > np.array(so_far)) & (silences > _SHORTEST_PATIENCE)
    return silent["order"].filter(is_over)
