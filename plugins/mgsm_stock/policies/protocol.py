"""What every policy does, so that validation can compare and blend them."""

from collections.abc import Callable
from typing import Protocol

from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.estimates import Floats

LOWEST_RATIO, HIGHEST_RATIO = 0.05, 5_000.0

Levels = Callable[[Floats], Floats]
"""From each part's ratio of shortage cost to holding cost, to order-up-to levels that are not yet
rounded: a row for each period, today's last, from no demand but that of earlier periods."""


class Policy(Protocol):
    def __call__(self, parts: Assortment, since: int) -> Levels:
        """For the periods from ``since`` on. The history may be longer than it learned from."""


Learner = Callable[[Assortment, float | None, int], Policy | None]
"""Trains for a ratio, with a seed. Gives None where there is too little to learn from.

With a ratio, a period costs ``on hand + ratio × backlog``, or ``ratio × unfilled`` for lost sales.
With None, stock is to be spread by price: the policy will be asked for all ratios from
`LOWEST_RATIO` to `HIGHEST_RATIO`, and a period costs ``on hand + ratio × unfilled``.
"""
