"""Finds the bindings that satisfy a rule's body, ordering its conditions as it goes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mgsm.namespaces import RDF
from mgsm.rules.bindings import Bindings
from mgsm.rules.builtins import BuiltIn
from mgsm.rules.conditions import TESTS, call, match_one_of, match_pattern, respell
from mgsm.rules.horn import Condition, OneOf, Pattern, variables
from mgsm.rules.swrl import Call, Variable
from mgsm.store.graph import Graph
from mgsm.store.runs import TooManyMatchesError

Goal = tuple[Condition, Graph]
"""A condition, with the facts that it is matched against."""

_SAMPLE = 64
_WORTH_SAMPLING = 2000

# What to try first. Conditions that can only narrow come before those that can widen.
_TEST, _CHECK, _COMPUTE, _FOLLOW, _COMPUTE_KEY, _CROSS, _NOT_READY = range(7)


@dataclass(frozen=True)
class Join:
    builtins: Mapping[str, BuiltIn]
    limit: int

    def solve(
        self,
        goals: Sequence[Goal],
        bindings: Bindings,
        wanted: Collection[Variable],
        first: int | None = None,
    ) -> Bindings:
        """The values of the wanted variables for which all goals hold."""
        remaining = list(goals)
        while remaining and bindings.height:
            goal = remaining.pop(self._choose(remaining, bindings) if first is None else first)
            first = None
            before = bindings.variables | variables(goal[0])
            bindings = self._advance(goal, remaining, bindings, wanted)
            widens = any(
                isinstance(c, Pattern) and not all(map(bindings.binds, c.arguments))
                for c, _ in remaining
            )
            if widens and bindings.variables != before:
                bindings = bindings.distinct()
        return bindings

    def trace(
        self, goals: Sequence[Goal], bindings: Bindings
    ) -> Iterator[tuple[Condition, Bindings]]:
        """The bindings after each goal, as near to the written order as the variables allow."""
        remaining = list(goals)
        everything = variables(*(condition for condition, _ in goals)) | bindings.variables
        while remaining and bindings.height:
            ranks = [max(self._rank(c, remaining, bindings), _FOLLOW) for c, _ in remaining]
            goal = remaining.pop(ranks.index(min(ranks)))
            bindings = self._advance(goal, remaining, bindings, everything)
            yield goal[0], bindings

    def _advance(
        self, goal: Goal, remaining: list[Goal], bindings: Bindings, wanted: Collection[Variable]
    ) -> Bindings:
        condition, graph = goal
        needed = {*wanted, *variables(*(condition for condition, _ in remaining))}
        if isinstance(condition, Pattern):
            rows, new = match_pattern(condition, graph, bindings, self.limit)
        elif isinstance(condition, OneOf):
            rows, new = match_one_of(condition, bindings, self.limit)
        elif condition.builtin in TESTS:
            rows, new = np.flatnonzero(TESTS[condition.builtin](bindings, *condition.arguments)), {}
        else:
            return self._compute(goal, condition, remaining, bindings, needed)
        return bindings.extend(rows, needed, new)

    def _compute(
        self,
        goal: Goal,
        condition: Call,
        remaining: list[Goal],
        bindings: Bindings,
        needed: set[Variable],
    ) -> Bindings:
        unbound = [a for a in condition.arguments if not bindings.binds(a)]
        keys = _matched_variables(remaining).intersection(unbound)
        if keys or len(set(unbound)) < len(unbound):
            # The facts have the last word on how a value is spelled, so ask again once they had it.
            remaining.append(goal)
            needed |= variables(condition)
        computed = call(condition, self.builtins[condition.builtin], bindings, needed)
        for key in keys if computed.height else ():
            if (respelled := respell(computed, key)) is None:
                pattern = next(g for g in remaining if key in _matched_variables([g]))
                remaining.remove(pattern)
                return self._advance(pattern, remaining, bindings, needed)
            computed = respelled
        return computed

    def _choose(self, goals: list[Goal], bindings: Bindings) -> int:
        if len(goals) == 1:
            return 0
        ranks = [self._rank(condition, goals, bindings) for condition, _ in goals]
        best = min(ranks)
        tied = [index for index, rank in enumerate(ranks) if rank == best]
        if len(tied) > 1 and best == _CROSS:
            return min(tied, key=lambda index: estimate(*goals[index]))
        if len(tied) > 1 and best == _FOLLOW:
            return min(tied, key=lambda index: self._fan_out(goals[index], bindings))
        return tied[0]

    def _rank(self, condition: Condition, goals: list[Goal], bindings: Bindings) -> int:
        bound = [bindings.binds(argument) for argument in condition.arguments]
        if isinstance(condition, Call):
            if all(bound):
                return _TEST
            if condition.builtin in TESTS or not self.builtins[condition.builtin].can_run(bound):
                return _NOT_READY
            outputs = variables(condition) - bindings.variables
            return _COMPUTE_KEY if outputs & _matched_variables(goals) else _COMPUTE
        if all(bound):
            return _CHECK
        return _FOLLOW if variables(condition) & bindings.variables else _CROSS

    def _fan_out(self, goal: Goal, bindings: Bindings) -> float:
        """How many rows a pattern would give, by a sample. With few rows, go by its subject."""
        pattern, graph = goal
        assert isinstance(pattern, Pattern)
        if bindings.height < _WORTH_SAMPLING:
            return not bindings.binds(pattern.subject)
        sample = bindings.extend(
            np.arange(_SAMPLE) * (bindings.height // _SAMPLE), variables(pattern)
        )
        try:
            return len(match_pattern(pattern, graph, sample, self.limit)[0])
        except TooManyMatchesError:
            return self.limit


def estimate(condition: Condition, graph: Graph) -> float:
    """Roughly how many matches a condition has on its own. Zero is exact."""
    match condition:
        case OneOf(_, terms):
            return len(terms)
        case Pattern(subject, str(predicate), object):
            size = graph.size(predicate, object if isinstance(object, str) else None)
            if isinstance(subject, str):
                return min(size, 1)
            return size / 100 if isinstance(object, str) and predicate != RDF.type else size
    return graph.size()


def _matched_variables(goals: list[Goal]) -> set[Variable]:
    return variables(*(condition for condition, _ in goals if not isinstance(condition, Call)))
