"""The present state of a shop: where each job of the open orders is, and since when."""

import numpy as np
import polars as pl

from mgsm_delay.simulation.chance import KNOTS
from mgsm_delay.simulation.records import (
    BLOCKED,
    FINISH,
    MOVING,
    NOBODY,
    QUEUED,
    STORED,
    UNDECIDED,
    UNLIMITED,
    WORKING,
)
from mgsm_delay.simulation.shop import NODE, Shop, unstarted_jobs
from mgsm_delay.simulation.visits import Visits


def place(shop: Shop, visits: Visits) -> pl.DataFrame | None:
    """The fields of `JOB`, and ``order``. None if the shop does not know some job's step."""
    lines = visits.lines.filter(pl.col("finished").is_null())
    latest = visits.frame.filter("is_last", pl.col("finished").is_null())
    seen = latest.group_by("line").len("seen")
    lines = lines.join(seen, "line", "left").with_columns(pl.col("seen").fill_null(0))
    unstarted = unstarted_jobs(lines.join(shop.entries, "part", "left"), shop.tracks_pieces)

    # An open order is never without a job, though all seem to be through.
    is_through = pl.col("closes") & pl.col("ended").is_not_null()
    has_other = (~is_through).any().over("order") | pl.col("order").is_in(
        unstarted["order"].implode()
    )
    is_kept = ~is_through | ~has_other & (pl.col("free") == pl.col("free").max().over("order"))
    steps = shop.numbered_steps.select(*NODE, "station", "step")
    begun = latest.filter(is_kept).join(steps, [*NODE, "station"], "left", maintain_order="left")
    if begun["step"].has_nulls() or unstarted["origin"].has_nulls():
        return None

    is_at_station = pl.col("ended").is_null() | _is_under_way(visits)
    between = pl.concat(
        [
            begun.filter(~is_at_station).with_columns(origin="step", since="ended"),
            unstarted.with_columns(station=pl.lit(None, pl.String)),
        ],
        how="diagonal_relaxed",
    )
    fields = "order", "line", "quantity", "origin", "step", "stage", "since", "elapsed"
    placed = (_at_stations(begun.filter(is_at_station), visits), _between(between, shop, visits))
    return pl.concat(
        (jobs.select(*fields, "changeover") for jobs in placed), how="vertical_relaxed"
    ).sort("since", maintain_order=True)


def set_up_for(shop: Shop, visits: Visits) -> list[int]:
    """The line that each station worked on last."""
    worked = (
        visits.at(station).filter(pl.coalesce("started", "ended").is_not_null())["line"]
        for station in shop.stations["station"]
    )
    return [lines[-1] if len(lines) else NOBODY for lines in worked]


def _is_under_way(visits: Visits) -> pl.Expr:
    """A set-up or a split report has ended, but not the step."""
    is_whole = pl.col("reported") >= 0.9 * pl.col("quantity")
    moves_whole = visits.frame.filter(~pl.col("is_last")).select(is_whole.mean() > 0.8).item()
    return (pl.col("kind") != "work") | (~is_whole & bool(moves_whole))


def _at_stations(jobs: pl.DataFrame, visits: Visits) -> pl.DataFrame:
    jobs = jobs.with_columns(
        since=pl.coalesce("started", "arrived", "ready"),
        is_working=pl.coalesce("started", "ended").is_not_null(),
    )
    down, changeover = np.zeros(jobs.height), np.zeros(jobs.height, bool)
    for station, rows in _rows_by(jobs, "station"):
        down[rows] = visits.down(station).hours(1, jobs["since"][rows], visits.now)
        set_up = visits.at(station).filter("changeover")["visit"]
        changeover[rows] = jobs["visit"][rows].is_in(set_up.implode())
    return jobs.with_columns(
        origin="step",
        stage=pl.when("is_working").then(WORKING).otherwise(QUEUED),
        elapsed=(visits.now - pl.col("since") - pl.Series(down)) * pl.col("is_working"),
        changeover=pl.Series(changeover),
    )


def _between(jobs: pl.DataFrame, shop: Shop, visits: Visits) -> pl.DataFrame:
    """Jobs that have ended a step or been released, judged by their likeliest next station."""
    likeliest = (
        shop.links.filter(pl.col("target") != FINISH)
        .group_by(origin="step")
        .agg(likely=pl.col("target").get(pl.col("chance").arg_max()))
    )
    goals = shop.numbered_steps.select("station", likely="step").join(shop.stations, "station")
    jobs = (
        jobs.with_columns(is_unstarted=pl.col("station").is_null())
        .drop("station")
        .join(likeliest, "origin", "left", maintain_order="left")
        .with_columns(pl.col("likely").fill_null(pl.col("origin")))
        .join(goals, "likely", "left", maintain_order="left")
        .with_columns(step=UNDECIDED, changeover=True)
    )
    since, is_unstarted, now = pl.col("since"), pl.col("is_unstarted"), visits.now
    stage = pl.when(is_unstarted).then(STORED).otherwise(MOVING)
    if "arrived" in visits.logged:
        is_limited = pl.col("in_places") < UNLIMITED
        is_blocked = is_limited & ~is_unstarted & pl.col("left").is_null()
        return jobs.with_columns(
            stage=pl.when(is_blocked).then(BLOCKED).otherwise(stage),
            elapsed=(now - pl.when(is_limited).then("left").otherwise(since)).fill_null(0).clip(0),
        )

    starts_are_logged = "started" in visits.logged
    elapsed, has_arrived = np.zeros(jobs.height), np.zeros(jobs.height, bool)
    for station, rows in _rows_by(jobs, "station"):
        here = jobs[rows]
        machines, waiting_since = here["machines"][0], here["since"].to_numpy()
        if starts_are_logged:
            taken = visits.taken(station, machines)
            elapsed[rows] = now - waiting_since - taken.hours(machines, waiting_since, now)
            is_full = taken.hours(machines, now - 1e-3, now) > 0
            longest = shop.tables[here["transfer"][0], int(0.9 * KNOTS)]
            has_arrived[rows] = is_full & (elapsed[rows] <= longest + 1e-6)
        else:
            # The first in the queue began when the machines' last jobs ended.
            ends = visits.at(station)["ended"].drop_nulls().to_numpy()
            vacant = np.full(machines + here.height, now)
            vacant[:machines] = np.concatenate([np.full(machines, -np.inf), ends])[-machines:]
            place_in_queue = waiting_since.argsort(kind="stable").argsort()
            elapsed[rows] = now - np.maximum(waiting_since, vacant[place_in_queue])
            has_arrived[rows] = True
    is_queued = pl.Series(has_arrived) & (since <= now)
    return jobs.with_columns(
        stage=pl.when(is_queued).then(QUEUED).otherwise(stage),
        elapsed=pl.when(is_queued & starts_are_logged)
        .then(0)
        .otherwise(pl.Series(elapsed))
        .clip(0),
    )


def _rows_by(frame: pl.DataFrame, key: str) -> list[tuple[str, list[int]]]:
    return frame.with_row_index().drop_nulls(key).group_by(key).agg("index").rows()
