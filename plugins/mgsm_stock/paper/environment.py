"""The decision process as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from mgsm_stock.paper.process import Interface, start, transition
from mgsm_stock.paper.scenarios import STEPS, Scenario, draw_demand

Vector = NDArray[np.float32]


class Warehouse(gymnasium.Env[Vector, Vector]):
    """An action from -1 to 1 orders from nothing to the cap. The reward is the step's profit."""

    def __init__(self, scenario: Scenario, *, abstraction: bool = True) -> None:
        self._scenario = scenario
        self._interface = Interface(scenario, abstraction)
        self.observation_space = self._interface.observation_space
        self.action_space = self._interface.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        self._demand = draw_demand(self._scenario, 1, self.np_random)
        self._state, self._step = start(1, len(self._scenario)), 0
        return self._interface.observe(self._state)[0], {}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        orders = self._interface.orders(action)
        self._state, profit = transition(self._state, orders, self._demand[self._step])
        self._step += 1
        # The state has no clock, so the last step truncates the episode and does not end it.
        is_over = self._step == STEPS
        return self._interface.observe(self._state)[0], float(profit[0]), False, is_over, {}
