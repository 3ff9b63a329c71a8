"""What is known of one node, a page at a time, and which terms there are to say it in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from mgsm.namespaces import OWL, RDF, RDFS, SKOS
from mgsm.store.manifest import Origin, Source
from mgsm.store.runs import Pairs, unpack
from mgsm.store.segment import namespaces_of
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple, lexical_forms

_KINDS = {
    **dict.fromkeys((OWL.Class, RDFS.Class), "class"),
    **dict.fromkeys(
        (OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty, RDF.Property), "property"
    ),
    OWL.NamedIndividual: "individual",
}


@dataclass(frozen=True)
class Fact:
    triple: Triple
    sources: list[Source]
    """Those that state it. An inferred fact has none."""


@dataclass(frozen=True)
class Links:
    """A node's facts of one predicate, with the node as their subject or else ``is_incoming``."""

    predicate: str
    is_incoming: bool
    _pairs: Pairs
    _snapshot: Snapshot

    def __len__(self) -> int:
        return len(self._pairs)

    def page(self, start: int, count: int) -> list[Fact]:
        """Some of them, in the order of their other ends' spelling, which every process shares."""
        snapshot = self._snapshot
        pairs = self._pairs[self._others.arg_sort().slice(start, count).to_numpy()]
        subjects, objects = (snapshot.dictionary.decode(ids) for ids in unpack(pairs))
        facts = [Fact((s, self.predicate, o), []) for s, o in zip(subjects, objects, strict=True)]
        namespaces = namespaces_of(subjects)
        for source, segment in snapshot.sources:
            summary = segment.summary
            is_stating = source.origin is not Origin.REASONER
            if (
                is_stating
                and self.predicate in summary.predicates
                and summary.may_hold(namespaces, "subject")
            ):
                for place in np.flatnonzero(segment.run(self.predicate).contains(pairs)):
                    facts[place].sources.append(source)
        return facts

    @property
    def to_nodes(self) -> int:
        """How many have no literal at their other end."""
        return len(self) - int(self._others.str.starts_with('"').sum())

    @cached_property
    def _others(self) -> pl.Series:
        return self._snapshot.dictionary.decode(unpack(self._pairs)[0 if self.is_incoming else 1])


def links_of(
    snapshot: Snapshot, node: str, predicates: Sequence[str] | None, is_incoming: bool
) -> list[Links]:
    ids = snapshot.dictionary.ids(node)
    subjects, objects = (None, ids) if is_incoming else (ids, None)
    facts = snapshot.graph.scan(subjects, predicates, objects)
    return [Links(predicate, is_incoming, run.pairs, snapshot) for predicate, run in facts]


def terms_table(snapshot: Snapshot) -> pl.DataFrame:
    graph = snapshot.graph
    typed = graph.scan(None, [RDF.type], snapshot.dictionary.ids(*_KINDS), views=False)
    declared = graph.frame(typed).select(
        term="subject", kind=pl.col("object").replace_strict(_KINDS, return_dtype=pl.String)
    )
    used = pl.DataFrame(
        list(_uses(snapshot)),
        {"term": pl.String, "kind": pl.String, "uses": pl.Int64},
        orient="row",
    )
    table = (
        declared.unique()
        .join(used, ["term", "kind"], "full", coalesce=True)
        .filter(pl.col("term").str.starts_with("<"))
    )
    ids = snapshot.dictionary.encode(table["term"].unique())

    def said(name: str, *predicates: str) -> pl.DataFrame:
        facts = graph.frame(graph.scan(ids, predicates))
        first = pl.col("object").sort_by(pl.col("predicate").replace(SKOS.definition, ""), "object")
        return facts.group_by(term="subject").agg(lexical_forms(first.first()).alias(name))

    above = [RDFS.subClassOf, RDFS.subPropertyOf]
    links = graph.scan(ids, above, ids)
    parents = graph.frame(links).group_by(term="subject").agg(parents=pl.col("object").sort())
    for more in (
        said("label", RDFS.label),
        said("definition", SKOS.definition, RDFS.comment),
        parents,
    ):
        table = table.join(more, "term", "left")
    filled = pl.col("uses").fill_null(0), pl.col("parents").fill_null([])
    return table.with_columns(filled).sort("term", "kind")


def _uses(snapshot: Snapshot) -> Iterator[tuple[str, str, int]]:
    predicates, classes = Counter[str](), Counter[str]()
    for summary in snapshot.manifest.segments():
        predicates.update(summary.predicates)
        classes.update(summary.classes)
    yield from ((term, "property", count) for term, count in predicates.items())
    yield from ((term, "class", count) for term, count in classes.items())
