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
from mgsm.errors import InconsistencyError, ReasoningError, require_one_of
from mgsm.literals import canonical
from mgsm.namespaces import MGSM, XSD
from mgsm.rules.contradictions import inconsistency
from mgsm.rules.handover import handover
from mgsm.rules.table import rule_table
from mgsm.store.drafting import from_frames
from mgsm.store.manifest import Origin, Source
from mgsm.store.runs import Run, unpack
from mgsm.store.snapshot import Snapshot
from mgsm.workspace import Workspace

ENGINES = ("auto", "native", "pellet")
PELLET = "reasoner:pellet"

_WHOLE_NUMBER = rf'^("-?\d+"\^\^)(?:{XSD.integer}|{XSD.decimal})$'


@dataclass(frozen=True)
class Reasoning:
    """What a reasoning run did."""

    rules: pl.DataFrame
    """As `KnowledgeBase.rules` gives them."""
    pellet: pl.DataFrame | None = None
    """If Pellet ran, every fact that it concluded and no source states."""
    warnings: list[str] = field(default_factory=list)


def reason(workspace: Workspace, engine: str, time_limit: float) -> Reasoning:
    require_one_of(ENGINES, engine, "engine")
    snapshot = workspace.existing()
    earlier = snapshot.manifest.sources.get(PELLET)
    incomplete = workspace.program(snapshot).incomplete
    calls_pellet = engine == "pellet" or (engine == "auto" and incomplete)
    report = Report(removed=[earlier] if earlier and not calls_pellet else [])
    # Pellet's earlier results still hold, and must outlast a run of it that fails.
    if not (earlier and calls_pellet):
        operations.commit(workspace, report, [], from_scratch=True)
    _require_consistency(workspace)
    if calls_pellet:
        return _with_pellet(workspace, report, engine == "pellet", time_limit)
    if incomplete:
        report.warnings.append(
            f"{incomplete:,} rules or axioms are covered incompletely. "
            "Plain `mgsm reason` hands them to Pellet."
        )
    if earlier:
        report.warnings.append("Pellet's earlier results are withdrawn.")
    return Reasoning(_table(workspace), warnings=report.warnings)


def _require_consistency(workspace: Workspace) -> None:
    snapshot = workspace.snapshot()
    if snapshot.graph.size(MGSM.violates):
        program, names = workspace.program(snapshot), workspace.names(snapshot)
        problem = inconsistency(snapshot, program, names, workspace.limits)
        raise InconsistencyError(
            problem, remedy="Correct or remove one of these facts, or the axiom."
        )


def _with_pellet(
    workspace: Workspace, report: Report, everything: bool, time_limit: float
) -> Reasoning:
    """Pellet and the native rules that it cannot run take turns, until neither adds anything."""
    from mgsm import pellet

    started, given = time.perf_counter(), None
    while True:
        snapshot = workspace.snapshot()
        latest = handover(
            snapshot, workspace.program(snapshot), pellet.BUILTINS, everything=everything
        )
        if given and latest.facts.height == given.facts.height:
            break
        if given and time.perf_counter() - started > time_limit:
            problem = (
                f"Pellet and the native rules still fed each other after {time_limit:g} seconds"
            )
            raise ReasoningError(
                problem, remedy="Allow more with `mgsm reason --time-limit SECONDS`."
            )
        given = latest
        conclusions = pellet.infer(given.facts, time_limit=time_limit)
        stated = snapshot.stated_graph
        concluded = [
            (p, stated.stored(p).new(run)) for p, run in _runs(conclusions.facts, snapshot)
        ]
        notes = (*given.warnings, *conclusions.warnings)
        arrival = _results(concluded, snapshot, notes, given.reads)
        operations.commit(workspace, report, [arrival], expecting=snapshot.manifest)
        if not given.awaits_native_rules:
            break
    _require_consistency(workspace)
    facts = snapshot.graph.frame(concluded)
    row: dict[str, object] = {
        "rule": "Pellet",
        "kind": "reasoner",
        "origin": PELLET,
        "status": f"concluded {facts.height:,}, those of the native rules among them",
        "facts": arrival.source.size,
        "seconds": round(time.perf_counter() - started, 3),
    }
    return Reasoning(_table(workspace, row), facts, [*report.warnings, *notes])


def _results(
    concluded: list[tuple[str, Run]],
    snapshot: Snapshot,
    notes: tuple[str, ...],
    reads: tuple[str, ...],
) -> Arrival:
    """Pellet's source keeps only what the graph lacks, so that all else keeps its native proof."""
    graph = snapshot.graph
    new = (
        (p, Run(run.pairs[~graph.relation(p).holds(*unpack(run.pairs))])) for p, run in concluded
    )
    earlier = graph.over(segment for source, segment in snapshot.sources if source.name == PELLET)
    draft = from_frames(
        [graph.frame([*new, *earlier.scan(views=False)])], snapshot.dictionary, scope=None
    )
    source = Source(
        PELLET,
        Origin.REASONER,
        "pellet",
        draft.summary,
        plugin="owlready2",
        version=version("owlready2"),
        added=now(),
        notes=notes,
        reads=reads,
    )
    return Arrival(source, draft)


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


def _table(workspace: Workspace, *more: dict[str, object]) -> pl.DataFrame:
    snapshot = workspace.snapshot()
    return rule_table(workspace.program(snapshot), snapshot.manifest, *more)
