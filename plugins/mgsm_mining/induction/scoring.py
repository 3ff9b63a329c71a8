"""How well a rule's answers agree with the examples.

The examples list every object of each of their subjects, and say nothing of other subjects: the
partial completeness assumption (PCA). So only answers for those subjects can be right or wrong.
"""

from dataclasses import dataclass

import numpy as np

from mgsm_mining.traversal.graph import Graph, Ids
from mgsm_mining.traversal.paths import (
    HubError,
    Pairs,
    Path,
    Steps,
    distinct,
    pack,
    traverse,
    unpack,
)


@dataclass(frozen=True)
class Score:
    support: int = 0
    """The answers that are examples."""
    answers: int = 0
    """All the answers for the examples' subjects."""
    examples: int = 0

    @property
    def confidence(self) -> float:
        """PCA confidence."""
        return self.support / max(self.answers, 1)

    @property
    def coverage(self) -> float:
        return self.support / max(self.examples, 1)


class Scorer:
    """Scores rules against one set of examples, and counts the paths that it has evaluated."""

    def __init__(self, graph: Graph, subjects: Ids, objects: Ids) -> None:
        self.graph = graph
        self.examples: Pairs = distinct(pack(subjects, objects))
        self.subjects, self.object_counts = np.unique(unpack(self.examples)[0], return_counts=True)
        self.start: Pairs = pack(self.subjects, self.subjects)
        """Each subject with itself: where every path begins."""
        self.limit = 20_000 + 100 * len(self.examples)
        """A path that crosses more edges than this in one step is given up as running via a hub."""
        self._answers: dict[Path, Pairs | None] = {}
        self._evaluated: set[Steps] = set()

    @property
    def evaluations(self) -> int:
        """How many different sequences of steps have been evaluated, however they were typed."""
        return len(self._evaluated)

    def count(self, steps: Steps) -> None:
        """Counts a sequence of steps that a method followed by itself."""
        self._evaluated.add(steps)

    def answers(self, path: Path) -> Pairs | None:
        """What a path gives for the examples' subjects, or None if it runs via a hub."""
        if path not in self._answers:
            self.count(path.steps)
            try:
                self._answers[path] = traverse(self.graph, self.start, path, self.limit)
            except HubError:
                self._answers[path] = None
        return self._answers[path]

    def score(self, path: Path) -> Score:
        answers = self.answers(path)
        return Score(examples=len(self.examples)) if answers is None else self.score_of(answers)

    def score_of(self, answers: Pairs) -> Score:
        return Score(len(self.right(answers)), len(answers), len(self.examples))

    def right(self, answers: Pairs) -> Pairs:
        return np.intersect1d(answers, self.examples, assume_unique=True)

    def merit(self, answers: Pairs, caution: float = 1.0) -> float:
        """Roughly the number of subjects that are answered rightly, less those answered wrongly.

        Each subject counts for at most one either way, so that neither a subject with a hundred
        objects nor a wrong example can outvote the rest. ``caution`` weighs the wrong answers.
        """
        right = self._by_subject(self.right(answers))
        wrong = self._by_subject(answers) - right
        return float(((right - caution * wrong) / np.maximum(self.object_counts, wrong)).sum())

    def confidence(self, answers: Pairs) -> float:
        """PCA confidence with every answered subject given the same weight, as in `merit`."""
        right, given = self._by_subject(self.right(answers)), self._by_subject(answers)
        return float((right[given > 0] / given[given > 0]).mean()) if len(answers) else 0.0

    def _by_subject(self, pairs: Pairs) -> Ids:
        return np.bincount(self.subjects.searchsorted(pairs >> 32), minlength=len(self.subjects))
