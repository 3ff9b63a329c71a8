"""Weights that rank the right answers first, and a curve that makes chances of their sums."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from mgsm_mining.suggestions.adjacency import Floats, Matrix, renumber, with_values
from mgsm_mining.traversal.graph import Ids, Mask

Doubles = NDArray[np.float64]

PENALTY = 10.0
ITERATIONS = 30


@dataclass(frozen=True)
class Design:
    """A linear map from weights to the logits of candidates.

    Candidates have ``features`` of their own, a column each. Many share a column of ``traits``,
    so those are stored once, and ``profiles`` says which is whose.
    """

    features: Matrix
    traits: Matrix
    profiles: Ids

    def logits(self, weights: Floats) -> Floats:
        own, shared = np.split(weights, [self.features.shape[0]])
        logits: Floats = self.features.T @ own + (self.traits.T @ shared)[self.profiles]
        return logits

    def totals(self, amounts: Floats) -> Floats:
        """The transpose of `logits`: from an amount for each candidate to one for each weight."""
        pooled = np.bincount(self.profiles, amounts, self.traits.shape[1]).astype(np.float32)
        return np.concatenate([self.features @ amounts, self.traits @ pooled])

    def squared(self) -> "Design":
        features, traits = (with_values(m, m.data**2) for m in (self.features, self.traits))
        return Design(features, traits, self.profiles)


def fit_weights(design: Design, questions: Ids, is_right: Mask, unreached: Ids) -> Floats:
    """Minimises a softmax loss of each right answer against its question's wrong ones.

    ``questions`` is each candidate's, sorted. Every question has one more choice, "none of these",
    whose logit is zero. It is right for the answers that no path reached, which ``unreached``
    counts by question.
    """
    asked, starts, sizes = np.unique(questions, return_index=True, return_counts=True)
    right = np.flatnonzero(is_right)
    owners, unreached = np.searchsorted(asked, questions[right]), unreached[asked]

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        logits = design.logits(weights.astype(np.float32))
        right_logits = logits[right]
        logits[right] = -np.inf
        peaks = np.maximum(np.maximum.reduceat(logits, starts), 0)
        # The floor keeps clear of denormal numbers, which are slow.
        odds = np.exp(np.maximum(logits - np.repeat(peaks, sizes), -50))
        sums = np.add.reduceat(odds, starts) + np.exp(-peaks.astype(np.float64))
        rivals = np.log(sums) + peaks
        margins = rivals[owners] - right_logits
        misses = special.expit(margins)

        blame = (np.bincount(owners, misses, len(asked)) + unreached) / sums
        slopes = odds * np.repeat(blame.astype(np.float32), sizes)
        slopes[right] = -misses
        value = np.logaddexp(0, margins).sum() + unreached @ rivals
        return value + PENALTY / 2 * weights @ weights, design.totals(slopes) + PENALTY * weights

    # Paths differ a thousandfold in how often they hold. Scaled by a guess at the curvature, the
    # weights settle in a few iterations.
    balanced = np.where(is_right, 1, is_right.mean()).astype(np.float32)
    curvatures = PENALTY + design.squared().totals(balanced).astype(np.float64) / 10
    return _minimise(loss, curvatures).astype(np.float32)


@dataclass(frozen=True)
class Curve:
    """Platt scaling, with a shift for anchors that have a link, as many need only one."""

    slope: float
    offset: float
    shift: float

    def chances(self, logits: Floats, is_linked: Mask) -> Doubles:
        chances: Doubles = special.expit(self.slope * logits + self.offset + self.shift * is_linked)
        return chances


def fit_curve(logits: Floats, is_linked: Mask, is_right: Mask, prior_shift: float) -> Curve:
    """Logistic regression on binned logits. The slope stays positive, and so the order stays."""
    levels = np.rint(10 * logits).astype(np.int64)
    bins, members = renumber(2 * (levels - levels.min()) + is_linked)
    sizes, hits = np.bincount(members), np.bincount(members, is_right)
    inputs = np.stack([(bins // 2 + levels.min()) / 10, np.ones(len(bins)), bins % 2])

    def coefficients(parameters: Doubles) -> tuple[float, float, float]:
        log_slope, offset, shift = parameters.tolist()
        return math.exp(min(log_slope, 10)), offset, prior_shift + shift

    def loss(parameters: Doubles) -> tuple[float, Doubles]:
        slope, offset, shift = coefficients(parameters)
        log_odds = np.array([slope, offset, shift]) @ inputs
        value = sizes @ np.logaddexp(0, log_odds) - hits @ log_odds
        gradient = [slope, 1, 1] * (inputs @ (sizes * special.expit(log_odds) - hits))
        return value + parameters @ parameters / 4, gradient + parameters / 2

    return Curve(*coefficients(_minimise(loss, np.ones(3))))


def _minimise(loss: Callable[[Doubles], tuple[float, Doubles]], curvatures: Doubles) -> Doubles:
    """L-BFGS from zero, on a function that gives its value and its gradient."""
    scales = curvatures**-0.5

    def scaled(point: Doubles) -> tuple[float, Doubles]:
        value, gradient = loss(point * scales)
        return value, gradient * scales

    found = optimize.minimize(
        scaled, np.zeros_like(scales), jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    best: Doubles = found.x * scales
    return best
