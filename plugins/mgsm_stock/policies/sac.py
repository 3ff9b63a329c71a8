"""The paper's SAC agent across a user's own parts. Its action is a part's order-up-to level."""

from dataclasses import dataclass

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.sac.policies import Actor
from torch import Tensor

from mgsm import one_thread, repeatable
from mgsm_stock.demand.assortment import Assortment, Indexes
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.paper.agents import sac
from mgsm_stock.paper.lockstep import Batch, Lockstep
from mgsm_stock.policies.features import anchors, features, units
from mgsm_stock.policies.protocol import HIGHEST_RATIO, LOWEST_RATIO, Levels
from mgsm_stock.simulation.simulator import simulate

_FEWEST_UPDATES, _MOST_UPDATES = 100, 2_800
_EPISODES = 64
_LENGTH = 6
_MOST_PARTS = 4_000
_MOST_PERIODS = 160
_REACH = 3
"""How far an action can move a level, in `units`."""
_DEMANDS_FOR_HALF_REACH = 200
"""The agent would learn a short history by heart, so there it stays near the normal level."""
_REWARD_SCALE = 0.5
_SETTINGS = {"learning_rate": 1e-3, "gamma": 0.8, "tau": 0.05, "buffer_size": 100_000}


@dataclass(frozen=True, eq=False)
class SacPolicy:
    actor: Actor
    reach: float

    def __call__(self, parts: Assortment, since: int) -> Levels:
        seen, anchor, unit = features(parts, since), anchors(parts)[since:], units(parts)[since:]

        @torch.no_grad()
        def levels(ratios: Floats) -> Floats:
            odds = np.log(ratios)
            with one_thread():
                states = (torch.from_numpy(_state(row, odds, 0 * odds)) for row in seen)
                actions = torch.stack([self.actor(state, deterministic=True) for state in states])
            return _levels(anchor, unit, odds, self.reach * actions[..., 0].numpy())

        return levels


def learn(parts: Assortment, ratio: float | None, seed: int) -> SacPolicy | None:
    random = np.random.default_rng(seed)
    selling = np.flatnonzero(parts.estimates.count[-1])
    parts = parts.take(np.sort(random.permutation(selling)[:_MOST_PARTS]))
    since = max(min(6, parts.periods // 4), parts.periods - _MOST_PERIODS)
    periods_left = parts.periods - np.arange(since, parts.periods + 1)[:, None]
    can_start = (parts.estimates.age[since:] > 0) & (periods_left >= parts.lead_time + _LENGTH)
    if not can_start.any():
        return None
    demands = float(parts.estimates.count[-1].sum())
    reach = _REACH * demands / (demands + _DEMANDS_FOR_HALF_REACH)
    episodes = _Histories(parts, since, np.argwhere(can_start), ratio, reach, random)
    with repeatable(seed):
        agent = sac(episodes, seed, **_SETTINGS)
        agent.actor.features_extractor = _WithoutPosition(episodes.observation_space)
        agent.learn(_EPISODES * int(np.clip(demands, _FEWEST_UPDATES, _MOST_UPDATES)))
    return SacPolicy(agent.actor, reach)


def _state(seen: Floats, odds: Floats, position: Floats) -> Batch:
    return np.column_stack([seen, odds / 2 - 1, position]).astype(np.float32)


def _levels(anchor: Floats, unit: Floats, odds: Floats, shift: Floats | float) -> Floats:
    """Unshifted, the expected demand and about a normal safety stock."""
    return np.asarray(unit * (anchor + 0.5 * odds + shift).clip(0), np.float32)


class _WithoutPosition(FlattenExtractor):
    """The critics need the inventory position, but a level must hold for any."""

    def forward(self, observations: Tensor) -> Tensor:
        return torch.nn.functional.pad(observations[:, :-1], (0, 1))


class _Histories(Lockstep):
    """Stretches of the recorded demand, each of one part.

    The store runs a lead time ahead of the agent. An order thus arrives at once, and is rewarded
    for the first period that it can change. A twin store follows the unshifted level through the
    same demand, and the reward is the saving on that, which has far less noise than the cost.
    """

    def __init__(
        self,
        parts: Assortment,
        since: int,
        starts: Indexes,
        ratio: float | None,
        reach: float,
        random: np.random.Generator,
    ) -> None:
        self._parts, self._starts, self._ratio = parts, starts, ratio
        self._reach, self._random = reach, random
        self._seen = features(parts, since)
        self._anchor, self._unit = anchors(parts)[since:], units(parts)[since:]
        self._recorded = np.nan_to_num(parts.demand[since:])
        worth = self._unit * (parts.price if ratio else 1)
        self._chances = np.sqrt(worth[tuple(starts.T)]).cumsum(dtype=float)
        states = Box(-np.inf, np.inf, (self._seen.shape[-1] + 2,))
        super().__init__(_EPISODES, _LENGTH, states, Box(-1, 1, (1,)))

    def begin(self) -> Batch:
        drawn = self._chances.searchsorted(self._random.uniform(0, self._chances[-1], _EPISODES))
        self._first, self._batch = self._starts[drawn].T
        self._odds = self._draw_odds()
        self._position = np.tile(self._level(0, 0) * self._random.random(_EPISODES), (2, 1))

        lead_time = self._parts.lead_time[self._batch]
        self._delay = lead_time.max() - lead_time
        offsets = np.arange(lead_time.max() + _LENGTH)[:, None] - self._delay
        demand = self._recorded[self._first + offsets.clip(0), self._batch] * (offsets >= 0)
        self._demand, self._orders = demand, np.zeros_like(self._position)
        self._store = simulate(
            lambda *_: self._orders, demand, 0, self._position, lost_sales=self._parts.lost_sales
        )
        self._unfilled = [next(self._store).unfilled for _ in range(lead_time.max())]
        return self._observe(0)

    def advance(self, step: int, actions: Batch) -> tuple[Batch, Floats]:
        levels = np.stack([self._level(step, self._reach * actions[:, 0]), self._level(step, 0)])
        self._orders = (levels - self._position).clip(0)
        period = next(self._store)
        self._unfilled.append(period.unfilled)

        today, episodes = self._delay + step, np.arange(_EPISODES)
        sold = self._demand[today, episodes]
        if self._parts.lost_sales:
            sold = sold - np.array(self._unfilled)[today, :, episodes].T
        self._position = self._position + self._orders - sold

        waits = self._ratio is not None and not self._parts.lost_sales
        ratios = np.exp(self._odds)
        own, twin = period.on_hand + ratios * (period.backlog if waits else period.unfilled)
        scale = self._unit[self._first + step, self._batch] * np.sqrt(1 + ratios)
        return self._observe(step + 1), _REWARD_SCALE * (twin - own) / scale

    def _level(self, step: int, shift: Floats | float) -> Floats:
        now = self._first + step, self._batch
        return _levels(self._anchor[now], self._unit[now], self._odds, shift)

    def _observe(self, step: int) -> Batch:
        now = self._first + step, self._batch
        surplus = (self._position[0] - self._level(step, 0)) / self._unit[now]
        return _state(self._seen[now], self._odds, np.arcsinh(surplus))

    def _draw_odds(self) -> Floats:
        """The logarithms of the episodes' ratios."""
        if self._ratio is None:
            bounds = np.log([LOWEST_RATIO, HIGHEST_RATIO])
        else:
            bounds = np.log(self._ratio) + np.array([-1, 1])
        return self._random.uniform(bounds[0], bounds[1], _EPISODES).astype(np.float32)
