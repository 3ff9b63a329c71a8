"""Monte-Carlo runs of a shop from its present state."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm_delay.shifts import Hours
from mgsm_delay.simulation.chance import outages, remaining
from mgsm_delay.simulation.placing import set_up_for
from mgsm_delay.simulation.records import JOB, UNDECIDED, Records, records
from mgsm_delay.simulation.shop import Run, Shop, unstarted_jobs
from mgsm_delay.simulation.visits import Visits

FEWEST_RUNS, ENOUGH_RUNS, MOST_RUNS = 8, 64, 256
_USUAL_EFFORT, _MOST_EFFORT = 400_000, 2_500_000
"""Operations in all runs together. The usual is passed only to reach enough runs."""
_LONGEST = 5 * 365 * 24.0
_REPLAYED = 20_000
"""The latest jobs, whose releases stand for those to come."""


@dataclass(frozen=True, eq=False)
class Scenario:
    down: Mapping[str, float] = field(default_factory=dict)
    """Stations that stop now, and for how many elapsed hours."""
    repaired: Collection[str] = ()
    """Stations that are down, and work again now."""
    expedited: Collection[str] = ()
    """Orders that go to the front of every queue."""


@dataclass(frozen=True, eq=False)
class Outcome:
    remaining: Hours
    """Elapsed hours, for each run and open order."""
    waits: Hours
    """The mean elapsed hours that an order's last job loses, for each open order and station."""


@dataclass(frozen=True, eq=False)
class Futures:
    """Every scenario meets the same random numbers."""

    shop: Shop
    visits: Visits
    placed: pl.DataFrame
    seed: int

    @cached_property
    def expected(self) -> Outcome:
        return self.under(Scenario())

    def under(self, scenario: Scenario) -> Outcome:
        history, now = self.visits.history, self.visits.now
        names = self.shop.stations["station"].to_list()
        if unknown := set(scenario.down).difference(names):
            raise ValueError(f"no station is named {min(unknown)!r}")
        stopped = history.calendar.worked([history.now + scenario.down.get(s, 0) for s in names])
        is_repaired = np.array([name in scenario.repaired for name in names])
        jobs = self._jobs.copy()
        jobs["expedited"] = self.placed["order"].is_in(list(scenario.expedited)).to_numpy()

        runs, hours = self._extent
        hours += stopped.max() - now
        finishes = np.empty((runs, history.open_orders.height))
        waits = np.zeros((finishes.shape[1], len(names)))
        orders = self._orders
        for number in range(runs):
            run = self._run(number, jobs, hours, stopped, is_repaired)
            finishes[number] = now
            np.maximum.at(finishes[number], orders, run.finishes)
            is_last = run.finishes == finishes[number, orders]
            waits[orders[is_last]] += run.waits[is_last]
        elapsed = np.maximum(history.calendar.when(finishes) - history.now, 0)
        stretch = elapsed.mean(axis=0) / np.maximum(finishes.mean(axis=0) - now, 1e-9)
        return Outcome(elapsed, waits * stretch[:, None] / runs)

    @cached_property
    def _extent(self) -> tuple[int, float]:
        """How many runs to make, and for how many hours they need breakdowns, by a few trials."""
        now, none = self.visits.now, np.zeros(len(self._stations), bool)
        trials = [self._run(number, self._jobs, 0, none + now, none) for number in range(3)]
        effort = sum(trial.operations for trial in trials) // len(trials) + 4 * len(self._jobs)
        runs = max(_USUAL_EFFORT // effort, min(_MOST_EFFORT // effort, ENOUGH_RUNS), FEWEST_RUNS)
        hours = 2 * (max(trial.finishes.max() for trial in trials) - now)
        return min(runs, MOST_RUNS), min(hours, _LONGEST)

    def _run(
        self,
        number: int,
        jobs: Records,
        hours: float,
        stopped: Hours,
        is_repaired: NDArray[np.bool_],
    ) -> Run:
        shop, now = self.shop, self.visits.now
        random = np.random.default_rng([self.seed, number])
        stations, steps = self._stations.copy(), shop.step_records.copy()
        repairs = np.full(len(stations), now)
        for station, elapsed in self._down:
            row = stations[station]["repair"]
            repairs[station] += remaining(shop.tables, row, random.random(), elapsed)
        stations["down_until"] = np.maximum(np.where(is_repaired, now, repairs), stopped)
        factors = random.lognormal(-(steps["error"] ** 2) / 2, steps["error"])
        steps["setup"] *= factors
        steps["hours"] *= factors
        arrivals, seed = self._arrivals(random), int(random.integers(1 << 62))
        # Last, as it alone takes more random numbers in one scenario than in another.
        breakdowns = outages(stations, shop.tables, repairs, hours, random)
        everyone = np.concatenate([jobs, arrivals], dtype=JOB)
        return shop.run(
            everyone, now, breakdowns, seed, watched=len(jobs), stations=stations, steps=steps
        )

    def _arrivals(self, random: np.random.Generator) -> Records:
        """Releases replayed from a random moment of the past, taken as a cycle.

        By Little's law, three for each job in the shop last for three times its usual stay.
        """
        past, span = self._releases
        if not len(past):
            return past
        moment = random.uniform(0, span)
        places = past["since"].searchsorted(moment) + np.arange(3 * len(self._jobs) + 100)
        cycle, place = np.divmod(places, len(past))
        arrivals = past.take(place)
        arrivals["since"] += cycle * span - moment + self.visits.now
        return arrivals

    @cached_property
    def _releases(self) -> tuple[Records, float]:
        """None in a shop that takes one order at a time."""
        orders = self.visits.history.orders.sort("released")
        busy_until = pl.col("finished").fill_null(np.inf).cum_max().shift()
        overlap = orders.select((pl.col("released") < busy_until).mean()).item() or 0
        since, now = pl.col("since"), self.visits.now
        # A log begins with all the orders that were already under way.
        lines = self.visits.lines.filter(since <= now, since > since.min() * 0.75 + now * 0.25)
        lines = lines.join(self.shop.entries, "part").with_columns(seen=0, step=UNDECIDED)
        jobs = unstarted_jobs(lines, self.shop.tracks_pieces).tail(_REPLAYED)
        if overlap < 0.2 or jobs["order"].n_unique() < 3 or jobs["since"][0] == now:
            return np.zeros(0, JOB), 0.0
        return records(jobs.with_columns(since - since.min()), JOB), now - jobs["since"][0]

    @cached_property
    def _jobs(self) -> Records:
        return records(self.placed, JOB)

    @cached_property
    def _orders(self) -> NDArray[np.int64]:
        names = self.visits.history.open_orders["order"]
        return names.search_sorted(self.placed["order"]).to_numpy().astype(np.int64)

    @cached_property
    def _stations(self) -> Records:
        stations = self.shop.station_records.copy()
        stations["line"] = set_up_for(self.shop, self.visits)
        return stations

    @cached_property
    def _down(self) -> list[tuple[int, float]]:
        """The stations that are down, and for how long they have been."""
        return (
            self.visits.downtimes.filter("goes_on")
            .group_by(self.shop.station_number(pl.col("station")))
            .agg(self.visits.now - pl.col("start").min())
            .filter(pl.col("station") >= 0)
            .sort("station")
            .rows()
        )
