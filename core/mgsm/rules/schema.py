"""The triples that spell out axioms and rules, indexed for walking in Python."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse

import polars as pl

from mgsm.namespaces import MGSM, OWL, RDF, RDFS, SWRL, XSD
from mgsm.store.manifest import Source
from mgsm.store.segment import Segment, Summary
from mgsm.terms import Triple

IS_RULE_ENABLED = "<http://swrl.stanford.edu/ontologies/3.3/swrla.owl#isRuleEnabled>"

_RDFS_AXIOMS = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range}
_ABOUT_INDIVIDUALS = {OWL.sameAs, OWL.differentFrom, OWL.Thing, OWL.Nothing, OWL.NamedIndividual}
_RULE_ANNOTATIONS = {RDFS.label, MGSM.path, MGSM.line, MGSM.confidence}
_PLAIN: set[str] = set()
"""Terms that are known to be no axiom's."""


class MalformedError(Exception):
    """The triples of an axiom or a rule are incomplete or circular."""


@lru_cache(1 << 16)
def is_axiom_term(term: str) -> bool:
    """Whether a predicate or class is one that axioms and rules are written in."""
    if term in OWL:
        return term not in _ABOUT_INDIVIDUALS
    return term in SWRL or term in _RDFS_AXIOMS or term == RDFS.Datatype


def has_axioms(summary: Summary) -> bool:
    """It is asked of every source, and a thousand CAD files have the same few hundred terms."""
    if _PLAIN.issuperset(summary.predicates) and _PLAIN.issuperset(summary.classes):
        return False
    terms = {*summary.predicates, *summary.classes}
    _PLAIN.update(filterfalse(is_axiom_term, terms))
    return not _PLAIN.issuperset(terms)


class Schema:
    def __init__(self, sources: Iterable[tuple[Source, Segment]]) -> None:
        self._about: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self._by_predicate: dict[str, dict[tuple[str, str], Source]] = defaultdict(dict)
        for source, segment in sources:
            for subject, predicate, object in _triples(segment):
                stated = self._by_predicate[predicate]
                if (subject, object) not in stated:
                    stated[subject, object] = source
                    self._about[subject].setdefault(predicate, []).append(object)

    def objects(self, subject: str, predicate: str) -> list[str]:
        return self._about.get(subject, {}).get(predicate, [])

    def one(self, subject: str, predicate: str) -> str:
        for object in self.objects(subject, predicate):
            return object
        raise MalformedError(f"{predicate} is missing")

    def about(self, subject: str) -> list[tuple[str, str]]:
        return [(p, o) for p, objects in self._about.get(subject, {}).items() for o in objects]

    def stating(self, predicate: str) -> Iterator[tuple[str, str, Source]]:
        """Each subject and object of a predicate, with the first source that states them."""
        for (subject, object), source in self._by_predicate.get(predicate, {}).items():
            yield subject, object, source

    def members(self, head: str) -> list[str]:
        """The items of an RDF list."""
        cells: dict[str, str] = {}
        # Old Protégé writes an empty list of atoms as a node with nothing in it.
        while head != RDF.nil and (cells or self.objects(head, RDF.first)):
            if head in cells:
                raise MalformedError("a list is circular")
            cells[head] = self.one(head, RDF.first)
            head = self.one(head, RDF.rest)
        return list(cells.values())

    def closure(self, triple: Triple) -> list[Triple]:
        """A triple, and all that is said of the blank nodes that it leads to."""
        triples = [triple]
        seen: set[str] = set()
        for subject, _, object in triples:
            for node in {subject, object} - seen:
                seen.add(node)
                if node.startswith("_"):
                    triples += [(node, p, o) for p, o in self.about(node)]
        return triples


def _triples(segment: Segment) -> Iterator[Triple]:
    rules = pl.Series([], dtype=pl.UInt32)
    for predicate in sorted(segment.summary.predicates, key=lambda name: name != RDF.type):
        rows = segment.rows(predicate)
        if predicate == RDF.type:
            classes = rows["object"].unique()
            numbers = dict(zip(segment.spelled(classes), classes, strict=True))
            rules = rows.filter(pl.col("object") == numbers.get(SWRL.Imp, -1))["subject"]
            wanted = [n for name, n in numbers.items() if is_axiom_term(name) or name[0] == "_"]
            rows = rows.filter(pl.col("object").is_in(wanted))
        elif predicate in _RULE_ANNOTATIONS:
            rows = rows.filter(pl.col("subject").is_in(rules.implode()))
        elif not (
            is_axiom_term(predicate)
            or predicate in XSD
            or predicate in (RDF.first, RDF.rest, RDF.langRange, IS_RULE_ENABLED)
        ):
            continue
        subjects, objects = (segment.canonical(rows[name]) for name in ("subject", "object"))
        for subject, object in zip(subjects.to_list(), objects.to_list(), strict=True):
            yield subject, predicate, object
