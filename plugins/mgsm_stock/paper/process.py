"""The paper's Markov decision process (sections 2.2 and 3.1), for many episodes at once."""

from collections.abc import Callable

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from scipy.stats import poisson

from mgsm_stock.paper.scenarios import (
    LAGS,
    ORDER_CAP,
    PRICE,
    UNIT_COST,
    Numbers,
    Scenario,
    stock_cost,
)

State = Numbers
"""By episode, part and entry: the net stock, and then the last demands, newest first."""

Orders = Callable[[int, State], Numbers]
"""From the step and the state, to an order for each episode and part."""

PEAK_QUANTILE = 0.999


def start(episodes: int, parts: int) -> State:
    return np.zeros((episodes, parts, 1 + LAGS))


def net_stock(state: State) -> Numbers:
    return state[..., 0]


def transition(state: State, orders: Numbers, demand: Numbers) -> tuple[State, Numbers]:
    """The next state, and each episode's profit. Orders arrive at once, and demand waits."""
    stock = net_stock(state) + orders - demand
    profit = PRICE * demand - UNIT_COST * orders - stock_cost(stock)
    return np.dstack([stock, demand, state[..., 1:-1]]), profit.sum(axis=1)


def episode_costs(orders: Orders, demand: Numbers) -> Numbers:
    """Holding plus backlog, over each episode of ``demand``."""
    _, episodes, parts = demand.shape
    state, costs = start(episodes, parts), np.zeros(episodes)
    for step, wanted in enumerate(demand):
        state, _ = transition(state, orders(step, state), wanted)
        costs += stock_cost(net_stock(state)).sum(axis=1)
    return costs


class Interface:
    """What an agent sees of a state, and what its actions mean."""

    def __init__(self, scenario: Scenario, abstraction: bool) -> None:
        self._abstraction = abstraction
        peaks = poisson.ppf(PEAK_QUANTILE, [max(means) for means in scenario])
        self._low = np.array([-ORDER_CAP] + [0] * LAGS)
        self._high = np.outer(peaks, [2] + [1] * LAGS)
        bound = 1 if abstraction else float(np.finfo(np.float32).max)
        self.observation_space = Box(-bound, bound, (self._high.size,))
        self.action_space = Box(-1, 1, (len(scenario),))

    def observe(self, state: State) -> NDArray[np.float32]:
        if self._abstraction:
            state = (2 * (state - self._low) / (self._high - self._low) - 1).clip(-1, 1)
        return state.reshape(len(state), -1).astype(np.float32)

    def orders(self, actions: NDArray[np.floating]) -> Numbers:
        return np.asarray((actions.astype(np.float64).clip(-1, 1) + 1) * (ORDER_CAP / 2))
