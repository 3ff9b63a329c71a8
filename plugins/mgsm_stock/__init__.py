"""Spare-part stock: the levels to hold, and what to order today."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import mgsm
from mgsm_stock.namespaces import PLUGIN, PREFIXES, RUN, STOCK

if TYPE_CHECKING:
    import click
    import polars as pl

    from mgsm_stock.backtesting import Backtest, backtest
    from mgsm_stock.planning import Plan, load_assortment, plan
    from mgsm_stock.policies.ordering import Ordering, Problem, learn_ordering, recent_demand
    from mgsm_stock.selection.store import Goal
else:
    __getattr__ = mgsm.deferred(
        __name__,
        {
            "backtesting": ["Backtest", "backtest"],
            "policies.ordering": ["Ordering", "Problem", "learn_ordering", "recent_demand"],
            "planning": ["Plan", "load_assortment", "plan"],
            "selection.store": ["Goal"],
        },
    )

__all__ = [
    "Backtest",
    "Goal",
    "Ordering",
    "Plan",
    "Problem",
    "backtest",
    "learn_ordering",
    "load_assortment",
    "plan",
    "recent_demand",
    "write_example",
]

_HERE = Path(__file__).parent
_READ = "demand price leadTimeDays onHand onOrder minimumOrder packSize critical openOrder"
_WRITTEN = """plannedBy policy demandClass demandRate reorderPoint orderUpTo daysOfCover position
    orderQuantity expectedFill shortageRisk reason"""


def write_example(folder: Path) -> list[Path]:
    """Writes simulated demand for spare parts, with prices, lead times and stock, as CSV."""
    from mgsm_stock import example

    return example.write(folder)


def _merge(exports: Sequence[mgsm.Export], notes: list[str]) -> Iterable[pl.LazyFrame]:
    from mgsm_stock.ledger.facts import ledger_facts

    return ledger_facts(exports)


LEDGER = mgsm.Ledger("store", _merge)


def _plan(job: mgsm.Job) -> Iterable[mgsm.Run]:
    from mgsm_stock.planning import plan
    from mgsm_stock.selection.store import Goal

    arguments = dict(job.due[""])
    job.notes.extend(plan(job.kb, goal=Goal(**arguments.pop("goal", {})), **arguments).notes)
    return ()


def _read(kind: str, document: mgsm.Document) -> Iterable[pl.DataFrame]:
    from mgsm_stock.reading import documents

    documents.read(kind, document)
    return ()


def _likeness(kind: str, document: mgsm.Document) -> float:
    from mgsm_stock.reading import documents

    return documents.likeness(kind, document)


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    files = [_HERE / "knowledge" / name for name in ("stock.ttl", "stock.swrl")]
    aspects = {"demand": STOCK.demand}
    return [mgsm.Vocabulary(PLUGIN, PREFIXES, files, on_demand=True, aspects=aspects)]


@mgsm.hookimpl
def mgsm_predictors() -> list[mgsm.Predictor]:
    reads, writes = ([STOCK[name] for name in names.split()] for names in (_READ, _WRITTEN))

    def scopes(kb: mgsm.KnowledgeBase) -> list[str]:
        return [""] if kb.uses(STOCK.demand) else []

    return [mgsm.Predictor(RUN, _plan, reads, writes, scopes, "stock plan")]


@mgsm.hookimpl
def mgsm_readers() -> list[mgsm.Reader]:
    return [
        mgsm.Reader(
            kind,
            mgsm.TABLE_SUFFIXES,
            partial(_read, kind),
            likeness=partial(_likeness, kind),
            ledger=LEDGER,
        )
        for kind in ("open-orders", "stock", "demand")
    ]


@mgsm.hookimpl
def mgsm_queries() -> list[Path]:
    return sorted((_HERE / "queries").glob("*.rq"))


@mgsm.hookimpl
def mgsm_commands() -> list[click.Command]:
    from mgsm_stock.commands import stock

    return [stock]


@mgsm.hookimpl
def mgsm_examples() -> list[mgsm.Example]:
    def commands(kb: mgsm.KnowledgeBase, folder: Path) -> list[list[str]]:
        return [["stock", "plan", "--policy", "sac"]]

    return [mgsm.Example("Stock, by SAC", write_example, commands=commands)]


@mgsm.hookimpl
def mgsm_views() -> list[mgsm.views.View]:
    from mgsm_stock.views import VIEW

    return [VIEW]
