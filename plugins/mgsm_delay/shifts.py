"""The hours in which the shop works."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Hours = NDArray[np.float64]
Span = tuple[float, float]

WEEK = 7 * 24
FIRST_MONDAY = 4 * 24
"""1970 began on a Thursday."""
_WEEKS = 130 * 53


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
