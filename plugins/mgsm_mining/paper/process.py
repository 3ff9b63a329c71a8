"""A graph as a Markov decision process (section 3.1): a state is a node, an action an edge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Process:
    """States and actions are numbered from 0, and the actions of one state are consecutive."""

    nodes: Integers
    """The graph's node for each state."""
    edges: Integers
    """The graph's edge for each action."""
    origins: Integers
    """The state in which each action is offered."""
    outcomes: Integers
    """The state to which each action leads."""
    first_actions: Integers
    start: int
    target: int
    distance: int
    """The length of the shortest path, which is the reward's optimum. The agent never sees it."""

    def actions(self, state: int) -> range:
        """Formula (5): the state's forward and inverse actions."""
        return range(self.first_actions[state], self.first_actions[state + 1])

    def without_loops(self, walk: Sequence[int]) -> tuple[int, ...]:
        """The actions of a walk from the start, less those between two visits to a state."""
        path: list[int] = []
        states = [self.start]
        for action in walk:
            if (state := int(self.outcomes[action])) in states:
                kept = states.index(state)
                del path[kept:], states[kept + 1 :]
            else:
                path.append(action)
                states.append(state)
        return tuple(path)


def between(
    tails: Integers,
    heads: Integers,
    is_open: NDArray[np.bool_],
    start: int,
    target: int,
    max_length: int,
    detour: int = 2,
) -> Process | None:
    """The process on the open edges from ``tails`` to ``heads``, which must include their inverses.

    A random walk in a whole CAD file hardly ever meets the target. So this keeps the nodes of the
    paths that are at most ``detour`` steps longer than the shortest. It is None if even the
    shortest is longer than ``max_length``.
    """
    size = max(tails.max(initial=0), start, target) + 1
    from_start, to_target = (
        _distances(tails[is_open], heads[is_open], end, size, max_length) for end in (start, target)
    )
    if (distance := int(from_start[target])) > max_length:
        return None
    kept = from_start + to_target <= min(distance + detour, max_length)
    edges = np.flatnonzero(is_open & kept[tails] & kept[heads] & (tails != heads))
    while True:
        is_dead_end = np.bincount(tails[edges], minlength=size) == 1
        is_dead_end[[start, target]] = False
        if not is_dead_end.any():
            break
        edges = edges[~(is_dead_end[tails[edges]] | is_dead_end[heads[edges]])]
    edges = edges[np.argsort(tails[edges], kind="stable")]
    nodes, origins = np.unique(tails[edges], return_inverse=True)
    return Process(
        nodes,
        edges,
        origins,
        outcomes=np.searchsorted(nodes, heads[edges]),
        first_actions=np.searchsorted(origins, np.arange(len(nodes) + 1)),
        start=int(np.searchsorted(nodes, start)),
        target=int(np.searchsorted(nodes, target)),
        distance=distance,
    )


def _distances(tails: Integers, heads: Integers, node: int, size: int, limit: int) -> Integers:
    """Steps from a node to every other; ``limit + 1`` stands for all that are further."""
    distances = np.full(size, limit + 1)
    distances[node] = 0
    for steps in range(limit):
        reached = heads[distances[tails] == steps]
        distances[reached] = np.minimum(distances[reached], steps + 1)
    return distances
