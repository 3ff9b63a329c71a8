"""What some rules would infer. They run in memory, and nothing is committed."""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from mgsm.commits.rule_findings import RuleFindings
from mgsm.errors import InputError
from mgsm.plugins.contributions import Document
from mgsm.readers import swrl
from mgsm.rules.engine import Engine
from mgsm.store.drafting import from_frames
from mgsm.store.manifest import Origin, Source
from mgsm.store.runs import Run, unpack
from mgsm.store.snapshot import Snapshot
from mgsm.terms import POSITIONS
from mgsm.workspace import Workspace

_NAME = "trial"
_COLUMNS = dict.fromkeys((*POSITIONS, "rule"), pl.String)


@dataclass(frozen=True)
class Trial:
    facts: pl.DataFrame
    """Those that do not hold yet, each with its ``rule``: a new one, or one that it feeds."""
    notes: list[str]
    """What `KnowledgeBase.add` would warn of."""


def try_rules(workspace: Workspace, text: str) -> Trial:
    before = workspace.existing()
    prefixes = workspace.names(before).prefixes
    document = Document(Path(_NAME), text.encode(), "", prefixes=prefixes)
    draft = from_frames(swrl.read(document), before.dictionary, scope=_NAME)
    if not draft.summary.size:
        remedy = "Write one such as mgsm:Part(?p) ^ mgsm:alias(?p, ?a) -> rdfs:label(?p, ?a)."
        raise InputError("there is no rule in this text", remedy=remedy)
    declared = {**prefixes, **document.declared_prefixes}
    source = Source(_NAME, Origin.FILE, "swrl", draft.summary, prefixes=declared)
    manifest = replace(before.manifest, sources={**before.manifest.sources, _NAME: source})
    workspace.shelf.admit(draft)
    try:
        return _run(workspace, before, Snapshot(manifest, workspace.shelf))
    finally:
        workspace.shelf.keep_only(before.manifest)


def _run(workspace: Workspace, before: Snapshot, after: Snapshot) -> Trial:
    program = workspace.program(after)
    findings = RuleFindings(after, program, [_NAME], workspace.names(after))
    findings.refuse_misspellings()
    graph = before.graph_of(before.graph.segments)
    new = program.by_key.keys() - before.manifest.rules.keys()
    frames = [pl.DataFrame(schema=_COLUMNS)]
    for progress in Engine(program, graph, before.manifest.step, workspace.limits).run(new):
        statement = progress.rule.statement
        for derived in progress.derived:
            # A type may hold already by inheritance, which the engine does not store.
            known = before.graph.relation(derived.predicate).holds(*unpack(derived.run.pairs))
            facts = graph.frame([(derived.predicate, Run(derived.run.pairs[~known]))])
            frames.append(facts.with_columns(rule=pl.lit(statement.name or statement.text)))
    return Trial(pl.concat(frames), list(findings.notes()))
