"""Typed paths, and what they reach.

A set of *pairs* is a sorted array of ``subject << 32 | node``.
"""

from dataclasses import dataclass

import numpy as np

from mgsm_mining.traversal.graph import ANY, Graph, Ids
from mgsm_mining.traversal.graph import HubError as HubError

Steps = tuple[int, ...]
Pairs = Ids

MAX_STEPS = 8
NO_PAIRS: Pairs = np.empty(0, np.int64)


@dataclass(frozen=True, order=True)
class Path:
    """Steps, and the class of each node along them: one more class than steps."""

    steps: Steps
    classes: tuple[int, ...]

    @classmethod
    def untyped(cls, steps: Steps) -> "Path":
        return cls(steps, (ANY,) * (len(steps) + 1))

    def typed(self, position: int, class_: int) -> "Path":
        """The same, with another class for one node."""
        classes = list(self.classes)
        classes[position] = class_
        return Path(self.steps, tuple(classes))

    def between(self, first: int, last: int) -> "Path":
        """The part from one node to another."""
        return Path(self.steps[first:last], self.classes[first : last + 1])


def pack(subjects: Ids, nodes: Ids) -> Ids:
    return subjects << 32 | nodes


def unpack(pairs: Pairs) -> tuple[Ids, Ids]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def distinct(numbers: Ids) -> Ids:
    """As `numpy.unique`, which hashes, and is slower on arrays as nearly sorted as these."""
    numbers = np.sort(numbers)
    is_new = np.ones(len(numbers), np.bool_)
    is_new[1:] = numbers[1:] != numbers[:-1]
    return numbers[is_new]


def subjects_of(pairs: Pairs) -> Ids:
    return distinct(pairs >> 32)


def advance(graph: Graph, pairs: Pairs, step: int, class_: int = ANY, limit: int = 2**22) -> Pairs:
    """Takes one step from the node of each pair. Raises `HubError` past ``limit`` edges."""
    subjects, nodes = unpack(pairs)
    rows, targets = graph.follow(nodes, step, limit)
    return distinct(pack(subjects[rows], targets)[graph.is_a(targets, class_)])


def traverse(graph: Graph, pairs: Pairs, path: Path, limit: int = 2**22) -> Pairs:
    """Follows a path from the node of each pair, as a rule does: it may visit a node twice."""
    pairs = pairs[graph.is_a(unpack(pairs)[1], path.classes[0])]
    for step, class_ in zip(path.steps, path.classes[1:], strict=True):
        if not len(pairs):
            break
        pairs = advance(graph, pairs, step, class_, limit)
    return pairs
