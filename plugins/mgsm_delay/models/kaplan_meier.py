"""Distributions from durations of which some have not ended."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def surviving(durations: Floats, has_ended: Flags, at: Floats) -> Floats:
    """The share that lasts beyond each of some durations. It stays level after the last end."""
    ends, counts = np.unique(durations[has_ended], return_counts=True)
    at_risk = len(durations) - np.sort(durations).searchsorted(ends)
    shares = np.cumulative_prod(1 - counts / at_risk, include_initial=True)
    return np.asarray(shares[ends.searchsorted(at, "right")])


def quantiles(knots: Floats, survival: Floats, levels: Floats) -> Floats:
    """Of curves that fall from 1 to 0 and run straight between the knots: a row for each curve."""
    rows = np.arange(len(survival))[:, None]
    left = 1 - levels
    after = np.stack([(survival > share).sum(axis=1) for share in left], axis=1)
    above, below = survival[rows, after - 1], survival[rows, after]
    way = (above - left) / (above - below)
    return np.asarray(knots[after - 1] + way * (knots[after] - knots[after - 1]))
