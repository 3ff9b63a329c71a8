"""The program of a knowledge base: its Horn rules, what each reads and writes, and their order."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from mgsm.namespaces import MGSM, RDF
from mgsm.rules.builtins import BuiltIn
from mgsm.rules.horn import HornRule, Pattern
from mgsm.rules.laws import with_laws
from mgsm.rules.schema import Schema
from mgsm.rules.statements import Statement, read_statements
from mgsm.rules.swrl import Variable
from mgsm.store.hierarchy import Hierarchy
from mgsm.store.segment import class_signature

ANY_FACT = "*"
ANY_TYPE = class_signature("*")


@dataclass(frozen=True, eq=False)
class CompiledRule:
    horn: HornRule
    statement: Statement
    reads: frozenset[str]
    """The signatures of the stored facts that its body can match."""
    writes: frozenset[str]
    key: str
    """Changes whenever the same facts could give it other consequences."""


@dataclass(frozen=True)
class Program:
    schema: Schema
    statements: list[Statement]
    rules: list[CompiledRule]
    """Each after those that feed it, as far as recursion allows."""
    builtins: Mapping[str, BuiltIn] = field(repr=False)

    @property
    def incomplete(self) -> int:
        """How many statements may have consequences that the native engine misses."""
        return sum(bool(statement.gaps) for statement in self.statements)

    @cached_property
    def by_key(self) -> dict[str, CompiledRule]:
        return {rule.key: rule for rule in self.rules}


def overlap(reads: frozenset[str], written: Collection[str]) -> bool:
    """Whether facts of the written signatures can be among those that are read."""
    if not reads or not written:
        return False
    if ANY_FACT in reads or ANY_FACT in written or not reads.isdisjoint(written):
        return True
    return any(
        ANY_TYPE in one and any(s.startswith("a ") for s in other)
        for one, other in ((reads, written), (written, reads))
    )


def compile_program(
    schema: Schema,
    hierarchy: Hierarchy,
    builtins: Mapping[str, BuiltIn],
    prefixes: Mapping[str, str],
) -> Program:
    statements = with_laws(read_statements(schema, builtins, prefixes), schema)
    unique: dict[HornRule, Statement] = {}
    for statement in statements:
        for horn in statement.horn:
            unique.setdefault(horn, statement)
    rules = [_compiled(horn, statement, hierarchy) for horn, statement in unique.items()]
    return Program(schema, statements, _in_order(rules), builtins)


def signatures(pattern: Pattern, hierarchy: Hierarchy | None) -> set[str]:
    """The kinds of stored fact that a pattern stands for: in a body, through the views."""
    _, predicate, object = pattern.arguments
    if isinstance(predicate, Variable):
        return {ANY_FACT}
    if predicate == RDF.type:
        if isinstance(object, Variable):
            return {ANY_TYPE}
        return set(map(class_signature, hierarchy.descendants(object) if hierarchy else [object]))
    return {predicate, ANY_TYPE} if hierarchy and predicate == MGSM.instanceOf else {predicate}


def _compiled(horn: HornRule, statement: Statement, hierarchy: Hierarchy) -> CompiledRule:
    reads = frozenset(s for pattern in horn.patterns for s in signatures(pattern, hierarchy))
    writes = frozenset(s for pattern in horn.head for s in signatures(pattern, None))
    meaning = repr((horn, sorted(reads), ANY_TYPE in reads and hierarchy.fingerprint))
    return CompiledRule(
        horn, statement, reads, writes, hashlib.sha256(meaning.encode()).hexdigest()[:16]
    )


def _in_order(rules: list[CompiledRule]) -> list[CompiledRule]:
    """A depth-first post-order of the dependencies: strata in order, and each one's rules together.

    Equality's rules can read and write anything, so they would make all rules one stratum. They
    go last, and the engine returns to an earlier rule if they feed it.
    """
    specific = [rule for rule in rules if ANY_FACT not in rule.reads]
    writers: dict[str, list[CompiledRule]] = {}
    for rule in specific:
        for signature in rule.writes:
            writers.setdefault(signature, []).append(rule)
    ordered: list[CompiledRule] = []
    seen: set[CompiledRule] = set()
    stack: list[tuple[CompiledRule | None, Iterator[CompiledRule]]] = [(None, iter(specific))]
    while stack:
        if unseen := next((feeder for feeder in stack[-1][1] if feeder not in seen), None):
            seen.add(unseen)
            feeders = [w for s in sorted(unseen.reads & writers.keys()) for w in writers[s]]
            stack.append((unseen, iter(feeders)))
        elif finished := stack.pop()[0]:
            ordered.append(finished)
    return ordered + [rule for rule in rules if rule not in seen]
