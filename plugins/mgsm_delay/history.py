"""All that is known of a shop at one moment. Models see this, and nothing of files or the graph.

A time is a float: hours since 1970 on the shop's own clock, so ``time % 24`` is the time of day.
An *order* may call for several parts, as the paper's task does, and its *pieces* may be tracked.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from mgsm_delay.finishing import Finish
from mgsm_delay.shifts import Calendar

STAGES = ("arrived", "started", "ended", "left")
"""In the paper's words: read in the in-buffer, at the machine, in the out-buffer, in transfer."""
KINDS = ("work", "setup", "breakdown", "interrupted")

EVENTS = pl.Schema(
    {
        "time": pl.Float64(),
        "operation": pl.UInt32(),
        "stage": pl.Enum(STAGES),
        "kind": pl.Enum(KINDS),
        **dict.fromkeys(["order", "part", "piece", "activity", "station"], pl.String()),
        **dict.fromkeys(["quantity", "rejected"], pl.Float64()),
    }
)
"""In order of time. An operation has an event for each stage that was logged, perhaps only one.
From ``part`` on all but ``activity`` may be null, and the quantities are unless it ``ended``."""

LINES = pl.Schema(
    {
        "order": pl.String,
        "part": pl.String,
        "quantity": pl.Float64,
        "released": pl.Float64,
        "due": pl.Float64,
        "closed": pl.Float64,
    }
)
"""One for each order and part. All but ``order`` may be null. A column gave ``closed``."""

DOWNTIMES = pl.Schema({"station": pl.String, "start": pl.Float64, "end": pl.Float64})
"""``end`` is null while the station is still down."""

ROUTINGS = pl.Schema(
    {
        "part": pl.String,
        "activity": pl.String,
        "station": pl.String,
        "hours": pl.Float64,
        "setup_hours": pl.Float64,
    }
)
"""Each part's steps in order. The last three may be null. ``hours`` are working hours a piece."""


@dataclass(frozen=True, eq=False)
class History:
    now: float
    events: pl.DataFrame
    lines: pl.DataFrame
    finish: Finish
    downtimes: pl.DataFrame = field(default_factory=DOWNTIMES.to_frame)
    routings: pl.DataFrame = field(default_factory=ROUTINGS.to_frame)
    calendar: Calendar = field(default_factory=Calendar)

    def until(self, moment: float) -> "History":
        """What was known at an earlier moment."""
        events = self.events.head(self.events["time"].search_sorted(moment, "right"))
        has_begun = pl.col("order").is_in(events["order"].unique().implode())

        def if_past(time: str) -> pl.Expr:
            return pl.when(pl.col(time) <= moment).then(time)

        lines = self.lines.filter(has_begun | (pl.col("released") <= moment))
        downtimes = self.downtimes.filter(pl.col("start") <= moment)
        return replace(
            self,
            now=moment,
            events=events,
            lines=lines.with_columns(if_past("closed")),
            downtimes=downtimes.with_columns(if_past("end")),
        )

    @cached_property
    def orders(self) -> pl.DataFrame:
        """A row for each order, sorted by it.

        ``part`` is null if it has several. ``first`` and ``last`` are the times of its events, null
        if it has none. ``finished`` is null while it is open.
        """
        spans = self.events.group_by("order").agg(
            first=pl.col("time").first(), last=pl.col("time").last()
        )
        orders = self.lines.group_by("order").agg(
            pl.when(pl.len() == 1).then(pl.col("part").first()),
            pl.when(pl.col("quantity").null_count() == 0).then(pl.col("quantity").sum()),
            pl.col("released").min(),
            pl.col("due").max(),
        )
        return (
            orders.join(spans, "order", "left")
            .join(self.finish.times(self), "order", "left")
            .with_columns(released=pl.min_horizontal("released", "first").fill_null(self.now))
            .sort("order")
        )

    @cached_property
    def open_orders(self) -> pl.DataFrame:
        return self.orders.filter(pl.col("finished").is_null())

    @cached_property
    def operations(self) -> pl.DataFrame:
        """A row for each operation, by its first event, with a column for each stage's time."""
        stage = pl.col("stage")
        operations = self.events.group_by("operation", maintain_order=True).agg(
            pl.col("kind").last(),
            pl.col("order", "part", "piece", "activity").first(),
            pl.col("station", "quantity", "rejected").last(ignore_nulls=True),
        )
        for name in STAGES:
            times = self.events.filter(stage == name).select(
                "operation", pl.col("time").alias(name)
            )
            operations = operations.join(times, "operation", "left", maintain_order="left")
        return operations
