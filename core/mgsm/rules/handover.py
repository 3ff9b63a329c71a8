"""What Pellet is given: some rules and axioms, and only the facts that bear on them."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

import polars as pl

from mgsm.namespaces import OWL, RDF, RDFS, SWRL, XSD
from mgsm.rules import swrl
from mgsm.rules.expressions import RdfWriter
from mgsm.rules.program import Program
from mgsm.rules.statements import Statement
from mgsm.store.manifest import Origin
from mgsm.store.runs import Run, unpack
from mgsm.store.segment import class_signature
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple, frame

_ALWAYS = (OWL.sameAs, OWL.differentFrom)
_DECLARATIONS = (
    OWL.Class,
    OWL.ObjectProperty,
    OWL.DatatypeProperty,
    OWL.AnnotationProperty,
    RDFS.Datatype,
)


@dataclass(frozen=True)
class Handover:
    facts: pl.DataFrame
    reads: tuple[str, ...]
    """The signatures of the facts that were looked for."""
    warnings: list[str]


def handover(
    snapshot: Snapshot, program: Program, builtins: Container[str], *, everything: bool
) -> Handover:
    """All of the program, or the users' part of it and the plugins' rules that this draws on."""
    active = [
        s
        for s in program.statements
        if s.triple or (s.kind == "rule" and s.rule and s.rule.enabled)
    ]
    triples = {s: _triples(s, program) for s in active}
    terms = {s: _with_descendants(_names(triples[s]), snapshot) for s in active}
    chosen = active if everything else _drawn_on(active, terms)
    foreign = [
        s for s in chosen if s.rule and not all(name in builtins for name in s.rule.builtins)
    ]
    names = set().union(*(terms[statement] for statement in chosen))
    for source, segment in snapshot.sources:
        if source.origin is Origin.FILE and RDFS.subClassOf in segment.summary.predicates:
            edges = segment.triples(RDFS.subClassOf)
            names |= _with_descendants(_names(edges.iter_rows()), snapshot)

    writer = RdfWriter()
    for statement in chosen:
        if statement.rule and statement not in foreign:
            swrl.write(statement.rule, writer)
    axioms = [triple for statement in chosen if statement.triple for triple in triples[statement]]
    axioms += _hierarchy(names, snapshot)
    axioms += [
        (n, RDF.type, kind)
        for n in names
        for kind in program.schema.objects(n, RDF.type)
        if kind in _DECLARATIONS
    ]
    axioms += [
        t
        for n in names
        if RDFS.Datatype in program.schema.objects(n, RDF.type)
        for o in program.schema.objects(n, OWL.equivalentClass)
        for t in program.schema.closure((n, OWL.equivalentClass, o))
    ]

    classes = [*names, OWL.NamedIndividual, OWL.Thing, OWL.Nothing]
    stated = snapshot.stated_graph
    types = stated.stored(RDF.type)
    ids = snapshot.dictionary.ids(*classes)
    rows, members = types.subjects_of(ids)
    facts = [
        (RDF.type, Run.of(members, ids[rows])),
        *((p, stated.stored(p).all()) for p in (*names, *_ALWAYS) if stated.size(p)),
    ]
    keys = {rule.key for rule in program.rules if rule.statement in foreign}
    frames = [
        frame(writer.triples),
        frame(axioms),
        snapshot.triples(facts),
        *_derived_by(keys, snapshot),
    ]
    warnings = [
        f"{s.origin}: Pellet lacks a built-in of {s.title}, "
        "and was given what the native engine derived from it."
        for s in foreign
    ]
    reads = (*names, *_ALWAYS, *map(class_signature, classes))
    return Handover(pl.concat(frames).unique(maintain_order=True), tuple(sorted(reads)), warnings)


def _triples(statement: Statement, program: Program) -> list[Triple]:
    if statement.triple:
        subject, predicate, _ = statement.triple
        if predicate in (OWL.onProperty, OWL.sourceIndividual):
            return [
                t
                for pair in program.schema.about(subject)
                for t in program.schema.closure((subject, *pair))
            ]
        return program.schema.closure(statement.triple)
    return (
        [(name, RDF.type, OWL.Class) for name in statement.rule.predicates]
        if statement.rule
        else []
    )


def _names(triples: Iterable[tuple[str, ...]]) -> set[str]:
    terms = {term for triple in triples for term in triple if term.startswith("<")}
    return {
        term for term in terms if not any(term in space for space in (RDF, RDFS, OWL, XSD, SWRL))
    }


def _with_descendants(names: set[str], snapshot: Snapshot) -> set[str]:
    return set().union(*map(snapshot.hierarchy.descendants, names))


def _drawn_on(statements: list[Statement], terms: dict[Statement, set[str]]) -> list[Statement]:
    """The users' statements, those with gaps, and every other that shares a term with these."""
    chosen = {
        s for s in statements if s.gaps or (s.source and s.source.origin is not Origin.VOCABULARY)
    }
    while True:
        names = set().union(*(terms[statement] for statement in chosen))
        if not (
            more := {s for s in statements if s not in chosen and not names.isdisjoint(terms[s])}
        ):
            return [statement for statement in statements if statement in chosen]
        chosen |= more


def _hierarchy(names: set[str], snapshot: Snapshot) -> list[Triple]:
    below, above = map(snapshot.dictionary.decode, unpack(snapshot.hierarchy.parents.pairs))
    return [
        (low, RDFS.subClassOf, high)
        for low, high in zip(below, above, strict=True)
        if high in names
    ]


def _derived_by(keys: set[str], snapshot: Snapshot) -> Iterable[pl.DataFrame]:
    for segment in snapshot.inferences:
        numbers = [number for number, key in enumerate(segment.summary.rules) if key in keys]
        for predicate in segment.summary.predicates if numbers else ():
            yield segment.triples(predicate).filter(segment.rows(predicate)["rule"].is_in(numbers))
