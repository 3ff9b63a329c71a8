"""SWRL rules in their RDF form, read without trusting the stated type of a property atom."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2s
from itertools import count, product

from mgsm.namespaces import OWL, RDF, SWRL, SWRLB
from mgsm.pellet.axioms import Mention, Role, Syntax
from mgsm.terms import Triple

BUILTINS = frozenset(
    SWRLB[name]
    for names in (
        "equal notEqual lessThan lessThanOrEqual greaterThan greaterThanOrEqual booleanNot",
        "add subtract multiply divide integerDivide mod pow unaryPlus unaryMinus abs",
        "ceiling floor round roundHalfToEven sin cos tan",
        "stringEqualIgnoreCase stringConcat substring stringLength normalizeSpace",
        "upperCase lowerCase translate contains containsIgnoreCase startsWith endsWith",
        "substringBefore substringAfter matches replace tokenize",
        "yearMonthDuration dayTimeDuration dateTime date time resolveURI anyURI",
    )
    for name in names.split()
)

Naming = Callable[[str, Role], str]

# Each type of atom: the property that holds its predicate, and the kinds of its arguments.
# OBJECT stands for an individual, DATA for a literal, and PROPERTY for whichever the property has.
_ATOMS: dict[str, tuple[str, tuple[Role, ...]]] = {
    SWRL.ClassAtom: (SWRL.classPredicate, (Role.OBJECT,)),
    SWRL.DataRangeAtom: (SWRL.dataRange, (Role.DATA,)),
    SWRL.IndividualPropertyAtom: (SWRL.propertyPredicate, (Role.OBJECT, Role.PROPERTY)),
    SWRL.DatavaluedPropertyAtom: (SWRL.propertyPredicate, (Role.OBJECT, Role.PROPERTY)),
    SWRL.SameIndividualAtom: ("", (Role.OBJECT, Role.OBJECT)),
    SWRL.DifferentIndividualsAtom: ("", (Role.OBJECT, Role.OBJECT)),
    SWRL.BuiltinAtom: (SWRL.builtin, ()),
}
PROPERTY_ATOMS = {SWRL.IndividualPropertyAtom: Role.OBJECT, SWRL.DatavaluedPropertyAtom: Role.DATA}
_PROPERTY_ATOM_OF = {kind: atom_type for atom_type, kind in PROPERTY_ATOMS.items()}
_EQUALITIES = {
    OWL.sameAs: SWRL.SameIndividualAtom,
    OWL.differentFrom: SWRL.DifferentIndividualsAtom,
}
_ARGUMENTS = (SWRL.argument1, SWRL.argument2)


@dataclass(frozen=True)
class Atom:
    type: str
    predicate: str
    arguments: tuple[str, ...]

    @property
    def kinds(self) -> tuple[Role, ...]:
        return _ATOMS[self.type][1] or (Role.DATA,) * len(self.arguments)


@dataclass(frozen=True)
class Rule:
    """``fixed`` holds the kinds that the rule itself demands of its constants and variables."""

    node: str
    body: Sequence[Atom]
    head: Sequence[Atom]
    variables: frozenset[str]
    fixed: Mapping[str, set[Role]]

    @property
    def atoms(self) -> list[Atom]:
        return [*self.body, *self.head]

    def property_atoms(self) -> list[Atom]:
        return [atom for atom in self.atoms if atom.type in PROPERTY_ATOMS]

    def choices(self, kinds: Mapping[str, Sequence[Role]]) -> dict[str, set[Role]]:
        """The kinds that each argument can take, given the kinds of the properties."""
        choices = {
            term: set(fixed) if len(fixed) == 1 else set() for term, fixed in self.fixed.items()
        }
        for atom in self.body:
            if atom.type in PROPERTY_ATOMS:
                held = set(kinds[atom.predicate])
                choices[atom.arguments[1]] = choices.get(atom.arguments[1], held) & held
        unbound = (atom for atom in self.property_atoms() if atom.arguments[1] not in choices)
        return choices | {atom.arguments[1]: {kinds[atom.predicate][0]} for atom in unbound}


def read_rules(syntax: Syntax) -> tuple[list[Rule], set[str]]:
    """The well-formed rules, and the nodes that spell their atoms and lists."""
    rules, nodes = [], set()

    def items(owner: str, predicate: str) -> list[str]:
        cells = syntax.cells(syntax.value(owner, predicate))
        nodes.update(cells)
        return [syntax.value(cell, RDF.first) for cell in cells]

    def read_atom(node: str) -> Atom | None:
        nodes.add(node)
        for atom_type, (holder, kinds) in _ATOMS.items():
            if node in syntax.instances[atom_type]:
                predicate = syntax.value(node, holder)
                arguments = [syntax.value(node, place) for place in _ARGUMENTS[: len(kinds)]]
                arguments = arguments or items(node, SWRL.arguments)
                if all(arguments) and (predicate or not holder):
                    return Atom(_EQUALITIES.get(predicate, atom_type), predicate, tuple(arguments))
        return None

    for node in sorted(syntax.instances[SWRL.Imp]):
        body, head = ([*map(read_atom, items(node, part))] for part in (SWRL.body, SWRL.head))
        if all(body + head):
            rules.append(_rule(node, [*filter(None, body)], [*filter(None, head)], syntax))
    return rules, nodes


def _rule(node: str, body: list[Atom], head: list[Atom], syntax: Syntax) -> Rule:
    uses = [use for atom in body + head for use in zip(atom.arguments, atom.kinds, strict=True)]
    variables = frozenset(term for term, _ in uses) & syntax.instances[SWRL.Variable]
    # As in Pellet, a name that stands where only a literal can is a variable, declared or not.
    values = (atom.arguments[1] for atom in body if atom.type == SWRL.DatavaluedPropertyAtom)
    variables |= {term for term in values if not term.startswith('"')}
    uses += [(term, syntax.kind(term)) for term, _ in uses if term not in variables]
    fixed: dict[str, set[Role]] = {}
    for term, kind in uses:
        if kind is not Role.PROPERTY:
            fixed.setdefault(term, set()).add(kind)
    return Rule(node, body, head, variables, fixed)


def rule_mentions(rules: Iterable[Rule]) -> Iterator[Mention]:
    for atom in (atom for rule in rules for atom in rule.atoms):
        if atom.type == SWRL.ClassAtom:
            yield atom.predicate, Role.CLASS
        elif atom.type in PROPERTY_ATOMS:
            yield atom.predicate, Role.PROPERTY


def spell(rule: Rule, choices: Mapping[str, set[Role]], name: Naming) -> list[Triple]:
    """The rule in RDF, once for each way to choose between individuals and literals."""
    stem = blake2s(rule.node.encode(), digest_size=8).hexdigest()
    fresh = (f"_:rule{stem}n{number}" for number in count())
    triples: list[Triple] = []

    def spell_list(items: list[str]) -> str:
        rest = RDF.nil
        for item in reversed(items):
            cell = next(fresh)
            triples.extend([(cell, RDF.first, item), (cell, RDF.rest, rest)])
            rest = cell
        return rest

    def spell_argument(term: str) -> str:
        if term in rule.variables:
            triples.append((name(term, Role.VARIABLE), RDF.type, SWRL.Variable))
            return name(term, Role.VARIABLE)
        return term if term.startswith('"') else name(term, Role.INDIVIDUAL)

    def spell_atom(atom: Atom, chosen: Mapping[str, Role]) -> str:
        node, atom_type, predicate = next(fresh), atom.type, atom.predicate
        if atom_type in PROPERTY_ATOMS:
            kind = chosen[atom.arguments[1]]
            atom_type, predicate = _PROPERTY_ATOM_OF[kind], name(predicate, kind)
        elif atom_type == SWRL.ClassAtom:
            predicate = name(
                OWL.Thing if predicate == OWL.NamedIndividual else predicate, Role.CLASS
            )
        triples.append((node, RDF.type, atom_type))
        if holder := _ATOMS[atom_type][0]:
            triples.append((node, holder, predicate))
        arguments = [spell_argument(term) for term in atom.arguments]
        if atom_type == SWRL.BuiltinAtom:
            triples.append((node, SWRL.arguments, spell_list(arguments)))
        else:
            triples.extend((node, *pair) for pair in zip(_ARGUMENTS, arguments, strict=False))
        return node

    # An argument that can be neither is an individual given to a built-in, as SQWRL's are.
    options = (sorted(kinds) or [Role.OBJECT] for kinds in choices.values())
    for copy, kinds in enumerate(product(*options)):
        chosen = dict(zip(choices, kinds, strict=True))
        node = next(fresh) if copy else name(rule.node, Role.RULE)
        triples.append((node, RDF.type, SWRL.Imp))
        for part, atoms in ((SWRL.body, rule.body), (SWRL.head, rule.head)):
            triples.append((node, part, spell_list([spell_atom(atom, chosen) for atom in atoms])))
    return triples
