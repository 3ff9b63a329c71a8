"""All of a shop's files together, and the `History` that they give at any moment."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property

import polars as pl

import mgsm
from mgsm_delay import overlap
from mgsm_delay.clock import Clock
from mgsm_delay.closers import define_finish
from mgsm_delay.finishing import CLOSERS, Finish
from mgsm_delay.history import DOWNTIMES, EVENTS, ROUTINGS, STAGES, History
from mgsm_delay.order_book import order_lines
from mgsm_delay.pairing import as_events
from mgsm_delay.shifts import Calendar, calendar_of


class Shop:
    """Its own times are in UTC, and a history's are on the wall."""

    def __init__(self, exports: Sequence[mgsm.Export]) -> None:
        self.exports = exports
        self.clock = Clock(e.records["offsets"] for e in exports if "offsets" in e.records)

    @cached_property
    def rows(self) -> pl.DataFrame | None:
        """Of all logs, with the ``file`` that each is from, and that ``export``'s rank by age."""
        logs = sorted(
            self._records("rows"), key=lambda rows: rows.select(overlap.LAST.max()).item()
        )
        ranked = [rows.with_columns(export=pl.lit(rank)) for rank, rows in enumerate(logs)]
        return overlap.combined(ranked) if logs else None

    @cached_property
    def parts(self) -> dict[str, tuple[str, str | None]]:
        """The number and the scope of each part, by its name in a history."""
        return {
            _scoped(export) + number: (number, export.source.options.get("scope"))
            for export in self.exports
            for records in export.records.values()
            if "part" in records.columns
            for number in records["part"].drop_nulls().unique()
        }

    @cached_property
    def events(self) -> pl.DataFrame:
        """With breakdowns that name no order, and each event's ``row``."""
        if self.rows is None:
            return EVENTS.to_frame().with_columns(row=pl.lit(None, pl.UInt32))
        return as_events(self.rows)

    def history(self, at: datetime | None = None, finished_by: Sequence[str] = ()) -> History:
        """What was known at a moment, which by default is that of the last event."""
        now = self.utc(at)
        shift = self.clock.offset(now)
        events = self.events.filter(pl.col("time") <= now)
        book = order_lines(self.rows, self._records("orders"), self.events, now)
        downtimes = _downtimes(events).with_columns(pl.col("start", "end") + shift)
        history = History(
            now + shift,
            book.assign_parts(events).with_columns(pl.col("time") + shift).select(EVENTS.names()),
            book.lines.with_columns(pl.col("released", "due", "closed") + shift),
            Finish(CLOSERS.to_frame()),
            downtimes,
            self._routings(events),
            self._calendar(),
        )
        finish = define_finish(history, [self._activity(name) for name in finished_by], book.stated)
        return replace(history, finish=finish)

    def utc(self, at: datetime | None) -> float:
        if at is None:
            return float(self.events["time"][-1]) if self.events.height else 0.0
        if at.tzinfo and not self.clock.has_zone:
            raise mgsm.InputError(
                f"{at.isoformat()} has an offset from UTC, and the log's times have none",
                remedy="Give the time as the log would write it.",
            )
        return self.clock.hours(at)

    def _records(self, name: str) -> list[pl.DataFrame]:
        return [
            self.clock.in_hours(export.records[name]).with_columns(
                (_scoped(export) + pl.col("part")).alias("part"), file=pl.lit(number)
            )
            for number, export in enumerate(self.exports)
            if name in export.records
        ]

    def _routings(self, events: pl.DataFrame) -> pl.DataFrame:
        """Each part's newest. A step that names only its station is what the part does there."""
        if not (files := self._records("routings")):
            return ROUTINGS.to_frame()
        routings = pl.concat(files).filter(pl.col("file") == pl.col("file").max().over("part"))
        usual = (
            events.filter(kind="work")
            .group_by("part", "station")
            .agg(usual=pl.col("activity").mode().min())
        )
        is_unnamed = pl.col("activity") == pl.col("station")
        return (
            routings.join(usual, ["part", "station"], "left", maintain_order="left")
            .with_columns(activity=pl.coalesce(pl.when(is_unnamed).then("usual"), "activity"))
            .select(ROUTINGS.names())
        )

    def _calendar(self) -> Calendar:
        return calendar_of([e.records["shifts"] for e in self.exports if "shifts" in e.records])

    def _activity(self, name: str) -> str:
        known = {each.casefold(): each for each in self.events["activity"].unique().sort()}
        if name in known.values():
            return name
        if name.casefold() not in known:
            similar = get_close_matches(name.casefold(), known, 5, cutoff=0)
            raise mgsm.InputError(
                f"the log has no activity {name!r}",
                remedy=f"The nearest are: {', '.join(known[each] for each in similar)}.",
            )
        return known[name.casefold()]


def _scoped(export: mgsm.Export) -> str:
    scope = export.source.options.get("scope")
    return f"{scope}:" if scope else ""


def _downtimes(events: pl.DataFrame) -> pl.DataFrame:
    start, end = (pl.col("time").filter(pl.col("stage") == stage).first() for stage in STAGES[1:3])
    downtimes = (
        events.filter(kind="breakdown")
        .group_by("operation", maintain_order=True)
        .agg(pl.col("station").first(ignore_nulls=True), start=start, end=end)
        .drop_nulls(["station", "start"])
    )
    # A repair that nobody reported was over by the time that the station worked again.
    work = events.filter(stage="started", kind="work").select("station", resumed="time")
    downtimes = downtimes.sort("start").join_asof(
        work,
        left_on="start",
        right_on="resumed",
        by="station",
        strategy="forward",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    return downtimes.with_columns(end=pl.coalesce("end", "resumed")).select(DOWNTIMES.names())
