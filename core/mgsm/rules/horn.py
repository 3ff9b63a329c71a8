"""The rules that the native engine runs: patterns and tests in the body, patterns in the head."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from mgsm.namespaces import MGSM, Namespace
from mgsm.rules.swrl import Argument, Call, Variable

TEST = Namespace("urn:mgsm:test#")
"""The engine's own tests, which OWL's axioms need and SWRL's built-ins do not offer."""


@dataclass(frozen=True)
class Pattern:
    subject: Argument
    predicate: Argument
    object: Argument

    @property
    def arguments(self) -> tuple[Argument, Argument, Argument]:
        return self.subject, self.predicate, self.object


@dataclass(frozen=True)
class OneOf:
    """The argument is one of these terms."""

    argument: Argument
    terms: tuple[str, ...]

    @property
    def arguments(self) -> tuple[Argument]:
        return (self.argument,)


Condition = Pattern | OneOf | Call
SomeCondition = TypeVar("SomeCondition", bound=Condition)


@dataclass(frozen=True)
class HornRule:
    body: tuple[Condition, ...]
    head: tuple[Pattern, ...]

    @cached_property
    def patterns(self) -> list[Pattern]:
        return [condition for condition in self.body if isinstance(condition, Pattern)]

    @property
    def is_constraint(self) -> bool:
        return self.head[0].predicate == MGSM.violates

    @cached_property
    def invents_values(self) -> bool:
        """Whether the head holds a value that a built-in computes, so that it may never end."""
        return self.matchable_head != self.head

    @cached_property
    def matchable_head(self) -> tuple[Pattern, ...]:
        """The head with wildcards for computed values, which a built-in would only compare."""
        matched = variables(*(c for c in self.body if not isinstance(c, Call)))
        computed = variables(*self.head) - matched
        wildcards: dict[Argument, Argument] = {v: Variable(f"any {v.name}") for v in computed}
        return tuple(substitute(pattern, wildcards) for pattern in self.head)

    @cached_property
    def is_transitivity(self) -> bool:
        """Whether it is ``p(x, y), p(y, z) → p(x, z)``, in either order, perhaps with ``x ≠ z``."""
        if len(self.head) != 1 or len(self.patterns) != 2:
            return False
        x, p, z = self.head[0].arguments
        y = next(iter(variables(*self.patterns) - {x, z}), x)
        rest = set(self.body) - {Call(TEST.distinct, (x, z))}
        return len(variables(*self.body)) == len({x, y, z}) == 3 and rest == {
            Pattern(x, p, y),
            Pattern(y, p, z),
        }


def variables(*conditions: Condition) -> set[Variable]:
    return {a for condition in conditions for a in condition.arguments if isinstance(a, Variable)}


def substitute(
    condition: SomeCondition, replacements: Mapping[Argument, Argument]
) -> SomeCondition:
    arguments = tuple(replacements.get(argument, argument) for argument in condition.arguments)
    if isinstance(condition, Pattern):
        return replace(condition, subject=arguments[0], predicate=arguments[1], object=arguments[2])
    if isinstance(condition, OneOf):
        return replace(condition, argument=arguments[0])
    return replace(condition, arguments=arguments)
