"""Features of the shop around an order, from what happened strictly before each moment."""

import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.outcomes import is_closing
from mgsm_delay.models.pace import Pace, before, closings
from mgsm_delay.shifts import FIRST_MONDAY, WEEK

_WEEKS_IN_QUEUE = 4
"""After which a silent order no longer counts as load."""


def clock(history: History, times: pl.Series) -> pl.DataFrame:
    hours, worked = times.to_numpy(), history.calendar.worked
    ahead = {f"open_{span}": worked(hours + span) - worked(hours) for span in (8, 48, WEEK)}
    return pl.DataFrame(
        {"hour": hours % 24, "hour_of_week": (hours - FIRST_MONDAY) % WEEK}
        | {name: each.round(3) for name, each in ahead.items()}
    )


def surroundings(history: History, states: pl.DataFrame, pace: Pace) -> pl.DataFrame:
    """Load, queue, breakdowns and pace, for the states of `progress` with their ``time``."""
    time, following = pl.col("time"), pl.col("following")
    closed = history.lines.group_by("order").agg(pl.col("closed").max())
    events = (
        history.events.select("time", "order", "piece", "activity", "station", "stage", "kind")
        .with_columns(following=time.shift(-1).over("order", "piece"))
        .join(closed, "order", "left", maintain_order="left")
    )
    gone = pl.min_horizontal(following, "closed", time + _WEEKS_IN_QUEUE * WEEK)
    stays = events.filter(~is_closing(history), gone > time).select("station", start=time, end=gone)
    pauses = events.filter(following > time).select(
        "activity", time=following, hours=following - time
    )
    closing = closings(history)
    ways = (
        events.group_by("order", "activity")
        .agg(reached=time.first())
        .join(closing, "order")
        .select("activity", "time", hours=time - pl.col("reached"))
        .filter(pl.col("hours") >= 0)
    )
    lead_time = pace.mean(closing, states)
    return pl.DataFrame(
        {
            "load": _under_way(stays, states),
            "queue": _under_way(stays, states, "station"),
            "stations_down": _under_way(history.downtimes, states),
            "is_down": _under_way(history.downtimes, states, "station"),
            "pause_here": pace.mean(pauses, states, "activity"),
            "since_closing": states["time"] - before(closing, time, states),
            "lead_time": lead_time,
            "left_by_age": lead_time - states["age"],
            "left_by_activity": pace.mean(ways, states, "activity") - states["stay"],
        }
    )


def _under_way(spans: pl.DataFrame, states: pl.DataFrame, *by: str) -> pl.Series:
    def passed(edge: str) -> pl.Series:
        edges = spans.select(*by, time=edge).drop_nulls().sort("time")
        return before(edges, pl.int_range(1, pl.len() + 1), states, *by).fill_null(0)

    return passed("start") - passed("end")
