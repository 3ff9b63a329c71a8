"""OWL class expressions and data ranges: read from RDF, and written as RDF and Manchester text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from mgsm.namespaces import OWL, RDF, RDFS, XSD
from mgsm.rules.schema import MalformedError, Schema
from mgsm.terms import Triple, lexical_form

MAX_NESTING = 64
MAX_PARTS = 100_000
"""In RDF an expression can use another twice, and so double with every level."""


@dataclass(frozen=True)
class Compound:
    """An operator, named as in Manchester syntax, with its operands.

    ``and``, ``or``, ``not``: expressions. ``oneOf``: terms. ``inverse``, ``Self``: a property.
    ``some``, ``only``, ``value``: a property and a filler. ``min``, ``max``, ``exactly``: a
    property, a number and perhaps a filler. ``facets``: a datatype, then facet, value, facet, …
    """

    operator: str
    operands: tuple["Expression", ...]


Expression = str | Compound

LISTS = {"and": OWL.intersectionOf, "or": OWL.unionOf, "oneOf": OWL.oneOf}
FILLERS = {"some": OWL.someValuesFrom, "only": OWL.allValuesFrom, "value": OWL.hasValue}
CARDINALITIES = {
    "min": (OWL.minCardinality, OWL.minQualifiedCardinality),
    "max": (OWL.maxCardinality, OWL.maxQualifiedCardinality),
    "exactly": (OWL.cardinality, OWL.qualifiedCardinality),
}
FACETS = {
    "<": XSD.maxExclusive,
    "<=": XSD.maxInclusive,
    ">": XSD.minExclusive,
    ">=": XSD.minInclusive,
    **{name: XSD[name] for name in ("length", "minLength", "maxLength", "pattern")},
}
_OTHER_DATATYPES = {
    RDFS.Literal,
    RDF.PlainLiteral,
    RDF.langString,
    RDF.XMLLiteral,
    OWL.real,
    OWL.rational,
}


def is_data_range(expression: Expression) -> bool:
    match expression:
        case str(term):
            return term in XSD or term in _OTHER_DATATYPES or term.startswith('"')
        case Compound("facets"):
            return True
        case Compound("and" | "or" | "not" | "oneOf", operands):
            return any(map(is_data_range, operands))
    return False


def read(
    node: str, schema: Schema, depth: int = 0, parts: Iterator[int] | None = None
) -> Expression:
    """The expression that a node stands for. A name, unless a datatype's, stands for itself."""
    if depth > MAX_NESTING:
        raise MalformedError(f"a class expression is circular or nested over {MAX_NESTING} deep")
    if next(parts := parts or count()) > MAX_PARTS:
        raise MalformedError(f"a class expression has over {MAX_PARTS:,} parts")
    if node.startswith("_"):
        return definition(node, schema, depth, parts)
    if RDFS.Datatype in schema.objects(node, RDF.type):
        for other in schema.objects(node, OWL.equivalentClass):
            return read(other, schema, depth + 1, parts)
        return as_data_range(node)
    return node


def as_data_range(expression: Expression) -> Expression:
    """A user's own datatype looks like a class, so it is held with an empty list of facets."""
    return expression if is_data_range(expression) else Compound("facets", (expression,))


def definition(
    node: str, schema: Schema, depth: int = 0, parts: Iterator[int] | None = None
) -> Expression:
    """The expression that a node's own triples spell out."""
    parts = parts or count()

    def part(term: str) -> Expression:
        return read(term, schema, depth + 1, parts)

    for operator, predicate in LISTS.items():
        for members in schema.objects(node, predicate):
            convert = str if operator == "oneOf" else part
            return Compound(operator, tuple(map(convert, schema.members(members))))
    for operator, predicate in (
        ("not", OWL.complementOf),
        ("not", OWL.datatypeComplementOf),
        ("inverse", OWL.inverseOf),
    ):
        for operand in schema.objects(node, predicate):
            return Compound(operator, (part(operand),))
    for datatype in schema.objects(node, OWL.onDatatype):
        limits = schema.members(schema.one(node, OWL.withRestrictions))
        facets = [term for limit in limits for pair in schema.about(limit) for term in pair]
        return Compound("facets", (part(datatype), *facets))
    for property_ in map(part, schema.objects(node, OWL.onProperty)):
        if schema.objects(node, OWL.hasSelf):
            return Compound("Self", (property_,))
        for operator, predicate in FILLERS.items():
            for filler in schema.objects(node, predicate):
                return Compound(
                    operator, (property_, filler if operator == "value" else part(filler))
                )
        fillers = [*schema.objects(node, OWL.onClass), *schema.objects(node, OWL.onDataRange)]
        for operator, predicates in CARDINALITIES.items():
            for number in (n for predicate in predicates for n in schema.objects(node, predicate)):
                if lexical_form(number).isdecimal():
                    return Compound(
                        operator, (property_, lexical_form(number), *map(part, fillers[:1]))
                    )
    raise MalformedError("a class expression is incomplete")


class RdfWriter:
    """Collects triples, and makes the blank nodes that they need."""

    def __init__(self) -> None:
        self.triples: list[Triple] = []
        self._numbers = count()

    def node(self, *properties: tuple[str, str], name: str | None = None) -> str:
        node = name or f"_:r{next(self._numbers)}"
        self.triples += [(node, predicate, value) for predicate, value in properties]
        return node

    def list(self, members: Sequence[str], *properties: tuple[str, str]) -> str:
        rest = RDF.nil
        for member in reversed(members):
            rest = self.node(*properties, (RDF.first, member), (RDF.rest, rest))
        return rest

    def expression(self, expression: Expression) -> str:
        if isinstance(expression, str):
            return expression
        operator = expression.operator
        first, *rest = operands = [self.expression(operand) for operand in expression.operands]
        data = is_data_range(expression)
        typed = (RDF.type, RDFS.Datatype if data else OWL.Class)
        restriction = (RDF.type, OWL.Restriction), (OWL.onProperty, first)
        match operator:
            case "and" | "or" | "oneOf":
                return self.node(typed, (LISTS[operator], self.list(operands)))
            case "not":
                return self.node(
                    typed, (OWL.datatypeComplementOf if data else OWL.complementOf, first)
                )
            case "inverse":
                return self.node((OWL.inverseOf, first))
            case "facets" if not rest:
                return first
            case "facets":
                limits = [self.node(pair) for pair in zip(rest[::2], rest[1::2], strict=True)]
                return self.node(
                    typed, (OWL.onDatatype, first), (OWL.withRestrictions, self.list(limits))
                )
            case "Self":
                return self.node(*restriction, (OWL.hasSelf, f'"true"^^{XSD.boolean}'))
            case "some" | "only" | "value":
                return self.node(*restriction, (FILLERS[operator], rest[0]))
        number, *fillers = rest
        cardinality = CARDINALITIES[operator][len(fillers)], f'"{number}"^^{XSD.nonNegativeInteger}'
        on = OWL.onDataRange if is_data_range(expression.operands[-1]) else OWL.onClass
        return self.node(*restriction, cardinality, *((on, filler) for filler in fillers))


def text(expression: Expression, name: Callable[[str], str]) -> str:
    """Manchester syntax, in brackets unless it is a name or a set."""
    if isinstance(expression, str):
        return name(expression)
    operator = expression.operator
    first, *rest = parts = [text(operand, name) for operand in expression.operands] or [""]
    match operator:
        case "oneOf":
            return f"{{{', '.join(parts)}}}"
        case "facets":
            signs = {name(facet): sign for sign, facet in FACETS.items()}
            pairs = zip(rest[::2], rest[1::2], strict=True)
            return f"{first}[{', '.join(f'{signs.get(facet, facet)} {v}' for facet, v in pairs)}]"
        case "and" | "or":
            return f"({f' {operator} '.join(parts)})"
        case "not" | "inverse":
            return f"({operator} {first})"
    return f"({' '.join([first, operator, *rest])})"


def names(expression: Expression) -> set[str]:
    """The IRIs that an expression mentions."""
    if isinstance(expression, str):
        return {expression} if expression.startswith("<") else set()
    return set().union(*map(names, expression.operands))
