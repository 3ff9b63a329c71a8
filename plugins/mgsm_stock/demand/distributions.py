"""Demand over a number of periods as a negative binomial, from its mean and its variance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.estimates import SMOOTHINGS, Floats

Doubles = NDArray[np.float64]

_RESOLUTION = 50
"""Parameters within a fiftieth of each other share one computation of the quantiles."""


@dataclass(frozen=True)
class NegativeBinomial:
    mean: Doubles
    dispersion: Doubles
    """The variance over the mean. It is above 1."""

    @classmethod
    def of(
        cls, parts: Assortment, periods: ArrayLike, since: int, smoothing: int = 0
    ) -> "NegativeBinomial":
        """By period and part. The variance includes that of the estimate of the mean."""
        known, alpha = parts.estimates, SMOOTHINGS[smoothing]
        mean, age = known.means[smoothing][since:].astype(float), known.age[since:].clip(1)
        dispersion = known.variances[0][since:] / known.means[0][since:].clip(1e-9)
        doubt = 1 + np.asarray(periods) * np.maximum(alpha / (2 - alpha), 1 / age)
        return cls((mean * periods).clip(1e-6), dispersion.clip(1) * doubt + 0.01)

    def quantiles(self, fractiles: Doubles) -> Floats:
        """With the fractiles along a new first axis."""
        from scipy.stats import nbinom

        grid = np.rint(_RESOLUTION * np.log([self.mean, self.dispersion - 1]) / [[[1]], [[3]]])
        keys, places = np.unique(grid[0] + 1j * grid[1], return_inverse=True)
        near = NegativeBinomial(
            np.exp(keys.real / _RESOLUTION), 1 + np.exp(3 * keys.imag / _RESOLUTION)
        )
        table = nbinom.ppf(fractiles[:, None], *near._shape)
        # Only the safety stock is shared, or a fast mover's level would be off by a percent.
        shift = np.trunc(self.mean - near.mean[places])
        return np.asarray((table[:, places] + shift).clip(0), np.float32)

    def beyond(self, level: ArrayLike) -> Doubles:
        """The chance that demand exceeds a level."""
        return _beyond(level, *self._shape)

    def shortfall(self, level: ArrayLike) -> Doubles:
        """The expected demand above a whole-numbered level."""
        (size, chance), level = self._shape, np.asarray(level)
        above = self.mean * _beyond(level - 1, size + 1, chance)
        return np.asarray(above - level * self.beyond(level))

    @property
    def _shape(self) -> tuple[Doubles, Doubles]:
        return self.mean / (self.dispersion - 1), 1 / self.dispersion


def _beyond(level: ArrayLike, size: Doubles, chance: Doubles) -> Doubles:
    level = np.floor(level)
    return np.where(level < 0, 1, special.betainc(np.maximum(level, 0) + 1, size, 1 - chance))
