"""A survival forest, which learns from open orders too: each has lasted at least until now.

Random trees group the examples that are alike, and a forecast is the Kaplan-Meier curve of the
examples that share its leaves.
"""

from dataclasses import dataclass
from functools import lru_cache

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mgsm_delay.history import History
from mgsm_delay.models import trees
from mgsm_delay.models.features import Examples, Matrix, examples
from mgsm_delay.models.kaplan_meier import Floats, quantiles, surviving
from mgsm_delay.models.outcomes import lessons
from mgsm_delay.models.protocol import LEVELS, Quantiles

_FEWEST_FINISHED = 10
_TREES, _LEAVES = 60, 255
_TREE_EXAMPLES, _LEAF_EXAMPLES = 15_000, 30
_BINS = 64
_DOUBT = 0.02
"""The weight of the whole shop's curve, which takes over where few like examples are left."""
_TAIL = np.geomspace(0.05, 8, 12)
"""Knots after the last finish that was seen, in mean lives."""


@dataclass(frozen=True, eq=False)
class Survival(trees.TreeModel):
    forest: lightgbm.Booster
    knots: Floats
    counts: Floats
    """For each leaf and bin, the shares of its examples that [finished in it, were at risk]."""
    overall: Floats
    """The same for all examples."""

    def quantiles(self, matrix: Matrix, levels: Floats = LEVELS) -> Quantiles:
        shares = _membership(self.forest, matrix) @ self.counts
        finished, at_risk = np.split(shares + _DOUBT * self.overall, 2, axis=1)
        curves = np.cumulative_prod(1 - finished / at_risk, axis=1, include_initial=True)
        return quantiles(self.knots, curves, levels)


@lru_cache(maxsize=1)
def learn(history: History, seed: int) -> Survival | None:
    if lessons(history)["finished"].count() < _FEWEST_FINISHED:
        return None
    known = examples(history, seed)
    if not known.has_ended.any():
        return None
    settings = {
        "boosting": "rf",
        "num_leaves": _LEAVES,
        "min_data_in_leaf": _LEAF_EXAMPLES,
        "bagging_fraction": min(0.5, _TREE_EXAMPLES / len(known.matrix)),
        "bagging_freq": 1,
        "feature_fraction": 0.8,
        "feature_fraction_bynode": 0.3,
    }
    forest = trees.grow(known.matrix, _targets(known), _TREES, seed, settings)
    knots, tallies, overall = _tallies(known)
    members = _membership(forest, known.matrix).T
    sizes = np.maximum(members.sum(axis=1), 1e-9)[:, None]
    counts = _at_risk((members @ tallies).toarray() / sizes)
    return Survival(known.features, forest, knots, counts, overall)


def _targets(known: Examples) -> Floats:
    """The root of the remaining time. An open order gets the mean of those that lasted longer."""
    times = np.unique(known.remaining)
    lasting = surviving(known.remaining, known.has_ended, times)
    areas = np.cumsum((lasting * np.diff(np.sqrt(times), append=np.sqrt(times[-1])))[::-1])[::-1]
    further = (areas / np.maximum(lasting, 1e-9))[times.searchsorted(known.remaining)]
    return np.asarray(np.sqrt(known.remaining) + np.where(known.has_ended, 0, further))


def _tallies(known: Examples) -> tuple[Floats, sparse.csr_array, Floats]:
    """The knots; where each example finished or was last seen; and the counts of all together."""
    ended = known.remaining[known.has_ended]
    knots = np.union1d(0, np.quantile(ended, np.linspace(0, 1, _BINS + 1)[1:]) + 1e-3)
    is_late = known.remaining > np.median(ended)
    life = (known.remaining[is_late] - np.median(ended)).sum() / max(
        known.has_ended[is_late].sum(), 1
    )
    seen = len(knots) - 1
    knots = np.append(knots, knots[-1] + max(life, 1) * _TAIL)
    count = len(knots) - 1
    bins = (knots.searchsorted(known.remaining) - 1).clip(0, seen - 1)
    columns = bins + count * ~known.has_ended
    tallies = sparse.csr_array(
        (np.ones(len(bins)), (np.arange(len(bins)), columns)), (len(bins), 2 * count)
    )
    overall = _at_risk(np.asarray(tallies.mean(axis=0))[None])[0]
    overall[seen:count] = -np.expm1(-np.diff(_TAIL, prepend=0))
    overall[count - 1] = overall[count + seen :] = 1
    return knots, tallies, overall


def _at_risk(tallies: Floats) -> Floats:
    """An example that was last seen in a bin was at risk for half of it."""
    finished, lost = np.split(tallies, 2, axis=1)
    reached = np.cumsum((finished + lost)[:, ::-1], axis=1)[:, ::-1]
    return np.hstack([finished, reached - lost / 2])


def _membership(forest: lightgbm.Booster, matrix: Matrix) -> sparse.csr_array:
    """A row for each example, with an equal share for its leaf in each tree."""
    leaves: NDArray[np.int32] = np.reshape(
        forest.predict(matrix, pred_leaf=True, num_threads=1), (len(matrix), -1)
    )
    count = leaves.shape[1]
    columns = (leaves + _LEAVES * np.arange(count)).ravel()
    starts = count * np.arange(len(matrix) + 1)
    shares = np.full(len(columns), 1 / count)
    return sparse.csr_array((shares, columns, starts), (len(matrix), count * _LEAVES))
