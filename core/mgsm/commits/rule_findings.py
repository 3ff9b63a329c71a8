"""What the author of new rules and axioms should hear: what does not run, and likely mistakes."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches

from mgsm.errors import InputError
from mgsm.namespaces import OWL, RDF, SWRLB
from mgsm.naming import Names, undefined_terms
from mgsm.rules.expressions import is_data_range
from mgsm.rules.program import ANY_FACT, Program
from mgsm.rules.statements import Statement
from mgsm.rules.swrl import Atom, SwrlRule, Variable
from mgsm.store.manifest import Origin
from mgsm.store.segment import class_signature
from mgsm.store.snapshot import Snapshot


class RuleFindings:
    def __init__(
        self, snapshot: Snapshot, program: Program, arrived: Collection[str], names: Names
    ) -> None:
        self._snapshot = snapshot
        self._program = program
        self._names = names
        self._new = [s for s in program.statements if s.source and s.source.name in arrived]
        self._written = {s for rule in program.rules for s in rule.writes} - {ANY_FACT}

    def refuse_misspellings(self) -> None:
        """A rule that asks for a term that our vocabularies lack and nothing gives cannot fire."""
        for statement, rule in self._users_rules():
            asked = (
                t for t in rule.predicates if self._written.isdisjoint([t, class_signature(t)])
            )
            for term, hint in undefined_terms(asked, self._snapshot, self._names):
                remedy = hint or "If it is new, declare it in an RDF file."
                problem = f"{statement.title}: {term} is not a known term"
                raise InputError(problem, remedy=remedy, **statement.place())

    def notes(self) -> Iterator[str]:
        left: dict[str, list[str]] = {}
        for statement in self._new:
            if statement.kind == "query":
                query = statement.name or statement.text
                yield f"{statement.origin}: {query} is a SQWRL query, and is not run. Use SPARQL."
            elif statement.gaps and statement.source:
                line = f"\n  {statement.title}   [{', '.join(sorted(statement.gaps))}]"
                left.setdefault(statement.source.label, []).append(line)
        for label, lines in left.items():
            yield f"{label}: covered incompletely until `mgsm reason` calls Pellet:{''.join(lines)}"
        for statement, rule in self._users_rules():
            if statement.line:
                doubts = dict.fromkeys(self._doubts(rule))
                yield from (f"{statement.origin}: {statement.title} {doubt}" for doubt in doubts)

    def _users_rules(self) -> Iterator[tuple[Statement, SwrlRule]]:
        for statement in self._new:
            is_in_file = statement.source and statement.source.origin is Origin.FILE
            if statement.rule and statement.horn and is_in_file:
                yield statement, statement.rule

    def _doubts(self, rule: SwrlRule) -> Iterator[str]:
        for atom in rule.body:
            if isinstance(atom, Atom) and isinstance(term := atom.predicate, str):
                is_class = len(atom.arguments) == 1
                if not is_data_range(term) and not self._can_match(term, is_class):
                    hint = self._hint(term, is_class)
                    yield f"cannot fire yet, as no fact has {self._names(term)}. {hint}".strip()
        concluded = (
            a.predicate for a in rule.head if isinstance(a, Atom) and isinstance(a.predicate, str)
        )
        for term, hint in undefined_terms(concluded, self._snapshot, self._names):
            yield f"concludes {term}, which is not a known term. {hint}".strip()
        if apart := _unconnected(rule):
            yield f"has nothing that links {' to '.join(apart)}, so it takes every combination."

    def _can_match(self, term: str, is_class: bool) -> bool:
        graph, below = self._snapshot.graph, self._snapshot.hierarchy.descendants(term)
        if term in OWL or (self._program.schema.about(term) and not self._is_other(term, is_class)):
            return True
        if is_class:
            return (
                len(below) > 1
                or class_signature(term) in self._written
                or graph.size(RDF.type, term) > 0
            )
        return term in self._written or graph.size(term) > 0

    def _is_other(self, term: str, is_class: bool) -> bool:
        """Whether the facts use a supposed class as a property, or the reverse."""
        graph = self._snapshot.graph
        as_class, as_property = graph.size(RDF.type, term) > 0, graph.size(term) > 0
        return as_class != as_property and as_class != is_class

    def _hint(self, term: str, is_class: bool) -> str:
        if self._is_other(term, is_class):
            return (
                "It is a property, of two arguments."
                if is_class
                else "It is a class, of one argument."
            )
        if (builtin := SWRLB[self._names(term).rpartition(":")[2]]) in self._program.builtins:
            return f"Did you mean {self._names(builtin)}?"
        summaries = [segment.summary for segment in self._snapshot.stated]
        used = {
            t
            for summary in summaries
            for t in (summary.classes if is_class else summary.predicates)
        }
        similar = get_close_matches(self._names(term), sorted(map(self._names, used)), 1, 0.85)
        return f"Did you mean {similar[0]}?" if similar else ""


def _unconnected(rule: SwrlRule) -> list[str]:
    """A variable from each part of the body, if it falls into several."""
    parts: list[set[Variable]] = []
    for atom in rule.body:
        if own := {argument for argument in atom.arguments if isinstance(argument, Variable)}:
            parts = [
                *(p for p in parts if p.isdisjoint(own)),
                own.union(*(p for p in parts if p & own)),
            ]
    matched = {a for atom in rule.body if isinstance(atom, Atom) for a in atom.arguments}
    apart = [min(map(str, part & matched)) for part in parts if part & matched]
    return apart if len(apart) > 1 else []
