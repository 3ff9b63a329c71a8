"""A set of rules as an automaton over paths, which is what gives alternatives and recursion.

A *segment* is one rule: a path from one state to another. The states other than `START` and `END`
are *junctions*, and each becomes a helper property. `END` is the mined property itself.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from mgsm_mining.traversal.graph import Graph
from mgsm_mining.traversal.paths import NO_PAIRS, Pairs, Path, distinct, traverse
from mgsm_mining.traversal.walks import Walks

START, END = -1, -2
"""A junction is numbered as the class of its nodes."""
_UNLIMITED = 2**62


@dataclass(frozen=True, order=True)
class Segment:
    source: int
    path: Path
    target: int

    def typed(self, position: int, class_: int) -> "Segment":
        return Segment(self.source, self.path.typed(position, class_), self.target)


Automaton = Mapping[Segment, Walks]
"""Each segment, with the stretches of the examples' walks that run along it."""


def reach(
    follow: Callable[[Pairs, Path], Pairs],
    segments: Collection[Segment],
    start: Mapping[int, Pairs],
) -> dict[int, Pairs]:
    """All that each state holds, given what some hold at the start."""
    held = defaultdict(lambda: NO_PAIRS, start)
    newest = dict(start)
    while newest:
        found = defaultdict(list)
        for segment in segments:
            if segment.source in newest:
                found[segment.target].append(follow(newest[segment.source], segment.path))
        newest = {}
        for state, parts in found.items():
            new = np.setdiff1d(distinct(np.concatenate(parts)), held[state], assume_unique=True)
            if len(new):
                newest[state], held[state] = new, np.sort(np.concatenate([held[state], new]))
    return held


def answers(graph: Graph, segments: Collection[Segment], start: Pairs) -> Pairs:
    return reach(partial(traverse, graph, limit=_UNLIMITED), segments, {START: start})[END]


def answers_through(
    graph: Graph, segments: Collection[Segment], segment: Segment, start: Pairs
) -> Pairs:
    """The answers that one segment takes part in."""
    follow = partial(traverse, graph, limit=_UNLIMITED)
    before = reach(follow, segments, {START: start})[segment.source]
    return reach(follow, segments, {segment.target: follow(before, segment.path)})[END]


def assembled(graph: Graph, parts: Collection[tuple[Segment, Walks]]) -> Automaton:
    """Some segments, of which one that another includes hands its walks to that one."""
    automaton: dict[Segment, Walks] = {}
    # Classes are numbered from general to specific, so a segment follows those that include it.
    for segment, walks in sorted(parts, key=lambda part: part[0]):
        wider = next((other for other in automaton if _includes(graph, other, segment)), segment)
        automaton[wider] = np.concatenate([automaton.get(wider, walks[:0]), walks])
    return automaton


def size(segments: Collection[Segment]) -> int:
    """How much there is to read: the rules, and their steps."""
    return sum(1 + len(segment.path.steps) for segment in segments)


def _includes(graph: Graph, one: Segment, other: Segment) -> bool:
    shapes = {(segment.source, segment.path.steps, segment.target) for segment in (one, other)}
    return len(shapes) == 1 and all(map(graph.includes, one.path.classes, other.path.classes))
