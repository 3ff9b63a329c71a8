"""Production delay: when each order will finish, how late, and why."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import mgsm
from mgsm_delay.namespaces import PLUGIN, PREFIXES

if TYPE_CHECKING:
    import polars as pl

    from mgsm_delay.loading import load_history

__all__ = ["load_history"]

_HERE = Path(__file__).parent
_KNOWLEDGE = _HERE / "knowledge"

# Loading a plugin must load neither polars nor torch, so these are imported when first used.
_DEFERRED = {"load_history": "loading"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _DEFERRED:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_DEFERRED[name]}"), name)


def _merge(exports: Sequence[mgsm.Export], notes: list[str]) -> Iterable[pl.LazyFrame]:
    return ()


LEDGER = mgsm.Ledger("shop", _merge)


def _read(kind: str, document: mgsm.Document) -> Iterable[pl.DataFrame]:
    from mgsm_delay.reading import documents

    documents.read(kind, document)
    return ()


def _likeness(kind: str, document: mgsm.Document) -> float:
    from mgsm.tables import likeness
    from mgsm_delay.reading.roles import TABLES

    return likeness(document, TABLES[kind])


@mgsm.hookimpl
def mgsm_readers() -> list[mgsm.Reader]:
    def reader(kind: str, suffixes: Sequence[str] = mgsm.TABLE_SUFFIXES) -> mgsm.Reader:
        likeness = partial(_likeness, kind) if suffixes == mgsm.TABLE_SUFFIXES else None
        return mgsm.Reader(kind, suffixes, partial(_read, kind), likeness=likeness, ledger=LEDGER)

    tables = map(reader, ("calendar", "routings", "orders", "rfid", "log"))
    return [*tables, reader("xes", (".xes", ".xes.gz"))]
