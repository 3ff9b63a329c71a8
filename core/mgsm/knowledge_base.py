"""The Python API. Every command of the command line is a thin call of it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

import polars as pl

from mgsm.errors import InputError, PartlyAddedError, PartlyRunError, QueryError, StoreError
from mgsm.files import replacing
from mgsm.limits import Limits
from mgsm.literals import canonical, spellings
from mgsm.namespaces import RDF
from mgsm.plugins.contributions import COLUMN_OPTION, Export, Ledger, Run
from mgsm.plugins.registry import Registry
from mgsm.store.manifest import Source
from mgsm.terms import Triple
from mgsm.workspace import Workspace

# Each method imports its own machinery, so that a command starts no slower than its job needs.
if TYPE_CHECKING:
    import networkx
    import owlready2
    import rdflib

    from mgsm.commits.transaction import Report
    from mgsm.naming import Names
    from mgsm.questions.describing import Links
    from mgsm.questions.trying import Trial
    from mgsm.reasoning import Reasoning
    from mgsm.rules.attempts import Attempt
    from mgsm.rules.proofs import Proof
    from mgsm.running import Stage
    from mgsm.sparql.resident import Resident
    from mgsm.sparql.results import Result
    from mgsm.writers.pushing import Pushed

StrPath = str | os.PathLike[str]
Terms = str | Sequence[str] | None


class KnowledgeBase:
    """A folder of facts and their inferences. The first `add` creates it.

    ``path`` defaults to ``$MGSM_KB``, else ``./mgsm-kb``. ``plugins`` defaults to all that are
    installed. Every call sees the latest commit, whichever process made it. Give each thread an
    object of its own.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        plugins: Iterable[object] | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.path = Path(path or os.environ.get("MGSM_KB") or "mgsm-kb").expanduser().resolve()
        self.plugins = Registry(plugins)
        self._workspace = Workspace(self.path, self.plugins, limits or Limits.from_environment())

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.path)!r})"

    def register(self, plugin: object, name: str | None = None) -> None:
        """Use a plugin that is not installed.

        It is a module or an object with `hookimpl` functions, or the path of a ``.py`` file.
        """
        self.plugins.register(plugin, name)

    def add(
        self,
        *paths: StrPath,
        kind: str | None = None,
        part: str | None = None,
        scope: str | None = None,
        current: bool = False,
        unit: str | None = None,
        mapping: StrPath | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
        decimal_mark: Literal["point", "comma"] | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        prefer: str | None = None,
    ) -> Report:
        """Add files and folders, with all that follows from them, in one commit.

        A file that is there already is replaced. If some files are bad, the good ones land, and
        `PartlyAddedError` is raised with the report. One bad file on its own raises its own error.

        ``columns`` gives the headers of roles that a table calls by unusual names. Where a
        table could be of several kinds, ``prefer`` names the plugin whose kind it is likely to be.
        ``unit`` is that of meshes that declare none. ``mapping`` is a file that says how any table
        becomes facts: Turtle, with ``{Header}`` where a cell goes.
        """
        from mgsm.commits import operations
        from mgsm.commits.intake import Request, now

        given = {"part": part, "scope": scope, "current": now() if current else None}
        given |= {
            "unit": unit,
            "sheet": sheet,
            "decimal_mark": decimal_mark,
            "date_order": date_order,
        }
        given |= {f"{COLUMN_OPTION}{role}": header for role, header in (columns or {}).items()}
        options = {name: value for name, value in given.items() if value is not None}
        if mapping is not None:
            from mgsm.readers.mapping import options_for

            kind, options = "mapped", options | options_for(Path(mapping), self.plugins.prefixes())
        files = [Path(path).expanduser() for path in paths]
        report = operations.add(self._workspace, files, Request(kind, options, prefer))
        if len(report.failures) == 1 and not report.added and not report.unchanged:
            raise report.failures[0]
        if report.failures:
            raise PartlyAddedError(report)
        return report

    def add_facts(self, name: str, data: object, mapping: str | None = None) -> Report:
        """Add an rdflib Graph or a DataFrame as the source ``data:NAME``, in place of the last.

        A DataFrame needs the text of a ``mapping``, unless it is a frame of facts (`mgsm.terms`).
        """
        from mgsm.commits import data as sources
        from mgsm.commits.operations import commit
        from mgsm.commits.transaction import Report

        commit(
            self._workspace,
            report := Report(),
            [sources.arrival(name, data, mapping, self._workspace)],
        )
        return report

    def remove(self, *sources: StrPath) -> Report:
        """Remove sources, and what followed from them alone: by path, file name or folder."""
        from mgsm.commits import operations

        return operations.remove(self._workspace, [os.fspath(source) for source in sources])

    def record(self, *runs: Run) -> Report:
        """Commit what a plugin computed, with all that follows from it."""
        from mgsm.commits import operations

        return operations.record(self._workspace, runs)

    def run(
        self,
        *paths: StrPath,
        only: Sequence[str] = (),
        on_stage: Callable[[Stage], None] = lambda stage: None,
    ) -> list[Stage]:
        """Bring all up to date: add these paths and the changed files, then renew what is stale.

        ``only`` names the predictors to ask. If one fails the others go on, and `PartlyRunError`
        is raised at the end.
        """
        from mgsm.running import run

        stages = []
        for stage in run(self, self._workspace, [Path(p).expanduser() for p in paths], only):
            on_stage(stage)
            stages.append(stage)
        if any(stage.failures for stage in stages):
            raise PartlyRunError(stages)
        return stages

    def inputs(self, *terms: str, about: Sequence[str] | None = None) -> dict[str, str]:
        """For `Run.inputs`: the present facts of some predicates and classes, ``about`` some nodes.

        Take them before reading the facts, so that a change in between cannot go unnoticed.
        """
        from mgsm.commits.freshness import facts_input

        return facts_input(self._workspace.existing().graph, terms, about)

    def uses(self, term: str) -> bool:
        """Whether any fact has this predicate or class."""
        graph = self._workspace.existing().graph
        return bool(graph.size(term) or graph.size(RDF.type, term))

    def content(self, source: Source) -> bytes:
        """The bytes that a file had when it was added. RDF is kept only as facts."""
        try:
            return self._workspace.folder.read_file(source.sha256)
        except StoreError:
            if any(source.sha256 in other.files.values() for other in self.sources()):
                raise
            raise InputError("the knowledge base keeps no copy of it", file=source.name) from None

    def run_file(self, run: str, name: str) -> bytes | None:
        """A file that was recorded with a run, if there is one."""
        source = self._workspace.snapshot().manifest.sources.get(f"run:{run}")
        sha256 = source.files.get(name) if source else None
        return self._workspace.folder.read_file(sha256) if sha256 else None

    def exports(self, ledger: Ledger) -> tuple[list[Export], dict[str, str]]:
        """A ledger's files with their records, and the `Run.inputs` of a result from them."""
        from mgsm.commits import aliases, ledgers

        sources = self._workspace.existing().manifest.sources
        files = ledgers.members(ledger, sources.values(), self._workspace)
        inputs = {ledger.source: sources[ledger.source].digest} if ledger.source in sources else {}
        joined = aliases.stated(sources, self._workspace.shelf)
        return ledgers.exports(files, self._workspace.folder.read_file, joined), inputs

    def sources(self) -> list[Source]:
        return list(self._workspace.snapshot().manifest.sources.values())

    def status(self) -> pl.DataFrame:
        """A row for each source, and one for the facts that rules derived."""
        from mgsm.questions.status import status_table

        return status_table(self._workspace)

    def changed_files(self) -> list[Path]:
        """The files and mappings that have changed since they were read. `run` reads them."""
        from mgsm.questions.status import changed_files

        return changed_files(self._workspace)

    def parts(self) -> pl.DataFrame:
        """A row for each part: which plugins know it, its aliases, and numbers that look alike."""
        from mgsm.questions.parts import parts_table

        return parts_table(self._workspace)

    def names(self) -> Names:
        """Turns terms into short names such as ``shaft.stp#43``, and back."""
        return self._workspace.names(self._workspace.snapshot())

    def query(
        self,
        query: str | os.PathLike[str],
        *,
        base: str | None = None,
        default_graphs: Sequence[str] | None = None,
        named_graphs: Sequence[str] | None = None,
    ) -> Result:
        """Answer SPARQL: a text, a file, or the name of a plugin's query.

        ``default_graphs`` and ``named_graphs`` are IRIs, and take the place of FROM and FROM NAMED.
        """
        from mgsm.sparql.evaluation import answer
        from mgsm.sparql.locating import locate
        from mgsm.sparql.planning import Dataset

        text, file = locate(query, self.plugins.queries())
        snapshot = self._workspace.existing()
        dataset = None
        if default_graphs is not None or named_graphs is not None:
            dataset = Dataset.of(default_graphs or (), named_graphs or ())
        try:
            base = base or (file.resolve().as_uri() if file else None)
            names = self._workspace.names(snapshot)
            return answer(text, snapshot, names, self._resident, base, dataset)
        except QueryError as error:
            error.file = file
            raise

    def named_queries(self) -> pl.DataFrame:
        """The names that `query` takes, each with what it asks."""
        from mgsm.sparql.locating import description

        rows = [(name, description(file)) for name, file in sorted(self.plugins.queries().items())]
        return pl.DataFrame(rows, {"name": pl.String, "description": pl.String}, orient="row")

    def match(
        self,
        subject: Terms = None,
        predicate: Terms = None,
        object: Terms = None,
        *,
        stated: bool = False,
        inherited: bool = True,
        within: Iterable[Source] | None = None,
        outside: Iterable[Source] = (),
    ) -> pl.DataFrame:
        """The default graph's facts among some terms (see `mgsm.terms`), without SPARQL's cost.

        ``stated`` leaves out all that is inferred. ``inherited=False`` leaves out only the types
        that follow from the class hierarchy, and ``mgsm:instanceOf``. ``within`` keeps to the facts
        about some files' own entities. ``outside`` leaves those out, with all that the files state.
        """
        snapshot = self._workspace.existing()
        graph = snapshot.stated_graph if stated else snapshot.graph
        graph, is_wanted = snapshot.narrowed(graph, within, list(outside))
        subjects, predicates, objects = (
            None
            if terms is None
            else pl.Series([terms] if isinstance(terms, str) else terms, dtype=pl.String).unique(
                maintain_order=True
            )
            for terms in (subject, predicate, object)
        )
        ends = [
            None if terms is None else graph.dictionary.encode(canonical(terms))
            for terms in (subjects, objects)
        ]
        found = graph.scan(ends[0], predicates, ends[1], views=inherited and not stated)
        return graph.frame(found) if is_wanted is None else graph.frame(found).filter(is_wanted)

    def predicates(self) -> list[str]:
        """Every predicate of the default graph, as a term."""
        graph = self._workspace.existing().graph
        return [predicate for predicate in graph.predicates() if graph.size(predicate)]

    def links(
        self, node: str, predicates: Sequence[str] | None = None, *, incoming: bool = False
    ) -> list[Links]:
        """A node's facts by predicate, or those that point to it, to be read a page at a time."""
        from mgsm.questions.describing import links_of

        return links_of(self._workspace.existing(), node, predicates, incoming)

    def terms(self) -> pl.DataFrame:
        """Each class and property that is declared or used, with its definition and parents."""
        from mgsm.questions.describing import terms_table

        return terms_table(self._workspace.existing())

    def reason(self, engine: str = "auto", *, time_limit: float = 300) -> Reasoning:
        """Derive everything anew. ``auto`` calls Pellet if the native engine leaves a gap.

        ``time_limit`` is Pellet's, in seconds. Raises `InconsistencyError` on a contradiction.
        """
        from mgsm.reasoning import reason

        return reason(self._workspace, engine, time_limit)

    def rules(self) -> pl.DataFrame:
        """Every rule and axiom, with its origin, its status, the facts it derived and its time."""
        from mgsm.rules.table import rule_table

        snapshot = self._workspace.existing()
        return rule_table(self._workspace.program(snapshot), snapshot.manifest)

    def try_rules(self, text: str) -> Trial:
        """What the rules of a ``.swrl`` text would infer, with the others. Nothing is committed."""
        from mgsm.questions.trying import try_rules

        return try_rules(self._workspace, text)

    def why(self, subject: str, predicate: str, object: str) -> Proof:
        """A proof of a fact, down to its sources. Terms are written as for `Names.parse`."""
        from mgsm.rules.prover import Prover

        snapshot = self._workspace.existing()
        prover = Prover(
            snapshot, self._workspace.program(snapshot), self.names(), self._workspace.limits
        )
        return prover.prove(self._fact(subject, predicate, object))

    def why_not(self, subject: str, predicate: str, object: str) -> list[Attempt]:
        """For each rule that could give a fact, the first atom that fails, with its values."""
        from mgsm.rules.attempts import attempts

        snapshot = self._workspace.existing()
        fact = self._fact(subject, predicate, object)
        if self.match(*fact).height:
            raise InputError(f"{self.names().fact(fact)} does hold", remedy="`mgsm why` proves it.")
        return attempts(
            fact, snapshot, self._workspace.program(snapshot), self.names(), self._workspace.limits
        )

    def validate(self, *shapes: StrPath) -> pl.DataFrame:
        """What breaks the SHACL shapes in these files or else the plugins' and added ones."""
        from mgsm.questions.validation import validate

        return validate(self._workspace, [Path(path) for path in shapes])

    def export(
        self,
        output: StrPath | BinaryIO,
        format: str = "ntriples",
        *,
        inferred: bool = False,
        for_owl: bool = False,
    ) -> None:
        """Write everything, or the inferences alone, in an RDF syntax; or the rules as ``swrl``.

        ``for_owl`` declares every name, as OWL tools need, and leaves out ``owl:imports``.
        """
        from mgsm.writers.exporting import export

        with (
            replacing(Path(output))
            if isinstance(output, str | os.PathLike)
            else nullcontext(output) as file
        ):
            export(self._workspace, file, format, inferred_only=inferred, for_owl=for_owl)

    def push(self, url: str, *, replace: bool = False) -> Pushed:
        """Send a SPARQL 1.1 Graph Store the graphs that have changed, and delete those now gone.

        It overwrites no graph that it has not pushed from this folder, unless told to ``replace``.
        """
        from mgsm.writers.graph_store import GraphStore
        from mgsm.writers.pushing import push

        return push(self._workspace, GraphStore(url), replace=replace)

    def to_rdflib(self, query: str | None = None) -> rdflib.Graph:
        """The default graph, or what a CONSTRUCT or DESCRIBE query gives."""
        from mgsm.writers.bridges import to_rdflib

        return to_rdflib(self._facts(query), self.names().prefixes)

    def to_networkx(self, query: str | None = None) -> networkx.MultiDiGraph:
        """As `to_rdflib`. Edges are keyed by predicate, and literals are lists on their node."""
        from mgsm.writers.bridges import to_networkx

        return to_networkx(self._facts(query))

    def to_owlready2(self, query: str | None = None) -> owlready2.World:
        """As `to_rdflib`, in a new World on which ``sync_reasoner_pellet`` can run."""
        from mgsm.pellet import to_world

        return to_world(self._facts(query))

    @cached_property
    def _resident(self) -> Resident:
        from mgsm.sparql.resident import Resident

        return Resident(self._workspace.limits)

    def _facts(self, query: str | None) -> pl.DataFrame:
        from mgsm.writers.exporting import all_triples

        if query is None:
            return all_triples(self._workspace.existing(), inferred_only=False)
        if (result := self.query(query)).form != "triples":
            raise QueryError("only a CONSTRUCT or DESCRIBE query gives a graph")
        return result.terms

    def _fact(self, subject: str, predicate: str, object: str) -> Triple:
        """A number is taken in the spelling that holds, if one does."""
        subject, predicate, object = map(self.names().parse, (subject, predicate, object))
        object = canonical(pl.Series([object]))[0]
        held = self.match(subject, predicate, spellings(object))["object"].to_list()
        return subject, predicate, held[0] if held and object not in held else object
