"""STEP models as semantic elements: entities, parts, assemblies and PMI."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import mgsm
from mgsm.namespaces import MGSM
from mgsm_step.namespaces import ITEM_PROPERTIES, PLUGIN, PMI, PREFIXES, STEP

if TYPE_CHECKING:
    import click
    import polars as pl

    from mgsm_step.inspection.checks import check
    from mgsm_step.inspection.reporting import Report, report
    from mgsm_step.pmi.fits import limit_deviations
    from mgsm_step.pmi.listing import list_pmi
    from mgsm_step.revisions.diffing import Diff, diff
else:
    __getattr__ = mgsm.deferred(
        __name__,
        {
            "inspection.checks": ["check"],
            "inspection.reporting": ["Report", "report"],
            "pmi.fits": ["limit_deviations"],
            "pmi.listing": ["list_pmi"],
            "revisions.diffing": ["Diff", "diff"],
        },
    )

__all__ = [
    "Diff",
    "Report",
    "check",
    "diff",
    "limit_deviations",
    "list_pmi",
    "report",
    "write_shaft",
]

_HERE = Path(__file__).parent
_KNOWLEDGE = _HERE / "knowledge"

# Loading a plugin must not load polars, so each function here imports what it needs when called.


def write_shaft(folder: Path) -> list[Path]:
    """Writes the example part, a reducer's drive shaft with semantic PMI, as AP242."""
    from mgsm_step.example import shaft

    return [shaft.write(folder)]


def _read(document: mgsm.Document) -> Iterable[pl.DataFrame]:
    from mgsm_step import reader

    return reader.read(document)


def _revised(kb: mgsm.KnowledgeBase) -> Iterable[str]:
    if not kb.uses(MGSM.hasRevision):
        return ()
    from mgsm_step.revisions.history import latest_steps

    return latest_steps(kb)


def _compare(job: mgsm.Job) -> Iterable[mgsm.Run]:
    from mgsm_step.revisions.diffing import renew

    return renew(job)


REVISION_TERMS = (MGSM.hasRevision, MGSM.currentRevision, MGSM.previousRevision)
COMPARER = mgsm.Predictor(
    "revision-changes",
    _compare,
    reads=(
        *(*REVISION_TERMS, MGSM.partNumber, MGSM.version, STEP.of_product, STEP.id),
        *(MGSM.hasUsage, MGSM.component, MGSM.quantity),
        *(PMI.Item, PMI.ofRevision, *ITEM_PROPERTIES, STEP.face),
    ),
    writes=(
        *(PMI.Change, PMI.ToleranceChange, PMI.ShapeChange, PMI.NoteChange),
        *(PMI.fromRevision, PMI.toRevision, PMI.before, PMI.after, PMI.entity, PMI.change),
    ),
    scopes=_revised,
)


def _generate() -> Iterable[pl.DataFrame]:
    from mgsm_step.entities import vocabulary

    return vocabulary.generate()


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    files = ("pmi.ttl", "quality.ttl", "pmi.swrl", "features.swrl", "assemblies.swrl")
    return [
        mgsm.Vocabulary(
            PLUGIN,
            PREFIXES,
            files=[_KNOWLEDGE / name for name in files],
            shapes=[_KNOWLEDGE / "shapes.ttl", _KNOWLEDGE / "checks.ttl"],
            generate=_generate,
            on_demand=True,
        )
    ]


@mgsm.hookimpl
def mgsm_readers() -> list[mgsm.Reader]:
    return [mgsm.Reader("step", (".stp", ".step", ".p21", ".stpz"), _read)]


@mgsm.hookimpl
def mgsm_predictors() -> list[mgsm.Predictor]:
    return [COMPARER]


@mgsm.hookimpl
def mgsm_queries() -> list[Path]:
    return sorted((_HERE / "queries").glob("*.rq"))


@mgsm.hookimpl
def mgsm_commands() -> list[click.Command]:
    from mgsm_step.commands import pmi

    return [pmi]


@mgsm.hookimpl
def mgsm_examples() -> list[mgsm.Example]:
    def write(folder: Path) -> list[Path]:
        from mgsm_step.example import reducer

        return [*write_shaft(folder), *reducer.write(folder)]

    def commands(kb: mgsm.KnowledgeBase, folder: Path) -> list[list[str]]:
        return [["pmi", "diff", *(str(folder / f"output-shaft-{r}.stp") for r in "AB")]]

    return [mgsm.Example("Turned parts with PMI", write, commands=commands)]


@mgsm.hookimpl
def mgsm_views() -> list[mgsm.views.View]:
    from mgsm_step.views import VIEWS

    return list(VIEWS)
