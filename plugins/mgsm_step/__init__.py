"""STEP models as semantic elements: entities, parts, assemblies and PMI."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import mgsm
from mgsm_step.namespaces import PMI, PREFIXES

if TYPE_CHECKING:
    import click
    import polars as pl

__all__ = ["list_pmi", "write_shaft"]

_HERE = Path(__file__).parent
_KNOWLEDGE = _HERE / "knowledge"

# Loading a plugin must not load polars, so each function here imports what it needs when called.


def list_pmi(
    kb: mgsm.KnowledgeBase, files: Iterable[str | Path] | None = None, *, all_kinds: bool = False
) -> pl.DataFrame:
    """The dimensions, tolerances and datums of STEP files that are in ``kb``, or of all of them.

    ``all_kinds`` adds datum targets, notes, surface textures, materials and densities.
    """
    from mgsm_step.pmi import listing

    return listing.list_pmi(kb, files, all_kinds)


def write_shaft(folder: Path) -> list[Path]:
    """Writes the example part, a reducer's drive shaft with semantic PMI, as AP242."""
    from mgsm_step.example import shaft

    return [shaft.write(folder)]


def _read(document: mgsm.Document) -> Iterable[pl.DataFrame]:
    from mgsm_step import reader

    return reader.read(document)


def _generate() -> Iterable[pl.DataFrame]:
    from mgsm_step import vocabulary

    return vocabulary.generate()


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    files = ("pmi.ttl", "pmi.swrl", "features.swrl", "assemblies.swrl")
    return [
        mgsm.Vocabulary(
            "step",
            PREFIXES,
            files=[_KNOWLEDGE / name for name in files],
            shapes=[_KNOWLEDGE / "shapes.ttl"],
            generate=_generate,
            on_demand=True,
        )
    ]


@mgsm.hookimpl
def mgsm_readers() -> list[mgsm.Reader]:
    return [mgsm.Reader("step", (".stp", ".step", ".p21", ".stpz"), _read)]


@mgsm.hookimpl
def mgsm_queries() -> list[Path]:
    return sorted((_HERE / "queries").glob("*.rq"))


@mgsm.hookimpl
def mgsm_commands() -> list[click.Command]:
    from mgsm_step.commands import pmi

    return [pmi]


@mgsm.hookimpl
def mgsm_examples() -> list[mgsm.Example]:
    queries = ("dimensions", "tolerances", "design-intents")
    return [mgsm.Example("The drive shaft of a reducer", write_shaft, queries, PMI.appliesTo)]
