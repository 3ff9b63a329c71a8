"""What the examples, and the rest of the graph, say about a set of rules.

A few examples seldom show what a generalisation gets wrong, so other subjects have a say. Rules
that answer the examples in full probably answer those in full too. So a change is welcome if it
answers subjects that had no answer, and suspect if it alters answers that were there.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np

from mgsm_mining.induction.automata import END, START, Segment, reach, size
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.traversal.paths import (
    NO_PAIRS,
    HubError,
    Pairs,
    Path,
    distinct,
    pack,
    subjects_of,
    traverse,
)

_ONLOOKERS = 1_000
"""How many subjects outside the examples are consulted, for each way of starting."""
_COINCIDENCE = 1e-3
"""That all the examples lie in one part of the subjects is chance, unless it is this rare."""
_WRONG_EXAMPLES = 0.2
_REMEMBERED = 512

Rules = Collection[Segment]


class Judge:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self.graph = scorer.graph
        # The sets of rules that are compared differ in a segment or two, and share most work.
        self._answers = lru_cache(_REMEMBERED)(self._find_answers)
        self._start = lru_cache(_REMEMBERED)(self._find_start)
        self._traversed = lru_cache(_REMEMBERED)(self._traverse)

    def answers(self, rules: Rules) -> Pairs:
        """What they give for the examples' subjects: nothing, if they run via a hub."""
        everything = self._everything(rules)
        if everything is None:
            return NO_PAIRS
        return everything[np.isin(everything >> 32, self.scorer.subjects)]

    def merit(self, rules: Rules) -> float:
        """`Scorer.merit`, but that a few subjects may be all wrong, as their examples may be.

        Otherwise the rules that happen to say nothing of a wrong example would always win.
        """
        given = self.answers(rules)
        astray = given[~np.isin(given >> 32, self.scorer.right(given) >> 32)]
        allowance = int(_WRONG_EXAMPLES * len(self.scorer.subjects))
        return round(self.scorer.merit(given) + min(-self.scorer.merit(astray), allowance), 9)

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
        return self.could_be_chance(narrow, share)

    def could_be_chance(self, rules: Rules, share: float) -> bool:
        """Whether all the examples that some rules answer could lie in a share of the subjects."""
        return bool(share ** len(subjects_of(self.answers(rules))) >= _COINCIDENCE)

    def states(self, rules: Rules) -> Mapping[int, Pairs]:
        """What each state holds, for the examples' subjects and others. May raise `HubError`."""
        steps = frozenset(segment.path.steps[0] for segment in rules if segment.source == START)
        return reach(self.follow, rules, {START: self._start(steps)})

    def follow(self, pairs: Pairs, path: Path) -> Pairs:
        return self._traversed(pairs.tobytes(), path)

    def _traverse(self, pairs: bytes, path: Path) -> Pairs:
        limit = self.scorer.limit + 100 * _ONLOOKERS
        return traverse(self.graph, np.frombuffer(pairs, np.int64), path, limit)

    def _everything(self, rules: Rules) -> Pairs | None:
        return self._answers(frozenset(rules))

    def _find_answers(self, rules: Rules) -> Pairs | None:
        try:
            return self.states(rules)[END]
        except HubError:
            return None

    def _find_start(self, steps: frozenset[int]) -> Pairs:
        """The examples' subjects, and an even spread of the nodes that could take a first step."""
        others = (self.graph.sources(step) for step in steps)
        spread = (nodes[:: 1 + len(nodes) // _ONLOOKERS] for nodes in others)
        subjects = distinct(np.concatenate([self.scorer.subjects, *spread]))
        return pack(subjects, subjects)
