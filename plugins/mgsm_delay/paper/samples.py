"""Section 2.2: snapshots of each order at even intervals, their windows, and min-max scaling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm_delay.paper.state import Features, Layout, Rows, shop_state, spans
from mgsm_delay.shifts import Hours
from mgsm_delay.simulation.visits import Visits

WINDOW = 10
"""l"""


@dataclass(frozen=True, eq=False)
class Snapshots:
    """For each order a run of rows, one ``interval`` (Δt) apart, on a grid that ends now.

    Each run begins early enough to give its first sample a whole window.
    """

    visits: Visits
    interval: float
    orders: pl.Series
    """Sorted."""
    first: Rows
    """In intervals from now, so zero or less."""
    counts: Rows

    @staticmethod
    def throughout(visits: Visits, orders: pl.DataFrame, interval: float) -> "Snapshots":
        """With a sample at each moment of the grid at which one of `History.orders` was open."""
        calendar = visits.history.calendar
        released, finished = (
            np.ceil(np.nan_to_num(calendar.worked(orders[name]) - visits.now, nan=1e-9) / interval)
            for name in ("released", "finished")
        )
        first = released.astype(np.int64) - WINDOW + 1
        counts = np.maximum(finished.astype(np.int64) - first, WINDOW - 1)
        return Snapshots(visits, interval, orders["order"], first, counts)

    @staticmethod
    def present(visits: Visits, interval: float) -> "Snapshots":
        """With one sample for each open order."""
        orders = visits.history.open_orders["order"]
        counts = np.full(len(orders), WINDOW)
        return Snapshots(visits, interval, orders, 1 - counts, counts)

    @cached_property
    def owners(self) -> Rows:
        """Each row's place in ``orders``."""
        return spans(self.first, self.counts)[0]

    @cached_property
    def times(self) -> Hours:
        return self.visits.now + self.interval * spans(self.first, self.counts)[1]

    @cached_property
    def samples(self) -> Rows:
        """The rows at which a window ends."""
        return np.flatnonzero(spans(0 * self.first, self.counts)[1] >= WINDOW - 1)

    @cached_property
    def moments(self) -> tuple[Hours, Rows]:
        """The distinct times, which orders share, and each row's place among them."""
        return np.unique(self.times, return_inverse=True)

    def remaining(self) -> Hours:
        """D_AT for each sample. It is NaN for an open order."""
        history = self.visits.history
        finished = history.orders.filter(pl.col("order").is_in(self.orders.implode()))["finished"]
        return np.asarray(
            (history.calendar.worked(finished)[self.owners] - self.times)[self.samples]
        )

    def state(self, layout: Layout) -> Features:
        """C"""
        moments, places = self.moments
        return shop_state(self.visits, layout, moments)[places]

    def mix(self, layout: Layout, outstanding: bool = True) -> Features:
        """B: the quantity of each part that is still to be made, or that was ordered."""
        made = self.visits.frame.filter("is_final", outstanding)
        changes = pl.concat(
            [
                self.visits.lines.select("order", "part", "quantity", time="since"),
                made.select("order", "part", -pl.col("quantity"), time="free"),
            ]
        )
        parts = np.eye(len(layout.parts))[changes.select(layout.part_number()).to_series()]
        return self.totals(changes, parts * changes["quantity"].to_numpy()[:, None])

    def totals(self, changes: pl.DataFrame, amounts: NDArray[np.float64]) -> Features:
        """For each row, the sum of the amounts whose ``order`` is its own and ``time`` is past."""
        is_mine = changes["order"].is_in(self.orders.implode())
        changes, amounts = changes.filter(is_mine), amounts[is_mine.to_numpy()]
        owner = self.orders.search_sorted(changes["order"]).to_numpy()
        ticks = np.ceil((changes["time"].to_numpy() - self.visits.now) / self.interval)
        offset = np.maximum(ticks.astype(np.int64) - self.first[owner], 0)
        starts, is_seen = self.counts.cumsum() - self.counts, offset < self.counts[owner]
        steps = np.zeros((len(self.owners), amounts.shape[1]))
        np.add.at(steps, (starts[owner] + offset)[is_seen], amounts[is_seen])
        sums = np.cumulative_sum(steps, axis=0, include_initial=True)
        return np.asarray(sums[1:] - sums[starts[self.owners]], np.float32)


@dataclass(frozen=True, eq=False)
class Scaling:
    """(8)"""

    low: Features
    span: Features

    @staticmethod
    def of(features: Features) -> "Scaling":
        span = np.ptp(features, axis=0)
        # A feature that never varied in training has an untrained weight, so it must stay zero.
        return Scaling(features.min(axis=0), np.where(span > 1e-4, span, np.float32(np.inf)))

    def __call__(self, features: Features) -> Features:
        return (features - self.low) / self.span
