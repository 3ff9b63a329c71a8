"""The table of ``mgsm rules``: each rule and axiom, with what it has derived."""

import polars as pl

from mgsm.rules.program import Program
from mgsm.rules.statements import Statement
from mgsm.store.manifest import Manifest, Yield

_COLUMNS = {
    **dict.fromkeys(("rule", "kind", "origin", "status"), pl.String),
    "facts": pl.Int64,
    **dict.fromkeys(("seconds", "confidence"), pl.Float64),
    "text": pl.String,
}


def rule_table(program: Program, manifest: Manifest, *more: dict[str, object]) -> pl.DataFrame:
    yields: dict[Statement, list[Yield]] = {statement: [] for statement in program.statements}
    for rule in program.rules:
        yields[rule.statement].append(manifest.rules.get(rule.key, Yield()))
    rows = [
        {
            "rule": statement.name or statement.text,
            "kind": statement.kind,
            "origin": statement.origin,
            "status": statement.status,
            "facts": facts,
            "seconds": round(sum(part.seconds for part in parts), 4),
            "confidence": statement.confidence,
            "text": statement.text,
        }
        for statement, parts in yields.items()
        if (facts := sum(part.facts for part in parts)) or statement.kind != "owl"
    ]
    return pl.DataFrame([*rows, *more], _COLUMNS)
