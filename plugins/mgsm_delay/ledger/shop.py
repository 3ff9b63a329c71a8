"""All of a shop's files together, and the `History` that they give at any moment."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from urllib.parse import unquote

import polars as pl

import mgsm
from mgsm.terms import part_name
from mgsm_delay.finishing import CLOSERS, Finish
from mgsm_delay.history import DOWNTIMES, EVENTS, ROUTINGS, STAGES, History
from mgsm_delay.ledger import overlap
from mgsm_delay.ledger.clock import Clock
from mgsm_delay.ledger.closers import define_finish
from mgsm_delay.ledger.order_book import order_lines
from mgsm_delay.ledger.pairing import as_events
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
    def parts(self) -> dict[str, tuple[str, str]]:
        """The term and the number of each part, by its name in a history."""
        return {
            _name(part): (part, number)
            for export in self.exports
            for numbers in self.column([export], "part")
            for part, number in map(export.part, numbers.drop_nulls().unique())
        }

    @cached_property
    def events(self) -> pl.DataFrame:
        """With breakdowns that name no order, and each event's ``row``."""
        if self.rows is None:
            return EVENTS.to_frame().with_columns(row=pl.lit(None, pl.UInt32))
        return as_events(self.rows)

    def history(self, now: float, finished_by: Sequence[str] | None) -> History:
        """What was known at a time in UTC. With ``finished_by`` None, no activity finishes."""
        shift = self.clock.offset(now)
        events = self.events.filter(pl.col("time") <= now)
        book = order_lines(self.rows, self._records("orders"), self.events, now)
        downtimes = downtimes_in(events).with_columns(pl.col("start", "end") + shift)
        history = History(
            now + shift,
            book.assign_parts(events).with_columns(pl.col("time") + shift).select(EVENTS.names()),
            book.lines.with_columns(pl.col("released", "due", "closed") + shift),
            Finish(CLOSERS.to_frame()),
            downtimes.select(DOWNTIMES.names()),
            self._routings(events),
            self._calendar(),
        )
        if finished_by is None:
            return history
        return replace(history, finish=define_finish(history, finished_by, book.stated))

    def all_lines(self) -> pl.DataFrame:
        """Those of orders that are yet to be released too."""
        return order_lines(self.rows, self._records("orders"), self.events, math.inf).lines

    def released_after(self, now: float) -> int:
        later = (t.filter(pl.col("released") > now)["order"] for t in self._records("orders"))
        return len(set().union(*later))

    def hours(self, moment: datetime) -> float:
        if moment.tzinfo and not self.clock.has_zone:
            raise mgsm.InputError(
                f"{moment.isoformat()} has an offset from UTC, and the log's times have none",
                remedy="Give the time as the log would write it.",
            )
        return self.clock.hours(moment)

    def last_time(self, exports: Sequence[mgsm.Export] = ()) -> float:
        """Of the logs among some files or, if there are none, of all logs."""
        logs = [
            e.records["rows"].select(overlap.LAST.max()) for e in exports if "rows" in e.records
        ]
        times = [self.clock.in_hours(time).item() for time in logs]
        return float(max(times or self.events["time"].tail(1), default=0))

    @staticmethod
    def column(exports: Sequence[mgsm.Export], name: str) -> list[pl.Series]:
        """From all the records of some files that have it."""
        return [r[name] for export in exports for r in export.records.values() if name in r.columns]

    def _records(self, name: str) -> list[pl.DataFrame]:
        return [
            _with_names(self.clock.in_hours(export.records[name]), export, name).with_columns(
                file=pl.lit(number)
            )
            for number, export in enumerate(self.exports)
            if name in export.records
        ]

    def _routings(self, events: pl.DataFrame) -> pl.DataFrame:
        """Each part's newest. A step that the log has no name for is the one at its station."""
        if not (files := self._records("routings")):
            return ROUTINGS.to_frame()
        routings = pl.concat(files).filter(pl.col("file") == pl.col("file").max().over("part"))
        usual = (
            events.filter(kind="work")
            .group_by("station")
            .agg(usual=pl.when(pl.col("activity").n_unique() == 1).then(pl.col("activity").first()))
        )
        logged, activity = events["activity"].unique().sort(), pl.col("activity")
        spellings = dict(zip(logged.str.to_lowercase(), logged, strict=True))
        is_unnamed = ~activity.is_in(logged.implode())
        respelled = activity.str.to_lowercase().replace_strict(spellings, default=pl.col("usual"))
        return (
            routings.join(usual, "station", "left", maintain_order="left")
            .with_columns(activity=pl.coalesce(pl.when(is_unnamed).then(respelled), "activity"))
            .select(ROUTINGS.names())
        )

    def _calendar(self) -> Calendar:
        return calendar_of([e.records["shifts"] for e in self.exports if "shifts" in e.records])


def _with_names(rows: pl.DataFrame, export: mgsm.Export, kind: str) -> pl.DataFrame:
    names = {number: _name(export.part(number)[0]) for number in rows["part"].drop_nulls().unique()}
    name = pl.col("part").replace_strict(names, default=None, return_dtype=pl.String)
    if kind == "routings":  # A part that is listed under an alias too has its routing once.
        rows = rows.filter(pl.col("part") == pl.col("part").last().over(name))
    return rows.with_columns(name)


def _name(part: str) -> str:
    """Its number, after its scope if it has one."""
    return unquote(part_name(part))


def downtimes_in(events: pl.DataFrame) -> pl.DataFrame:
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
    return downtimes.with_columns(end=pl.coalesce("end", "resumed"))
