"""From SWRL rules with class expressions to Horn rules. What has no Horn form is a *gap*."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, product
from math import prod

from mgsm.literals import spellings
from mgsm.namespaces import MGSM, OWL, RDF, RDFS, SWRLB, XSD
from mgsm.rules.expressions import Compound, Expression, is_data_range
from mgsm.rules.horn import TEST, Condition, HornRule, OneOf, Pattern, substitute, variables
from mgsm.rules.schema import MalformedError
from mgsm.rules.swrl import MAX_ATOMS, Argument, Atom, Call, SwrlRule, Variable
from mgsm.terms import lexical_form, literal

MAX_ALTERNATIVES = 4096

Conjunction = tuple[Condition, ...]
Consequence = tuple[Conjunction, Pattern | None]
"""Further conditions, and what then follows. None is a contradiction."""

# For each facet, the built-in that a value must pass, and the one that shows it does not.
_BOUNDS = {
    XSD.minInclusive: (SWRLB.greaterThanOrEqual, SWRLB.lessThan),
    XSD.minExclusive: (SWRLB.greaterThan, SWRLB.lessThanOrEqual),
    XSD.maxInclusive: (SWRLB.lessThanOrEqual, SWRLB.greaterThan),
    XSD.maxExclusive: (SWRLB.lessThan, SWRLB.greaterThanOrEqual),
}
_LENGTHS = {
    XSD.length: (SWRLB.equal, SWRLB.notEqual),
    XSD.minLength: _BOUNDS[XSD.minInclusive],
    XSD.maxLength: _BOUNDS[XSD.maxInclusive],
}


def lower(rule: SwrlRule, description: str) -> tuple[list[HornRule], set[str]]:
    """Horn rules that follow from a rule, and the reasons why they may say less than it does.

    A contradiction becomes the fact ``node mgsm:violates description``.
    """
    try:
        return _lower(rule, description)
    except MalformedError as error:
        return [], {f"malformed: {error}"}


def _lower(rule: SwrlRule, description: str) -> tuple[list[HornRule], set[str]]:
    lowering = _Lowering()
    consequences = (
        [c for atom in rule.head for c in lowering.consequences(atom)]
        if rule.head
        else [((), None)]
    )
    if not consequences:
        return [], lowering.gaps
    heads: dict[Conjunction, list[Pattern]] = {}
    for body in lowering.all_of(map(lowering.alternatives, rule.body)):
        for extra, head in consequences:
            violation = Pattern(_culprit(body + extra), MGSM.violates, literal(description))
            heads.setdefault(body + extra, []).append(head or violation)
    return [_simplify(body, tuple(head)) for body, head in heads.items()], lowering.gaps


@dataclass
class _Lowering:
    gaps: set[str] = field(default_factory=set)
    numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def alternatives(self, atom: Atom | Call) -> list[Conjunction]:
        """The ways in which an atom of the body can hold."""
        match atom:
            case Call():
                return [(atom,)]
            case Atom(OWL.sameAs, (left, right)):
                itself = (Call(TEST.identical, (left, right)), Pattern(left, RDF.type, OWL.Thing))
                return [(Pattern(left, OWL.sameAs, right),), itself]
            case Atom(property_, (subject, str(value))):
                return [self._has_value(subject, property_, spellings(value))]
            case Atom(property_, (subject, object)):
                return [(_link(subject, property_, object),)]
        return self._member(atom.predicate, atom.arguments[0])

    def consequences(self, atom: Atom | Call) -> list[Consequence]:
        """What follows from an atom of the head."""
        match atom:
            case Atom(OWL.sameAs, (left, right)):
                return [_same(left, right)]
            case Atom(OWL.topObjectProperty | OWL.topDataProperty) | Call():
                return []
            case Atom(OWL.bottomObjectProperty | OWL.bottomDataProperty):
                return [((), None)]
            case Atom(property_, (subject, object)):
                return [((), _link(subject, property_, object))]
        return self._entailed(atom.predicate, atom.arguments[0])

    def all_of(self, parts: Iterable[list[Conjunction]]) -> list[Conjunction]:
        parts = list(parts)
        if prod(map(len, parts)) > MAX_ALTERNATIVES:
            self.gaps.add(f"over {MAX_ALTERNATIVES} alternatives")
            return []
        if sum(max(map(len, part), default=0) for part in parts) > MAX_ATOMS:
            self.gaps.add(f"over {MAX_ATOMS} conditions")
            return []
        return [tuple(c for part in choice for c in part) for choice in product(*parts)]

    def _member(self, class_: Expression, x: Argument) -> list[Conjunction]:
        match class_:
            case str() if is_data_range(class_):
                return [(Call(TEST.inDatatype, (x, class_)),)]
            case str():
                return [(Pattern(x, RDF.type, class_),)]
            case Compound("and", operands):
                return self.all_of(self._member(operand, x) for operand in operands)
            case Compound("or", operands):
                return [way for operand in operands for way in self._member(operand, x)]
            case Compound("oneOf", members):
                return [
                    (
                        OneOf(
                            x, tuple(s for m in members for s in spellings(str(m), exact_only=True))
                        ),
                    )
                ]
            case Compound("value", (property_, str(value))):
                return [self._has_value(x, property_, spellings(value, exact_only=True))]
            case Compound("Self", (property_,)):
                return [(_link(x, property_, x),)]
            case Compound("min", (_, "0", *_)):
                return self._member(OWL.Thing, x)
            case Compound("some", (property_, *filler)) | Compound(
                "min", (property_, "1", *filler)
            ):
                return self._successor(x, property_, filler, self._variable())
            case Compound("facets", (str(datatype),)):
                return [(Call(TEST.inDatatype, (x, datatype)),)]
            case Compound("facets", (datatype, *facets)):
                tests = (
                    self._facet(x, facet, value, holds=True) for facet, value in _pairs(facets)
                )
                return self.all_of([self._member(datatype, x), *tests])
        self.gaps.add(f"'{class_.operator}' as a condition")
        return []

    def _entailed(self, class_: Expression, x: Argument) -> list[Consequence]:
        match class_:
            case (
                OWL.Thing
                | RDFS.Resource
                | XSD.anyType
                | XSD.anySimpleType
                | Compound("min", (_, "0", *_))
            ):
                return []
            case OWL.Nothing:
                return [((), None)]
            case str() if is_data_range(class_):
                return [((Call(TEST.outsideDatatype, (x, class_)),), None)]
            case str():
                return [((), Pattern(x, RDF.type, class_))]
            case Compound("and", operands) | Compound("or", (_,) as operands):
                return [result for operand in operands for result in self._entailed(operand, x)]
            case Compound("not", (operand,)):
                return [(way, None) for way in self._member(operand, x)]
            case Compound("oneOf", values) if is_data_range(class_):
                return [(tuple(Call(TEST.differentValues, (x, str(v))) for v in values), None)]
            case Compound("oneOf", (str(only),)):
                return [_same(x, only)]
            case Compound("value", (property_, str(value))):
                return [((), _link(x, property_, value))]
            case Compound("Self", (property_,)):
                return [((), _link(x, property_, x))]
            case Compound("only", (property_, filler)):
                y = self._variable()
                return [
                    ((_link(x, property_, y), *more), then)
                    for more, then in self._entailed(filler, y)
                ]
            case Compound("max" | "exactly", (property_, "0", *fillers)):
                return [
                    (way, None) for way in self._successor(x, property_, fillers, self._variable())
                ]
            case Compound("max" | "exactly" as operator, (property_, "1", *fillers)):
                if operator == "exactly":
                    self.gaps.add("'exactly' as a consequence")
                y, z = self._variable(), self._variable()
                ways = self.all_of(self._successor(x, property_, fillers, v) for v in (y, z))
                guard, same = _same(y, z)
                clash = (guard[0], Call(TEST.differentValues, (y, z)))
                return [c for way in ways for c in ((way + guard, same), (way + clash, None))]
            case Compound("facets", (str(),)):
                return []  # Nothing is known of the values of a user's own datatype.
            case Compound("facets", (datatype, *facets)):
                failures = (
                    self._facet(x, facet, value, holds=False) for facet, value in _pairs(facets)
                )
                return [
                    *self._entailed(datatype, x),
                    *((way, None) for ways in failures for way in ways),
                ]
        self.gaps.add(f"'{class_.operator}' as a consequence")
        return []

    def _successor(
        self, x: Argument, property_: Expression, fillers: list[Expression], y: Variable
    ) -> list[Conjunction]:
        link: list[Conjunction] = [(_link(x, property_, y),)]
        return self.all_of([link, *(self._member(filler, y) for filler in fillers)])

    def _has_value(
        self, x: Argument, property_: Expression, values: tuple[str, ...]
    ) -> Conjunction:
        if len(values) == 1:
            return (_link(x, property_, values[0]),)
        y = self._variable()
        return _link(x, property_, y), OneOf(y, values)

    def _facet(self, x: Argument, facet: str, value: str, *, holds: bool) -> list[Conjunction]:
        if facet in _BOUNDS:
            return [(Call(_BOUNDS[facet][not holds], (x, value)),)]
        if facet in _LENGTHS:
            n = self._variable()
            return [
                (Call(SWRLB.stringLength, (n, x)), Call(_LENGTHS[facet][not holds], (n, value)))
            ]
        if facet == XSD.pattern and holds:
            return [(Call(SWRLB.matches, (x, literal(f"^(?:{lexical_form(value)})$"))),)]
        self.gaps.add(f"the facet {facet}")
        return []

    def _variable(self) -> Variable:
        return Variable(f".{next(self.numbers)}")


def _link(subject: Argument, property_: Expression, object: Argument) -> Pattern:
    match property_:
        case Compound("inverse", (inverted,)):
            return _link(object, inverted, subject)
        case str(name) if name.startswith("<"):
            return Pattern(subject, name, object)
    raise MalformedError("a class expression or a value stands where a property should")


def _same(left: Argument, right: Argument) -> tuple[Conjunction, Pattern]:
    guard = Call(TEST.distinct, (left, right)), Call(TEST.isNode, (right,))
    return guard, Pattern(left, OWL.sameAs, right)


def _pairs(facets: list[Expression]) -> Iterable[tuple[str, str]]:
    return zip(map(str, facets[::2]), map(str, facets[1::2]), strict=True)


def _culprit(body: Conjunction) -> Argument:
    subjects = (condition.subject for condition in body if isinstance(condition, Pattern))
    return next(subjects, OWL.Nothing)


def _simplify(body: Conjunction, head: tuple[Pattern, ...]) -> HornRule:
    """Unify identical arguments, and drop ``owl:Thing(x)`` where the rest implies it."""
    for condition in body:
        match condition:
            case Call(TEST.identical, (Variable() as old, new) | (new, Variable() as old)):
                rest = tuple(substitute(c, {old: new}) for c in body if c != condition)
                return _simplify(rest, tuple(substitute(pattern, {old: new}) for pattern in head))
    things = {
        c for c in body if isinstance(c, Pattern) and c.arguments[1:] == (RDF.type, OWL.Thing)
    }
    others = [c for c in body if c not in things]
    subjects = {c.subject for c in others if isinstance(c, Pattern)}
    bound = variables(*(c for c in others if not isinstance(c, Call)))

    def simplified(thing: Pattern) -> Conjunction:
        if isinstance(thing.subject, str) or thing.subject in subjects:
            return ()
        return (Call(TEST.isNode, (thing.subject,)),) if thing.subject in bound else (thing,)

    kept = (simplified(c) if isinstance(c, Pattern) and c in things else (c,) for c in body)
    return HornRule(tuple(dict.fromkeys(c for part in kept for c in part)), head)
