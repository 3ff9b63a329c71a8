"""Running statistics of demand. Row t holds what was known before period t, so there is one row
more than there are periods, and the last is today's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SMOOTHINGS = (0.03, 0.1, 0.3)
CROSTON_SMOOTHING = 0.1


@dataclass(frozen=True, eq=False)
class Estimates:
    age: Floats
    """The periods for which a part has been sold."""
    count: Floats
    """Those with demand."""
    silence: Floats
    """The periods since the last demand."""
    means: list[Floats]
    variances: list[Floats]
    """Of one period's demand, for each of the `SMOOTHINGS`."""
    frequency: Floats
    """The share of periods with demand."""
    size: Floats
    """Of a demand, when there is one; 1 before the first."""
    last_size: Floats
    peak: Floats
    sba: Floats
    """Croston's forecast, with the correction of Syntetos and Boylan."""
    sba_error: Floats
    """Its mean squared error, one period ahead."""


def estimate(demand: Floats) -> Estimates:
    is_sold = ~np.isnan(demand)
    demand = np.nan_to_num(demand)
    occurs = demand > 0
    age, count = _before(is_sold.cumsum(axis=0)), _before(occurs.cumsum(axis=0))
    silence = age - _before(np.maximum.accumulate(age[1:] * occurs, axis=0))
    means = [_smoothed(demand, is_sold, alpha) for alpha in SMOOTHINGS]
    variances = [
        (_smoothed(demand**2, is_sold, alpha) - mean**2).clip(0)
        for alpha, mean in zip(SMOOTHINGS, means, strict=True)
    ]
    size = _smoothed(demand, occurs, CROSTON_SMOOTHING)
    interval = _smoothed(silence[:-1] + 1, occurs, CROSTON_SMOOTHING)
    sba = (1 - CROSTON_SMOOTHING / 2) * size / interval.clip(1)
    return Estimates(
        age,
        count,
        silence,
        means,
        variances,
        frequency=_smoothed(occurs, is_sold, SMOOTHINGS[0]),
        size=np.where(count > 0, size, np.float32(1)),
        last_size=_smoothed(demand, occurs, 1),
        peak=_before(np.maximum.accumulate(demand, axis=0)),
        sba=sba,
        sba_error=_smoothed(
            (demand - sba[:-1]) ** 2, is_sold & (count[:-1] > 0), CROSTON_SMOOTHING
        ),
    )


def _before(after: NDArray[np.number]) -> Floats:
    return np.pad(after.astype(np.float32), ((1, 0), (0, 0)))


def _smoothed(values: NDArray[np.generic], counts: NDArray[np.bool_], alpha: float) -> Floats:
    """Exponential smoothing over the values that count. It starts as their plain mean."""
    weights = counts * np.maximum(alpha, 1 / counts.cumsum(axis=0).clip(1)).astype(np.float32)
    smoothed = np.zeros((len(values) + 1, values.shape[1]), np.float32)
    for period, (value, weight) in enumerate(zip(values, weights, strict=True)):
        smoothed[period + 1] = smoothed[period] + weight * (value - smoothed[period])
    return smoothed
