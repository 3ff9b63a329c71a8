"""Package volume: the container, the pieces in it and the cubic metres, from a part's shape."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import mgsm
from mgsm.namespaces import MGSM
from mgsm_packing.namespaces import (
    ESTIMATE_TERMS,
    ESTIMATOR_READS,
    PACK,
    PACKER_READS,
    PACKER_WRITES,
    PLUGIN,
    PREFIXES,
)
from mgsm_packing.settings import MESH_SUFFIXES

if TYPE_CHECKING:
    import click
    import polars as pl

    from mgsm_packing.choosing import Packaging, Request
    from mgsm_packing.planning import Plan, list_containers, plan
    from mgsm_packing.reading.meshes import load_mesh
else:
    __getattr__ = mgsm.deferred(
        __name__,
        {
            "choosing": ["Packaging", "Request"],
            "planning": ["Plan", "list_containers", "plan"],
            "reading.meshes": ["load_mesh"],
        },
    )

__all__ = ["Packaging", "Plan", "Request", "list_containers", "load_mesh", "plan", "write_example"]

_HERE = Path(__file__).parent


def write_example(folder: Path) -> list[Path]:
    """Writes generated tubes as STL, their weights and quantities, and a simulated history."""
    from mgsm_packing import example

    return example.write(folder)


def _merge(exports: Sequence[mgsm.Export], notes: list[str]) -> Iterable[pl.DataFrame]:
    from mgsm_packing.ledger import ledger_facts

    return ledger_facts(exports)


LEDGER = mgsm.Ledger("packaging", _merge)


def _read_mesh(document: mgsm.Document) -> Iterable[pl.DataFrame]:
    from mgsm_packing.landing import mesh_facts

    return [mesh_facts(document)]


def _read_table(kind: str, document: mgsm.Document) -> Iterable[pl.DataFrame]:
    from mgsm_packing.reading import tables

    return [tables.read(kind, document)]


def _shares(document: mgsm.Document) -> bool:
    from mgsm_packing.reading import tables

    return tables.shares(document)


def _likeness(kind: str, document: mgsm.Document) -> float:
    from mgsm_packing.reading import tables

    return tables.likeness(kind, document)


def _shaped(kb: mgsm.KnowledgeBase) -> Iterable[str]:
    if not (kb.uses(PACK.mesh) or kb.uses(MGSM.hasRevision)):
        return ()
    from mgsm_packing.loading import shapes_in_force

    return shapes_in_force(kb)


def _pack(job: mgsm.Job) -> Iterable[mgsm.Run]:
    from mgsm_packing.planning import renew

    return renew(job)


def _to_estimate(kb: mgsm.KnowledgeBase) -> Iterable[str]:
    if not kb.uses(PACK.PastPackaging):
        return ()
    from mgsm_packing.estimating import scopes

    return scopes(kb)


def _estimate(job: mgsm.Job) -> Iterable[mgsm.Run]:
    from mgsm_packing.estimating import renew

    return renew(job)


PACKER = mgsm.Predictor(
    "packing", _pack, PACKER_READS, PACKER_WRITES, scopes=_shaped, command="pack"
)
ESTIMATOR = mgsm.Predictor(
    "packing-estimate", _estimate, ESTIMATOR_READS, ESTIMATE_TERMS, scopes=_to_estimate
)


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    files, shapes = ([_HERE / "knowledge" / name] for name in ("packing.ttl", "shapes.ttl"))
    aspects = {"cad": PACK.mesh, "packaging": PACK.container}
    return [mgsm.Vocabulary(PLUGIN, PREFIXES, files, shapes, on_demand=True, aspects=aspects)]


@mgsm.hookimpl
def mgsm_readers() -> list[mgsm.Reader]:
    tables = (
        mgsm.Reader(
            kind,
            mgsm.TABLE_SUFFIXES,
            partial(_read_table, kind),
            likeness=partial(_likeness, kind),
            ledger=LEDGER,
            shares=_shares if kind == "part-data" else None,
        )
        for kind in ("part-data", "containers", "packagings")
    )
    return [mgsm.Reader("mesh", MESH_SUFFIXES, _read_mesh), *tables]


@mgsm.hookimpl
def mgsm_predictors() -> list[mgsm.Predictor]:
    return [PACKER, ESTIMATOR]


@mgsm.hookimpl
def mgsm_queries() -> list[Path]:
    return sorted((_HERE / "queries").glob("*.rq"))


@mgsm.hookimpl
def mgsm_commands() -> list[click.Command]:
    from mgsm_packing.commands import containers, pack

    return [pack, containers]


@mgsm.hookimpl
def mgsm_examples() -> list[mgsm.Example]:
    def commands(kb: mgsm.KnowledgeBase, folder: Path) -> list[list[str]]:
        shapes = (s.name for s in kb.sources() if s.kind == "step" and "-A." not in s.label)
        files = [*shapes, *(f"{folder}/tubes/TUBE-00{number}.stl" for number in (1, 2))]
        options = ["--container", "KLT 6280", "--clearance", "1"]
        return [["pack", *map(os.path.relpath, files), *options]]

    return [mgsm.Example("Packaging, with the CNN", write_example, commands=commands)]


@mgsm.hookimpl
def mgsm_views() -> list[mgsm.views.View]:
    from mgsm_packing.views import VIEW

    return [VIEW]
