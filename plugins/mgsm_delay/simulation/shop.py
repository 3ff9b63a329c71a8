"""A shop's stations, steps and durations, whether they were designed or estimated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from mgsm_delay.shifts import Hours
from mgsm_delay.simulation import engine
from mgsm_delay.simulation.records import (
    FINISH,
    LINK,
    NOBODY,
    STATION,
    STEP,
    VISIT,
    Records,
    records,
)

ANY_PART = ENTRY = ""
"""The part whose routing pools all the others, and the activity at which each routing starts."""
NODE = ["part", "activity", "repeat"]
"""A place in a routing. ``repeat`` counts the job's earlier visits to the activity."""
NEXT = [f"next_{name}" for name in NODE]


@dataclass(frozen=True, eq=False)
class Shop:
    stations: pl.DataFrame
    """``station``, and the fixed fields of `STATION`."""
    steps: pl.DataFrame
    """A node, a ``station`` with its ``share`` of the node's jobs, and the times of `STEP`."""
    moves: pl.DataFrame
    """A node, the next one and its ``weight``. The next is null where a job may finish."""
    tables: Hours
    tracks_pieces: bool

    @cached_property
    def numbered_steps(self) -> pl.DataFrame:
        return self.steps.with_row_index("step").cast({"step": pl.Int64})

    @cached_property
    def entries(self) -> pl.DataFrame:
        """Each ``part`` with the ``origin`` of its new jobs."""
        return self.numbered_steps.filter(activity=ENTRY).select("part", origin="step")

    @cached_property
    def links(self) -> pl.DataFrame:
        """Each ``step`` with its ``target`` steps and their ``chance``."""
        steps = self.numbered_steps
        targets = steps.select("share", target="step", **dict(zip(NEXT, NODE, strict=True)))
        weight = pl.col("weight") * pl.col("share").fill_null(1)
        return (
            steps.select("step", *NODE)
            .join(self.moves, NODE)
            .join(targets, NEXT, "left")
            .sort("step", "target", nulls_last=True)
            .select(
                "step",
                pl.col("target").fill_null(FINISH),
                chance=weight / weight.sum().over("step"),
            )
        )

    @cached_property
    def station_records(self) -> Records:
        return records(self.stations.with_columns(line=NOBODY), STATION)

    @cached_property
    def step_records(self) -> Records:
        sources, numbers = self.links["step"].to_numpy(), np.arange(self.steps.height)
        steps = self.steps.with_columns(
            station=self.station_number(pl.col("station")),
            first_link=sources.searchsorted(numbers),
            last_link=sources.searchsorted(numbers, "right") - 1,
        )
        return records(steps.fill_null(0), STEP)

    @cached_property
    def _link_records(self) -> Records:
        cumulative = pl.col("chance").cum_sum().over("step")
        return records(self.links.with_columns(cumulative=cumulative), LINK)

    def station_number(self, name: pl.Expr) -> pl.Expr:
        numbers = {station: number for number, station in enumerate(self.stations["station"])}
        return name.replace_strict(numbers, default=NOBODY, return_dtype=pl.Int64)

    def run(
        self,
        jobs: Records,
        start: float,
        outages: Hours,
        seed: int,
        *,
        watched: int | None = None,
        stations: Records | None = None,
        steps: Records | None = None,
        most_visits: int = 0,
    ) -> "Run":
        """Until the first jobs, so many as are ``watched``, are finished. It changes the jobs."""
        waits = np.zeros((len(jobs[:watched]), self.stations.height))
        log = np.zeros(most_visits, VISIT)
        operations = engine.run(
            (self.station_records if stations is None else stations).copy(),
            self.step_records if steps is None else steps,
            self._link_records,
            self.tables,
            outages,
            jobs,
            start,
            seed,
            waits,
            log,
        )
        return Run(jobs["since"][:watched], waits, log[:operations], operations)


@dataclass(frozen=True, eq=False)
class Run:
    finishes: Hours
    waits: Hours
    """For each job and station: queueing for it, blocked by it, or on it while it is down."""
    visits: Records
    operations: int


def nodes(routings: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """Numbers the repeats of each activity in the routings, which the keys tell apart."""
    return routings.with_columns(repeat=pl.int_range(pl.len()).over(*keys, "activity"))


def moves_along(routings: pl.DataFrame) -> pl.DataFrame:
    """From each part's entry through its nodes to the finish."""
    entries = routings.select(pl.col("part").unique(maintain_order=True)).with_columns(
        activity=pl.lit(ENTRY), repeat=pl.lit(0, pl.Int64)
    )
    following = (pl.col(name).shift(-1).over("part").alias(f"next_{name}") for name in NODE)
    return pl.concat([entries, routings.select(NODE)]).with_columns(*following, weight=1.0)


def unstarted_jobs(lines: pl.DataFrame, tracks_pieces: bool) -> pl.DataFrame:
    """A job for each line, or for each of its pieces but the ``seen`` ones that have begun.

    The pieces of an order enter with its parts evenly interleaved, and have a ``number``.
    """
    quantity = pl.col("quantity").fill_null(1)
    count = quantity.ceil().cast(pl.Int64) if tracks_pieces else pl.lit(1)
    return (
        lines.filter(pl.col("seen") < count)
        .with_columns(number=pl.int_ranges("seen", count))
        .explode("number")
        .sort("since", "order", (pl.col("number") + 0.5) / count, "part")
        .with_columns(quantity=pl.lit(1.0) if tracks_pieces else "quantity")
    )
