"""How many spans of time overlap: the jobs on a station's machines, or in one of its buffers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mgsm_delay.shifts import Hours


@dataclass(frozen=True, eq=False)
class Occupancy:
    times: Hours
    counts: NDArray[np.int64]
    """From each time to the next."""

    @staticmethod
    def of(starts: ArrayLike, ends: ArrayLike, weights: ArrayLike = 1) -> "Occupancy":
        """Spans with an unknown start or end are left out."""
        first, last = np.asarray(starts, float), np.asarray(ends, float)
        is_span = first < last
        steps = np.broadcast_to(weights, first.shape)[is_span]
        times, places = np.unique([first[is_span], last[is_span]], return_inverse=True)
        changes = np.bincount(places.ravel(), np.concatenate([steps, -steps]), len(times))
        return Occupancy(times, changes.cumsum().astype(np.int64))

    @property
    def peaks(self) -> NDArray[np.int64]:
        """The count after each rise."""
        return self.counts[np.diff(self.counts, prepend=0) > 0]

    def at(self, moments: ArrayLike) -> NDArray[np.int64]:
        return np.asarray(np.append(0, self.counts)[self.times.searchsorted(moments, "right")])

    def hours(self, at_least: int, starts: ArrayLike, ends: ArrayLike) -> Hours:
        """For how much of each span the count is at least so high."""
        if not len(self.times):
            return np.zeros(np.shape(starts))
        lengths = np.diff(self.times) * (self.counts[:-1] >= at_least)
        total = np.cumulative_sum(lengths, include_initial=True)
        before, after = (np.interp(np.asarray(t, float), self.times, total) for t in (starts, ends))
        return np.asarray(after - before)
