"""The choice, among the paths that a method proposes, of a few that explain the examples."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from mgsm_mining.induction import automata
from mgsm_mining.induction.automata import Automaton, Segment
from mgsm_mining.induction.conjecturing import Conjecture, conjectures
from mgsm_mining.induction.fitting import Fit, fit
from mgsm_mining.induction.generalising import as_rules, generalised
from mgsm_mining.induction.guarding import with_ordered_loops
from mgsm_mining.induction.judging import Judge
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.traversal.graph import inverse
from mgsm_mining.traversal.paths import (
    HubError,
    Pairs,
    Path,
    Steps,
    distinct,
    pack,
    subjects_of,
    traverse,
)
from mgsm_mining.traversal.trails import connections

_DISCOUNT = 0.5
"""A path must explain twice as much to be preferred to one that is a step shorter."""
_MOST_PATHS = 12
_MOST_DETOURED = 200
_DETOURS = 3
_DOUBTFUL_CAUTION = 0.5
"""A doubtful rule may give two wrong answers for each right one."""
_LEAST_EXPLAINED = 0.25
"""The share of the subjects below which what is explained passes for coincidence."""


@dataclass(frozen=True)
class RuleSet:
    """A generalised cover of the examples, and doubtful paths for what it leaves."""

    cover: Sequence[Segment] = ()
    doubtful: Sequence[Segment] = ()
    conjectures: Sequence[Conjecture] = ()

    def answers(self, scorer: Scorer) -> dict[Segment, Pairs]:
        """The answers that each rule takes part in. A doubtful rule has only those that it adds."""
        graph, start = scorer.graph, scorer.start
        known = automata.answers(graph, self.cover, start)
        return {s: automata.answers_through(graph, self.cover, s, start) for s in self.cover} | {
            s: np.setdiff1d(automata.answers(graph, [s], start), known) for s in self.doubtful
        }


def learn(scorer: Scorer, candidates: Iterable[Steps]) -> RuleSet:
    """The rules that explain the examples. There are none if they would explain too few."""
    paths, judge = sorted(set(candidates)), Judge(scorer)
    cover = _confident(judge, paths)
    known = judge.answers(cover)

    def with_doubtful(fits: Sequence[Fit]) -> Pairs:
        return distinct(np.concatenate([known, judge.answers(as_rules(judge, fits))]))

    fits = _cover(scorer, paths, with_doubtful, _DOUBTFUL_CAUTION)
    fits = [fit for fit in fits if len(distinct(fit.walks[:, 0])) > 1]
    explained, subjects = len(subjects_of(scorer.right(with_doubtful(fits)))), len(scorer.subjects)
    if explained < max(min(2, subjects), _LEAST_EXPLAINED * subjects):
        return RuleSet()
    doubtful = [segment for segment in as_rules(judge, fits) if segment not in cover]
    guesses = list(conjectures(judge, cover))
    return RuleSet(list(guesses[0].automaton if guesses else cover), doubtful, guesses)


def _confident(judge: Judge, paths: Sequence[Steps]) -> Automaton:
    scorer = judge.scorer
    automaton_of = cache(partial(generalised, judge))

    def answers_of(fits: Sequence[Fit]) -> Pairs:
        return judge.answers(automaton_of(tuple(fits)))

    fits = tuple(_cover(scorer, paths, answers_of))
    detours = {steps for fit in fits for steps in _detours(scorer, fit.path, answers_of(fits))}
    fits = tuple(_cover(scorer, sorted(detours), answers_of, chosen=fits))
    # An early choice may be one that the later ones, once generalised, do better without.
    for doubted in sorted(fits, key=lambda fit: -len(fit.path.steps)):
        rest = tuple(fit for fit in fits if fit is not doubted)
        if judge.standing(automaton_of(rest)) > judge.standing(automaton_of(fits)):
            fits = rest
    return with_ordered_loops(judge, automaton_of(fits))


def _cover(
    scorer: Scorer,
    paths: Sequence[Steps],
    answers_of: Callable[[Sequence[Fit]], Pairs],
    caution: float = 1,
    chosen: Sequence[Fit] = (),
) -> list[Fit]:
    """Greedy, and lazy: a path's worth only falls as others are chosen, so few are tried again."""
    known = answers_of(chosen)
    queue = sorted((-len(scorer.subjects) * _DISCOUNT ** len(steps), steps) for steps in paths)
    while queue and len(chosen) < _MOST_PATHS and len(scorer.right(known)) < len(scorer.examples):
        _, steps = heapq.heappop(queue)
        if best := fit(scorer, steps, known, caution):
            entry = (-best.gain * _DISCOUNT ** len(steps), steps)
            if not queue or entry <= queue[0]:
                wider = answers_of([*chosen, best])
                if scorer.merit(wider, caution) <= scorer.merit(known, caution):
                    continue
                chosen, known = [*chosen, best], wider
            heapq.heappush(queue, entry)
    return list(chosen)


def _detours(scorer: Scorer, path: Path, known: Pairs) -> Iterator[Steps]:
    """A path with a step or two put in, where that reaches examples that are not ``known``.

    This finds the loop in a path that is too long to be proposed with its loop unrolled.
    """
    graph, steps = scorer.graph, path.steps
    unexplained = np.setdiff1d(scorer.examples, known, assume_unique=True)[:_MOST_DETOURED]
    start = pack(subjects_of(unexplained), subjects_of(unexplained))
    for position in range(1, len(steps)):
        back = Path.untyped(tuple(map(inverse, reversed(steps[position:]))))
        with suppress(HubError):
            origins = traverse(graph, start, path.between(0, position), scorer.limit)
            goals = traverse(graph, unexplained, back, scorer.limit)
            for length in 1, 2:
                for detour in connections(graph, origins, goals, length)[:_DETOURS]:
                    yield (*steps[:position], *detour, *steps[position:])
