"""OWL axioms, each restated as SWRL rules. `mgsm.rules.lowering` finds which of them are Horn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from mgsm.namespaces import OWL, RDF, RDFS, SWRLB
from mgsm.rules import expressions
from mgsm.rules.expressions import LISTS, Compound, Expression
from mgsm.rules.horn import TEST
from mgsm.rules.schema import Schema
from mgsm.rules.swrl import Atom, Call, SwrlRule, Variable
from mgsm.store.manifest import Source
from mgsm.terms import Triple

X, Y, Z = Variable("x"), Variable("y"), Variable("z")

_MANY_CLASSES = 12
"""For more disjoint classes, one rule over all types costs less than a rule for each pair."""

_DEFINITIONS = (*LISTS.values(), OWL.complementOf, OWL.onProperty)
_PREDICATES = (
    RDF.type,
    RDFS.subClassOf,
    RDFS.subPropertyOf,
    RDFS.domain,
    RDFS.range,
    OWL.equivalentClass,
    OWL.equivalentProperty,
    OWL.inverseOf,
    OWL.propertyChainAxiom,
    OWL.disjointWith,
    OWL.disjointUnionOf,
    OWL.propertyDisjointWith,
    OWL.hasKey,
    OWL.sourceIndividual,
    *_DEFINITIONS,
)
_GROUPS = {OWL.AllDisjointClasses, OWL.AllDisjointProperties, OWL.AllDifferent}
_CHARACTERISTICS: dict[str, Callable[[Expression], SwrlRule]] = {
    OWL.TransitiveProperty: lambda p: _rule([Atom(p, (X, Y)), Atom(p, (Y, Z))], Atom(p, (X, Z))),
    OWL.SymmetricProperty: lambda p: _rule([Atom(p, (X, Y))], Atom(p, (Y, X))),
    OWL.AsymmetricProperty: lambda p: _rule([Atom(p, (X, Y)), Atom(p, (Y, X))]),
    OWL.ReflexiveProperty: lambda p: _rule([Atom(OWL.Thing, (X,))], Atom(p, (X, X))),
    OWL.IrreflexiveProperty: lambda p: _rule([Atom(p, (X, X))]),
    OWL.FunctionalProperty: lambda p: _rule([], Atom(Compound("max", (p, "1")), (X,))),
    OWL.InverseFunctionalProperty: lambda p: _rule(
        [], Atom(Compound("max", (Compound("inverse", (p,)), "1")), (X,))
    ),
}


@dataclass(frozen=True)
class Axiom:
    """An axiom in a form to show, and the rules that mean the same."""

    parts: tuple[Expression, ...]
    rules: list[SwrlRule]


def axiom_triples(schema: Schema) -> Iterator[tuple[Triple, Source]]:
    """The main triple of each axiom, except those that the class hierarchy's view covers."""
    for predicate in _PREDICATES:
        for subject, object, source in schema.stating(predicate):
            if _is_axiom(subject, predicate, object, schema):
                yield (subject, predicate, object), source


def _is_axiom(subject: str, predicate: str, object: str, schema: Schema) -> bool:
    if predicate == RDF.type:
        return object in _CHARACTERISTICS or object in _GROUPS or object.startswith("_")
    if predicate in (RDFS.domain, RDFS.range):  # Those of an annotation mean nothing in OWL.
        kinds = schema.objects(subject, RDF.type)
        return OWL.AnnotationProperty not in kinds or not {
            OWL.ObjectProperty,
            OWL.DatatypeProperty,
        }.isdisjoint(kinds)
    if predicate in _DEFINITIONS or predicate == OWL.inverseOf:
        return not subject.startswith("_")
    if predicate in (RDFS.subClassOf, OWL.equivalentClass):
        ends = (subject, object) if predicate == OWL.equivalentClass else (subject,)
        in_view = "_" not in (subject[0], object[0]) and OWL.Thing not in ends
        return not in_view and RDFS.Datatype not in schema.objects(subject, RDF.type)
    return True


def read(triple: Triple, schema: Schema) -> Axiom:
    subject, predicate, object = triple

    def items(head: str) -> tuple[Expression, ...]:
        return tuple(expressions.read(item, schema) for item in schema.members(head))

    if predicate == RDF.type and object in _GROUPS:
        lists = [
            *schema.objects(subject, OWL.members),
            *schema.objects(subject, OWL.distinctMembers),
        ]
        if object == OWL.AllDifferent:
            names = Compound(
                "oneOf", tuple(name for head in lists for name in schema.members(head))
            )
            return Axiom((object, names), _all_different(names))
        members = tuple(item for head in lists for item in items(head))
        arguments = (X,) if object == OWL.AllDisjointClasses else (X, Y)
        return Axiom((object, Compound("oneOf", members)), _disjoint(members, arguments))
    if predicate == OWL.sourceIndividual:
        property_ = expressions.read(schema.one(subject, OWL.assertionProperty), schema)
        target = (
            schema.objects(subject, OWL.targetValue) or [schema.one(subject, OWL.targetIndividual)]
        )[0]
        denial = _rule([Atom(property_, (object, target))])
        return Axiom((OWL.NegativePropertyAssertion, object, property_, target), [denial])
    if predicate == RDF.type and object not in _CHARACTERISTICS:
        class_ = expressions.read(object, schema)
        return Axiom((subject, predicate, class_), [_rule([], Atom(class_, (subject,)))])

    left = expressions.read(subject, schema)
    if predicate in _DEFINITIONS:
        meaning = expressions.definition(subject, schema)
        return Axiom((left, OWL.equivalentClass, meaning), _equivalent(left, meaning, (X,), (X,)))
    if predicate in (OWL.propertyChainAxiom, OWL.hasKey, OWL.disjointUnionOf):
        listed = items(object)
        return Axiom(
            (left, predicate, Compound("oneOf", listed)), _list_rules(left, predicate, listed)
        )
    right = expressions.read(object, schema)
    return Axiom((left, predicate, right), _pair_rules(left, predicate, right))


def _pair_rules(left: Expression, predicate: str, right: Expression) -> list[SwrlRule]:
    match predicate:
        case RDFS.subClassOf:
            return [_rule([Atom(left, (X,))], Atom(right, (X,)))]
        case RDFS.subPropertyOf:
            return [_rule([Atom(left, (X, Y))], Atom(right, (X, Y)))]
        case RDFS.domain:
            return [_rule([Atom(left, (X, Y))], Atom(right, (X,)))]
        case RDFS.range:
            return [_rule([Atom(left, (X, Y))], Atom(right, (Y,)))]
        case OWL.equivalentClass:
            return _equivalent(left, right, (X,), (X,))
        case OWL.equivalentProperty:
            return _equivalent(left, right, (X, Y), (X, Y))
        case OWL.inverseOf:
            return _equivalent(left, right, (X, Y), (Y, X))
        case OWL.disjointWith:
            return _disjoint((left, right), (X,))
        case OWL.propertyDisjointWith:
            return _disjoint((left, right), (X, Y))
    return [_CHARACTERISTICS[str(right)](left)]


def _list_rules(left: Expression, predicate: str, items: tuple[Expression, ...]) -> list[SwrlRule]:
    nodes = [Variable(f"v{number}") for number in range(len(items) + 1)]
    if not items:
        return []
    if predicate == OWL.propertyChainAxiom:
        steps = [Atom(step, ends) for step, ends in zip(items, pairwise(nodes), strict=True)]
        return [_rule(steps, Atom(left, (nodes[0], nodes[-1])))]
    if predicate == OWL.hasKey:
        keys: list[Atom | Call] = []
        for key, mine in zip(items, nodes, strict=False):
            theirs = Variable(f"{mine.name}_")
            keys += [
                Atom(key, (X, mine)),
                Call(SWRLB.equal, (theirs, mine)),
                Atom(key, (Y, theirs)),
            ]
        return [_rule([Atom(left, (X,)), *keys, Atom(left, (Y,))], Atom(OWL.sameAs, (X, Y)))]
    return [*_equivalent(left, Compound("or", items), (X,), (X,)), *_disjoint(items, (X,))]


def _all_different(names: Compound) -> list[SwrlRule]:
    """A check that costs little, and the rule that states every pair, for rules that ask."""
    both: list[Atom | Call] = [Atom(names, (X,)), Atom(names, (Y,)), Call(TEST.distinct, (X, Y))]
    return [_rule([Atom(OWL.sameAs, (X, Y)), *both]), _rule(both, Atom(OWL.differentFrom, (X, Y)))]


def _equivalent(
    left: Expression, right: Expression, lefts: tuple[Variable, ...], rights: tuple[Variable, ...]
) -> list[SwrlRule]:
    one, other = Atom(left, lefts), Atom(right, rights)
    return [_rule([one], other), _rule([other], one)]


def _disjoint(members: tuple[Expression, ...], arguments: tuple[Variable, ...]) -> list[SwrlRule]:
    is_named = all(isinstance(member, str) and member not in OWL for member in members)
    if arguments == (X,) and is_named and len(set(members)) == len(members) > _MANY_CLASSES:
        types = [Atom(RDF.type, (X, class_)) for class_ in (Y, Z)]
        listed = [Atom(Compound("oneOf", members), (class_,)) for class_ in (Y, Z)]
        return [_rule([*types, *listed, Call(TEST.distinct, (Y, Z))])]
    return [_rule([Atom(a, arguments), Atom(b, arguments)]) for a, b in combinations(members, 2)]


def _rule(body: Sequence[Atom | Call], *head: Atom) -> SwrlRule:
    return SwrlRule(tuple(body), head)
