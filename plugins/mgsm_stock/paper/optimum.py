"""The least holding plus backlog cost that any policy can expect, by dynamic programming.

The policy knows when a mean is redrawn, but not to what. The steps since the draw and the demand
summed over them then say all that is known of the mean. Costs are convex in the stock, so the best
order raises it to a level. The order cap is left out: it would bind once in millions of steps.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax, xlogy
from scipy.stats import poisson

from mgsm_stock.paper.process import Orders, State, episode_costs, net_stock
from mgsm_stock.paper.scenarios import (
    ORDER_CAP,
    STEPS,
    STEPS_PER_DRAW,
    Means,
    Numbers,
    Scenario,
    stock_cost,
)

NEGLIGIBLE = 1e-12


class Solution(NamedTuple):
    cost: float
    levels: NDArray[np.int64]
    """By step, and by the demand summed since the draw."""


class Excess(NamedTuple):
    """Cost over the optimum, as a share of it."""

    mean: float
    standard_error: float


def excess(orders: Orders, scenario: Scenario, demand: Numbers) -> Excess:
    """The optimal policy meets the same demand, so most of the noise cancels."""
    extra = episode_costs(orders, demand) - episode_costs(optimal_orders(scenario, demand), demand)
    shares = extra / optimal_cost(scenario)
    return Excess(float(shares.mean()), float(shares.std(ddof=1) / np.sqrt(len(shares))))


def optimal_cost(scenario: Scenario) -> float:
    """Of an episode. Parts share nothing, so their optima add up."""
    return sum(solve(means).cost for means in scenario)


def optimal_orders(scenario: Scenario, demand: Numbers) -> Orders:
    """It looks back further than the state does, so it needs the episodes' demand."""

    def orders(step: int, state: State) -> Numbers:
        seen = demand[step - step % STEPS_PER_DRAW : step].sum(axis=0).astype(int)
        levels = [solve(means).levels[step, seen[:, part]] for part, means in enumerate(scenario)]
        return np.asarray(np.column_stack(levels) - net_stock(state)).clip(0, ORDER_CAP)

    return orders


@cache
def solve(means: Means) -> Solution:
    units = np.arange(int(poisson.isf(NEGLIGIBLE, max(means))) + 1)
    sums = np.arange(int(poisson.isf(NEGLIGIBLE, max(means) * STEPS_PER_DRAW)) + 1)
    rates = np.array(means)
    likelihood = poisson.pmf(units, rates[:, None])
    left = units - units[:, None]  # by demand and level
    next_sums = np.minimum(sums[:, None] + units, sums[-1])
    to_go = np.zeros((len(sums), len(units)))  # by sum and stock on hand; backlog is bought back
    levels = np.zeros((STEPS, len(sums)), np.int64)
    for step in reversed(range(STEPS)):
        since_draw = step % STEPS_PER_DRAW
        if since_draw == STEPS_PER_DRAW - 1:
            to_go[:] = to_go[0]
        chances = softmax(xlogy(sums[:, None], rates) - since_draw * rates, axis=1) @ likelihood
        outcomes = stock_cost(left.astype(float)) + to_go[next_sums[..., None], left.clip(0)]
        by_level = np.einsum("sd,sdl->sl", chances, outcomes)
        levels[step] = by_level.argmin(axis=1)
        to_go = np.minimum.accumulate(by_level[:, ::-1], axis=1)[:, ::-1]
    return Solution(float(to_go[0, 0]), levels)
