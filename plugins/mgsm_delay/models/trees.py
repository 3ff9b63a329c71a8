"""LightGBM, set up so that a seed repeats on any machine."""

from typing import Any

import lightgbm

from mgsm_delay.models.features import CATEGORICAL, Matrix
from mgsm_delay.models.kaplan_meier import Floats

_SETTINGS = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
    "max_bin": 127,
}


def grow(
    matrix: Matrix,
    targets: Floats,
    weights: Floats | None,
    trees: int,
    seed: int,
    settings: dict[str, Any],
) -> lightgbm.Booster:
    settings = _SETTINGS | settings | {"seed": seed % 2**31}
    data = lightgbm.Dataset(
        matrix, targets, weight=weights, categorical_feature=CATEGORICAL, params=settings
    )
    return lightgbm.train(settings, data, trees)
