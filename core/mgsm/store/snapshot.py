"""One commit of a knowledge base, opened for reading."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import polars as pl

from mgsm.namespaces import MGSM, RDF
from mgsm.store.dictionary import Dictionary
from mgsm.store.drafting import Draft
from mgsm.store.folder import Folder
from mgsm.store.graph import Graph
from mgsm.store.hierarchy import Hierarchy
from mgsm.store.manifest import Manifest, Origin, Source
from mgsm.store.runs import Run, pack
from mgsm.store.segment import Segment, Summary, namespace, namespaces_of
from mgsm.terms import POSITIONS, Triple


class Shelf:
    """The segments that this process has opened. They never change, so snapshots share them."""

    def __init__(self, folder: Folder) -> None:
        self.dictionary = Dictionary()
        self._folder = folder
        self._segments: dict[tuple[str, str], Segment] = {}

    def segment(self, summary: Summary) -> Segment:
        known = self._segments.get(summary.files)
        if known is None or known.summary.rules != summary.rules:
            known = Segment(summary, self.dictionary, self._folder.read_table)
            self._segments[summary.files] = known
        return known

    def admit(self, draft: Draft) -> Segment:
        segment = Segment(draft.summary, self.dictionary, draft.table, draft.ids)
        self._segments[draft.summary.files] = segment
        return segment

    def keep_only(self, manifest: Manifest) -> None:
        live = {summary.files for summary in manifest.segments()}
        self._segments = {files: s for files, s in self._segments.items() if files in live}


class Snapshot:
    def __init__(self, manifest: Manifest, shelf: Shelf) -> None:
        self.manifest = manifest
        self.dictionary = shelf.dictionary
        self.sources = [(s, shelf.segment(s.segment)) for s in manifest.sources.values()]
        self.inferences = [shelf.segment(summary) for summary in manifest.inferences]
        self.stated = [seg for s, seg in self.sources if s.origin is not Origin.REASONER]
        self.hierarchy = Hierarchy(self.stated, self.dictionary)

    @cached_property
    def graph(self) -> Graph:
        """The default graph."""
        return self.graph_of([*(segment for _, segment in self.sources), *self.inferences])

    @cached_property
    def stated_graph(self) -> Graph:
        return self.graph_of(self.stated)

    def graph_of(self, segments: Iterable[Segment]) -> Graph:
        return Graph(segments, self.dictionary, self.hierarchy)

    def narrowed(
        self, graph: Graph, within: Iterable[Source] | None, outside: Sequence[Source]
    ) -> tuple[Graph, pl.Expr | None]:
        """The segments with facts about some files' entities, and the filter for those facts."""
        if within is None and not outside:
            return graph, None
        unwanted = {source.segment.files for source in outside}
        segments = [s for s in graph.segments if s.summary.files not in unwanted]
        of_subject = namespace(pl.col("subject"))
        is_wanted = ~of_subject.is_in([source.namespace for source in outside])
        if within is not None:
            wanted = frozenset(source.namespace for source in within)
            segments = [s for s in segments if s.summary.may_hold(wanted, "subject")]
            is_wanted &= of_subject.is_in(wanted)
        return graph.over(segments), is_wanted

    def inferred(self, facts: Iterable[tuple[str, Run]]) -> Iterator[tuple[str, Run]]:
        """Those of the facts that no source states."""
        for predicate, run in facts:
            if self.may_infer(predicate) and len(
                rest := self.stated_graph.stored(predicate).new(run)
            ):
                yield predicate, rest

    def uses(self, term: str) -> bool:
        """Whether any fact has this predicate or class."""
        return any(term in s.predicates or term in s.classes for s in self.manifest.segments())

    def may_infer(self, predicate: str) -> bool:
        return predicate in self._inferred_predicates

    @cached_property
    def _inferred_predicates(self) -> set[str]:
        concluded = (
            segment for source, segment in self.sources if source.origin is Origin.REASONER
        )
        stored = (
            p for segment in (*self.inferences, *concluded) for p in segment.summary.predicates
        )
        return {RDF.type, MGSM.instanceOf, *stored}

    def quads(self, facts: Iterable[tuple[str, Run]]) -> pl.DataFrame:
        """Facts with their literals as spelled, once for each graph that holds them."""
        facts = list(facts)
        frames = [
            self.graph.frame(self.inferred(facts)).with_columns(graph=pl.lit(MGSM.inferences))
        ]
        for source, segment in self.sources:
            for predicate, run in facts:
                if predicate in segment.summary.predicates:
                    rows = segment.rows(predicate)
                    pairs = pack(segment.ids(rows["subject"]), segment.ids(rows["object"]))
                    frames.append(spell(source, segment, rows.filter(run.contains(pairs))))
        return pl.concat(frames)

    def triples(self, facts: Iterable[tuple[str, Run]]) -> pl.DataFrame:
        """Facts with their literals as spelled."""
        return self.quads(facts).select(POSITIONS).unique(maintain_order=True)

    def graph_names(self) -> dict[str, list[Segment]]:
        """Every named graph of the sources, with the segments that hold some of it."""
        holders: dict[str, list[Segment]] = {}
        for source, segment in self.sources:
            for name in {source.graph, *segment.graphs()}:
                holders.setdefault(name, []).append(segment)
        return holders

    def sources_stating(self, fact: Triple) -> list[Source]:
        subject, predicate, object = fact
        pair = pack(self.dictionary.ids(subject), self.dictionary.ids(object))
        holders = [(s, seg) for s, seg in self.sources if predicate in seg.summary.predicates]
        if len(holders) > 4:
            namespaces = namespaces_of(pl.Series([subject]))
            holders = [
                (s, seg) for s, seg in holders if seg.summary.may_hold(namespaces, "subject")
            ]
        return [source for source, segment in holders if segment.run(predicate).contains(pair)[0]]

    def sources_about(self, node: str) -> list[Source]:
        """The sources that describe a node or, if none does, that mention it."""
        namespaces = namespaces_of(pl.Series([node]))
        for position in "subject", "object":
            if found := [
                source
                for source, segment in self.sources
                if source.origin is not Origin.ENGINE
                and (
                    segment.summary.may_hold(namespaces, position)
                    or node in segment.summary.classes
                )
                and segment.mentions(node, position)
            ]:
                return found
        return []


def spell(source: Source, segment: Segment, rows: pl.DataFrame) -> pl.DataFrame:
    """Stored rows as terms, each with its graph: the file's own name for it, or the source's."""
    spelled = pl.DataFrame([segment.spelled(column) for column in rows])
    own = pl.lit(source.graph)
    return spelled.with_columns(graph=pl.coalesce("graph", own) if "graph" in rows.columns else own)
