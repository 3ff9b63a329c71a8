"""Gradient-boosted trees for the median. An open order's finish is drawn from the survival model.

That model sees the order as it is now, so the draw holds all that has happened to it since the
example was taken. It lends the shape of its intervals too.
"""

from dataclasses import dataclass

import lightgbm
import numpy as np

from mgsm_delay.history import History
from mgsm_delay.models import survival, trees
from mgsm_delay.models.features import Examples, Matrix, examples, open_orders
from mgsm_delay.models.kaplan_meier import Floats
from mgsm_delay.models.protocol import P50, Quantiles

_DRAWS = (np.arange(20) + 0.5) / 20
_TREES = 150


@dataclass(frozen=True, eq=False)
class Boosting(trees.TreeModel):
    booster: lightgbm.Booster
    forest: survival.Survival

    def quantiles(self, matrix: Matrix) -> Quantiles:
        medians = np.asarray(self.booster.predict(matrix, num_threads=1))[:, None]
        roots = np.sqrt(self.forest.quantiles(matrix))
        return np.asarray(np.maximum(np.sqrt(medians.clip(0)) + roots - roots[:, [P50]], 0) ** 2)


def learn(history: History, seed: int) -> Boosting | None:
    if (forest := survival.learn(history, seed)) is None:
        return None
    known = examples(history, seed)
    orders = known.moments["order"].n_unique()
    settings = {
        "objective": "l1",
        "learning_rate": 0.08,
        "num_leaves": int(np.clip(np.sqrt(orders) / 2.5, 6, 31)),
        "min_data_in_leaf": 80,
        "feature_fraction": 0.5,
    }
    targets = _completed(known, forest, history, seed)
    booster = trees.grow(known.matrix, targets, _TREES, seed, settings)
    return Boosting(known.features, booster, forest)


def _completed(known: Examples, forest: survival.Survival, history: History, seed: int) -> Floats:
    remaining = known.remaining.copy()
    if not known.has_ended.all():
        further = forest.quantiles(open_orders(known.features, history), _DRAWS)
        orders = known.moments["order"].filter(~known.has_ended)
        rows = history.open_orders["order"].search_sorted(orders)
        draws = np.random.default_rng(seed).integers(len(_DRAWS), size=len(rows))
        remaining[~known.has_ended] += further[rows.to_numpy(), draws]
    return remaining
