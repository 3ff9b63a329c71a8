"""The RDF syntax of OWL: which facts belong to it, and the role in which each uses a name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import polars as pl

from mgsm.namespaces import OWL, RDF, RDFS, SWRL, XSD, Namespace
from mgsm.terms import Triple


class Role(StrEnum):
    """What a name stands for. One name may be used in several roles."""

    CLASS = "class"
    OBJECT = "object_property"
    DATA = "data_property"
    PROPERTY = "property"  # of either kind
    INDIVIDUAL = "individual"
    RULE = "rule"
    VARIABLE = "variable"


class Axiom(NamedTuple):
    """A triple of an axiom and the roles of its ends. Literals, datatypes and lists have none."""

    triple: Triple
    subject_role: Role | None
    object_role: Role | None


Mention = tuple[str, Role]
PROPERTIES = (Role.OBJECT, Role.DATA, Role.PROPERTY)
DECLARATIONS = {
    Role.CLASS: OWL.Class,
    Role.OBJECT: OWL.ObjectProperty,
    Role.DATA: OWL.DatatypeProperty,
    Role.INDIVIDUAL: OWL.NamedIndividual,
}


def _each(namespace: Namespace, names: str) -> list[str]:
    return [namespace[name] for name in names.split()]


# The role of the subject of `rdf:type`, by its object.
_TYPES = {
    **{declaration: role for role, declaration in DECLARATIONS.items()},
    **dict.fromkeys(_each(OWL, "Thing Nothing"), Role.INDIVIDUAL),
    **dict.fromkeys(_each(OWL, "FunctionalProperty InverseFunctionalProperty"), Role.PROPERTY),
    **dict.fromkeys(_each(OWL, "SymmetricProperty AsymmetricProperty"), Role.OBJECT),
    **dict.fromkeys(_each(OWL, "ReflexiveProperty IrreflexiveProperty"), Role.OBJECT),
    OWL.TransitiveProperty: Role.OBJECT,
    OWL.Restriction: Role.CLASS,
    RDFS.Class: Role.CLASS,
    RDF.Property: Role.PROPERTY,
}
# The roles of a predicate's subject and of its object, or of each item if that is a list.
_Roles = tuple[Role | None, Role | None]
_PREDICATES: dict[str, _Roles] = {
    RDFS.subClassOf: (Role.CLASS, Role.CLASS),
    RDFS.subPropertyOf: (Role.PROPERTY, Role.PROPERTY),
    RDFS.domain: (Role.PROPERTY, Role.CLASS),
    RDFS.range: (Role.PROPERTY, Role.CLASS),
    OWL.oneOf: (Role.CLASS, Role.INDIVIDUAL),
    OWL.hasKey: (Role.CLASS, Role.PROPERTY),
    OWL.onProperty: (Role.CLASS, Role.PROPERTY),
    OWL.hasValue: (Role.CLASS, Role.INDIVIDUAL),
    OWL.assertionProperty: (None, Role.PROPERTY),
    **{
        predicate: roles
        for names, roles in {
            "equivalentClass disjointWith disjointUnionOf": (Role.CLASS, Role.CLASS),
            "intersectionOf unionOf complementOf": (Role.CLASS, Role.CLASS),
            "someValuesFrom allValuesFrom onClass": (Role.CLASS, Role.CLASS),
            "hasSelf onDataRange cardinality minCardinality maxCardinality": (Role.CLASS, None),
            "qualifiedCardinality": (Role.CLASS, None),
            "minQualifiedCardinality maxQualifiedCardinality": (Role.CLASS, None),
            "equivalentProperty propertyDisjointWith": (Role.PROPERTY, Role.PROPERTY),
            "inverseOf propertyChainAxiom": (Role.OBJECT, Role.OBJECT),
            "sameAs differentFrom": (Role.INDIVIDUAL, Role.INDIVIDUAL),
            "sourceIndividual targetIndividual distinctMembers": (None, Role.INDIVIDUAL),
        }.items()
        for predicate in _each(OWL, names)
    },
}
_MEMBERS = {
    OWL.AllDifferent: Role.INDIVIDUAL,
    OWL.AllDisjointClasses: Role.CLASS,
    OWL.AllDisjointProperties: Role.PROPERTY,
}
# What tells the kind of the property in a restriction or in a negative assertion.
_FILLERS = _each(
    OWL,
    "someValuesFrom allValuesFrom hasValue onClass onDataRange targetIndividual targetValue",
)
_DATATYPES = {RDFS.Literal, OWL.real, OWL.rational}.union(
    _each(RDF, "PlainLiteral langString XMLLiteral HTML JSON")
)
ANNOTATIONS = {
    *_each(RDFS, "label comment seeAlso isDefinedBy"),
    *_each(OWL, "versionInfo versionIRI deprecated priorVersion"),
    *_each(OWL, "backwardCompatibleWith incompatibleWith"),
    *_each(OWL, "annotatedSource annotatedProperty annotatedTarget"),
}
_SYNTAX = [*_PREDICATES, RDF.first, RDF.rest, RDFS.Datatype, RDF.List, *_TYPES]


def is_syntax(terms: pl.Expr) -> pl.Expr:
    """Which predicates, or which objects of ``rdf:type``, spell axioms and rules."""
    ours = pl.any_horizontal(terms.str.starts_with(f"<{space}") for space in (OWL, XSD, SWRL))
    return (ours | terms.is_in(_SYNTAX)) & ~terms.is_in(list(ANNOTATIONS))


def axiom_mentions(axioms: Iterable[Axiom]) -> Iterator[Mention]:
    for (subject, _, value), first, second in axioms:
        yield from ((term, role) for term, role in ((subject, first), (value, second)) if role)


class Syntax:
    """The triples that spell axioms and rules, indexed by subject."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.triples = list(triples)
        self._values = {(subject, predicate): value for subject, predicate, value in self.triples}
        self.instances: defaultdict[str, set[str]] = defaultdict(set)
        self._data_ranges = set(_DATATYPES)
        for subject, predicate, value in self.triples:
            if predicate == RDF.type:
                self.instances[value].add(subject)
            elif predicate in (OWL.onDatatype, OWL.datatypeComplementOf):
                self._data_ranges.add(subject)
        self._data_ranges |= self.instances[RDFS.Datatype] | self.instances[OWL.DataRange]
        self._data_ranges |= {
            subject
            for subject, predicate, value in self.triples
            if predicate in (OWL.oneOf, OWL.unionOf, OWL.intersectionOf)
            and self.kind(self.value(value, RDF.first)) is Role.DATA
        }
        self._item_roles: dict[str, Role | None] = {}
        for triple in self.triples:
            if triple[1] not in (RDF.first, RDF.rest) and (cells := self.cells(triple[2])):
                self._item_roles |= dict.fromkeys(cells, self._roles(triple)[1])

    def value(self, subject: str, predicate: str) -> str:
        """The one value of this predicate, or the empty string."""
        return self._values.get((subject, predicate), "")

    def cells(self, head: str) -> list[str]:
        """The nodes of an RDF list. One that loops is followed once."""
        cells: dict[str, None] = {}
        while head not in cells and self.value(head, RDF.first):
            cells[head] = None
            head = self.value(head, RDF.rest)
        return list(cells)

    def kind(self, filler: str) -> Role:
        """The kind of property that has this value, or this range."""
        is_data = filler.startswith('"') or filler in XSD or filler in self._data_ranges
        return Role.DATA if is_data else Role.OBJECT

    def axiom(self, triple: Triple) -> Axiom:
        subject, _, value = triple
        first, second = self._roles(triple)
        return Axiom(triple, self._unless_data(subject, first), self._unless_data(value, second))

    def _unless_data(self, term: str, role: Role | None) -> Role | None:
        is_list = term == RDF.nil or term in self._item_roles
        return None if is_list or self.kind(term) is Role.DATA else role

    def _roles(self, triple: Triple) -> _Roles:
        subject, predicate, value = triple
        first, second = _PREDICATES.get(predicate, (None, None))
        if predicate == RDF.type:
            first = _TYPES.get(value)
        elif predicate == RDF.first:
            second = self._item_roles.get(subject)
        elif predicate == RDFS.range:
            first = self.kind(value)
        elif predicate == OWL.members:
            second = _MEMBERS.get(self.value(subject, RDF.type))
        elif predicate in (OWL.onProperty, OWL.assertionProperty):
            fillers = filter(None, (self.value(subject, filler) for filler in _FILLERS))
            otherwise = Role.OBJECT if self.value(subject, OWL.hasSelf) else second
            second = next(map(self.kind, fillers), otherwise)
        return first, second
