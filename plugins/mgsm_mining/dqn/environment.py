"""The search for one more rule, as a Markov decision process.

A state is the path so far, a move adds a step, and the reward is the quality of the resulting rule
on the examples that no rule explains yet.
"""

from dataclasses import dataclass

import numpy as np

from mgsm_mining.induction.fitting import fit
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.traversal.graph import Mask
from mgsm_mining.traversal.paths import (
    NO_PAIRS,
    HubError,
    Pairs,
    Steps,
    advance,
    distinct,
    pack,
    unpack,
)

# Classes can rescue an imprecise path, but hardly one below this, and fitting them is slow.
_WORTH_FITTING = 0.1
_WORTH_PROPOSING = 1 / 3
_TRUSTED = 0.75
"""A rule's answers count as explained from this confidence, which allows for wrong examples."""
_PAIRS_PER_EFFORT = 1_000
_FITTING_EFFORT = 20


@dataclass(frozen=True, eq=False)
class State:
    steps: Steps
    pairs: Pairs
    """Where the path has taken each subject."""
    visited: Pairs


class Environment:
    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self.unexplained = scorer.examples
        self.found: dict[Steps, None] = {}
        """The paths that may add something to the rules before them, in order."""
        self.effort = 0.0
        """The work done, in moves of ordinary size. Unlike time, it is the same in every run."""
        self._known = NO_PAIRS
        self._object_kinds = np.zeros(scorer.graph.membership.shape[1], np.bool_)
        self._object_kinds[scorer.graph.kinds[unpack(scorer.examples)[1]]] = True

    def start(self) -> State:
        """The empty path, at the subjects that still lack an object."""
        subjects = distinct(unpack(self.unexplained)[0])
        pairs = pack(subjects, subjects)
        return State((), pairs, pairs)

    def share_unexplained(self) -> float:
        """Of the subjects, each counting by the share of its objects that it lacks."""
        scorer = self.scorer
        subjects = scorer.subjects.searchsorted(unpack(self.unexplained)[0])
        return float((1 / scorer.object_counts[subjects]).sum()) / len(scorer.subjects)

    def move(self, state: State, step: int) -> tuple[State, float]:
        """Evaluates one rule. A good one takes its answers out of `unexplained`."""
        steps = (*state.steps, step)
        self.scorer.count(steps)
        try:
            reached = advance(self.scorer.graph, state.pairs, step, limit=self.scorer.limit)
        except HubError:
            reached = NO_PAIRS
        self.effort += 1 + (len(state.visited) + len(reached)) / _PAIRS_PER_EFFORT
        # Going back to a node leads only where a shorter path does.
        pairs = reached[~_among(reached, state.visited)]
        visited = np.sort(np.concatenate([state.visited, pairs]), kind="stable")
        return State(steps, pairs, visited), self._reward(steps, reached)

    def _reward(self, steps: Steps, reached: Pairs) -> float:
        """Confidence, times a factor from ½ to 1 for coverage: a rare rule is still wanted."""
        scorer = self.scorer
        if not _among(self.unexplained, reached).any():
            return 0
        alike = reached[self._object_kinds[scorer.graph.kinds[unpack(reached)[1]]]]
        if (promise := scorer.confidence(alike)) < _WORTH_FITTING:
            return 0
        self.effort += _FITTING_EFFORT * (1 + len(reached) / _PAIRS_PER_EFFORT)
        rule = fit(scorer, steps, self._known)
        if rule or promise >= _WORTH_PROPOSING:
            self.found[steps] = None
        if not rule:
            return 0
        answers = scorer.answers(rule.path)
        assert answers is not None
        explained = _among(self.unexplained, answers)
        confidence = scorer.confidence(answers)
        if confidence >= _TRUSTED:
            self.unexplained = self.unexplained[~explained]
            self._known = distinct(np.concatenate([self._known, answers]))
        return confidence * (1 + float(explained.mean())) / 2


def _among(pairs: Pairs, others: Pairs) -> Mask:
    return others.searchsorted(pairs, "right") > others.searchsorted(pairs)
