"""Production delay: when each order will finish, how late, and why."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import mgsm
from mgsm.namespaces import RDFS
from mgsm_delay.namespaces import FORECAST_RUN, PLUGIN, PREFIXES, SHOP

if TYPE_CHECKING:
    import click
    import polars as pl

    from mgsm_delay.forecasting import Outlook, backtest, predict, what_if
    from mgsm_delay.loading import load_history
else:
    __getattr__ = mgsm.deferred(
        __name__,
        {"forecasting": ["Outlook", "backtest", "predict", "what_if"], "loading": ["load_history"]},
    )

__all__ = ["Outlook", "backtest", "load_history", "predict", "what_if", "write_example"]

_HERE = Path(__file__).parent
_KNOWLEDGE = _HERE / "knowledge"
_WRITTEN = """OpenOrder Situation Forecast finished waitsFor order piece station start limit
    buffered bufferSize queueHours transferHours outBufferHours downHours forecast madeAt
    remainingP10 remainingP50 remainingP90 expectedFinish delayHours chanceOfBeingLate mainCause
    bottleneck causesDelayHours"""


def write_example(folder: Path) -> list[Path]:
    """Writes a simulated job shop's log, orders, routings and shifts, as CSV files."""
    from mgsm_delay import example

    return example.write(folder)


def _merge(
    exports: Sequence[mgsm.Export], notes: list[str]
) -> Iterable[pl.DataFrame | pl.LazyFrame]:
    from mgsm_delay.ledger.facts import ledger_facts

    return ledger_facts(exports)


LEDGER = mgsm.Ledger("shop", _merge)


def _predict(job: mgsm.Job) -> Iterable[mgsm.Run]:
    from mgsm_delay.forecasting import predict

    # It records in two steps, since the rules must name the anomalies in between.
    job.notes.extend(predict(job.kb, **job.due[""]).notes)
    return ()


def _read(kind: str, document: mgsm.Document) -> Iterable[pl.DataFrame]:
    from mgsm_delay.reading import documents

    documents.read(kind, document)
    return ()


def _likeness(kind: str, document: mgsm.Document) -> float:
    from mgsm.tables import likeness
    from mgsm_delay.reading.roles import TABLES

    return likeness(document, TABLES[kind])


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    files = [_KNOWLEDGE / "shop.ttl", _KNOWLEDGE / "anomalies.swrl"]
    shapes, aspects = [_KNOWLEDGE / "shapes.ttl"], {"orders": SHOP.part}
    return [mgsm.Vocabulary(PLUGIN, PREFIXES, files, shapes, on_demand=True, aspects=aspects)]


@mgsm.hookimpl
def mgsm_predictors() -> list[mgsm.Predictor]:
    return [
        mgsm.Predictor(
            FORECAST_RUN,
            _predict,
            reads=(
                SHOP.Order,
                SHOP.Operation,
                SHOP.Downtime,
                SHOP.RoutingStep,
                SHOP.Anomaly,
                RDFS.label,
            ),
            writes=[SHOP[name] for name in _WRITTEN.split()],
            scopes=lambda kb: [""] if kb.uses(SHOP.Operation) else [],
            command="delay predict",
        )
    ]


@mgsm.hookimpl
def mgsm_queries() -> list[Path]:
    return sorted((_HERE / "queries").glob("*.rq"))


@mgsm.hookimpl
def mgsm_commands() -> list[click.Command]:
    from mgsm_delay.commands import delay

    return [delay]


@mgsm.hookimpl
def mgsm_readers() -> list[mgsm.Reader]:
    def reader(kind: str, suffixes: Sequence[str] = mgsm.TABLE_SUFFIXES) -> mgsm.Reader:
        likeness = partial(_likeness, kind) if suffixes == mgsm.TABLE_SUFFIXES else None
        return mgsm.Reader(kind, suffixes, partial(_read, kind), likeness=likeness, ledger=LEDGER)

    tables = map(reader, ("calendar", "routings", "orders", "rfid", "log"))
    return [*tables, reader("xes", (".xes", ".xes.gz"))]


@mgsm.hookimpl
def mgsm_examples() -> list[mgsm.Example]:
    def commands(kb: mgsm.KnowledgeBase, folder: Path) -> list[list[str]]:
        picture = str(folder / "open-orders.png")
        return [["delay", "predict", "--model", "A-SRU", "--plot", picture]]

    return [mgsm.Example("Delay, by the attention SRU", write_example, commands=commands)]


@mgsm.hookimpl
def mgsm_views() -> list[mgsm.views.View]:
    from mgsm_delay.views import VIEW

    return [VIEW]
