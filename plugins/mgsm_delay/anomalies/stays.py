"""Where pieces and lots have waited, where they wait now, and how long a wait usually is."""

import polars as pl

from mgsm_delay.finishing import UNIT
from mgsm_delay.history import STAGES, History

PLACES = ("queue", "transfer", "out_buffer")

_FEWEST = 20
"""A station with fewer waits of its own is judged by those of the whole shop."""
_SHORTEST_LIMIT = 1.0
_FEWEST_FULL = 5


def past_stays(history: History) -> pl.DataFrame:
    """For each ``operation``, the working ``hours`` in each ``place`` that the log shows.

    Without arrivals, all the time since the work before counts as the queue.
    """
    operations = history.operations
    reached = pl.max_horizontal(STAGES).cum_max().shift().over(UNIT)
    operations = operations.with_columns(reached=reached)
    spans = {
        "queue": (pl.coalesce("arrived", "reached"), pl.coalesce("started", "ended")),
        "transfer": (pl.col("reached"), pl.col("arrived")),
        "out_buffer": (pl.col("ended"), pl.col("left")),
    }
    stays = pl.concat(
        operations.select("operation", "station", place=pl.lit(place), since=since, until=until)
        for place, (since, until) in spans.items()
    )
    stays = stays.filter(pl.col("until") >= pl.col("since"))
    return stays.select("operation", "station", "place", hours=working_hours(history, stays))


def present_stays(history: History) -> pl.DataFrame:
    """For each waiting piece or lot: its ``place``, ``since`` when, and for how many ``hours``.

    It waits for its ``goal``. That is its ``station`` too, unless it is still in an out-buffer.
    """
    units = history.finish.units(history).collect()
    through = units.filter(pl.col("piece").is_not_null(), pl.col("done") == pl.col("last"))
    latest = (
        history.events.join(history.open_orders, "order", "semi", maintain_order="left")
        .unique(UNIT, keep="last", maintain_order=True)
        .join(through, UNIT, "anti", nulls_equal=True, maintain_order="left")
        .filter(pl.col("stage") != "started")
    )
    logged = set(history.events["stage"].unique())
    after_the_end = "out_buffer" if "left" in logged else PLACES["arrived" in logged]
    places = {"arrived": "queue", "ended": after_the_end, "left": "transfer"}
    stage = pl.col("stage")
    stays = _with_next_stations(latest, history).select(
        *UNIT,
        "station",
        goal=pl.when(stage == "arrived").then("station").otherwise("next"),
        place=stage.cast(pl.String).replace_strict(places, return_dtype=pl.String),
        since="time",
        until=pl.lit(history.now),
    )
    return stays.with_columns(
        station=pl.when(place="out_buffer").then("station").otherwise("goal"),
        hours=working_hours(history, stays),
    ).drop("until")


def norms(past: pl.DataFrame, stations: pl.Series) -> pl.DataFrame:
    """For each ``station`` and ``place``, the ``usual`` wait and the ``limit`` of a time-out.

    The limit is Tukey's fence, Q3 + 1.5 IQR, or the 95th percentile if that is higher.
    """
    hours = pl.col("hours")
    fence = 2.5 * hours.quantile(0.75) - 1.5 * hours.quantile(0.25)
    limit = pl.max_horizontal(fence, hours.quantile(0.95), _SHORTEST_LIMIT).round(2)

    def by(*keys: str) -> pl.DataFrame:
        found = past.group_by(keys).agg(pl.len(), usual=hours.median(), limit=limit)
        return found.filter(pl.col("len") >= _FEWEST).drop("len")

    general = stations.rename("station").to_frame().join(by("place"), how="cross")
    return general.update(by("station", "place"), on=["station", "place"])


def buffers(history: History) -> pl.DataFrame:
    """For each ``station`` whose in-buffer often fills up: its ``size``, and what it ``holds``."""
    operations = history.operations.drop_nulls(["station", "arrived"])
    changes = pl.concat(
        [
            operations.select("station", time="arrived", change=1),
            operations.select("station", time=pl.coalesce("started", "ended"), change=-1),
        ]
    )
    held = pl.col("change").cum_sum()
    arrivals = held.filter(pl.col("change") > 0)
    # A buffer with no bound is at its fullest only in passing. One with a bound keeps hitting it.
    hits, near_hits = ((arrivals == held.max() - less).sum() for less in (0, 1))
    return (
        changes.drop_nulls()
        .sort("time", "change")
        .group_by("station")
        .agg(size=held.max(), holds=held.last(), hits=hits, near_hits=near_hits)
        .filter(pl.col("size") > 1, pl.col("hits") >= pl.max_horizontal(_FEWEST_FULL, "near_hits"))
        .select("station", "size", "holds")
        .sort("station")
    )


def working_hours(history: History, spans: pl.DataFrame) -> pl.Series:
    since, until = (history.calendar.worked(spans[end]) for end in ("since", "until"))
    return pl.Series(until - since).round(2)


def _with_next_stations(events: pl.DataFrame, history: History) -> pl.DataFrame:
    """By the routing; else where this part, or else any, has most often gone ``next``."""

    def successors(steps: pl.DataFrame, unit: list[str], keys: list[str]) -> pl.DataFrame:
        following = pl.col("activity", "station").shift(-1).over(unit).name.prefix("next_")
        moves = steps.with_columns(following).filter(pl.col("next_activity") != pl.col("activity"))
        return moves.group_by(keys).agg(next=pl.col("next_station").drop_nulls().mode().min())

    events = events.with_columns(next=pl.lit(None, pl.String))
    for steps, unit, keys in (
        (history.operations, UNIT, ["activity"]),
        (history.operations, UNIT, ["part", "activity"]),
        (history.routings, ["part"], ["part", "activity"]),
    ):
        events = events.update(successors(steps, unit, keys), on=keys)
    return events
