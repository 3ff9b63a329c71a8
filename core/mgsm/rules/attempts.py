"""Why a fact does not hold: how far each rule that could give it gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mgsm.limits import Limits
from mgsm.namespaces import MGSM, OWL, RDF
from mgsm.naming import Names
from mgsm.rules.bindings import Bindings
from mgsm.rules.horn import TEST, Condition, HornRule, OneOf, Pattern
from mgsm.rules.join import Join
from mgsm.rules.lowering import lower
from mgsm.rules.program import Program
from mgsm.rules.prover import head_bindings
from mgsm.rules.statements import Statement
from mgsm.rules.swrl import Argument
from mgsm.rules.swrl_text import atom_text
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple, lexical_form

_VALUES_SHOWN = 5
_LEFT_TO_PELLET = "as far as the native engine goes; only Pellet, in `mgsm reason`, covers it all"


@dataclass(frozen=True)
class Attempt:
    """One rule's try at a fact."""

    rule: str
    origin: str
    holds: list[str]
    """The atoms that hold together."""
    fails_at: str
    """The first that does not, or what else keeps the rule from firing."""
    matches: int
    """How many combinations of values got as far as that."""
    values: list[dict[str, str]]
    """The first few of them."""

    def __str__(self) -> str:
        lines = [f"{self.rule}   [{self.origin}]", *(f"  holds  {atom}" for atom in self.holds)]
        lines.append(f"  fails  {self.fails_at}")
        lines += [
            f"         with {', '.join(f'{k} = {v}' for k, v in row.items())}"
            for row in self.values
            if row
        ]
        if self.matches > len(self.values):
            lines.append(f"         and {self.matches - len(self.values):,} more")
        return "\n".join(lines)


def attempts(
    fact: Triple, snapshot: Snapshot, program: Program, names: Names, limits: Limits
) -> list[Attempt]:
    """The furthest attempt first."""
    subject, predicate, object = fact
    goals = [fact]
    if predicate == RDF.type:
        goals += [
            (subject, predicate, c)
            for c in sorted(snapshot.hierarchy.descendants(object) - {object})
        ]
    elif predicate == MGSM.instanceOf:
        goals.append((subject, RDF.type, object))
    join = Join(program.builtins, limits.matches)
    has_equality = any(snapshot.graph.scan(snapshot.dictionary.ids(*fact), [OWL.sameAs]))
    found = [
        _attempt(statement, horn, start, snapshot, join, names)
        for statement in program.statements
        if statement.kind != "owl" or has_equality or predicate in OWL
        for horn in _horn_rules(statement)
        for goal in goals
        for start in head_bindings(horn, goal, snapshot.dictionary)
    ]
    sought = {goal[2] if goal[1] == RDF.type else goal[1] for goal in goals}
    found += [
        Attempt(axiom.title, axiom.origin, [], f"{_LEFT_TO_PELLET} ({axiom.status})", 0, [])
        for axiom in program.statements
        if axiom.gaps and axiom.triple
        if any(not sought.isdisjoint(triple) for triple in program.schema.closure(axiom.triple))
    ]
    return sorted(found, key=lambda attempt: -len(attempt.holds))


def _horn_rules(statement: Statement) -> Sequence[HornRule]:
    rule = statement.rule
    if rule and not statement.horn and statement.kind == "rule":
        # A disabled rule, or one that is left to Pellet, is the answer to "why not" as well.
        return lower(replace(rule, body=()), statement.title)[0]
    return statement.horn


def _attempt(
    statement: Statement,
    horn: HornRule,
    start: Bindings,
    snapshot: Snapshot,
    join: Join,
    names: Names,
) -> Attempt:
    def name(argument: Argument) -> str:
        return names(argument) if isinstance(argument, str) else str(argument)

    holds: dict[str, None] = {}
    reached = start
    fails_at = "nothing, but the rule gives this value under another datatype"
    if not statement.horn:
        fails_at = f"the rule is {statement.status}"
    for condition, bindings in join.trace([(c, snapshot.graph) for c in horn.body], start):
        if not bindings.height:
            fails_at = _text(condition, name)
            holds.pop(fails_at, None)
            break
        holds[_text(condition, name)], reached = None, bindings
    shown = reached.extend(np.arange(min(reached.height, _VALUES_SHOWN)), reached.variables)
    columns = {
        str(v): snapshot.dictionary.decode(shown.ids(v)) for v in sorted(shown.variables, key=str)
    }
    values = [{v: names(terms[row]) for v, terms in columns.items()} for row in range(shown.height)]
    return Attempt(statement.title, statement.origin, list(holds), fails_at, reached.height, values)


def _text(condition: Condition, name: Callable[[Argument], str]) -> str:
    match condition:
        case Pattern(subject, RDF.type, str(class_)):
            return f"{name(class_)}({name(subject)})"
        case Pattern(subject, predicate, object):
            return f"{name(predicate)}({name(subject)}, {name(object)})"
        case OneOf(argument, terms):
            return f"{{{', '.join(dict.fromkeys(map(name, terms)))}}}({name(argument)})"
    return atom_text(
        condition,
        lambda a: (
            lexical_form(a).partition("#")[2] if isinstance(a, str) and a in TEST else name(a)
        ),
    )
