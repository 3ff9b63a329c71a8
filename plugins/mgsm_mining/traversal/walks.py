"""The walks that join subjects to their own objects: the evidence for a path's classes."""

import numpy as np

from mgsm_mining.traversal.graph import Graph, Ids, Mask, inverse, ranges
from mgsm_mining.traversal.paths import HubError, Pairs, Steps, distinct, pack, unpack

Walks = Ids
"""A row of nodes for each walk."""


def walks_along(graph: Graph, pairs: Pairs, steps: Steps, limit: int) -> Walks:
    """Every walk along some steps from a subject to its object that visits no node twice.

    Both ends grow, the cheaper first, until they meet. Raises `HubError` past ``limit`` walks.
    """
    subjects, objects = unpack(pairs)
    # Each half starts with its subject, so that the two can be matched.
    subjects_once = distinct(subjects)
    halves = [np.column_stack([subjects_once] * 2), np.column_stack([subjects, objects])]
    remaining = list(steps)
    while remaining:
        onward = remaining[0], inverse(remaining[-1])
        costs = [graph.fan_out(h[:, -1], s).sum() for h, s in zip(halves, onward, strict=True)]
        side = int(costs[1] < costs[0])
        if costs[side] > limit:
            raise HubError
        rows, nodes = graph.follow(halves[side][:, -1], onward[side])
        halves[side] = np.column_stack([halves[side][rows], nodes])
        remaining.pop(-side)
    out, back = halves
    left, right = matches(pack(out[:, 0], out[:, -1]), pack(back[:, 0], back[:, -1]), limit)
    walks = np.column_stack([out[left, 1:], back[right, -2:0:-1]])
    return walks[are_simple(walks)]


def matches(left: Ids, right: Ids, limit: int | None = None) -> tuple[Ids, Ids]:
    """The indexes of every two equal numbers, one from each side."""
    order = np.argsort(right, kind="stable")
    start, stop = right[order].searchsorted(left), right[order].searchsorted(left, "right")
    rows, found = ranges(start, stop, limit)
    return rows, order[found]


def are_simple(walks: Walks) -> Mask:
    """Whether each walk visits no node twice, but for ending where it began."""
    simple = np.ones(len(walks), np.bool_)
    for part in walks[:, 1:], walks[:, :-1]:
        simple &= (np.diff(np.sort(part, axis=1), axis=1) != 0).all(axis=1)
    return simple
