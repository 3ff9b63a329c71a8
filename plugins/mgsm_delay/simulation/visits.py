"""A history in the engine's terms: jobs that visit one station after another, in working hours."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from mgsm_delay.history import STAGES, History
from mgsm_delay.shifts import Calendar
from mgsm_delay.simulation.occupancy import Occupancy
from mgsm_delay.simulation.shop import ANY_PART, nodes

MOST_REPEATS = 3
_PAUSE = 24
"""After so many working hours with no report, a job has given up its machine."""


@dataclass(frozen=True, eq=False)
class Visits:
    history: History

    @cached_property
    def now(self) -> float:
        return float(self.history.calendar.worked(self.history.now))

    @cached_property
    def logged(self) -> set[str]:
        """The stages that the log records as a rule."""
        counts = dict(self.history.events["stage"].value_counts().rows())
        return {stage for stage, count in counts.items() if 2 * count > max(counts.values())}

    @cached_property
    def tracks_pieces(self) -> bool:
        pieces = self.history.events["piece"]
        return 2 * pieces.null_count() < len(pieces)

    @cached_property
    def lines(self) -> pl.DataFrame:
        """Each ``line`` with its ``quantity``, and ``since`` when it has been released."""
        orders = self.history.orders.select("order", since="released", finished="finished")
        quantity = pl.when(pl.col("quantity") > 0).then("quantity")
        lines = (
            self.history.lines.join(orders, "order")
            .with_columns(
                pl.col("part").fill_null(ANY_PART),
                quantity.fill_null(1 if self.tracks_pieces else quantity.median()).fill_null(1),
            )
            .sort("order", "part")
            .with_row_index("line")
        )
        columns = "line", "order", "part", "quantity", "since", "finished"
        return in_working_hours(lines.select(columns), self.history.calendar, "since")

    @cached_property
    def downtimes(self) -> pl.DataFrame:
        """One that ``goes_on`` ends now."""
        end = pl.col("end")
        downtimes = self.history.downtimes.with_columns(
            end.fill_null(self.history.now), goes_on=end.is_null()
        )
        return in_working_hours(downtimes, self.history.calendar, "start", "end")

    @cached_property
    def frame(self) -> pl.DataFrame:
        """A row for each run of a job's operations of one activity: set-up, split reports and all.

        The job was ``ready`` for the visit when it ended the one before or was released, and was
        ``sent`` when it left that station. It ``closes`` its routing with a finishing activity, and
        ``is_final`` where the job has no more to do. The machine was ``free`` of it at that time.
        """
        history, station = self.history, pl.col("station")
        is_new_job = pl.col("job") != pl.col("job").shift(fill_value=-1)
        is_new_visit = is_new_job | (pl.col("activity") != pl.col("activity").shift())
        is_new_visit |= (pl.col("started") - pl.col("ended").shift() > _PAUSE).fill_null(False)
        lines = self.lines.select("line", "order", "part", "since", "finished", lot="quantity")
        visits = (
            in_working_hours(history.operations, history.calendar, *STAGES)
            .lazy()
            .with_columns(pl.col("part").fill_null(ANY_PART), ended=pl.coalesce("ended", "left"))
            .join(lines.lazy(), ["order", "part"], maintain_order="left")
            .with_row_index("job")
            .with_columns(pl.col("job").min().over("line", "piece").cast(pl.Int64))
            .sort("job", maintain_order=True)
            .group_by(visit=is_new_visit.cum_sum(), maintain_order=True)
            .agg(
                pl.col("job", "line", "order", "part", "piece", "activity").first(),
                pl.col("since", "finished", "lot").first(),
                pl.col("arrived", "started").min(),
                pl.col("ended", "left", "kind", "station").last(),
                reported=pl.col("quantity").sum() + pl.col("rejected").sum(),
            )
            .with_columns(
                station.fill_null(station.first(ignore_nulls=True).over("activity")).fill_null(
                    pl.col("activity")
                ),
                is_first=is_new_job,
                is_last=is_new_job.shift(-1, fill_value=True),
                quantity=pl.when(pl.col("piece").is_null()).then("lot").otherwise(1.0),
                closes=history.finish.closes,
            )
            .collect()
        )
        is_last, ended = pl.col("is_last"), pl.col("ended")
        begun = pl.coalesce("arrived", "started", "ended")
        is_through = pl.col("closes") & ended.is_not_null() & pl.col("piece").is_not_null()
        return nodes(visits, "job").with_columns(
            pl.col("repeat").clip(0, MOST_REPEATS),
            ready=pl.when("is_first").then("since").otherwise(pl.coalesce(ended.shift(), begun)),
            sent=pl.when(~pl.col("is_first")).then(pl.col("left").shift()),
            free=ended.fill_null(pl.when(is_last).then(self.now).otherwise(begun.shift(-1))),
            is_final=is_last & (pl.col("finished").is_not_null() | is_through),
        )

    def down(self, station: str) -> Occupancy:
        downtimes = self.downtimes.filter(station=station)
        return Occupancy.of(downtimes["start"], downtimes["end"])

    def taken(self, station: str, machines: int) -> Occupancy:
        """The machines that are at work or down."""
        work, downtimes = self.at(station), self.downtimes.filter(station=station)
        return Occupancy.of(
            np.concatenate([work["started"], downtimes["start"]]),
            np.concatenate([work["free"], downtimes["end"]]),
            np.repeat([1, machines], [work.height, downtimes.height]),
        )

    def at(self, station: str) -> pl.DataFrame:
        """A station's visits in the order of their work, and whether each needed a set-up."""
        return self._stations.get((station,), self._stations[None,])

    @cached_property
    def _stations(self) -> dict[tuple[str | None, ...], pl.DataFrame]:
        line, is_lot = pl.col("line"), pl.col("piece").is_null()
        visits = self.frame.sort(
            pl.coalesce("started", "ended"), nulls_last=True, maintain_order=True
        ).with_columns(changeover=is_lot | line.ne_missing(line.shift()).over("station"))
        return {(None,): visits.clear(), **visits.partition_by("station", as_dict=True)}


visits_of = lru_cache(maxsize=1)(Visits)
"""Several models ask about one history in turn."""


def in_working_hours(frame: pl.DataFrame, calendar: Calendar, *names: str) -> pl.DataFrame:
    return frame.with_columns(
        pl.Series(name, calendar.worked(frame[name]), nan_to_null=True) for name in names
    )
