"""Sorts any RDF into axioms, rules, assertions and annotations, and settles each name's roles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from mgsm.namespaces import OWL, RDF, RDFS, SWRL
from mgsm.pellet.axioms import (
    ANNOTATIONS,
    PROPERTIES,
    Axiom,
    Role,
    Syntax,
    axiom_mentions,
    is_syntax,
)
from mgsm.pellet.kinds import property_kinds
from mgsm.pellet.rules import Rule, read_rules, rule_mentions
from mgsm.terms import POSITIONS, Triple, frame
from mgsm.w3c import is_reserved

SUBJECT, PREDICATE, OBJECT = map(pl.col, POSITIONS)
IS_TYPING = PREDICATE.eq(RDF.type)
HAS_LITERAL = OBJECT.str.starts_with('"')

# Whatever is said about these is a remark on the ontology, not a fact within it.
_HEADERS = (OWL.Ontology, OWL.Axiom, OWL.Annotation, OWL.AnnotationProperty, OWL.OntologyProperty)
_CONSTRUCTS = (
    *(SWRL.Imp, SWRL.Variable, SWRL.Builtin, OWL.NegativePropertyAssertion),
    *(OWL.AllDifferent, OWL.AllDisjointClasses, OWL.AllDisjointProperties),
)


@dataclass(frozen=True)
class Signature:
    """Facts, sorted. ``annotations`` have no logical meaning, and imports are gone.

    ``kinds`` says of each property whether it is an object property, a data property or both,
    the declared or else the stated kind first.
    """

    axioms: Sequence[Axiom]
    rules: Sequence[Rule]
    malformed_rules: Sequence[str]
    assertions: pl.DataFrame
    annotations: pl.DataFrame
    annotation_properties: set[str]
    classes: set[str]
    kinds: Mapping[str, Sequence[Role]]


def analyse(facts: pl.DataFrame) -> Signature:
    facts = facts.select(POSITIONS).filter(PREDICATE.ne(OWL.imports))
    spells_axiom = is_syntax(pl.when(IS_TYPING).then(OBJECT).otherwise(PREDICATE))
    syntax = Syntax(facts.filter(spells_axiom).unique(maintain_order=True).iter_rows())
    stated = facts.filter(~spells_axiom)
    rules, rule_nodes = read_rules(syntax)
    rule_nodes |= syntax.instances[SWRL.Imp]
    axioms = [syntax.axiom(triple) for triple in syntax.triples if triple[0] not in rule_nodes]

    mentions = [*axiom_mentions(axioms), *rule_mentions(rules)]
    classes = {term for term, role in mentions if role is Role.CLASS}
    classes.update(stated.filter(IS_TYPING & ~HAS_LITERAL)["object"].unique())
    constructs = rule_nodes.union(*(syntax.instances[kind] for kind in _HEADERS + _CONSTRUCTS))
    mentioned = {term for term, role in mentions if role in PROPERTIES}

    # An unknown property that only ever describes the vocabulary, as skos:definition does.
    of_vocabulary = SUBJECT.is_in(list(classes | mentioned | constructs)).all()
    describing = stated.filter(~IS_TYPING).group_by(PREDICATE).agg(of_vocabulary).filter(SUBJECT)
    remarks = ANNOTATIONS | syntax.instances[OWL.AnnotationProperty]
    remarks |= set(describing["predicate"]) - mentioned
    inert = remarks - _reasoned_with(axioms, rules, remarks)

    def is_remark(triple: Triple) -> bool:
        subject, predicate, value = triple
        is_header = predicate == RDF.type and value in (*_HEADERS, SWRL.Variable, SWRL.Builtin)
        # Old editors declare the terms of SWRL and OWL themselves.
        redeclares = is_reserved(subject) and subject != OWL.Thing and subject not in remarks
        return is_header or redeclares or subject in inert or value in inert

    of_construct = SUBJECT.is_in(list(constructs)) | (IS_TYPING & HAS_LITERAL)
    assertions = stated.filter(~of_construct, ~PREDICATE.is_in(list(inert)))
    logical = [axiom for axiom in axioms if not is_remark(axiom.triple)]
    held = assertions.filter(~IS_TYPING).select(PREDICATE, HAS_LITERAL).unique().sort(pl.all())
    return Signature(
        axioms=logical,
        rules=rules,
        malformed_rules=sorted(syntax.instances[SWRL.Imp] - {rule.node for rule in rules}),
        assertions=assertions,
        annotations=pl.concat(
            [
                stated.filter(of_construct | PREDICATE.is_in(list(remarks))),
                frame(triple for triple, *_ in axioms if is_remark(triple)),
            ]
        ),
        annotation_properties=remarks,
        classes=classes,
        kinds=property_kinds(logical, rules, held.iter_rows()),
    )


def _reasoned_with(axioms: Iterable[Axiom], rules: Iterable[Rule], remarks: set[str]) -> set[str]:
    """The properties that rules or axioms use in a way that OWL denies to an annotation."""

    def suits_annotation(subject: str, predicate: str, value: str) -> bool:
        return (
            predicate in (RDFS.domain, RDFS.range)
            or (predicate == RDFS.subPropertyOf and value in remarks)
            or (predicate == RDF.type and value == RDF.Property)
        )

    strict = (axiom for axiom in axioms if not suits_annotation(*axiom.triple))
    mentions = (*axiom_mentions(strict), *rule_mentions(rules))
    return {term for term, role in mentions if role in PROPERTIES}
