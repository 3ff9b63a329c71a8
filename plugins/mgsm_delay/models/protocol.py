"""What every forecasting model does, so that a backtest can compare and blend them."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from mgsm_delay.history import History

LEVELS = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98])
P10, P50, P90 = 2, 6, 10

Quantiles = NDArray[np.float64]
"""Elapsed hours from now to the finish: a row for each order, and a column for each level."""


class Model(Protocol):
    def predict(self, history: History) -> Quantiles:
        """For `History.open_orders`. The history may be later than the one that it learned from."""


Learner = Callable[[History, int], Model | None]
"""Trains with a seed. Gives None, at once, where the history lacks what the model needs."""
