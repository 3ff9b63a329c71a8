"""A network from the state of one part's stock to its order, for demand that can be sampled.

It is trained by the gradient of its cost through the simulator. Unlike a level, it sees each order
under way, which matters when sales are lost.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor, nn

from mgsm import repeatable
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.policies.learning import correction, descend
from mgsm_stock.simulation.simulator import simulate

Sampler = Callable[[int, np.random.Generator], ArrayLike]
"""Draws demand for so many episodes: a row for each period and a column for each episode."""

Signals = Callable[[Floats], NDArray[np.number]]
"""From demand to what is known before each period: by period, episode and signal."""

_WIDTH = 32
_BATCH = 512
_LEARNING_RATE = 2e-2


@dataclass(frozen=True, kw_only=True)
class Problem:
    demand: Sampler
    shortage_cost: float
    """For a unit that is lost, or for each period that it waits."""
    holding_cost: float = 1
    lead_time: int = 0
    lost_sales: bool = False
    signals: Signals | None = None
    warm_up: int = 0
    """The first periods of an episode, whose cost does not count. Episodes start with no stock."""

    def __post_init__(self) -> None:
        if min(self.shortage_cost, self.holding_cost) <= 0:
            raise ValueError("The shortage cost and the holding cost must be above 0.")
        if min(self.lead_time, self.warm_up) < 0:
            raise ValueError("The lead time and the warm-up cannot be negative.")

    def known(self, demand: Floats) -> Tensor:
        return _tensor(self.signals(demand) if self.signals else np.zeros((*demand.shape, 0)))


def recent_demand(lags: int) -> Signals:
    """The last demands, newest first, and 0 before the start."""

    def signals(demand: Floats) -> Floats:
        padded = np.pad(demand, ((lags, 0), (0, 0)))
        return np.stack([padded[lags - lag : -lag] for lag in range(1, lags + 1)], axis=-1)

    return signals


class _Network(nn.Module):
    """It sets a level, and orders what the position lacks. ``demand`` gives it its scales."""

    def __init__(self, problem: Problem, demand: Floats) -> None:
        super().__init__()
        mean, cover = float(demand.mean()), problem.lead_time + 1
        self.unit = float(demand.std()) or mean or 1.0
        self.usual_level = cover * mean + cover**0.5 * self.unit
        quantities = max(problem.lead_time, 1)
        signals = problem.known(demand).flatten(end_dim=1)
        centre = signals.mean(dim=0)
        spread = (signals - centre).square().mean(dim=0).sqrt()
        self.centre = torch.cat([torch.full([quantities], mean), centre])
        self.spread = torch.cat([torch.full([quantities], self.unit), spread + (spread == 0)])
        self.layers = correction(len(self.centre), _WIDTH)

    def forward(self, quantities: Tensor, signals: Tensor) -> Tensor:
        seen = (torch.cat([quantities, signals], dim=-1) - self.centre) / self.spread
        level: Tensor = self.usual_level + self.unit * self.layers(seen).squeeze(-1)
        return (level - quantities.sum(dim=-1)).relu()


@dataclass(frozen=True, eq=False)
class Ordering:
    problem: Problem
    network: _Network

    @torch.no_grad()
    def order(self, stock: ArrayLike, *under_way: ArrayLike, signals: ArrayLike = ()) -> Floats:
        """Not rounded. ``stock`` is net of backlog, after today's delivery. ``under_way`` are the
        other orders, oldest first: one fewer than the lead time. Any of them may be an array."""
        expected = max(self.problem.lead_time - 1, 0)
        if len(under_way) != expected:
            raise ValueError(f"{expected} orders are under way, not {len(under_way)}.")
        quantities = _tensor(np.stack(np.broadcast_arrays(stock, *under_way), axis=-1))
        known = _tensor(signals).expand(*quantities.shape[:-1], -1)
        return np.asarray(self.network(quantities, known))

    @torch.no_grad()
    def costs(self, demand: ArrayLike, *, whole_units: bool = True) -> Floats:
        """Of following it through ``demand``: by period after the warm-up, and by episode."""

        def rounded(quantities: Tensor, signals: Tensor) -> Tensor:
            return torch.round(self.network(quantities, signals))

        return _costs(self.problem, rounded if whole_units else self.network, demand).numpy()


def learn_ordering(problem: Problem, *, updates: int = 600, seed: int = 0) -> Ordering:
    random = np.random.default_rng(seed)
    demand = np.asarray(problem.demand(_BATCH, random), np.float32)
    _check(problem, demand)
    with repeatable(seed):
        network = _Network(problem, demand)

        def cost() -> Tensor:
            mean = _costs(problem, network, problem.demand(_BATCH, random)).mean()
            return mean / (problem.holding_cost * network.unit)

        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        descend(network, optimiser, cost, _LEARNING_RATE, updates)
    return Ordering(problem, network)


def _check(problem: Problem, demand: Floats) -> None:
    if demand.ndim != 2 or demand.shape[1] != _BATCH:
        raise ValueError(f"Demand for {_BATCH} episodes needs a column each, not {demand.shape}.")
    if len(demand) <= max(problem.lead_time, problem.warm_up):
        raise ValueError("An episode must be longer than the lead time and the warm-up.")
    if not (np.isfinite(demand) & (demand >= 0)).all():
        raise ValueError("Demand must be finite, and not negative.")


def _costs(
    problem: Problem, order: Callable[[Tensor, Tensor], Tensor], demand: ArrayLike
) -> Tensor:
    wanted = _tensor(demand)
    signals, nothing = problem.known(wanted.numpy()), torch.zeros_like(wanted[0])
    placed = [nothing] * (problem.lead_time - 1)

    def decide(period: int, stock: Tensor, _: Tensor) -> Tensor:
        placed.append(order(torch.stack([stock, *placed[period:]], dim=-1), signals[period]))
        return placed[-1]

    trace = list(
        simulate(decide, wanted, problem.lead_time, nothing, lost_sales=problem.lost_sales)
    )
    _, on_hand, backlog, unfilled = map(torch.stack, zip(*trace[problem.warm_up :], strict=True))
    short = unfilled if problem.lost_sales else backlog
    return problem.holding_cost * on_hand + problem.shortage_cost * short


def _tensor(values: ArrayLike) -> Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32)
