"""The rules and axioms of a knowledge base, each checked and lowered to Horn rules."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import PurePath
from typing import Any

from mgsm.errors import InputError
from mgsm.namespaces import RDF, SWRL
from mgsm.rules import expressions, owl, swrl
from mgsm.rules.builtins import BuiltIn
from mgsm.rules.horn import HornRule
from mgsm.rules.lowering import lower
from mgsm.rules.schema import MalformedError, Schema, is_axiom_term
from mgsm.rules.swrl import Argument, Atom, Call, SwrlRule, Variable
from mgsm.rules.swrl_text import atom_text, rule_text, term_text
from mgsm.store.manifest import Origin, Source
from mgsm.terms import Triple


def short(location: str) -> str:
    """A source's name or a place in it, without its folders."""
    return PurePath(location).name if PurePath(location).is_absolute() else location


@dataclass(frozen=True, eq=False)
class Statement:
    """A SWRL rule or an OWL axiom, as its author knows it."""

    kind: str
    """``rule``, ``query`` (SQWRL), ``axiom``, or ``owl`` for what OWL itself lays down."""
    name: str
    text: str
    source: Source | None = None
    rule: SwrlRule | None = None
    triple: Triple | None = None
    horn: tuple[HornRule, ...] = ()
    gaps: frozenset[str] = frozenset()
    """Why the native engine may derive less from it than follows."""

    @property
    def line(self) -> int | None:
        """Its line, if its source is a ``.swrl`` file."""
        return self.rule.line if self.rule and self.source and self.source.kind == "swrl" else None

    @property
    def confidence(self) -> float | None:
        return self.rule.confidence if self.rule else None

    @property
    def title(self) -> str:
        return f"rule {self.name or self.text}" if self.rule else self.text

    @property
    def location(self) -> str:
        """Its source's whole name, and where in that it stands."""
        if not self.source:
            return "OWL"
        if self.rule and self.rule.file and self.source.origin is Origin.VOCABULARY:
            return f"{self.source.plugin}:{self.rule.file}:{self.rule.line}"
        return f"{self.source.name}:{self.line}" if self.line else self.source.name

    @property
    def origin(self) -> str:
        return short(self.location)

    @property
    def status(self) -> str:
        if self.kind == "query":
            return "SQWRL query, not run"
        if self.rule and not self.rule.enabled:
            return "disabled"
        return f"incomplete: {', '.join(sorted(self.gaps))}" if self.gaps else "active"

    def place(self) -> dict[str, Any]:
        """Where it stands, as the arguments of an error."""
        return {"file": self.source and self.source.name, "line": self.line}


def read_statements(
    schema: Schema, builtins: Mapping[str, BuiltIn], prefixes: Mapping[str, str]
) -> list[Statement]:
    """Raises `InputError`, with the source as its file, for a rule that cannot run."""
    reader = _Reader(schema, builtins, prefixes)
    rules = sorted(reader.rules(), key=_as_written)
    return [*rules, *reader.axioms()]


def _as_written(statement: Statement) -> tuple[object, ...]:
    source, rule = statement.source, statement.rule
    assert source and rule  # noqa: PT018
    return source.origin, source.name, rule.file, rule.line or 0, rule.name, statement.text


@dataclass(frozen=True)
class _Reader:
    schema: Schema
    builtins: Mapping[str, BuiltIn]
    prefixes: Mapping[str, str]

    def rules(self) -> Iterator[Statement]:
        found = []
        for node, class_, source in self.schema.stating(RDF.type):
            if class_ == SWRL.Imp:
                try:
                    found.append((source, swrl.read(node, self.schema, self.builtins)))
                except MalformedError as error:
                    problem = (
                        f"rule {swrl.name_of(node, self.schema) or node} is malformed: {error}"
                    )
                    raise InputError(
                        problem, file=source.name, remedy="Correct or delete it."
                    ) from None
        for source, rule in found:
            text = rule_text(rule, self._namer(source))
            statement = Statement(
                "query" if rule.is_query else "rule", rule.name, text, source, rule
            )
            if rule.enabled and not rule.is_query:
                self._check(statement, rule, self._namer(source))
                statement = _lowered(statement, [rule])
            yield statement

    def axioms(self) -> Iterator[Statement]:
        for triple, source in owl.axiom_triples(self.schema):
            name = self._namer(source)
            try:
                axiom = owl.read(triple, self.schema)
            except MalformedError as error:
                gaps = frozenset([f"malformed: {error}"])
                yield Statement("axiom", "", " ".join(map(name, triple)), source, gaps=gaps)
                continue
            text = " ".join(expressions.text(part, name) for part in axiom.parts)
            yield _lowered(Statement("axiom", "", text, source, triple=triple), axiom.rules)

    def _namer(self, source: Source) -> Callable[[Argument], str]:
        prefixes = {**self.prefixes, **source.prefixes}
        return lambda term: term_text(term, prefixes)

    def _check(self, statement: Statement, rule: SwrlRule, name: Callable[[Argument], str]) -> None:
        def refuse(problem: str, remedy: str) -> InputError:
            return InputError(f"{statement.title}: {problem}", remedy=remedy, **statement.place())

        for atom in rule.head:
            if isinstance(atom, Call):
                raise refuse(
                    f"{atom_text(atom, name)} is in the head",
                    "A head has classes and properties. Move built-ins to the body.",
                )
        calls = [atom for atom in rule.body if isinstance(atom, Call)]
        for call in calls:
            if call.builtin not in self.builtins:
                similar = get_close_matches(
                    name(call.builtin), list(map(name, self.builtins)), 1, 0.8
                )
                remedy = (
                    f"Did you mean {similar[0]}?"
                    if similar
                    else "Install the plugin that has it, or disable the rule."
                )
                raise refuse(f"{name(call.builtin)} is not a known built-in", remedy)
            if not self.builtins[call.builtin].accepts(len(call.arguments)):
                raise refuse(
                    f"{atom_text(call, name)} has the wrong number of arguments",
                    "A built-in's result is its first argument, as in swrlb:add(?sum, ?a, ?b).",
                )
        binding = (
            a
            for a in rule.body
            if isinstance(a, Atom) and not expressions.is_data_range(a.predicate)
        )
        bound = {argument for atom in binding for argument in atom.arguments}
        for _ in calls:
            for call in calls:
                if self.builtins[call.builtin].can_run(
                    [isinstance(a, str) or a in bound for a in call.arguments]
                ):
                    bound.update(call.arguments)
        for atom in (*rule.body, *rule.head):
            if unbound := [
                str(a) for a in atom.arguments if isinstance(a, Variable) and a not in bound
            ]:
                problem = (
                    f"nothing in the body gives {' or '.join(unbound)} a value, "
                    f"which {atom_text(atom, name)} needs"
                )
                raise refuse(
                    problem,
                    "Check the spelling, or add a class or property atom with that variable.",
                )


def _lowered(statement: Statement, rules: list[SwrlRule]) -> Statement:
    lowered = [lower(rule, statement.title) for rule in rules]
    horn = tuple(rule for rules, _ in lowered for rule in rules)
    gaps = {gap for _, gaps in lowered for gap in gaps}
    if any(is_axiom_term(str(pattern.predicate)) for rule in horn for pattern in rule.head):
        gaps.add("the axioms that it derives take no effect")
    return replace(statement, horn=horn, gaps=frozenset(gaps))
