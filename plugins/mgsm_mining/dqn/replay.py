"""The replay memory: every move on offer so far, and the outcome of those that were made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mgsm_mining.dqn.network import MEASURES, TOKENS, Features
from mgsm_mining.traversal.graph import Ids, ranges

START = -1
"""Stands for the move that leads to an episode's first state."""

_MOVE = np.dtype(
    [
        ("tokens", np.int64, TOKENS),
        ("measures", np.float32, MEASURES),
        ("previous", np.int64),
        ("depth", np.int64),
        ("next", np.int64, 2),
        ("earned", np.float32),
    ]
)


class Batch(NamedTuple):
    moves: Features
    earned: NDArray[np.float32]
    """The best discounted reward that was got by way of each move, its own included."""
    next_moves: Features
    owners: Ids
    """For each next move, the index of the move that it follows."""


class Replay:
    """Moves are numbered as they are offered."""

    def __init__(self, discount: float) -> None:
        self._discount = discount
        self._moves = np.zeros(1024, _MOVE)
        self._size = 0
        self._made: list[int] = []
        self._rewarded: list[int] = []

    def offer(self, features: Features, after: int) -> range:
        """Adds the moves of the state that the move ``after`` led to."""
        first, self._size = self._size, self._size + len(features.tokens)
        if self._size > len(self._moves):
            self._moves = np.concatenate([self._moves, np.zeros(self._size, _MOVE)])
        new = self._moves[first : self._size]
        new["tokens"], new["measures"], new["previous"] = *features, after
        if after != START:
            self._moves["next"][after] = first, self._size
            new["depth"] = self._moves["depth"][after] + 1
        return range(first, self._size)

    def record(self, move: int, reward: float) -> None:
        """Notes that a move was made, and credits its reward to the moves that led to it."""
        self._made.append(move)
        earned = self._moves["earned"]
        while move != START and reward > earned[move]:
            if not earned[move]:
                self._rewarded.append(move)
            earned[move] = reward
            move, reward = self._moves["previous"][move], reward * self._discount

    def features(self, moves: Ids) -> Features:
        return Features(self._moves["tokens"][moves], self._moves["measures"][moves])

    def depths(self, moves: Ids) -> Ids:
        """How many moves come before each."""
        return self._moves["depth"][moves]

    def sample(self, size: int, random: np.random.Generator) -> Batch:
        """Rewards are rare and the latest moves are news, so each have a share of their own."""
        pools = self._made, self._made, self._made[-size:], self._rewarded or self._made
        moves = np.array([p[i] for p in pools for i in random.integers(len(p), size=size // 4)])
        owners, following = ranges(*self._moves["next"][moves].T)
        earned = self._moves["earned"][moves]
        return Batch(self.features(moves), earned, self.features(following), owners)
