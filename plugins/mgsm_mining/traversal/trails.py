"""Trails that grow from two sides, and the sequences of steps at which they meet.

A trail's *spread* is the product of the fan-outs along it. Only the trails of least spread are
grown, which keeps them out of hubs without a fixed limit on a node's degree.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mgsm_mining.traversal.graph import Graph, Ids
from mgsm_mining.traversal.paths import Pairs, Steps, distinct, pack, unpack
from mgsm_mining.traversal.walks import Walks, are_simple, matches

_TRAILS = 60_000
"""How many trails a side may hold."""
_MEETINGS = 12
"""How many of one subject's trails may meet the other side at one node."""


@dataclass(frozen=True)
class _Trails:
    subjects: Ids
    nodes: Ids
    steps: Ids
    spread: NDArray[np.float64]

    @classmethod
    def starting(cls, pairs: Pairs) -> "_Trails":
        subjects, nodes = unpack(pairs)
        return cls(subjects, nodes[:, None], np.empty((len(nodes), 0), int), np.ones(len(nodes)))

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, rows: NDArray[np.int64 | np.bool_]) -> "_Trails":
        return _Trails(self.subjects[rows], self.nodes[rows], self.steps[rows], self.spread[rows])

    @property
    def tips(self) -> Ids:
        return pack(self.subjects, self.nodes[:, -1])


def connections(
    graph: Graph,
    origins: Pairs,
    goals: Pairs,
    length: int,
    count: Callable[[Steps], None] | None = None,
) -> list[Steps]:
    """Sequences of steps that lead from a subject's origin to its goal, the most promising first.

    ``count`` is told of each sequence that is followed on the way.
    """
    out, back = _Trails.starting(origins), _Trails.starting(goals)
    for _ in range(length):
        if _burden(graph, out) <= _burden(graph, back):
            out = grown = _grown(graph, out)
        else:
            back = grown = _grown(graph, back)
        if count:
            for followed in _distinct_rows(grown.steps)[0]:
                count(followed)
    out, back = (side[_within(side.tips, side.spread, 1, _MEETINGS)] for side in (out, back))
    left, right = matches(out.tips, back.tips)
    nodes = np.column_stack([out.nodes[left, :-1], back.nodes[right, ::-1]])
    steps = np.column_stack([out.steps[left], back.steps[right, ::-1] ^ 1])
    simple = are_simple(nodes)
    return _ranked(graph, nodes[simple], steps[simple])


def connections_from(
    graph: Graph, origins: Pairs, class_: int, length: int
) -> Iterator[tuple[Steps, Walks]]:
    """As `connections`, with any node of a class for a goal, and each with its walks."""
    trails = _Trails.starting(origins)
    for _ in range(length):
        trails = _grown(graph, trails)
    trails = trails[graph.is_a(trails.nodes[:, -1], class_)]
    paths, path_of = _distinct_rows(trails.steps)
    # An origin has one vote for each path, and it counts the less the more that path spreads.
    votes = np.bincount(path_of, trails.spread**-1.5, minlength=len(paths))
    return ((paths[p], trails.nodes[path_of == p]) for p in np.argsort(-votes, kind="stable"))


def _burden(graph: Graph, trails: _Trails) -> int:
    return int(graph.degree(trails.nodes[:, -1]).sum())


def _grown(graph: Graph, trails: _Trails) -> _Trails:
    rows, steps = graph.choices(trails.nodes[:, -1])
    tips = trails.nodes[rows, -1]
    fan_out = graph.fan_out(tips, steps)
    spread = trails.spread[rows] * fan_out
    origins = pack(trails.subjects, trails.nodes[:, 0])
    kept = _within(origins[rows], spread, fan_out, _TRAILS // max(len(distinct(origins)), 1))
    choices, nodes = graph.follow(tips[kept], steps[kept])
    choices = kept[choices]
    before = trails[rows[choices]]
    return _Trails(
        before.subjects,
        np.column_stack([before.nodes, nodes]),
        np.column_stack([before.steps, steps[choices]]),
        spread[choices],
    )[(before.nodes != nodes[:, None]).all(axis=1)]


def _within(groups: Ids, ranks: NDArray[np.float64], sizes: int | Ids, budget: int) -> Ids:
    """The indexes of each group's lowest ranks, for as long as their sizes fit the budget."""
    order = np.lexsort((ranks, groups))
    ordered = np.broadcast_to(sizes, groups.shape)[order]
    total = ordered.cumsum()
    first = groups[order].searchsorted(groups[order])
    return order[np.flatnonzero(total - (total - ordered)[first] <= budget)]


def _ranked(graph: Graph, nodes: Ids, steps: Ids) -> list[Steps]:
    """A path promises more the more pairs it joins, and the less it spreads on the way."""
    if not len(steps):
        return []
    spread = graph.fan_out(nodes[:, :-1], steps).prod(axis=1, dtype=float)
    paths, path_of = _distinct_rows(steps)
    _, pair_of = np.unique(pack(nodes[:, 0], nodes[:, -1]), return_inverse=True)
    once = _within(pack(path_of, pair_of), spread, 1, 1)
    promise = np.bincount(path_of[once], spread[once] ** -0.5)
    return [paths[path] for path in np.argsort(-promise, kind="stable")]


def _distinct_rows(steps: Ids) -> tuple[list[Steps], Ids]:
    """As `numpy.unique` along an axis, which is ten times slower."""
    order = np.lexsort(steps.T[::-1])
    is_new = np.diff(steps[order], axis=0, prepend=-1).any(axis=1)
    numbers = np.empty(len(steps), np.int64)
    numbers[order] = is_new.cumsum() - 1
    return [tuple(row) for row in steps[order[is_new]].tolist()], numbers
