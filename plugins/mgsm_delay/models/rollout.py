"""A Monte-Carlo roll-out of the shop from its present state."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.protocol import LEVELS, Quantiles
from mgsm_delay.simulation.estimating import estimate
from mgsm_delay.simulation.futures import Futures, Outcome, Scenario
from mgsm_delay.simulation.placing import place
from mgsm_delay.simulation.shop import Shop
from mgsm_delay.simulation.visits import visits_of

__all__ = ["Rollout", "Scenario", "learn"]

_FEWEST_FINISHED = 3
_DEDICATED = 0.9
"""The share of the work that each activity's three busiest stations do, in a shop."""


@dataclass(frozen=True, eq=False)
class Rollout:
    shop: Shop
    seed: int

    def predict(self, history: History, scenario: Scenario | None = None) -> Quantiles:
        """All scenarios meet the same random numbers, so their differences are their effects."""
        remaining = self.outcome(history, scenario).remaining
        return np.asarray(np.quantile(remaining, LEVELS, axis=0, method="weibull").T)

    def waits(self, history: History, scenario: Scenario | None = None) -> pl.DataFrame:
        """The elapsed ``hours`` that each open ``order`` is expected to wait for a ``station``.

        Queueing, being blocked by it and its breakdowns count. An order of several pieces waits
        as its last one does. Rows without a wait are left out.
        """
        waits = self.outcome(history, scenario).waits
        orders, stations = np.nonzero(waits > 1e-6)
        shop = _futures(self, history).shop if len(orders) else self.shop
        return pl.DataFrame(
            {
                "order": history.open_orders["order"].gather(orders),
                "station": shop.stations["station"].gather(stations),
                "hours": waits[orders, stations],
            }
        )

    def outcome(self, history: History, scenario: Scenario | None = None) -> Outcome:
        if history.open_orders.is_empty():
            return Outcome(np.zeros((1, 0)), np.zeros((0, 0)))
        futures = _futures(self, history)
        return futures.expected if scenario is None else futures.under(scenario)


def learn(history: History, seed: int) -> Rollout | None:
    is_planned = history.routings["hours"].count() > 0
    if not (history.routings.height or _looks_like_a_shop(history.events)):
        return None
    visits = visits_of(history)
    if not is_planned and visits.frame["is_final"].sum() < _FEWEST_FINISHED:
        return None
    return Rollout(estimate(visits), seed)


def _looks_like_a_shop(events: pl.DataFrame) -> bool:
    """In a ticket log anyone does anything, so no queue belongs to a step."""
    counts = events.drop_nulls("station").group_by("activity", "station").len()
    if counts.is_empty():
        return events["part"].count() > 0
    busiest = counts.group_by("activity").agg(pl.col("len").top_k(3).sum())
    return bool(busiest["len"].sum() >= _DEDICATED * int(counts["len"].sum()))


@lru_cache(maxsize=1)
def _futures(model: Rollout, history: History) -> Futures:
    shop, visits = model.shop, visits_of(history)
    placed = place(shop, visits)
    if placed is None:
        # A part, step or station is new since the model learned.
        shop = estimate(visits)
        placed = place(shop, visits)
        assert placed is not None
    return Futures(shop, visits, placed, model.seed)
