"""One network for all parts, trained by the gradient of their cost through the simulator."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from mgsm import one_thread, repeatable
from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.policies.features import anchors, features, units
from mgsm_stock.policies.learning import correction, descend
from mgsm_stock.policies.protocol import HIGHEST_RATIO, LOWEST_RATIO, Levels
from mgsm_stock.simulation.simulator import simulate

_WIDTH = 48
_BATCH = 256
_UPDATES = 300
_LEARNING_RATE = 1e-2
_WEIGHT_DECAY = 0.1
_MOST_PARTS = 8_000
_MOST_PERIODS = 160
_EPISODE = 24
"""The periods of an episode that count, after the lead time."""
_PARTS_AT_ONCE = 2_000


class Network(nn.Module):
    def __init__(self, seen: Tensor) -> None:
        super().__init__()
        # Far from all that it has seen a network says anything, so it is never asked there.
        self.least, self.most = seen.amin(dim=(0, 1)), seen.amax(dim=(0, 1))
        self.layers = correction(seen.shape[-1] + 1, _WIDTH)

    def forward(self, seen: Tensor, anchor: Tensor, unit: Tensor, ratio: Tensor) -> Tensor:
        """Untrained, it holds the expected demand and about a normal safety stock."""
        odds = ratio.log().expand_as(anchor)
        seen = seen.clamp(self.least, self.most)
        shift = self.layers(torch.cat([seen, odds[..., None] / 2 - 1], dim=-1))[..., 0]
        return unit * nn.functional.softplus(anchor + 0.5 * odds + 2 * shift, beta=4)


@dataclass(frozen=True, eq=False)
class NetworkPolicy:
    network: Network

    def __call__(self, parts: Assortment, since: int) -> Levels:
        inputs = _inputs(parts, since)

        @torch.no_grad()
        def levels(ratios: Floats) -> Floats:
            pieces = (torch.split(each, _PARTS_AT_ONCE, dim=1) for each in inputs)
            batches = zip(
                *pieces, torch.split(torch.from_numpy(ratios), _PARTS_AT_ONCE), strict=True
            )
            with one_thread():
                return torch.cat([self.network(*batch) for batch in batches], dim=1).numpy()

        return levels


def learn(parts: Assortment, ratio: float | None, seed: int) -> NetworkPolicy:
    random = np.random.default_rng(seed)
    selling = np.flatnonzero(parts.estimates.count[-1])
    parts = parts.take(np.sort(random.permutation(selling)[:_MOST_PARTS]))
    since = max(min(6, parts.periods // 4), parts.periods - _MOST_PERIODS)
    inputs = _inputs(parts, since)
    updates = _UPDATES if ratio else 3 * _UPDATES // 2
    with repeatable(seed):
        network = Network(inputs[0])
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY)
        cost = partial(_cost, network, parts, inputs, since, ratio, random)
        descend(network, optimiser, cost, _LEARNING_RATE, updates)
    return NetworkPolicy(network)


def _inputs(parts: Assortment, since: int) -> list[Tensor]:
    arrays = features(parts, since), anchors(parts)[since:], units(parts)[since:]
    return [torch.from_numpy(array) for array in arrays]


def _cost(
    network: Network,
    parts: Assortment,
    inputs: list[Tensor],
    since: int,
    ratio: float | None,
    random: np.random.Generator,
) -> Tensor:
    """Of one episode for each of a batch of parts, each from a period of its own."""
    # Where the goal is a fill of units, the parts that go in great numbers decide it.
    odds = parts.estimates.size[min(2 * since, parts.periods)].astype(float) ** (
        0 if ratio else 0.5
    )
    batch = random.choice(len(odds), _BATCH, p=odds / odds.sum())
    lead_time, periods = parts.lead_time[batch], parts.periods - since
    length = min(periods, _EPISODE + int(np.median(lead_time)))
    rows = random.integers(periods - length + 1, size=_BATCH) + np.arange(length)[:, None]
    seen, anchor, unit = (each[rows, batch] for each in inputs)
    ratios = torch.from_numpy(_ratios(ratio, parts.price[batch], random))
    is_sold = torch.from_numpy(parts.estimates.age[since:][rows, batch] > 0)
    levels = (network(seen, anchor, unit, ratios) * is_sold).unbind()

    demand = torch.from_numpy(np.nan_to_num(parts.demand[since:][rows, batch]))
    trace = simulate(
        lambda period, _, position: (levels[period] - position).clip(min=0),
        demand,
        lead_time,
        levels[0],
        lost_sales=parts.lost_sales,
    )
    _, on_hand, backlog, unfilled = map(torch.stack, zip(*trace, strict=True))
    costs = on_hand + ratios * (unfilled if ratio is None or parts.lost_sales else backlog)

    # A cost is weighed by what was known when its level was set: a weight that knew the demand
    # would bend the levels. The root of value keeps a few dear parts from drowning out the rest.
    decided = (np.arange(length)[:, None] - lead_time).clip(-1), np.arange(_BATCH)
    worth = torch.from_numpy(parts.price[batch]) if ratio else 1
    weights = ((unit * worth).sqrt() * is_sold)[decided] * torch.from_numpy(decided[0] >= 0)
    return (weights * costs / unit[decided] / (1 + ratios) ** 0.75).sum() / weights.sum().clip(
        min=1e-9
    )


def _ratios(ratio: float | None, price: Floats, random: np.random.Generator) -> Floats:
    """Mostly the one that is asked for; others too, so that a whole curve can be drawn."""
    if ratio is None:
        odds = random.uniform(-1, 6, _BATCH) - np.log(price / np.median(price))
    else:
        odds = np.log(ratio) + random.uniform(-2, 2, _BATCH) * (random.random(_BATCH) < 0.3)
    return np.asarray(np.exp(odds).clip(LOWEST_RATIO, HIGHEST_RATIO).astype(np.float32))
