"""One commit: new sources, their inferences, and the swap that makes them visible together."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from mgsm.commits import aliases, definitions, findings, freshness, ledgers, provenance, revisions
from mgsm.commits.intake import Arrival, now, read_vocabulary, vocabulary_name
from mgsm.commits.rule_findings import RuleFindings
from mgsm.errors import MgsmError
from mgsm.namespaces import MGSM
from mgsm.plugins.contributions import Vocabulary
from mgsm.rules.maintenance import maintain
from mgsm.rules.program import Program, overlap
from mgsm.rules.schema import has_axioms
from mgsm.store.drafting import Draft, from_frames
from mgsm.store.manifest import Manifest, Order, Origin, Source
from mgsm.store.segment import Segment
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple, frame
from mgsm.wording import some
from mgsm.workspace import Workspace

_REVISIONS = "engine:revisions"
_DEFINITIONS = "engine:definitions"
_PROVENANCE = "engine:provenance"


@dataclass
class Report:
    """What a change to a knowledge base did."""

    added: list[Source] = field(default_factory=list)
    unchanged: list[Source] = field(default_factory=list)
    removed: list[Source] = field(default_factory=list)
    replaced: set[str] = field(default_factory=set)
    """The names of those among the added that were there before."""
    merged: list[Source] = field(default_factory=list)
    """The ledgers that were made anew."""
    failures: list[MgsmError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    inferred: int = 0
    """By how many the facts derived by rules grew, or shrank."""


class Transaction:
    """Builds the next commit in memory. Nothing is written until `commit` has all of it.

    Its maker holds the folder's lock.
    """

    def __init__(self, workspace: Workspace, leave_out: Collection[str] = ()) -> None:
        self._leave_out = leave_out
        self._workspace = workspace
        self._before = workspace.snapshot()
        self._sources = dict(self._before.manifest.sources)
        self._orders = dict(self._before.manifest.orders)
        self._arrivals: dict[str, Arrival] = {}
        self.warnings: list[str] = []
        self.merged: list[Source] = []

    def put(self, arrival: Arrival) -> None:
        self._workspace.shelf.admit(arrival.draft)
        self._sources[arrival.source.name] = arrival.source
        self._arrivals[arrival.source.name] = arrival
        if arrival.order:
            self._orders[arrival.source.name] = arrival.order

    def remove(self, name: str) -> None:
        self._drop(name)
        self._orders.pop(name, None)

    def commit(self, *, from_scratch: bool = False) -> int:
        """Returns the change in the number of derived facts."""
        workspace, before = self._workspace, self._before.manifest
        joined = aliases.stated(self._sources, workspace.shelf)
        self._update_ledgers(joined)
        self._join_aliases(joined)
        self._withdraw([])
        self._update_vocabularies()
        self._update_definitions()
        self._update_revisions()
        known = Snapshot(Manifest(), workspace.shelf) if from_scratch else self._before
        # A result may have read inferences, so only these show whether it still holds.
        while True:
            manifest, drafts, program = self._infer(known)
            after = Snapshot(manifest, workspace.shelf)
            if not (outdated := freshness.outdated(after, before, self._arrivals)):
                break
            self._withdraw(outdated)
        if withdrawn := sorted(manifest.withdrawn() - before.withdrawn()):
            self.warnings.append(
                f"withdrew {some(withdrawn)}, whose inputs have changed. `mgsm run` renews results."
            )
        self._review(after, program)

        segments = {
            name: data
            for draft in (*(a.draft for a in self._arrivals.values()), *drafts)
            for name, data in draft.files.items()
        }
        workspace.folder.publish(manifest, segments, self._unwritten_files())
        return sum(s.size for s in manifest.inferences) - sum(s.size for s in before.inferences)

    def _infer(self, known: Snapshot) -> tuple[Manifest, list[Draft], Program]:
        workspace = self._workspace
        self._withdraw_stale_results()
        described = (
            source for source in self._sources.values() if source.origin is not Origin.ENGINE
        )
        self._put_own(_PROVENANCE, list(provenance.describe(described)))
        snapshot = self._snapshot()
        program = workspace.program(snapshot)
        RuleFindings(
            snapshot, program, self._arrivals, workspace.names(snapshot)
        ).refuse_misspellings()
        manifest, drafts = maintain(known, snapshot, program, workspace.shelf, workspace.limits)
        return manifest, drafts, program

    def _drop(self, name: str) -> None:
        self._sources.pop(name, None)
        self._arrivals.pop(name, None)

    def _snapshot(self) -> Snapshot:
        """The sources so far, without inferences."""
        manifest = Manifest(sources=dict(self._sources), orders=dict(self._orders))
        return Snapshot(manifest, self._workspace.shelf)

    def _arrived(self) -> list[Segment]:
        return [self._workspace.shelf.segment(a.source.segment) for a in self._arrivals.values()]

    def _departed(self) -> list[tuple[Source, Segment]]:
        return [
            (s, segment)
            for s, segment in self._before.sources
            if self._sources.get(s.name) is not s
        ]

    def _file_reader(self) -> Callable[[str], bytes]:
        """Gives a kept file by its hash, whether it is written yet or not."""
        unwritten = self._unwritten_files()
        return lambda sha256: unwritten.get(sha256) or self._workspace.folder.read_file(sha256)

    def _unwritten_files(self) -> dict[str, bytes]:
        return {name: data for a in self._arrivals.values() for name, data in a.files.items()}

    def _update_ledgers(self, joined: aliases.Aliases) -> None:
        for arrival in list(
            ledgers.renewed(self._sources, self._file_reader(), joined, self._workspace)
        ):
            self.put(arrival)
            self.merged.append(arrival.source)
            self.warnings += arrival.source.notes
        for name in ledgers.emptied(self._sources, self._workspace):
            self._drop(name)

    def _join_aliases(self, joined: aliases.Aliases) -> None:
        shelf = self._workspace.shelf
        are_new = joined != aliases.stated(self._before.manifest.sources, shelf)
        for name in list(self._sources if are_new else self._arrivals):
            if new := aliases.respelled(
                self._sources[name], self._arrivals.get(name), joined, shelf
            ):
                self.put(new)
        if are_new:
            self._orders = aliases.passed_on(self._orders, joined) | self._orders

    def _withdraw(self, outdated: list[Source]) -> None:
        """These results, and all that lack a source that they were computed from."""
        versions = self._workspace.registry.versions
        while outdated := outdated or [
            source
            for source in self._sources.values()
            if source.perishable and not freshness.has_its_sources(source, self._sources, versions)
        ]:
            for source in outdated:
                self._drop(source.name)
                if source.origin is Origin.RUN:
                    self._orders.setdefault(source.name, Order())
            outdated = []

    def _update_vocabularies(self) -> None:
        registry = self._workspace.registry
        for vocabulary in registry.vocabularies():
            known = self._sources.get(name := vocabulary_name(vocabulary.item))
            is_wanted = known or not vocabulary.item.on_demand or self._is_used(vocabulary.item)
            if is_wanted and name not in self._leave_out:
                try:
                    result = read_vocabulary(vocabulary, self._workspace, known)
                    if isinstance(result, Arrival):
                        self.put(result)
                except MgsmError as error:
                    self.warnings.append(
                        f"{name} of plugin {vocabulary.plugin} was not loaded: {error}"
                    )

    def _is_used(self, vocabulary: Vocabulary) -> bool:
        users = Origin.FILE, Origin.LEDGER, Origin.RUN
        return any(
            self._workspace.shelf.segment(arrival.source.segment).uses_namespace(iri)
            for arrival in self._arrivals.values()
            if arrival.source.origin in users
            for iri in vocabulary.prefixes.values()
        )

    def _update_definitions(self) -> None:
        old, new = self._before.manifest.sources, self._sources
        if (hashes := definitions.kept_by(new.values())) != definitions.kept_by(old.values()):
            self._put_own(_DEFINITIONS, definitions.united(hashes, self._file_reader()))

    def _update_revisions(self) -> None:
        known = self._sources.get(_REVISIONS)
        changed = [*self._arrived(), *(segment for _, segment in self._departed())]
        before = self._workspace.shelf.segment(known.segment) if known else None
        if choice := revisions.choose(self._snapshot(), changed, before):
            facts, warnings = choice
            self._put_own(_REVISIONS, facts)
            self.warnings += warnings

    def _withdraw_stale_results(self) -> None:
        changed = [*(a.source for a in self._arrivals.values()), *(s for s, _ in self._departed())]
        inputs = [source.segment for source in changed if source.origin is not Origin.REASONER]
        for source in list(self._sources.values()):
            if source.origin is Origin.REASONER and source.name not in self._arrivals:
                reads = frozenset(source.reads)
                if any(
                    has_axioms(summary) or overlap(reads, summary.signatures) for summary in inputs
                ):
                    self._drop(source.name)
                    self.warnings.append(
                        "Pellet's results are withdrawn, as their inputs changed. "
                        "Run `mgsm reason` to renew them."
                    )

    def _put_own(self, name: str, facts: list[Triple]) -> None:
        if not facts:
            return self._drop(name)
        draft = from_frames([frame(facts)], self._before.dictionary, scope=None)
        source = Source(name, Origin.ENGINE, name.partition(":")[2], draft.summary, added=now())
        return self.put(Arrival(source, draft))

    def _review(self, after: Snapshot, program: Program) -> None:
        names = self._workspace.names(after)
        departed = [segment for source, segment in self._departed() if source.origin is Origin.FILE]
        self.warnings += findings.about_imports(after, self._arrivals)
        self.warnings += findings.about_terms(after, self._arrivals, names)
        self.warnings += RuleFindings(after, program, self._arrivals, names).notes()
        self.warnings += findings.about_dangling_facts(after, departed, self._arrivals, names)
        if after.graph.size(MGSM.violates):
            from mgsm.rules.contradictions import inconsistency

            self.warnings.append(inconsistency(after, program, names, self._workspace.limits))
