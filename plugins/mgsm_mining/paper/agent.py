"""The improved DQN: the algorithm of section 3.3."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch

from mgsm_mining.paper.descent import Irbm, Optimiser
from mgsm_mining.paper.network import QNetwork
from mgsm_mining.paper.process import Process
from mgsm_mining.paper.schedules import SCHEDULES, Schedule


@dataclass(frozen=True)
class Settings:
    """Step 2. The paper gives the schedule, the reward's weights and the optimiser, and no more."""

    schedule: Schedule = SCHEDULES["linear"]
    global_weight: float = 0.5
    path_weight: float = 0.5
    optimiser: Optimiser = Irbm
    rate: float = 0.1
    episodes: int = 1000
    steps_per_episode: int = 30
    discount: float = 0.9
    hidden_units: int = 16
    replay_capacity: int = 2000
    batch_size: int = 128
    steps_per_update: int = 4
    updates_per_target: int = 10

    def reward(self, arrived: bool, length: int) -> float:
        """(12): λ₁ × the global reward (11) + λ₂ × the path reward (10), when an episode ends."""
        return self.global_weight * (1 if arrived else -1) + self.path_weight / length


@dataclass(frozen=True)
class Episode:
    steps: int
    path: tuple[int, ...] | None
    """The actions that took it to the target, without its loops."""
    learned_path: tuple[int, ...] | None
    """How the greedy policy gets to the target after this episode, if it does."""


def train(process: Process, settings: Settings, seed: int = 0) -> list[Episode]:
    agent = _Agent(process, settings, seed)
    return [agent.play(episode) for episode in range(settings.episodes)]


def best_paths(episodes: list[Episode]) -> list[tuple[int, ...]]:
    """The path set P, the highest reward first."""
    paths = (path for e in reversed(episodes) for path in (e.learned_path, e.path) if path)
    return sorted(dict.fromkeys(paths), key=len)


class _Replay:
    """The latest transitions. An action's number settles its state and the next state."""

    def __init__(self, capacity: int) -> None:
        self._actions = np.zeros(capacity, np.int64)
        self._rewards = np.zeros(capacity, np.float32)
        self._ends = np.zeros(capacity, np.bool_)
        self.seen = 0

    def add(self, action: int, reward: float, is_end: bool) -> None:
        slot = self.seen % len(self._actions)
        self._actions[slot], self._rewards[slot], self._ends[slot] = action, reward, is_end
        self.seen += 1

    def sample(self, count: int, random: np.random.Generator) -> list[torch.Tensor]:
        slots = random.integers(min(self.seen, len(self._actions)), size=count)
        return [torch.from_numpy(a[slots]) for a in (self._actions, self._rewards, self._ends)]


class _Agent:
    def __init__(self, process: Process, settings: Settings, seed: int) -> None:
        self._process, self._settings = process, settings
        self._outcomes = torch.from_numpy(process.outcomes)
        self._random = np.random.default_rng(seed)
        self._replay = _Replay(settings.replay_capacity)
        self._network = QNetwork(process, settings.hidden_units, seed)
        self._weights = list(self._network.parameters())
        self._descent = settings.optimiser(self._weights, settings.rate)
        self._updates = 0
        # The target network is frozen between copies, and (14) asks it only for each state's
        # greatest Q. So a copy is kept as those answers.
        self._target_values = self._network.state_values()

    def play(self, episode: int) -> Episode:
        """Steps 3 to 7."""
        process, settings = self._process, self._settings
        state, is_end = process.start, False
        walk: list[int] = []
        losses = []
        while not is_end:
            walk.append(action := self._choose(state, settings.schedule(episode, self._updates)))
            state = int(process.outcomes[action])
            arrived = state == process.target
            is_end = arrived or len(walk) == settings.steps_per_episode
            self._replay.add(action, settings.reward(arrived, len(walk)) if is_end else 0, is_end)
            if self._replay.seen % settings.steps_per_update == 0:
                losses.append(self._learn())
        if losses:
            self._descent.end_round(fmean(losses))
        return Episode(len(walk), process.without_loops(walk) if arrived else None, self._exploit())

    def _choose(self, state: int, chance_of_random: float) -> int:
        actions = self._process.actions(state)
        if self._random.random() < chance_of_random:
            return actions[self._random.integers(len(actions))]
        return self._network.best_action(actions)

    def _learn(self) -> float:
        """Step 6: one descent on the squared error (15) against the targets (13) and (14)."""
        settings = self._settings
        actions, rewards, ends = self._replay.sample(settings.batch_size, self._random)
        future = self._target_values[self._outcomes[actions]].masked_fill(ends, 0)
        loss = torch.nn.functional.mse_loss(
            self._network(actions), rewards + settings.discount * future
        )
        self._descent.step(torch.autograd.grad(loss, self._weights))
        self._updates += 1
        if self._updates % settings.updates_per_target == 0:
            self._target_values = self._network.state_values()
        return loss.item()

    def _exploit(self) -> tuple[int, ...] | None:
        taken: dict[int, int] = {}
        state = self._process.start
        while state != self._process.target:
            if state in taken:
                return None
            taken[state] = self._network.best_action(self._process.actions(state))
            state = int(self._process.outcomes[taken[state]])
        return tuple(taken.values())
