"""SWRL rules as their authors write them, and their RDF form."""

import re
from collections.abc import Container
from dataclasses import dataclass

from mgsm.namespaces import MGSM, OWL, RDF, RDFS, SWRL, SWRLB
from mgsm.rules import expressions
from mgsm.rules.expressions import Expression, RdfWriter
from mgsm.rules.schema import IS_RULE_ENABLED, MalformedError, Schema
from mgsm.terms import lexical_form, literal

MAX_ATOMS = 300
"""On each side of a rule. The time to order a join grows with the cube of its conditions."""

SQWRL = "http://sqwrl.stanford.edu/ontologies/built-ins/3.4/sqwrl.owl#"
_QUERY_NAMESPACES = (f"<{SQWRL}", "<http://swrl.stanford.edu/ontologies/built-ins/3.3/query.owl#")
_BUILT_IN_NAMESPACES = (
    f"<{SWRLB}",
    "<http://swrl.stanford.edu/ontologies/built-ins/",
    *_QUERY_NAMESPACES,
)
_EQUALITY_ATOMS = {
    OWL.sameAs: SWRL.SameIndividualAtom,
    OWL.differentFrom: SWRL.DifferentIndividualsAtom,
}


@dataclass(frozen=True)
class Variable:
    name: str

    def __str__(self) -> str:
        return f"?{self.name}"

    def __hash__(self) -> int:
        return hash(self.name)  # The generated one builds a tuple, and joins hash all the time.


Argument = Variable | str


@dataclass(frozen=True)
class Atom:
    """A class or data range of one argument, or a property of two."""

    predicate: Expression
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Call:
    """A built-in with its arguments."""

    builtin: str
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class SwrlRule:
    """If the body holds, so does the head. An empty head says that the body must never hold."""

    body: tuple[Atom | Call, ...]
    head: tuple[Atom | Call, ...]
    name: str = ""
    enabled: bool = True
    file: str = ""
    line: int | None = None
    confidence: float | None = None

    @property
    def builtins(self) -> set[str]:
        return {atom.builtin for atom in (*self.body, *self.head) if isinstance(atom, Call)}

    @property
    def is_query(self) -> bool:
        return any(builtin.startswith(_QUERY_NAMESPACES) for builtin in self.builtins)

    @property
    def predicates(self) -> set[str]:
        """The classes and properties that it names, with any individuals in class expressions."""
        atoms = (atom for atom in (*self.body, *self.head) if isinstance(atom, Atom))
        return set().union(*(expressions.names(atom.predicate) for atom in atoms))


def atom(
    predicate: Expression, arguments: tuple[Argument, ...], builtins: Container[str] = ()
) -> Atom | Call:
    """An atom, or a call if the predicate is a built-in: in text, the two look alike."""
    if isinstance(predicate, str) and (
        len(arguments) not in (1, 2)
        or predicate.startswith(_BUILT_IN_NAMESPACES)
        or predicate in builtins
    ):
        return Call(predicate, arguments)
    return Atom(predicate, arguments)


def name_of(node: str, schema: Schema) -> str:
    for label in sorted(schema.objects(node, RDFS.label)):
        if text := lexical_form(label).strip():
            return text
    return "" if node.startswith("_") else _local_name(node)


def read(node: str, schema: Schema, builtins: Container[str]) -> SwrlRule:
    """The rule that a ``swrl:Imp`` node stands for."""
    variables: dict[str, Variable] = {}
    names: set[str] = set()
    body, head = (
        [a for first in schema.objects(node, side)[:1] for a in schema.members(first)]
        for side in (SWRL.body, SWRL.head)
    )
    if not body and not head:
        raise MalformedError("it has neither body nor head")
    if max(len(body), len(head)) > MAX_ATOMS:
        raise MalformedError(f"one side has more than {MAX_ATOMS} atoms")
    # A name where only a literal can stand is a variable, even if nobody declared it as one.
    with_values = (a for a in body if SWRL.DatavaluedPropertyAtom in schema.objects(a, RDF.type))
    undeclared = {
        term for a in with_values for term in schema.objects(a, SWRL.argument2) if term[0] != '"'
    }

    def argument(term: str) -> Argument:
        if SWRL.Variable not in schema.objects(term, RDF.type) and term not in undeclared:
            return term
        if term not in variables:
            name = re.sub(r"\W", "_", _local_name(term)) or "v"
            while name in names:
                name += "_"
            names.add(name)
            variables[term] = Variable(name)
        return variables[term]

    def read_atom(node: str) -> Atom | Call:
        for builtin in schema.objects(node, SWRL.builtin):
            return Call(
                builtin, tuple(map(argument, schema.members(schema.one(node, SWRL.arguments))))
            )
        first = argument(schema.one(node, SWRL.argument1))
        for range_ in schema.objects(node, SWRL.dataRange):
            return Atom(expressions.as_data_range(expressions.read(range_, schema)), (first,))
        for class_ in schema.objects(node, SWRL.classPredicate):
            return atom(expressions.read(class_, schema), (first,), builtins)
        both = first, argument(schema.one(node, SWRL.argument2))
        for predicate, kind in _EQUALITY_ATOMS.items():
            if kind in schema.objects(node, RDF.type):
                return Atom(predicate, both)
        return atom(
            expressions.read(schema.one(node, SWRL.propertyPredicate), schema), both, builtins
        )

    file, line, confidence = (
        next(map(lexical_form, schema.objects(node, p)), "")
        for p in (MGSM.path, MGSM.line, MGSM.confidence)
    )
    switches = {lexical_form(term).lower() for term in schema.objects(node, IS_RULE_ENABLED)}
    return SwrlRule(
        tuple(map(read_atom, body)),
        tuple(map(read_atom, head)),
        name_of(node, schema),
        "false" not in switches,
        file,
        int(line) if line.isdecimal() else None,
        float(confidence) if re.fullmatch(r"\d+(\.\d+)?", confidence) else None,
    )


def write(rule: SwrlRule, writer: RdfWriter, node: str | None = None) -> None:
    """Add a rule's RDF form to what the writer holds."""
    values = _data_variables(rule)

    def argument(argument: Argument) -> str:
        if isinstance(argument, str):
            return argument
        writer.triples.append((iri := f"<urn:swrl:var#{argument.name}>", RDF.type, SWRL.Variable))
        return iri

    def write_atom(atom: Atom | Call) -> str:
        terms = list(map(argument, atom.arguments))
        if isinstance(atom, Call):
            call = (SWRL.builtin, atom.builtin), (SWRL.arguments, writer.list(terms))
            return writer.node((RDF.type, SWRL.BuiltinAtom), *call)
        arguments = zip((SWRL.argument1, SWRL.argument2), terms, strict=False)
        if atom.predicate in _EQUALITY_ATOMS:
            return writer.node((RDF.type, _EQUALITY_ATOMS[str(atom.predicate)]), *arguments)
        if len(terms) == 2:
            is_value = atom.arguments[1] in values or terms[1].startswith('"')
            kind = SWRL.DatavaluedPropertyAtom if is_value else SWRL.IndividualPropertyAtom
            role = SWRL.propertyPredicate
        elif expressions.is_data_range(atom.predicate):
            kind, role = SWRL.DataRangeAtom, SWRL.dataRange
        else:
            kind, role = SWRL.ClassAtom, SWRL.classPredicate
        return writer.node((RDF.type, kind), (role, writer.expression(atom.predicate)), *arguments)

    properties = [(RDF.type, SWRL.Imp)]
    for side, atoms in ((SWRL.body, rule.body), (SWRL.head, rule.head)):
        properties.append(
            (side, writer.list(list(map(write_atom, atoms)), (RDF.type, SWRL.AtomList)))
        )
    if rule.name:
        properties.append((RDFS.label, literal(rule.name)))
    if rule.file and rule.line:
        properties += [(MGSM.path, literal(rule.file)), (MGSM.line, literal(rule.line))]
    if not rule.enabled:
        properties.append((IS_RULE_ENABLED, literal(False)))
    writer.node(*properties, name=node)


def _data_variables(rule: SwrlRule) -> set[Argument]:
    """The variables that must stand for literals."""
    values: set[Argument] = set()
    nodes: set[Argument] = set()
    for atom in (*rule.body, *rule.head):
        if isinstance(atom, Call) or expressions.is_data_range(atom.predicate):
            values.update(atom.arguments)
        else:
            nodes.update(atom.arguments[:1])
    return {value for value in values - nodes if isinstance(value, Variable)}


def _local_name(iri: str) -> str:
    return re.split("[#/:]", iri.strip("<>"))[-1]
