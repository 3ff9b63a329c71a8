"""The findings of ``knowledge/checks.ttl``, each with its item's callout."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

import mgsm
from mgsm_step.inspection.findings import findings
from mgsm_step.namespaces import Nodes
from mgsm_step.pmi.callouts import callout
from mgsm_step.pmi.characteristics import KINDS, characteristics
from mgsm_step.pmi.listing import by_stem, items_in, step_sources

_COLUMNS = pl.Schema(
    {"file": pl.String, "entity": pl.Int64}
    | dict.fromkeys(("severity", "callout", "reason"), pl.String)
)


def check(kb: mgsm.KnowledgeBase, files: Iterable[str | Path] | None = None) -> pl.DataFrame:
    """The design checks that fail in STEP files that are in ``kb``, or in all of them."""
    sources = step_sources(kb, files)
    if not sources:
        raise mgsm.InputError("there is no STEP file to check", remedy="Name one, or add it first.")
    found = findings(kb, items_in(kb, sources.values()))
    flawed = by_stem(characteristics(kb, KINDS.values(), list(found)))
    rows = [
        (file, item.entity, finding.severity, callout(item, "drawing"), finding.reason)
        for file, source in sources.items()
        for item in flawed[Nodes(source.sha256).stem]
        for finding in found[item.node]
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row").sort("severity", "file", "entity", "reason")
