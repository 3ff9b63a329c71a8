"""Features of the shop around an order, from what happened strictly before each moment."""

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.outcomes import is_closing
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


def surroundings(history: History, states: pl.DataFrame, recent: int) -> pl.DataFrame:
    """Load, queue, breakdowns and pace, for the states of `progress` with their ``time``.

    The pace is the mean of so many ``recent`` durations. The last column is that of lead times.
    """
    time, following = pl.col("time"), pl.col("following")
    closed = history.lines.group_by("order").agg(pl.col("closed").max())
    events = (
        history.events.select("time", "order", "piece", "activity", "station", "stage", "kind")
        .with_columns(following=time.shift(-1).over("order", "piece"))
        .join(closed, "order", "left", maintain_order="left")
    )
    gone = pl.min_horizontal(following, "closed", time + _WEEKS_IN_QUEUE * WEEK)
    stays = events.filter(~is_closing(history)).select("station", start=time, end=gone)
    stays = stays.filter(pl.col("end") > pl.col("start"))
    pauses = events.filter(following > time).select(
        "activity", time=following, hours=following - time
    )
    closings = pl.concat(
        [
            events.filter(is_closing(history)).select("order", "time"),
            closed.drop_nulls().select("order", time="closed"),
        ]
    )
    closings = closings.group_by("order").agg(closing=time.min())
    lead_times = closings.join(history.orders, "order").select(
        time="closing", hours=pl.col("closing") - pl.col("released")
    )
    ways = (
        events.group_by("order", "activity")
        .agg(time.first())
        .join(closings, "order")
        .filter(time <= pl.col("closing"))
        .select("activity", time="closing", hours=pl.col("closing") - time)
    )

    def pace(durations: pl.DataFrame, *by: str) -> pl.Series:
        mean = pl.col("hours").rolling_mean(recent, min_samples=1)
        return _before(durations.sort("time", "hours"), mean, states, list(by))

    lead_time = pace(lead_times)
    return pl.DataFrame(
        {
            "load": _under_way(stays, states, []),
            "queue": _under_way(stays, states, ["station"]),
            "stations_down": _under_way(history.downtimes, states, []),
            "is_down": _under_way(history.downtimes, states, ["station"]),
            "pause_here": pace(pauses, "activity"),
            "since_closing": states["time"] - _before(lead_times.sort("time"), time, states, []),
            "left_by_age": lead_time - states["age"],
            "left_by_activity": pace(ways, "activity") - states["stay"],
            "lead_time": lead_time,
        }
    )


def _under_way(spans: pl.DataFrame, states: pl.DataFrame, by: list[str]) -> pl.Series:
    def passed(edge: str) -> pl.Series:
        edges = spans.select(*by, time=edge).drop_nulls().sort("time")
        count = pl.int_range(1, pl.len() + 1)
        return _before(edges, count, states, by).fill_null(0)

    return passed("start") - passed("end")


def _before(rows: pl.DataFrame, value: pl.Expr, states: pl.DataFrame, by: list[str]) -> pl.Series:
    """For each state, a running value at the last row before its time."""
    rows = rows.select("time", *by, value=value.over(by) if by else value)
    ordered = states.select("time", *by).with_row_index().sort("time")
    found = ordered.join_asof(
        rows, on="time", by=by or None, allow_exact_matches=False, check_sortedness=False
    )
    return found["value"].gather(np.argsort(found["index"].to_numpy()))
