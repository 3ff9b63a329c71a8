"""The parts with their terms of supply, and the rule that a policy's levels come to under them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

import mgsm
from mgsm_stock.demand import grooming
from mgsm_stock.demand.assortment import Assortment, Indexes
from mgsm_stock.demand.distributions import NegativeBinomial
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.loading import Catalogue
from mgsm_stock.periods import DAYS
from mgsm_stock.policies.protocol import HIGHEST_RATIO, LOWEST_RATIO, Levels
from mgsm_stock.settings import DEFAULT_HOLDING_RATE, DEFAULT_RATIO
from mgsm_stock.simulation.replay import Rule

_CRITICAL_FRACTILE = 0.99


@dataclass(frozen=True)
class Goal:
    """A ratio of shortage cost to holding cost; or a fill or a budget, spread by price."""

    shortage_ratio: float | None = None
    fill: float | None = None
    budget: float | None = None
    lost_sales: bool = False
    holding_rate: float = DEFAULT_HOLDING_RATE
    """A year's cost of holding, as a share of the price. It weighs order costs."""

    def __post_init__(self) -> None:
        if sum(aim is not None for aim in (self.shortage_ratio, self.fill, self.budget)) > 1:
            raise mgsm.InputError("give only one of a shortage ratio, a fill rate and a budget")
        if not LOWEST_RATIO <= self.ratio <= HIGHEST_RATIO:
            raise mgsm.InputError(
                f"the shortage ratio must be from {LOWEST_RATIO:g} to {HIGHEST_RATIO:g}"
            )
        if self.fill is not None and not 0 < self.fill < 1:
            raise mgsm.InputError("the fill rate must be between 0 and 1, as in 0.95")
        if not (self.holding_rate > 0 and (self.budget is None or 0 < self.budget < np.inf)):
            raise mgsm.InputError("the budget and the holding rate must be above 0")

    @property
    def ratio(self) -> float:
        return DEFAULT_RATIO if self.shortage_ratio is None else self.shortage_ratio

    @property
    def is_by_price(self) -> bool:
        return self.fill is not None or self.budget is not None


@dataclass(frozen=True, eq=False)
class Store:
    parts: Assortment
    minimum: Floats
    """The least order: the supplier's minimum, or the economic lot if that is more."""
    pack: Floats
    is_critical: NDArray[np.bool_]
    lenders: Indexes

    @classmethod
    def of(cls, catalogue: Catalogue, goal: Goal, cut: int | None = None) -> "Store":
        """Demand from the cut on stays as recorded, but for returns, which count as no demand."""
        frame, past = catalogue.parts, grooming.net_of_returns(catalogue.demand(cut))
        past = grooming.from_launch(past) if catalogue.is_sparse else past
        past, lenders = grooming.with_borrowed(past, frame)

        def column(name: str, default: float = 0) -> Floats:
            return frame[name].fill_null(default).to_numpy().astype(np.float32)

        demand = np.vstack([past, catalogue.recorded[len(past) :].clip(0)])
        parts = Assortment(demand, frame["lead_time"].to_numpy(), column("price"), goal.lost_sales)
        yearly = parts.estimates.means[0][len(past)] * DAYS["year"] / catalogue.grain.days
        economic = np.sqrt(2 * column("order_cost") * yearly / (goal.holding_rate * parts.price))
        minimum = np.maximum(column("minimum_order"), np.rint(np.minimum(economic, yearly)))
        pack = column("pack_size", 1)
        is_critical = frame["critical"].fill_null(False).to_numpy()
        return cls(parts, minimum, np.where(pack > 0, pack, 1), is_critical, lenders)

    def until(self, period: int) -> "Store":
        return replace(self, parts=self.parts.until(period))

    def without_lots(self) -> "Store":
        return replace(self, minimum=self.minimum * 0, pack=self.pack * 0 + 1)

    def rule(self, levels: Levels, dial: float, by_price: bool) -> Rule:
        """``dial`` is the cost of a unit short: as a ratio to holding it or, by price, in money."""
        price = self.parts.price
        ratios = (dial / price if by_price else np.full_like(price, dial)).astype(np.float32)
        raw = np.rint(levels(ratios.clip(LOWEST_RATIO, HIGHEST_RATIO))) * (ratios >= LOWEST_RATIO)
        rows = slice(-len(raw), None)
        # Nothing is known of a part before its first period, but a critical one is stocked anyway.
        level = np.maximum(raw * (self.parts.estimates.age[rows] > 0), self._floors[rows])
        level = (level * ~self._is_retired[rows]).astype(np.float32)
        # A lot lifts the stock above the level, so the order can wait a little.
        spare = np.maximum(self.minimum, self.pack) - 1
        wait = np.floor(spare.clip(0) / np.maximum(1 + ratios, 2)) * ~self.is_critical
        reorder_point = np.maximum(level - wait, level.clip(max=1)).astype(np.float32)
        return Rule(reorder_point, level, self.minimum, self.pack)

    @cached_property
    def _floors(self) -> Floats:
        floors = np.zeros_like(self.parts.estimates.age)
        if len(critical := np.flatnonzero(self.is_critical)):
            some = self.parts.take(critical)
            demand = NegativeBinomial.of(some, some.cover, 0)
            floors[:, critical] = demand.quantiles(np.array([_CRITICAL_FRACTILE]))[0].clip(1)
        return floors

    @cached_property
    def _is_retired(self) -> NDArray[np.bool_]:
        was_blank = np.pad(np.isnan(self.parts.demand), ((1, 0), (0, 0)))
        return np.asarray(was_blank & (self.parts.estimates.age > 0))
