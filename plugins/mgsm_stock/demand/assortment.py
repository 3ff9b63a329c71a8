"""The parts as arrays. Policies see this, and nothing of files or the graph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mgsm_stock.demand.estimates import Estimates, Floats, estimate

Indexes = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Assortment:
    demand: Floats
    """A row for each period and a column for each part. NaN while it is not, or no longer, sold."""
    lead_time: Indexes
    """In periods."""
    price: Floats
    lost_sales: bool = False
    """Whether unmet demand goes elsewhere, and does not wait."""

    @property
    def periods(self) -> int:
        return len(self.demand)

    @property
    def cover(self) -> Floats:
        """The periods that a level must last: the lead time, and one more."""
        return (self.lead_time + 1).astype(np.float32)

    @cached_property
    def estimates(self) -> Estimates:
        return estimate(self.demand)

    def until(self, period: int) -> "Assortment":
        return replace(self, demand=self.demand[:period])

    def take(self, parts: Indexes) -> "Assortment":
        demand = self.demand[:, parts]
        return Assortment(demand, self.lead_time[parts], self.price[parts], self.lost_sales)
