"""A store of many parts, period by period.

It uses only what numpy and torch spell alike, so one piece of code scores policies and, being
differentiable, trains them.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = Any
"""A numpy array or a torch tensor, with a value for each part."""

Decide = Callable[[int, Array, Array], Array]
"""From the period, the net stock after its deliveries and the inventory position, to the order."""


class Period(NamedTuple):
    """As it ends."""

    ordered: Array
    on_hand: Array
    backlog: Array
    unfilled: Array
    """The part of the period's demand that stock did not meet at once."""


def simulate(
    decide: Decide,
    demand: Array,
    lead_time: int | NDArray[np.int64],
    stock: Array,
    *,
    lost_sales: bool = False,
) -> Iterator[Period]:
    """``demand`` has a row for each period, and ``stock`` is on hand at the start.

    In each period, what was ordered ``lead_time`` periods ago arrives, an order is placed, and
    demand is served. An order with a lead time of 0 arrives at once.
    """
    orders = _Orders(demand, lead_time)
    position = stock
    for period, wanted in enumerate(demand):
        stock = stock + orders.arriving(period)
        ordered = decide(period, stock, position)
        stock = stock + orders.place(period, ordered)
        unfilled = (wanted - stock.clip(min=0)).clip(min=0)
        served = wanted - unfilled if lost_sales else wanted
        stock, position = stock - served, position + ordered - served
        on_hand = stock.clip(min=0)
        yield Period(ordered, on_hand, on_hand - stock, unfilled)


class _Orders:
    def __init__(self, demand: Array, lead_time: int | NDArray[np.int64]) -> None:
        self._lead_time = lead_time
        self._placed: Any = []
        if not isinstance(lead_time, int):
            self._placed = demand * 0
            self._parts = np.arange(len(lead_time))
            self._is_prompt = demand[0] * 0
            self._is_prompt[lead_time == 0] = 1

    def arriving(self, period: int) -> Array:
        if isinstance(self._lead_time, int):
            return self._placed[period - self._lead_time] if period >= self._lead_time > 0 else 0
        # Where nothing can arrive yet, this reads the period's own row, which is still zero.
        rows = np.where(period >= self._lead_time, period - self._lead_time, period)
        return self._placed[rows, self._parts]

    def place(self, period: int, ordered: Array) -> Array:
        """Returns what arrives at once."""
        if isinstance(self._lead_time, int):
            self._placed.append(ordered)
            return 0 if self._lead_time else ordered
        self._placed[period] = ordered
        return ordered * self._is_prompt
