"""What would have happened, had some levels been followed through the recorded demand."""

from dataclasses import dataclass

import numpy as np

from mgsm_stock.demand.assortment import Assortment, Indexes
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.simulation.simulator import simulate


@dataclass(frozen=True)
class Rule:
    """When the position is below the reorder point, order up to the level, in the part's lots."""

    reorder_point: Floats
    order_up_to: Floats
    """By period and part, as is the reorder point."""
    minimum: Floats | float = 0
    pack: Floats | float = 1

    def order(self, period: int, position: Floats) -> Floats:
        wanted = np.maximum(self.order_up_to[period] - position, self.minimum)
        packs = np.ceil(wanted / self.pack - 1e-4)
        return np.asarray((position < self.reorder_point[period] - 1e-4) * packs * self.pack)


@dataclass(frozen=True)
class Outcome:
    """By period and part, for the periods that count."""

    parts: Assortment
    demand: Floats
    on_hand: Floats
    backlog: Floats
    unfilled: Floats

    @property
    def fill(self) -> float:
        """The share of the units demanded that stock met at once."""
        return 1 - float(self.unfilled.sum(dtype=float) / max(self.demand.sum(dtype=float), 1e-9))

    @property
    def stock_value(self) -> float:
        return float(self.on_hand.mean(axis=0, dtype=float) @ self.parts.price)

    def costs(self, ratio: float) -> Floats:
        """Each part's, for a period."""
        short = self.unfilled if self.parts.lost_sales else self.backlog
        return np.asarray(self.parts.price * (self.on_hand + ratio * short).mean(axis=0))


def starts(parts: Assortment, cut: int) -> Indexes:
    """The stock at the cut is the work of the level that was set a lead time before it."""
    return np.maximum(cut - parts.lead_time, -(-cut // 4))


def replay(parts: Assortment, rule: Rule, cut: int) -> Outcome:
    """``rule`` ends with today's row. Each part starts at its level, and counts from the cut on."""
    since = parts.periods + 1 - len(rule.order_up_to)
    first = starts(parts, cut) - since
    has_begun = np.arange(parts.periods - since)[:, None] >= first
    demand = np.nan_to_num(parts.demand[since:]) * has_begun
    trace = simulate(
        lambda period, _, position: rule.order(period, position) * has_begun[period],
        demand,
        parts.lead_time,
        rule.order_up_to[first, np.arange(len(first))],
        lost_sales=parts.lost_sales,
    )
    _, *results = (np.stack(each)[cut - since :] for each in zip(*trace, strict=True))
    return Outcome(parts, demand[cut - since :], *results)
