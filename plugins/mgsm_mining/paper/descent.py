"""Gradient descent at a fixed rate, and with the paper's adaptive rates, formulas (16) to (20).

A *round* is the paper's iteration t: an episode of the DQN, or an epoch of the RBM.
"""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

import torch


class Descent:
    """Changes ``weights`` in place, at the fixed rate η."""

    def __init__(self, weights: Sequence[torch.Tensor], rate: float) -> None:
        self.weights = [weight.detach() for weight in weights]
        self.rate = rate

    def step(self, gradients: Sequence[torch.Tensor]) -> None:
        for weight, gradient in zip(self.weights, gradients, strict=True):
            weight.sub_(gradient, alpha=self.rate)

    def end_round(self, error: float) -> None:
        """Hears the mean error of the steps since the last call."""


Optimiser = Callable[[Sequence[torch.Tensor], float], Descent]


class ErrorDriven(Descent):
    """(16): η is multiplied by `GROWTH` while the error falls, and otherwise by `SHRINKAGE`."""

    GROWTH, SHRINKAGE = 1.05, 0.7
    FLOOR = 1e-6

    def __init__(self, weights: Sequence[torch.Tensor], rate: float) -> None:
        super().__init__(weights, rate)
        self._last_error = math.inf

    def end_round(self, error: float) -> None:
        self.rate = max(self.rate * self._factor(error < self._last_error), self.FLOOR)
        self._last_error = error

    def _factor(self, error_fell: bool) -> float:
        return self.GROWTH if error_fell else self.SHRINKAGE


class Irbm(ErrorDriven):
    """(17) to (20): (16) with factors that steep gradients and age damp, and with weight decay."""

    FIRST_DECAY = 1e-4
    MEMORY = 0.9
    """ζ of (20)."""

    def __init__(self, weights: Sequence[torch.Tensor], rate: float) -> None:
        super().__init__(weights, rate)
        self._round = 0
        self._squared_gradients: list[float] = []
        self._last_squared_gradient = 0.0
        self._steepness = 0.0

    @property
    def decay(self) -> float:
        """δ of (18), which falls as training goes on."""
        return self.FIRST_DECAY / (1 + 0.01 * self._round)

    def step(self, gradients: Sequence[torch.Tensor]) -> None:
        """(17): w ← w − η(g + δw)."""
        self._squared_gradients.append(sum(g.norm().item() ** 2 for g in gradients))
        for weight in self.weights:
            weight.mul_(1 - self.rate * self.decay)
        super().step(gradients)

    def end_round(self, error: float) -> None:
        """(20): G(t) = ζ E(g(t − 1)²) + g(t)², where g² is a round's mean squared norm."""
        squared_gradient = fmean(self._squared_gradients)
        self._steepness = self.MEMORY * self._last_squared_gradient + squared_gradient
        super().end_round(error)
        self._last_squared_gradient = squared_gradient
        self._squared_gradients.clear()
        self._round += 1

    def _factor(self, error_fell: bool) -> float:
        """(19)."""
        if error_fell:
            return 1 + 0.05 / math.sqrt(1 + 0.001 * self._round + self._steepness)
        return 1 - 0.04 / math.sqrt(1 + self._steepness)
