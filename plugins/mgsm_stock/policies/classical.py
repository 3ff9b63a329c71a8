"""The policies of textbooks and ERP systems: a quantile of the demand over the cover."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.distributions import Doubles, NegativeBinomial
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.policies.protocol import HIGHEST_RATIO, LOWEST_RATIO, Levels

_LOG_RATIOS = np.linspace(np.log(LOWEST_RATIO), np.log(HIGHEST_RATIO), 16)
_DRAWS = 400
_MEMORY = 60


def normal(parts: Assortment, since: int, mean: Floats, variance: Floats) -> Levels:
    """A forecast of one period, with normal safety stock."""
    demand, spread = parts.cover * mean[since:], np.sqrt(parts.cover * variance[since:])
    return lambda ratios: (demand + special.ndtri(ratios / (1 + ratios)) * spread).clip(0)


def sba(parts: Assortment, since: int) -> Levels:
    """The ERP's method."""
    return normal(parts, since, parts.estimates.sba, parts.estimates.sba_error)


@dataclass(frozen=True)
class NegativeBinomialPolicy:
    smoothing: int

    @classmethod
    def learn(cls, parts: Assortment) -> "NegativeBinomialPolicy":
        """Takes the smoothing whose means have erred least, each part's against its own spread."""
        known = parts.estimates
        errors = np.array([np.nansum((parts.demand - m[:-1]) ** 2, axis=0) for m in known.means])
        shares = errors / errors.sum(axis=0).clip(1e-9)
        return cls(int(shares.sum(axis=1).argmin()))

    def __call__(self, parts: Assortment, since: int) -> Levels:
        return _by_fractile(
            NegativeBinomial.of(parts, parts.cover, since, self.smoothing).quantiles
        )


@dataclass(frozen=True)
class Bootstrap:
    """Sums of periods drawn from the part's own recent history."""

    seed: int

    def __call__(self, parts: Assortment, since: int) -> Levels:
        def quantiles(fractiles: Doubles) -> Floats:
            ranks = (fractiles * _DRAWS).astype(int)
            levels = np.zeros((len(ranks), parts.periods + 1 - since, len(parts.price)), np.float32)
            for lead_time in np.unique(parts.lead_time):
                some = np.flatnonzero(parts.lead_time == lead_time)
                demand, ages = np.nan_to_num(parts.demand[:, some]), parts.estimates.age[:, some]
                for period in range(max(since, 1), parts.periods + 1):
                    memory = min(period, _MEMORY)
                    # A young part's history is repeated until it fills the memory.
                    lags = np.arange(memory)[:, None] % ages[period].clip(1).astype(int)
                    past = np.take_along_axis(demand, period - 1 - lags, axis=0)
                    sums = past.T @ _draws(self.seed, int(lead_time) + 1, memory)
                    levels[:, period - since, some] = np.sort(sums)[:, ranks].T
            return levels

        return _by_fractile(quantiles)


@cache
def _draws(seed: int, periods: int, memory: int) -> Floats:
    """How often each past period is in each sum. Every period is drawn equally often."""
    random = np.random.default_rng(seed)
    counts = np.zeros((memory, _DRAWS), np.float32)
    for _ in range(periods):
        lags = (np.arange(_DRAWS) + random.integers(memory)) % memory
        counts[random.permutation(lags), np.arange(_DRAWS)] += 1
    return counts


def _by_fractile(quantiles: Callable[[Doubles], Floats]) -> Levels:
    """The newsvendor's quantile, ratio / (1 + ratio). Several ratios are read from one table."""

    @cache
    def table() -> Floats:
        return quantiles(special.expit(_LOG_RATIOS))

    def levels(ratios: Floats) -> Floats:
        if np.ptp(ratios) == 0:
            return np.asarray(quantiles(special.expit(np.log(ratios[:1], dtype=float)))[0])
        places = np.interp(np.log(ratios), _LOG_RATIOS, np.arange(len(_LOG_RATIOS)))
        below, parts = places.astype(int).clip(max=len(_LOG_RATIOS) - 2), np.arange(len(ratios))
        low, high = table()[below, :, parts].T, table()[below + 1, :, parts].T
        return np.asarray(low + (places - below) * (high - low), np.float32)

    return levels
