"""The set union of some segments, with the views: what queries, rules, SHACL and export all see."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import polars as pl

from mgsm.namespaces import MGSM, RDF
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.hierarchy import Hierarchy, Instances, Types
from mgsm.store.relations import Relation, StoredRelation
from mgsm.store.runs import NO_PAIRS, Run, distinct, unpack
from mgsm.store.segment import Segment, class_signature, namespaces_of
from mgsm.terms import POSITIONS

_FEW_NODES = 1000


class Graph:
    def __init__(
        self, segments: Iterable[Segment], dictionary: Dictionary, hierarchy: Hierarchy
    ) -> None:
        self.dictionary = dictionary
        self.hierarchy = hierarchy
        self.segments = list(segments)
        self._stored: dict[str, StoredRelation] = {}

    def over(self, segments: Iterable[Segment]) -> "Graph":
        """Other facts, seen through the same hierarchy."""
        return Graph(segments, self.dictionary, self.hierarchy)

    def stored(self, predicate: str) -> StoredRelation:
        """The pairs of a predicate that are stated or derived by a rule, without the views."""
        if predicate not in self._stored:
            segments = (s for s in self.segments if predicate in s.summary.predicates)
            self._stored[predicate] = StoredRelation(predicate, segments, self.dictionary)
        return self._stored[predicate]

    def relation(self, predicate: str) -> Relation:
        if predicate == RDF.type:
            return Types(self.stored(predicate), self.hierarchy)
        if predicate == MGSM.instanceOf:
            return Instances(self.stored(predicate), self.stored(RDF.type), self.hierarchy)
        return self.stored(predicate)

    def predicates(self, about: Ids | None = None) -> list[str]:
        """Every predicate that may have facts, or facts about some nodes."""
        summaries = [segment.summary for segment in self.segments]
        if about is not None:
            namespaces = namespaces_of(self.dictionary.decode(distinct(about)))
            summaries = [summary for summary in summaries if summary.may_hold(namespaces)]
        added = (name for name, relation in self._stored.items() if relation.has_grown)
        types = [] if about is None else [RDF.type]
        return sorted({*added, *types, MGSM.instanceOf}.union(*(s.predicates for s in summaries)))

    def signatures(self) -> set[str]:
        """The kinds of fact that are stored."""
        predicates = (name for name in self.predicates() if len(self.stored(name)))
        return {*predicates, *map(class_signature, self._class_sizes)} - {RDF.type}

    def size(self, predicate: str | None = None, class_: str | None = None) -> int:
        """Roughly how many facts are stored, without opening a segment. Zero is exact."""
        if predicate is None:
            return sum(len(self.stored(name)) for name in self.predicates())
        if predicate == RDF.type and class_ is not None:
            counts = self._class_sizes
            return sum(counts.get(name, 0) for name in self.hierarchy.descendants(class_))
        types = len(self.stored(RDF.type)) if predicate == MGSM.instanceOf else 0
        return len(self.stored(predicate)) + types

    def add(self, predicate: str, run: Run) -> Run:
        """Add facts in memory, and return those that are new."""
        new = self.stored(predicate).add(run)
        if predicate == RDF.type and len(new):
            self._class_sizes.update(class_sizes(new, self.dictionary))
        return new

    def scan(
        self,
        subjects: Ids | None = None,
        predicates: Iterable[str] | None = None,
        objects: Ids | None = None,
        *,
        views: bool = True,
    ) -> Iterator[tuple[str, Run]]:
        """The facts among the given subjects, predicates and objects, a predicate at a time."""
        if predicates is None:
            by_object = subjects is None
            predicates = self._predicates_of(
                objects if by_object else subjects, "object" if by_object else "subject"
            )
        for predicate in predicates:
            relation = self.relation(predicate) if views else self.stored(predicate)
            if len(run := _select(relation, subjects, objects)):
                yield predicate, run

    def frame(self, facts: Iterable[tuple[str, Run]]) -> pl.DataFrame:
        """Facts as terms."""
        return self.labelled(facts).cast(pl.String)

    def labelled(self, facts: Iterable[tuple[str, Run]]) -> pl.DataFrame:
        """As `frame`, with categorical columns, which are quicker to write out."""
        runs = list(facts)
        subjects, objects = unpack(np.concatenate([NO_PAIRS, *(run.pairs for _, run in runs)]))
        names = self.dictionary.ids(*(predicate for predicate, _ in runs))
        columns = subjects, names.repeat([len(run) for _, run in runs]), objects
        return pl.DataFrame(
            dict(zip(POSITIONS, map(self.dictionary.labelled, columns), strict=True))
        )

    def _predicates_of(self, nodes: Ids | None, position: str) -> list[str]:
        """A CAD file has hundreds of predicates and a node a handful, so it pays to ask which."""
        if nodes is None or len(nodes) > _FEW_NODES:
            return self.predicates(about=nodes)
        namespaces = namespaces_of(self.dictionary.decode(distinct(nodes)))
        holders = (
            s for s in self.segments if s.summary.size and s.summary.may_hold(namespaces, position)
        )
        stored = (name for segment in holders for name in segment.predicates_of(nodes, position))
        added = (name for name, relation in self._stored.items() if relation.has_grown)
        return sorted({*stored, *added, RDF.type, MGSM.instanceOf})

    @cached_property
    def _class_sizes(self) -> Counter[str]:
        sizes: Counter[str] = Counter()
        for segment in self.segments:
            sizes.update(segment.summary.classes)
        return sizes


def class_sizes(types: Run, dictionary: Dictionary) -> dict[str, int]:
    """How many of some ``rdf:type`` pairs each class has."""
    classes = unpack(types.pairs)[1]
    if len(classes) and (classes == classes[0]).all():
        return {dictionary.term(int(classes[0])): len(classes)}
    ids, counts = np.unique(classes, return_counts=True)
    return dict(zip(dictionary.decode(ids), counts.tolist(), strict=True))


def _select(relation: Relation, subjects: Ids | None, objects: Ids | None) -> Run:
    if subjects is None:
        if objects is None:
            return relation.all()
        rows, found = relation.subjects_of(objects)
        return Run.of(found, objects[rows])
    if objects is not None and len(objects) == 1:
        same = objects.repeat(len(subjects))
        kept = relation.holds(subjects, same)
        return Run.of(subjects[kept], same[kept])
    rows, found = relation.objects_of(subjects)
    if objects is None:
        return Run.of(subjects[rows], found)
    kept = np.isin(found, objects)
    return Run.of(subjects[rows[kept]], found[kept])
