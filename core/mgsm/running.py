"""``mgsm run``: reads changed files again, and has the predictors renew what is stale."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from mgsm.commits import operations
from mgsm.commits.intake import Request, blaming
from mgsm.errors import MgsmError, PluginError, require_one_of
from mgsm.plugins.contributions import Job, Predictor, Run
from mgsm.plugins.registry import Contribution
from mgsm.questions.status import changed_mapping
from mgsm.readers.mapping import options_for
from mgsm.rules.program import ANY_FACT, Program, overlap
from mgsm.store.hierarchy import Hierarchy
from mgsm.store.manifest import Origin
from mgsm.store.segment import class_signature
from mgsm.wording import some
from mgsm.workspace import Workspace

if TYPE_CHECKING:
    from mgsm.knowledge_base import KnowledgeBase


@dataclass
class Stage:
    """What `KnowledgeBase.run` did about the files, or about one predictor."""

    name: str
    renewed: int = 0
    current: int = 0
    seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    failures: list[MgsmError] = field(default_factory=list)


def run(
    kb: KnowledgeBase, workspace: Workspace, paths: Sequence[Path], only: Sequence[str]
) -> Iterator[Stage]:
    predictors = workspace.registry.predictors()
    names = [predictor.item.name for predictor in predictors]
    for name in only:
        require_one_of(names, name, "predictor")
    yield _timed("files", lambda stage: _reread(workspace, paths, stage))
    snapshot = workspace.existing()
    ordered = in_order(predictors, workspace.program(snapshot), snapshot.hierarchy)
    for predictor in ordered:
        if not only or predictor.item.name in only:
            stage = _timed(predictor.item.name, partial(_renew, kb, workspace, predictor))
            for failure in stage.failures:
                if (command := predictor.item.command) and "--" in failure.remedy:
                    failure.remedy += f" That is an option of `mgsm {command}`, and is remembered."
            if stage.renewed or stage.current or stage.failures:
                yield stage


def in_order(
    predictors: Sequence[Contribution[Predictor]], program: Program, hierarchy: Hierarchy
) -> list[Contribution[Predictor]]:
    """Each after those whose results it reads, be it through any number of rules."""
    import networkx

    def signatures(terms: Sequence[str]) -> frozenset[str]:
        return frozenset([*terms, *map(class_signature, terms)])

    def consequences(predictor: Predictor) -> frozenset[str]:
        written, size = signatures(predictor.writes), 0
        while size < (size := len(written)):
            # Equality's rules read anything, but pass on only what they read.
            fed = (r for r in program.rules if overlap(r.reads - {ANY_FACT}, written))
            written = written.union(*(rule.writes - {ANY_FACT} for rule in fed))
        return written

    reads = [
        signatures([each for term in p.item.reads for each in hierarchy.descendants(term)])
        for p in predictors
    ]
    feeds = networkx.DiGraph()
    feeds.add_nodes_from(range(len(predictors)))
    for writer, predictor in enumerate(predictors):
        written = consequences(predictor.item)
        readers = (n for n, read in enumerate(reads) if n != writer and overlap(read, written))
        feeds.add_edges_from((writer, reader) for reader in readers)
    try:
        return [predictors[n] for n in networkx.lexicographical_topological_sort(feeds)]
    except networkx.NetworkXUnfeasible:
        cycle = " and ".join(predictors[n].item.name for n, _ in networkx.find_cycle(feeds))
        raise PluginError(
            f"the predictors {cycle} each read what another writes, so none can go first",
            remedy="Remove the rule or the plugin that closes the circle.",
        ) from None


def _timed(name: str, work: Callable[[Stage], None]) -> Stage:
    stage, started = Stage(name), perf_counter()
    try:
        work(stage)
    except MgsmError as error:
        stage.failures.append(error)
    stage.seconds = round(perf_counter() - started, 2)
    return stage


def _reread(workspace: Workspace, paths: Sequence[Path], stage: Stage) -> None:
    files = [source for source, _ in workspace.snapshot().sources if source.origin is Origin.FILE]
    if gone := [file.label for file in files if not Path(file.name).exists()]:
        stage.notes.append(f"gone from the disk, but kept until `mgsm remove`: {some(gone)}")
    changed = [Path(file.name) for file in files if file.has_changed()]
    report = operations.add(workspace, [*changed, *paths], Request())
    for file in files:
        if mapping := changed_mapping(file):
            options = options_for(mapping, workspace.registry.prefixes())
            operations.add(workspace, [Path(file.name)], Request(options=options), report)
    if workspace.folder.exists() and not report.added:
        operations.commit(workspace, report, [])  # A plugin's rules may be new.
    stage.renewed, stage.failures = len(report.added), report.failures
    stage.current = len(files) - len(report.replaced)
    stage.notes += [f"{file.label}: {note}" for file in report.added for note in file.notes]
    stage.notes += report.warnings


def _renew(
    kb: KnowledgeBase, workspace: Workspace, contribution: Contribution[Predictor], stage: Stage
) -> None:
    predictor, manifest = contribution.item, workspace.snapshot().manifest
    with blaming(contribution.plugin, f"predictor {predictor.name}"):
        names = {scope: f"run:{predictor.run_name(scope)}" for scope in scopes(kb, predictor)}
        due = {s: name for s, name in names.items() if not manifest.is_current(name)}
        stage.current = len(names) - len(due)
        arguments = {scope: manifest.arguments_of(name) for scope, name in due.items()}
        job = Job(kb, arguments, stage.notes, stage.failures)
        runs = predicted(contribution, job) if due else []
    own = f"run:{predictor.name}"
    obsolete = {n for n in manifest.withdrawn() if f"{n}:".startswith(f"{own}:")} - {
        *names.values()
    }
    if runs or obsolete:
        stage.notes += operations.record(workspace, runs, forgetting=obsolete).warnings
    stage.renewed = sum(map(workspace.snapshot().manifest.is_current, due.values()))


def scopes(kb: KnowledgeBase, predictor: Predictor) -> list[str]:
    if predictor.scopes:
        return list(predictor.scopes(kb))
    return [""] if any(map(kb.uses, predictor.reads)) else []


def predicted(contribution: Contribution[Predictor], job: Job) -> list[Run]:
    """Bare frames are one run, which perishes with the facts that the predictor reads."""
    predictor = contribution.item
    inputs = {} if predictor.scopes else job.kb.inputs(*predictor.reads)
    results = list(predictor.predict(job))
    runs = [result for result in results if isinstance(result, Run)]
    if not runs and not predictor.scopes:
        frames = [result for result in results if not isinstance(result, Run)]
        parameters = {"seed": str(job.seed)}
        runs.append(
            Run(
                predictor.name,
                contribution.plugin,
                frames,
                parameters=parameters,
                inputs=inputs,
                perishable=True,
            )
        )
    return runs
