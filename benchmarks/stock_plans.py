"""The stock plan on real demand, beside the ERP's method, the classical policies and IMAPA.

python -m benchmarks.stock_plans [cost] [fill] [hindsight] [speed]

Plain order-up-to levels with backorders and no lots. Nothing is fitted past the cut, and parts with
no demand before it are left out.
"""

import itertools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import mgsm
from benchmarks.measuring import MGSM, SHARED_DATA, heading, needs, process, row
from mgsm_stock import LEDGER, Goal, example
from mgsm_stock.ledger.books import Books
from mgsm_stock.loading import catalogue
from mgsm_stock.policies.classical import normal
from mgsm_stock.selection.choosing import choose, trained
from mgsm_stock.selection.store import Store
from mgsm_stock.settings import CLASSICAL, ERP, NETWORK
from mgsm_stock.simulation.replay import replay, starts

HOLDOUTS = {"carparts.csv": 12, "raf.xls": 24, "manufacturer.xlsx": 26}
FILLS = {"carparts.csv": (0.8, 0.9), "raf.xls": (0.75, 0.8, 0.85)}


class Bench:
    def __init__(self, name: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (kb := mgsm.KnowledgeBase(folder)).add(needs(SHARED_DATA / "stock" / name))
            found = catalogue(Books(kb.exports(LEDGER)[0]), (), 2, None)
        self.cut = len(found.periods) - HOLDOUTS[name]
        found = found.take(found.has_demand_before(self.cut))
        self.store = Store.of(found, Goal(), self.cut).without_lots()
        self.parts, self.past = self.store.parts, self.store.until(self.cut)
        self.since = int(starts(self.parts, self.cut).min())

    def levels(self, names, goal):
        policies = trained(names, self.past.parts, goal, seed=0)
        return {name: policy(self.parts, self.since) for name, policy in policies.items()}

    def outcome(self, levels, dial, by_price=False):
        return replay(self.parts, self.store.rule(levels, dial, by_price), self.cut)

    def stock_at(self, fill, levels, by_price):
        """The stock value at which a policy's curve has this fill, or None if it never does."""
        dials = np.geomspace(0.3, 1e5 if by_price else 5_000, 40)
        outcomes = [self.outcome(levels, dial, by_price) for dial in dials]
        fills = np.maximum.accumulate([outcome.fill for outcome in outcomes])
        stock = np.interp(fill, fills, np.log1p([outcome.stock_value for outcome in outcomes]))
        return float(np.expm1(stock)) if fills[0] <= fill <= fills[-1] else None

    def imapa(self):
        """statsforecast's forecast at each period, with normal safety stock from its own errors."""
        from statsforecast.models import IMAPA

        demand, model = np.nan_to_num(self.parts.demand).astype(float), IMAPA()
        first = max(self.since - 12, 2)
        means = np.zeros((len(demand) + 1, demand.shape[1]), np.float32)
        for period in range(first, len(means)):
            means[period] = [model.forecast(y, 1)["mean"][0] for y in demand[:period].T.copy()]
        variances = np.zeros_like(means)
        for period in range(first, len(demand)):
            weight, error = max(0.1, 1 / (period - first + 1)), demand[period] - means[period]
            variances[period + 1] = (1 - weight) * variances[period] + weight * error**2
        return normal(self.parts, self.since, means, variances)


def cost() -> None:
    heading(
        "Cost of a period at a shortage ratio of 19",
        "Data",
        "Chosen",
        "Its cost",
        *CLASSICAL,
        NETWORK,
        "Against the best classical",
    )
    for name in HOLDOUTS:
        bench, goal = Bench(name), Goal()
        choice = choose(bench.past, goal, None, seed=0)
        rivals = bench.levels([*CLASSICAL, NETWORK], goal).values()
        ours, *others = (
            bench.outcome(levels, goal.ratio).costs(goal.ratio).sum(dtype=float)
            for levels in (choice.levels(bench.parts, bench.since), *rivals)
        )
        row(
            name,
            choice.name,
            *(f"{each:,.0f}" for each in (ours, *others)),
            f"{ours / min(others[:-1]) - 1:+.1%}",
        )


def fill() -> None:
    heading(
        "Stock value at an equal fill of units",
        "Data",
        "Goal",
        "Chosen",
        "Fill achieved",
        "Stock",
        "Peer",
        "Its stock",
        "Less by",
    )
    for name, fills in FILLS.items():
        bench = Bench(name)
        peers = _peers(name, bench)
        for title, goal in _goals(name, fills):
            choice = choose(bench.past, goal, None, seed=0)
            ours = bench.outcome(
                choice.levels(bench.parts, bench.since), choice.dial, goal.is_by_price
            )
            for peer, curves in peers.items():
                theirs = min(
                    filter(None, (bench.stock_at(ours.fill, *c) for c in curves)), default=0
                )
                versus = (
                    (f"{theirs:,.0f}", f"{1 - ours.stock_value / theirs:.0%}")
                    if theirs
                    else ("never fills as much", "")
                )
                row(
                    name,
                    title,
                    choice.name,
                    f"{ours.fill:.1%}",
                    f"{ours.stock_value:,.0f}",
                    peer,
                    *versus,
                )


def hindsight() -> None:
    """No forecast, but a bound: what the network would save if it could train on the holdout."""
    heading("With the held-out periods in training", "Data", "Fill", "Peer", "Less by")
    for name, fills in FILLS.items():
        bench = Bench(name)
        [policy] = trained([NETWORK], bench.parts, Goal(fill=fills[0]), seed=0).values()
        levels, peers = policy(bench.parts, bench.since), _peers(name, bench)
        for fill, (peer, curves) in itertools.product(fills, peers.items()):
            theirs = min(filter(None, (bench.stock_at(fill, *curve) for curve in curves)))
            row(name, f"{fill:.0%}", peer, f"{1 - bench.stock_at(fill, levels, True) / theirs:.0%}")


def _peers(name: str, bench: Bench):
    """Each peer's levels, and whether it spreads them by price."""
    classical = bench.levels(CLASSICAL, Goal())
    peers = {"ERP": [(classical[ERP], False)]}
    if name == "carparts.csv":
        return peers | {"IMAPA": [(bench.imapa(), False)]}
    return peers | {"Best classical, by price": [(levels, True) for levels in classical.values()]}


def _goals(name: str, fills: tuple[float, ...]) -> Iterator[tuple[str, Goal]]:
    if name == "carparts.csv":
        yield "Ratio 19", Goal()
    yield from ((f"Fill {fill:.0%}", Goal(fill=fill)) for fill in fills)


def speed() -> None:
    heading("From a file to the plan, whole process", "Parts", "Goal", "Time", "Peak memory")
    for count, options in (100, ()), (10_000, ()), (10_000, ("--fill", 0.9)):
        with tempfile.TemporaryDirectory() as folder:
            example.spares(count, seed=1).write_csv(file := Path(folder, "spares.csv"))
            took = process(MGSM, "--kb", Path(folder, "kb"), "stock", "plan", file, *options)
        goal = " ".join(map(str, options)) or "default"
        row(
            f"{count:,}, simulated",
            goal,
            f"{took.seconds:.1f} s",
            f"{took.peak_bytes / 1e9:.1f} GB",
        )


SECTIONS = {section.__name__: section for section in (cost, fill, hindsight, speed)}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
