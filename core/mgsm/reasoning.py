"""A full reasoning run: the native engine from scratch, and Pellet for what that leaves."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version

import numpy as np
import polars as pl

from mgsm.commits import operations
from mgsm.commits.intake import Arrival, now
from mgsm.commits.transaction import Report
from mgsm.errors import InconsistencyError, InputError
from mgsm.literals import canonical
from mgsm.namespaces import MGSM, XSD
from mgsm.rules.handover import handover
from mgsm.rules.program import Program
from mgsm.rules.prover import inconsistency
from mgsm.rules.statements import Statement
from mgsm.store.drafting import from_frames
from mgsm.store.manifest import Manifest, Origin, Source, Yield
from mgsm.store.runs import Run, unpack
from mgsm.store.snapshot import Snapshot
from mgsm.workspace import Workspace

ENGINES = ("auto", "native", "pellet")
PELLET = "reasoner:pellet"

_WHOLE_NUMBER = rf'^("-?\d+"\^\^)(?:{XSD.integer}|{XSD.decimal})$'
_RULE_COLUMNS = {
    "rule": pl.String,
    "kind": pl.String,
    "origin": pl.String,
    "status": pl.String,
    "facts": pl.Int64,
    "seconds": pl.Float64,
    "confidence": pl.Float64,
    "text": pl.String,
}


@dataclass(frozen=True)
class Reasoning:
    """What a reasoning run did."""

    rules: pl.DataFrame
    """As `KnowledgeBase.rules` gives them."""
    pellet: pl.DataFrame | None = None
    """If Pellet ran, every fact that it concluded and no source states."""
    warnings: list[str] = field(default_factory=list)


def reason(workspace: Workspace, engine: str, time_limit: float) -> Reasoning:
    if engine not in ENGINES:
        raise InputError(
            f"there is no engine {engine!r}", remedy=f"Choose from {', '.join(ENGINES)}."
        )
    earlier = workspace.existing().manifest.sources.get(PELLET)
    report = Report(removed=[earlier] if earlier else [])
    operations.commit(workspace, report, [], from_scratch=True)
    snapshot = workspace.snapshot()
    program = workspace.program(snapshot)
    if snapshot.graph.size(MGSM.violates):
        problem = inconsistency(snapshot, program, workspace.names(snapshot), workspace.limits)
        raise InconsistencyError(
            problem, remedy="Correct or remove one of these facts, or the axiom."
        )
    rules = rule_table(program, snapshot.manifest)
    incomplete = sum(bool(statement.gaps) for statement in program.statements)
    if engine == "pellet" or (engine == "auto" and incomplete):
        return _with_pellet(
            workspace,
            snapshot,
            program,
            rules,
            report,
            everything=engine == "pellet",
            time_limit=time_limit,
        )
    if incomplete:
        report.warnings.append(
            f"{incomplete:,} rules or axioms are covered incompletely. "
            "Plain `mgsm reason` hands them to Pellet."
        )
    if earlier:
        report.warnings.append("Pellet's earlier results are withdrawn.")
    return Reasoning(rules, warnings=report.warnings)


def _with_pellet(
    workspace: Workspace,
    snapshot: Snapshot,
    program: Program,
    rules: pl.DataFrame,
    report: Report,
    *,
    everything: bool,
    time_limit: float,
) -> Reasoning:
    from mgsm import pellet

    started = time.perf_counter()
    given = handover(snapshot, program, pellet.BUILTINS, everything=everything)
    conclusions = pellet.infer(given.facts, time_limit=time_limit)
    facts = _unstated(conclusions.facts, snapshot)
    draft = from_frames([facts], snapshot.dictionary, scope=None)
    native = snapshot.graph
    beyond = sum(
        int((~native.relation(p).holds(*unpack(run.pairs))).sum())
        for p, run in _runs(facts, snapshot)
    )
    notes = (*given.warnings, *conclusions.warnings)
    source = Source(
        PELLET,
        Origin.REASONER,
        "pellet",
        draft.summary,
        plugin="owlready2",
        version=version("owlready2"),
        added=now(),
        notes=notes,
        reads=given.reads,
    )
    outcome = Report()
    operations.commit(workspace, outcome, [Arrival(source, draft)], expecting=snapshot.manifest)
    status = f"{beyond:,} of its facts are beyond the native engine's"
    row = (
        "Pellet",
        "reasoner",
        PELLET,
        status,
        facts.height,
        round(time.perf_counter() - started, 3),
        None,
        None,
    )
    table = rules.vstack(pl.DataFrame([row], _RULE_COLUMNS, orient="row"))
    return Reasoning(table, facts, [*report.warnings, *notes, *outcome.warnings])


def _runs(facts: pl.DataFrame, snapshot: Snapshot) -> Iterator[tuple[str, Run]]:
    encode = snapshot.dictionary.encode
    for (predicate,), rows in facts.partition_by("predicate", as_dict=True).items():
        subjects, objects = encode(rows["subject"]), canonical(rows["object"])
        # Pellet may give the decimal 2.0 where the graph has the integer 2. That is the same fact.
        spellings = [
            encode(objects.str.replace(_WHOLE_NUMBER, f"${{1}}{t}"))
            for t in (XSD.integer, XSD.decimal)
        ]
        known = [snapshot.graph.stored(str(predicate)).holds(subjects, ids) for ids in spellings]
        yield str(predicate), Run.of(subjects, np.select(known, spellings, encode(objects)))


def _unstated(facts: pl.DataFrame, snapshot: Snapshot) -> pl.DataFrame:
    stated = snapshot.stated_graph
    return stated.frame(
        (predicate, stated.stored(predicate).new(run)) for predicate, run in _runs(facts, snapshot)
    )


def rule_table(program: Program, manifest: Manifest) -> pl.DataFrame:
    yields: dict[Statement, list[Yield]] = {statement: [] for statement in program.statements}
    for rule in program.rules:
        yields[rule.statement].append(manifest.rules.get(rule.key, Yield()))
    rows = [
        (
            s.name or s.text,
            s.kind,
            s.origin,
            s.status,
            facts,
            round(sum(y.seconds for y in parts), 4),
            s.confidence,
            s.text,
        )
        for s, parts in yields.items()
        if (facts := sum(part.facts for part in parts)) or s.kind != "owl"
    ]
    return pl.DataFrame(rows, _RULE_COLUMNS, orient="row")
