"""What Pellet is given: some rules and axioms, and only the facts that bear on them."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from mgsm.namespaces import MGSM, OWL, RDF, RDFS
from mgsm.rules import swrl
from mgsm.rules.expressions import RdfWriter, is_data_range
from mgsm.rules.program import Program
from mgsm.rules.statements import Statement
from mgsm.rules.swrl import SwrlRule
from mgsm.store.manifest import Origin
from mgsm.store.runs import unpack
from mgsm.store.segment import class_signature
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple, frame
from mgsm.w3c import is_reserved

_ALWAYS = (OWL.sameAs, OWL.differentFrom)
_THINGS = {class_signature(OWL.Thing)}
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
    awaits_native_rules: bool
    """Whether some rules stay with the native engine, which may derive more from the results."""


def handover(
    snapshot: Snapshot, program: Program, builtins: Container[str], *, everything: bool
) -> Handover:
    """All of the program, or the users' part of it and the plugins' rules that this draws on."""
    active = [
        s for s in program.statements if s.triple or (s.kind == "rule" and s.status != "disabled")
    ]
    triples = {s: _triples(s, program) for s in active}
    terms = {s: _with_descendants(_names(triples[s]), snapshot) for s in active}
    chosen = active if everything else _drawn_on(active, terms)
    native = [
        statement
        for statement in chosen
        if statement.rule and not _suits_pellet(statement.rule, builtins)
    ]
    names = _users_classes(snapshot).union(*(terms[statement] for statement in chosen))

    writer = RdfWriter()
    for statement in chosen:
        if statement.triple:
            writer.triples += triples[statement]
        elif statement.rule and statement not in native:
            swrl.write(statement.rule, writer)
    axioms = frame([*writer.triples, *_hierarchy(names, snapshot), *_declarations(names, program)])
    classes = [*names, OWL.NamedIndividual, OWL.Thing, OWL.Nothing]
    stated = snapshot.stated_graph
    facts = [
        *stated.scan(None, [RDF.type], snapshot.dictionary.ids(*classes), views=False),
        *stated.scan(predicates=[p for p in (*names, *_ALWAYS) if stated.size(p)], views=False),
    ]
    # Pellet has no views, so it is told which nodes are instances of the classes that rules name.
    rules = (s.rule for s in chosen if s.rule and s not in native)
    if exact := sorted({str(class_) for rule in rules for class_ in _exact_classes(rule)}):
        facts += snapshot.graph.scan(None, [MGSM.instanceOf], snapshot.dictionary.ids(*exact))
        classes += exact
    keys = {r.key for r in program.rules if r.statement in native or r.writes == _THINGS}
    given = pl.concat([axioms, snapshot.triples(facts), *_derived_by(keys, snapshot)])
    warnings = [
        f"{s.origin}: Pellet cannot run {s.title}, and was given its native results."
        for s in native
    ]
    reads = {*names, *_ALWAYS, *map(class_signature, classes)}
    reads.update(s for rule in program.rules if rule.key in keys for s in rule.reads)
    awaits = bool(native or exact)
    return Handover(given.unique(maintain_order=True), tuple(sorted(reads)), warnings, awaits)


def _suits_pellet(rule: SwrlRule, builtins: Container[str]) -> bool:
    """It has no variables for classes, nothing of RDF's own vocabulary, and fewer built-ins."""
    return (
        all(name in builtins for name in rule.builtins)
        and all(is_data_range(name) for name in rule.predicates if name in RDF or name in RDFS)
        and all(isinstance(class_, str) for class_ in _exact_classes(rule))
    )


def _exact_classes(rule: SwrlRule) -> list[swrl.Argument]:
    atoms = (atom for atom in rule.body if isinstance(atom, swrl.Atom))
    return [atom.arguments[-1] for atom in atoms if atom.predicate == MGSM.instanceOf]


def _users_classes(snapshot: Snapshot) -> set[str]:
    files = (segment for source, segment in snapshot.sources if source.origin is Origin.FILE)
    edges = (s.triples(RDFS.subClassOf) for s in files if RDFS.subClassOf in s.summary.predicates)
    return _with_descendants(_names(edge for part in edges for edge in part.iter_rows()), snapshot)


def _declarations(names: set[str], program: Program) -> Iterator[Triple]:
    for name in names:
        kinds = program.schema.objects(name, RDF.type)
        yield from ((name, RDF.type, kind) for kind in kinds if kind in _DECLARATIONS)
        for definition in (
            program.schema.objects(name, OWL.equivalentClass) if RDFS.Datatype in kinds else ()
        ):
            yield from program.schema.closure((name, OWL.equivalentClass, definition))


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
    return {term for term in terms if not is_reserved(term)}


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
