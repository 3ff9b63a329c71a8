"""Many episodes as arrays, behind the interface that stable-baselines3 trains on."""

from abc import abstractmethod
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

Batch = NDArray[np.float32]
"""A row for each episode."""


class Lockstep(VecEnv):
    """Episodes that start together, and are cut off together after ``length`` steps."""

    def __init__(self, episodes: int, length: int, observations: Box, actions: Box) -> None:
        super().__init__(episodes, observations, actions)
        self._length = length
        self.action_size = actions.shape[0]

    @abstractmethod
    def begin(self) -> Batch:
        """The first observations of new episodes."""

    @abstractmethod
    def advance(self, step: int, actions: Batch) -> tuple[Batch, NDArray[np.floating]]:
        """The next observations, and the rewards."""

    def reset(self) -> Batch:
        self._step = 0
        return self.begin()

    def step_async(self, actions: Batch) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        seen, rewards = self.advance(self._step, self._actions)
        self._step += 1
        if self._step < self._length:
            return seen, rewards, np.zeros(self.num_envs, bool), [{}] * self.num_envs
        endings = [{"terminal_observation": last, "TimeLimit.truncated": True} for last in seen]
        return self.reset(), rewards, np.ones(self.num_envs, bool), endings

    def get_attr(self, attr_name: str, indices: object = None) -> list[Any]:
        return [getattr(self, attr_name, None)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: object, indices: object = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, attr_name: str, value: object, indices: object = None) -> None:
        raise TypeError("The episodes have no environments of their own.")

    def env_method(self, method_name: str, *arguments: object, **options: object) -> list[Any]:
        raise TypeError("The episodes have no environments of their own.")

    def close(self) -> None:
        pass
