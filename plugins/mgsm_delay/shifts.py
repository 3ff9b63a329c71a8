"""The hours in which the shop works."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

Hours = NDArray[np.float64]
Span = tuple[float, float]

WEEK = 7 * 24
FIRST_MONDAY = 4 * 24
"""1970 began on a Thursday."""
_WEEKS = 130 * 53
_ROSTER_DAYS = 5


@dataclass(frozen=True)
class Calendar:
    """With no ``weekly`` shifts, the shop works around the clock but for its ``holidays``."""

    weekly: Sequence[Span] = ()
    """In hours from the start of Monday."""
    holidays: Sequence[Span] = ()
    """Times in which the weekly shifts do not apply."""
    extra: Sequence[Span] = ()
    """Shifts on single dates. They apply even in a holiday."""

    def worked(self, times: ArrayLike) -> Hours:
        """The working hours from 1970 to each time."""
        return np.asarray(np.interp(np.asarray(times, float), *self._knots))

    def when(self, worked: ArrayLike) -> Hours:
        """The first time at which so many working hours have passed: the inverse of `worked`."""
        times, totals = self._knots
        hours = np.asarray(worked, float)
        after = totals.searchsorted(hours).clip(1, len(totals) - 1)
        return np.asarray(times[after] - (totals[after] - hours))

    @cached_property
    def _knots(self) -> tuple[Hours, Hours]:
        mondays = FIRST_MONDAY + WEEK * np.arange(-1, _WEEKS)[:, None, None]
        weekly = mondays + np.reshape(self.weekly, (-1, 2)) if self.weekly else mondays[[0, -1]]
        spans = [np.reshape(each, (-1, 2)) for each in (weekly, self.holidays, self.extra)]
        times = np.unique(np.concatenate(spans, dtype=float))
        in_shift, in_holiday, in_extra = (
            np.sort(each[:, 0]).searchsorted(times[:-1], "right")
            > np.sort(each[:, 1]).searchsorted(times[:-1], "right")
            for each in spans
        )
        working = np.diff(times) * (in_shift & ~in_holiday | in_extra)
        return times, np.cumulative_sum(working, include_initial=True)


def calendar_of(tables: Sequence[pl.DataFrame]) -> Calendar:
    """From the shifts of some files, of which the last has the say on each weekday and date."""
    if not tables:
        return Calendar()
    file = pl.col("file")
    shifts = pl.concat(table.with_columns(file=number) for number, table in enumerate(tables))
    shifts = shifts.filter(file == file.max().over("weekday", "date"))
    weekly, dated = shifts.drop_nulls("weekday"), shifts.drop_nulls("date")
    midnight, monday = pl.col("date").cast(pl.Int64) * 24.0, pl.col("weekday") * 24.0
    holidays = dated.select(start=midnight, end=midnight + 24)

    def spans(shifts: pl.DataFrame, day: pl.Expr) -> list[Span]:
        return shifts.select(pl.col("start", "end") + day).drop_nulls().rows()

    if weekly["start"].count():
        pattern = spans(weekly, monday)
    elif dated["date"].filter(dated["start"].is_not_null()).n_unique() >= _ROSTER_DAYS:
        # A roster of dates: those that it leaves out are off, and its usual week goes on.
        holidays = holidays.select(pl.col("start").min(), pl.col("end").max())
        usual = dated.with_columns(weekday=pl.col("date").dt.weekday() - 1).drop_nulls("start")
        weeks = (holidays["end"][0] - holidays["start"][0]) / WEEK
        usual = usual.filter(pl.len().over("weekday", "start", "end") >= weeks / 2)
        pattern = sorted(set(spans(usual, monday)))
    else:
        pattern = [
            (24.0 * day, 24.0 * day + 24) for day in range(7) if day not in weekly["weekday"]
        ]
    return Calendar(pattern, holidays.rows(), spans(dated, midnight))
