"""What the examples, and the rest of the graph, say about a set of rules.

A few examples seldom show what a generalisation gets wrong, so other subjects have a say. Rules
that answer the examples in full probably answer those in full too. So a change is welcome if it
answers subjects that had no answer, and suspect if it alters answers that were there.
"""

from collections.abc import Collection, Mapping

import numpy as np

from mgsm_mining.automata import END, START, Segment, reach, size
from mgsm_mining.graph import Ids
from mgsm_mining.paths import NO_PAIRS, HubError, Pairs, distinct, pack, subjects_of
from mgsm_mining.scoring import Scorer

_ONLOOKERS = 1_000
"""How many subjects outside the examples are consulted, for each way of starting."""
_COINCIDENCE = 1e-3
"""That all the examples lie in one part of the subjects is chance, unless it is this rare."""

Rules = Collection[Segment]


class Judge:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self.graph = scorer.graph
        self._answers: dict[frozenset[Segment], Pairs | None] = {}

    def answers(self, rules: Rules) -> Pairs:
        """What they give for the examples' subjects: nothing, if they run via a hub."""
        everything = self._everything(rules)
        if everything is None:
            return NO_PAIRS
        return everything[np.isin(everything >> 32, self.scorer.subjects)]

    def merit(self, rules: Rules) -> float:
        return round(self.scorer.merit(self.answers(rules)), 9)

    def standing(self, rules: Rules) -> tuple[float, int]:
        """Greater for the better of two: the more merit, and then the less to read."""
        return self.merit(rules), -size(rules)

    def effect(self, wide: Rules, narrow: Rules) -> tuple[int, int]:
        """How many subjects only the wider rules answer, and how many others they give more."""
        more, fewer = self._everything(wide), self._everything(narrow)
        if more is None or fewer is None:
            return 0, int(fewer is not None)
        affected = subjects_of(np.setdiff1d(more, fewer, assume_unique=True))
        altered = int(np.isin(affected, fewer >> 32).sum())
        return len(affected) - altered, altered

    def welcome(self, wide: Rules, narrow: Rules) -> int:
        gained, altered = self.effect(wide, narrow)
        return gained - altered

    def is_plausible(self, wide: Rules, narrow: Rules) -> bool:
        """Whether examples of the wider rules could all have been of the narrower by chance."""
        more, fewer = self._everything(wide), self._everything(narrow)
        if more is None or fewer is None:
            return False
        share = min(len(subjects_of(fewer)) / max(len(subjects_of(more)), 1), 1)
        return bool(share ** len(subjects_of(self.answers(narrow))) >= _COINCIDENCE)

    def states(self, rules: Rules) -> Mapping[int, Pairs]:
        """What each state holds, for the examples' subjects and others. May raise `HubError`."""
        steps = {segment.path.steps[0] for segment in rules if segment.source == START}
        subjects = distinct(np.concatenate([self.scorer.subjects, *map(self._onlookers, steps)]))
        limit = self.scorer.limit + 100 * len(subjects)
        return reach(self.graph, rules, {START: pack(subjects, subjects)}, limit)

    def _everything(self, rules: Rules) -> Pairs | None:
        key = frozenset(rules)
        if key not in self._answers:
            try:
                self._answers[key] = self.states(rules)[END]
            except HubError:
                self._answers[key] = None
        return self._answers[key]

    def _onlookers(self, step: int) -> Ids:
        """The nodes from which a step can be taken, or an even spread of them."""
        nodes = self.graph.sources(step)
        return nodes[:: 1 + len(nodes) // _ONLOOKERS]
