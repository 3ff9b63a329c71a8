"""A weighted mean of the models' quantiles, stretched until its intervals hold."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mgsm_delay.models.kaplan_meier import surviving
from mgsm_delay.models.protocol import LEVELS, P10, P50, P90, Quantiles
from mgsm_delay.selection.trials import GRAIN, Trials

_VOTES = 10
_PRIOR_ORDERS = 15
"""What is assumed without a backtest counts for as much as so many finished orders in one."""
_LEAST_WEIGHT = 0.08
_STRETCHES = np.geomspace(0.6, 4, 96)


@dataclass(frozen=True)
class Blend:
    weights: dict[str, float]
    lower: float = 1.0
    upper: float = 1.0
    """The factors on the distances below and above the median, on a log scale."""

    def __call__(self, forecasts: Mapping[str, Quantiles]) -> Quantiles:
        logs = np.log(_mean(forecasts, self.weights) + GRAIN)
        median = logs[:, [P50]]
        stretch = np.where(LEVELS[P50] > LEVELS, self.lower, self.upper)
        return np.asarray(np.maximum(np.exp(median + stretch * (logs - median)) - GRAIN, 0))


def fit(trials: Trials, prior: Mapping[str, float]) -> Blend:
    """The less the trials show, the nearer it stays to the prior weights and to no stretch."""
    trust = trials.evidence / (trials.evidence + _PRIOR_ORDERS)
    total = sum(prior.values())
    weights = {name: prior[name] / total if total else 1 / len(prior) for name in prior}
    tried = [name for name in prior if not np.isnan(trials.forecasts[name]).all()]
    if not (trust and tried):
        return Blend(_normalised(weights))
    is_made = ~np.isnan([trials.forecasts[name][:, P50] for name in tried])
    by_all = np.logical_and.reduce(is_made)
    trials = trials.where(by_all if by_all.any() else is_made[0])
    votes = _votes(trials, tried)
    weights = _normalised(
        {name: trust * votes.get(name, 0) + (1 - trust) * weights[name] for name in prior}
    )
    lower, upper = _stretches(trials, _mean(trials.forecasts, weights))
    return Blend(weights, lower**trust, upper**trust)


def replayed(trials: Trials, prior: Mapping[str, float]) -> Quantiles:
    """The blend's own forecasts: at each moment it is fitted on what was known by then."""
    blended = np.full((trials.cases.height, len(LEVELS)), np.nan)
    for moment in trials.cases["time"].unique():
        is_then = (trials.cases["time"] == moment).to_numpy()
        made = trials.where(is_then).forecasts
        if present := {name: prior[name] for name in prior if not np.isnan(made[name]).any()}:
            blended[is_then] = fit(trials.until(moment), present)(made)
    return blended


def _mean(forecasts: Mapping[str, Quantiles], weights: Mapping[str, float]) -> Quantiles:
    """Of the models that made each forecast."""
    stacked = np.array([forecasts[name] for name in weights])
    shares = np.array(list(weights.values()))[:, None, None] * ~np.isnan(stacked)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(shares * stacked, axis=0) / shares.sum(axis=0))


def _normalised(weights: Mapping[str, float]) -> dict[str, float]:
    kept = {name: weight for name, weight in weights.items() if weight >= _LEAST_WEIGHT}
    return {name: weight / sum(kept.values()) for name, weight in kept.items()}


def _votes(trials: Trials, names: list[str]) -> dict[str, float]:
    """Adds again and again the model that most improves the mean of those added so far."""
    total = np.zeros((trials.cases.height, len(LEVELS)))
    chosen = []
    for count in range(1, _VOTES + 1):
        losses = [trials.losses((total + trials.forecasts[name]) / count).mean() for name in names]
        chosen.append(names[np.argmin(np.nan_to_num(losses, nan=np.inf))])
        total += trials.forecasts[chosen[-1]]
    return {name: chosen.count(name) / _VOTES for name in names}


def _stretches(trials: Trials, forecasts: Quantiles) -> tuple[float, float]:
    """The least that leave a tenth of the truths below P10, and a tenth above P90."""
    is_made = ~np.isnan(forecasts[:, P50])
    trials = trials.where(is_made)
    surprises = trials.surprises(forecasts[is_made])
    below = 1 - surviving(surprises, trials.has_ended, -_STRETCHES)
    above = surviving(surprises, trials.has_ended, _STRETCHES)
    # Beyond the longest that any order was watched, the trials give no reason to stretch.
    is_watched = max(surprises.max(initial=0), 1) > _STRETCHES
    too_narrow = below > LEVELS[P10], (above > 1 - LEVELS[P90]) & is_watched
    lower, upper = (_STRETCHES[each[:-1].sum()] for each in too_narrow)
    return float(lower), float(upper)
