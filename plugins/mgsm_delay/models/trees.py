"""What the tree models share: LightGBM on one thread, so that a seed repeats, and their input."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import lightgbm

from mgsm_delay.history import History
from mgsm_delay.models.features import CATEGORICAL, Features, Matrix, open_orders
from mgsm_delay.models.kaplan_meier import Floats
from mgsm_delay.models.moments import Moments, present
from mgsm_delay.models.pace import tempo
from mgsm_delay.models.protocol import Quantiles

_SETTINGS = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
    "max_bin": 127,
    # An order gives many examples, so a split on a set of names would single out orders.
    "max_cat_threshold": 4,
    "cat_smooth": 100,
    "cat_l2": 100,
}


@dataclass(frozen=True, eq=False)
class TreeModel(ABC):
    features: Features

    @abstractmethod
    def quantiles(self, matrix: Matrix) -> Quantiles:
        """At a familiar pace."""

    def predict(self, history: History) -> Quantiles:
        usual = self.quantiles(open_orders(self.features, history))
        return usual * tempo(self.features.pace, history, present(history))

    def predict_at(self, history: History, moments: Moments) -> Quantiles:
        usual = self.quantiles(self.features(history, moments))
        return usual * tempo(self.features.pace, history, moments)


def grow(
    matrix: Matrix, targets: Floats, trees: int, seed: int, settings: dict[str, Any]
) -> lightgbm.Booster:
    settings = _SETTINGS | settings | {"seed": seed % 2**31}
    data = lightgbm.Dataset(matrix, targets, categorical_feature=CATEGORICAL, params=settings)
    return lightgbm.train(settings, data, trees)
