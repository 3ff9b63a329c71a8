"""`backtest`: the plan's policy in held-out periods, beside the ERP's and the present levels."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

import mgsm
from mgsm_stock import LEDGER
from mgsm_stock.ledger.books import Books
from mgsm_stock.loading import Catalogue, Files, catalogue
from mgsm_stock.selection.choosing import choose, dials, trained
from mgsm_stock.selection.store import Goal, Store
from mgsm_stock.settings import CLASSICAL, ERP
from mgsm_stock.simulation.replay import Outcome, Rule, replay, starts

PRESENT = "present min and max"

_SHORTEST_PAST = 2


@dataclass(frozen=True)
class Backtest:
    table: pl.DataFrame
    """A row for each policy, the chosen one first. The cost, of one period, is for a ratio."""
    levels: pl.DataFrame
    """Of the chosen policy, for each part and held-out period."""
    notes: list[str]
    curves: Callable[[], pl.DataFrame]
    """Each policy's ``stock_value`` and ``fill``, from little stock to much."""

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draws stock against fill, in the format of the file's suffix."""
        from mgsm_stock.plot import plot

        plot(self.table, self.curves, Path(path))


def backtest(
    kb: mgsm.KnowledgeBase,
    files: Files = (),
    *,
    holdout: int,
    lead_time: float | None = None,
    period: str | None = None,
    policy: str | None = None,
    seed: int = 0,
    goal: Goal = Goal(),  # noqa: B008
) -> Backtest:
    """Choose and train as `plan` does, but before the last ``holdout`` periods, and replay those.

    Each period's levels follow the demand before it. Nothing lands in the graph.
    """
    found = catalogue(Books(kb.exports(LEDGER)[0]), files, lead_time, period)
    cut = len(found.periods) - holdout
    if holdout < 1 or cut < _SHORTEST_PAST:
        most = len(found.periods) - _SHORTEST_PAST
        problem = f"{holdout} of {len(found.periods)} periods cannot be held out"
        raise mgsm.InputError(
            problem, remedy=f"Give 1 to {most}." if most > 0 else "Add more demand."
        )
    is_known = found.has_demand_before(cut)
    if not is_known.any():
        raise mgsm.InputError("no part has any demand before the holdout", remedy="Hold out less.")
    notes = list(found.notes)
    if left_out := (~is_known).sum():
        notes.append(f"parts with no demand before the holdout, which are left out: {left_out:,}")
    found = found.take(is_known)
    store = Store.of(found, goal, cut)
    parts, past = store.parts, store.until(cut)
    choice = choose(past, goal, policy, seed)

    since = int(starts(parts, cut).min())
    chosen = f"{choice.name} (chosen)"
    contestants = {chosen: (choice.levels(parts, since), goal.is_by_price)}
    for name, rival in trained(CLASSICAL, past.parts, goal, seed).items():
        contestants["ERP (sba)" if name == ERP else name] = rival(parts, since), False
    # An ERP is told the fill as its service level, for every part alike.
    nominal = goal.fill / (1 - goal.fill) if goal.fill else goal.ratio
    rules = {
        name: store.rule(levels, choice.dial if name == chosen else nominal, by_price)
        for name, (levels, by_price) in contestants.items()
    }
    if present := _present(found, rules["ERP (sba)"], notes):
        rules[PRESENT] = present

    def curves() -> pl.DataFrame:
        return pl.DataFrame(
            _row(name, replay(parts, store.rule(levels, dial, by_price), cut), goal)
            for name, (levels, by_price) in contestants.items()
            for dial in dials(store, by_price)
        )

    table = pl.DataFrame(_row(name, replay(parts, rule, cut), goal) for name, rule in rules.items())
    table = table.drop("cost") if goal.is_by_price else table
    first, last = (found.grain.label(found.periods[each]) for each in (cut, -1))
    notes.append(f"held out {first} to {last} for {found.parts.height:,} parts")
    return Backtest(table, _levels(found, rules[chosen], cut), notes, curves)


def _row(name: str, outcome: Outcome, goal: Goal) -> dict[str, object]:
    return {
        "policy": name,
        "cost": round(float(outcome.costs(goal.ratio).sum(dtype=float)), 2),
        "stock_value": round(outcome.stock_value, 2),
        "fill": round(outcome.fill, 4),
    }


def _present(found: Catalogue, otherwise: Rule, notes: list[str]) -> Rule | None:
    """An ERP orders at its min, and not only below it."""
    low, high = (found.parts[name].to_numpy() for name in ("min", "max"))
    if not (is_given := ~np.isnan(low) | ~np.isnan(high)).any():
        return None
    if missing := (~is_given).sum():
        notes.append(f"parts with no present min or max, which take the ERP's levels: {missing:,}")
    level = np.where(np.isnan(high), low, high)
    return Rule(
        np.where(is_given, np.fmin(low + 1, level), otherwise.reorder_point),
        np.where(is_given, level, otherwise.order_up_to),
        found.parts["minimum_order"].fill_null(0).to_numpy(),
        otherwise.pack,
    )


def _levels(found: Catalogue, rule: Rule, cut: int) -> pl.DataFrame:
    labels = pl.Series([found.grain.label(period) for period in found.periods[cut:]])
    parts, periods = np.divmod(np.arange(found.parts.height * len(labels)), len(labels))
    held_out = slice(-len(labels) - 1, -1)
    return pl.DataFrame(
        {
            "part": found.parts["part"].gather(parts),
            "period": labels.gather(periods),
            "order_up_to": rule.order_up_to[held_out].T.ravel().astype(int),
            "reorder_point": rule.reorder_point[held_out].T.ravel().astype(int),
        }
    )
