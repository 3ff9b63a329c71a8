"""Double Q-learning from replay, with a target network."""

import copy

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from torch.nn.functional import binary_cross_entropy_with_logits

from mgsm import repeatable
from mgsm_mining.dqn.network import Features, QNetwork
from mgsm_mining.dqn.replay import Batch, Replay
from mgsm_mining.traversal.graph import Ids

_DISCOUNT = 0.8
_EPSILON = 0.1
_HOPE = 0.01
"""Added to every Q when choosing, so that a short path that failed another task is still tried."""
_BATCH = 64
_LEARNING_RATE = 3e-3
_TARGET_PERIOD = 10
_NAME_DROPOUT = 0.25


class Agent:
    def __init__(self, seed: int, model: bytes | None = None) -> None:
        """Raises ValueError if ``model`` does not come from `Agent.model`."""
        self._random = np.random.default_rng(seed)
        with repeatable(seed):
            self._network = QNetwork()
        if model is not None:
            try:
                self._network.load_state_dict(safetensors.torch.load(model))
            except (SafetensorError, RuntimeError):
                raise ValueError("the model is damaged, or from another version") from None
        self.replay = Replay(_DISCOUNT)
        self._target = copy.deepcopy(self._network)
        self._optimiser = torch.optim.Adam(self._network.parameters(), _LEARNING_RATE, fused=True)
        self._updates = 0

    def model(self) -> bytes:
        """The weights, as safetensors."""
        return safetensors.torch.save(self._network.state_dict())

    @torch.no_grad()
    def values(self, moves: Features) -> NDArray[np.float32]:
        """The Q of each move."""
        values: NDArray[np.float32] = self._network(moves).sigmoid().numpy()
        return values

    def choose(self, moves: Ids, count: int) -> list[int]:
        """ε-greedy: the best few of some moves, any of which may give way to a random one."""
        # Discounted back to the start, so that of two equally good rules the shorter comes first.
        values = self.values(self.replay.features(moves)) + _HOPE
        values *= _DISCOUNT ** self.replay.depths(moves)
        at_random = self._random.binomial(count, _EPSILON)
        values[self._random.choice(len(moves), at_random, replace=False)] = np.inf
        return [int(move) for move in moves[np.argsort(-values, kind="stable")[:count]]]

    def learn(self, updates: int) -> None:
        for _ in range(updates):
            self._update()

    def _update(self) -> None:
        batch = self.replay.sample(_BATCH, self._random)
        # Without its names a move is judged by its measures alone, as a new task's moves will be.
        named = torch.from_numpy(self._random.random(len(batch.earned)) > _NAME_DROPOUT)
        logits = self._network(batch.moves, named)
        loss = binary_cross_entropy_with_logits(logits, self._targets(batch))
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        self._optimiser.step()
        self._updates += 1
        if self._updates % _TARGET_PERIOD == 0:
            self._target.load_state_dict(self._network.state_dict())

    @torch.no_grad()
    def _targets(self, batch: Batch) -> torch.Tensor:
        """A path is worth the best rule that it can become: its reward, or its discounted next Q.

        Moves are deterministic, so a reward that was got further on is a lower bound too, which
        spares the wait for it to seep back one step in each period of the target network.
        """
        by_value = np.lexsort((-self.values(batch.next_moves), batch.owners))
        owners, firsts = np.unique(batch.owners[by_value], return_index=True)
        onward = torch.zeros(len(batch.earned))
        onward[owners] = self._target(batch.next_moves.take(by_value[firsts])).sigmoid()
        return torch.maximum(torch.from_numpy(batch.earned), _DISCOUNT * onward)
