"""Durations as tables of quantiles, and random numbers that a change of scenario leaves alone."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from mgsm_delay.shifts import Hours
from mgsm_delay.simulation.records import Records

KNOTS = 129
_LEVELS = (np.arange(KNOTS) + 0.5) / KNOTS


def table(samples: ArrayLike) -> Hours:
    """Evenly spaced quantiles, scaled so that draws from them have the samples' mean."""
    values = np.asarray(samples, float)
    knots = np.quantile(values, _LEVELS, method="hazen")
    mean = np.trapezoid(knots) / (KNOTS - 1)
    return np.asarray(knots * values.mean() / mean if mean > 0 else knots)


def lognormal(mean: float, sigma: float) -> Hours:
    """A fixed sample that stands for the distribution."""
    sample = np.random.default_rng(0).lognormal(0, sigma, 4096)
    return np.asarray(sample * mean / sample.mean())


@njit(cache=True)
def uniform(seed: int, job: int, draw: int) -> float:
    """SplitMix64 of its arguments, so a job meets the same luck whatever happens around it."""
    bits = np.uint64(seed)
    for key in (job, draw):
        bits += np.uint64(key + 1) * np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(11)) / 2.0**53


@njit(cache=True)
def remaining(tables: Hours, row: int, luck: float, elapsed: float) -> float:
    """What is left of a duration from a table, given that it has lasted so long."""
    passed = 0.0
    if elapsed > 0:
        if elapsed >= tables[row, -1]:
            # It has outlasted all that were seen, so its own age is the only scale.
            return float(-0.5 * elapsed * np.log(1 - luck))
        below = 0
        while tables[row, below + 1] <= elapsed:
            below += 1
        low, high = tables[row, below], tables[row, below + 1]
        if elapsed > low:
            passed = (elapsed - low) / (high - low)
        passed += below
    place = passed + luck * (KNOTS - 1 - passed)
    knot = min(int(place), KNOTS - 2)
    low, high = tables[row, knot], tables[row, knot + 1]
    return float(low + (place - knot) * (high - low) - elapsed)


def outages(
    stations: Records, tables: Hours, starts: Hours, hours: float, random: np.random.Generator
) -> Hours:
    """The start and end of each station's breakdowns. More hours only add to the same ones."""
    expected = hours * stations["failure_rate"].max()
    error = stations["failure_error"]
    rates = stations["failure_rate"] * random.lognormal(-(error**2) / 2, error)
    luck = random.random((int(1.5 * expected) + 8, len(stations), 2))
    knot, fraction = np.divmod(luck[..., 1] * (KNOTS - 1), 1)
    low, high = (tables[stations["repair"], knot.astype(int) + side] for side in (0, 1))
    working = -np.log1p(-luck[..., 0]) / np.maximum(rates, 1e-30)
    spans = np.stack([working.T, (low + fraction * (high - low)).T], axis=-1)
    times = starts[:, None] + spans.reshape(len(stations), -1).cumsum(axis=1)
    return np.ascontiguousarray(times.reshape(spans.shape))
