"""A loop that no example shows, but that the rest of the graph points to.

If the examples happen to hold no pattern of holes, the rules stop at every pattern. A loop that
gets many subjects past such dead ends, and alters next to no other answer, is probably a rule too.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mgsm_mining.induction.automata import END, START, Automaton, Segment, reach
from mgsm_mining.induction.generalising import inner_classes, merged
from mgsm_mining.induction.judging import Judge
from mgsm_mining.traversal.graph import Graph, Ids
from mgsm_mining.traversal.paths import HubError, Pairs, Path, distinct, pack, subjects_of, unpack
from mgsm_mining.traversal.trails import connections_from

_MOST_CONJECTURES = 3
_FEWEST_GAINED = 3
_GAINED_PER_ALTERED = 4
_DOUBT = 2
"""Counts against a loop as so many altered subjects would, so that a few gains are not enough."""
_LOOPS = 10
"""How many loops of each length are tried at a junction."""


@dataclass(frozen=True)
class Conjecture:
    automaton: Automaton
    """The rules, with the junction that the loop needs."""
    loop: Segment
    gained: int
    """How many subjects it gets past a dead end, to a new answer."""
    altered: int
    """How many subjects it gives a new answer where the rules already had a way."""

    @property
    def confidence(self) -> float:
        """An estimate, since no example bears on the loop."""
        return self.gained / (self.gained + self.altered + _DOUBT)


def conjectures(judge: Judge, automaton: Automaton) -> Iterator[Conjecture]:
    """The surest first. Each one's rules include the loops before it."""
    for _ in range(_MOST_CONJECTURES):
        best = max(_candidates(judge, automaton), key=lambda c: c.confidence, default=None)
        if not best:
            return
        yield best
        no_walks = np.empty((0, len(best.loop.path.classes)), np.int64)
        automaton = {**best.automaton, best.loop: no_walks}


def _candidates(judge: Judge, automaton: Automaton) -> Iterator[Conjecture]:
    junctions = {segment.source for segment in automaton} - {START, END}
    for class_ in sorted(junctions or inner_classes(judge.graph, automaton)):
        cut = automaton if junctions else merged(judge.graph, automaton, class_, class_)
        if not any(judge.effect(cut, automaton)):
            with suppress(HubError):
                yield from _at_junction(judge, cut, class_)


def _at_junction(judge: Judge, automaton: Automaton, junction: int) -> Iterator[Conjecture]:
    states = judge.states(automaton)
    held = states[junction]
    nodes = distinct(unpack(held)[1])
    onward = [judge.follow(pack(nodes, nodes), s.path) for s in automaton if s.source == junction]
    dead_ends = np.setdiff1d(nodes, subjects_of(np.concatenate(onward)), assume_unique=True)
    is_stuck = np.isin(unpack(held)[1], dead_ends)

    def given_more(pairs: Pairs, loop: Segment) -> Ids:
        start = {junction: judge.follow(pairs, loop.path)}
        answers = reach(judge.follow, [*automaton, loop], start)[END]
        return subjects_of(np.setdiff1d(answers, states[END], assume_unique=True))

    for loop in _ways_on(judge.graph, automaton, dead_ends, junction):
        gained = given_more(held[is_stuck], loop)
        if len(gained) < _FEWEST_GAINED:
            continue
        # A way that other nodes have too, and that is wrong for them, is no way out of a dead end.
        altered = given_more(held[~is_stuck], loop.typed(0, junction))
        unaffected = len(np.setdiff1d(subjects_of(states[END]), gained))
        if (
            len(gained) >= _GAINED_PER_ALTERED * len(altered)
            and judge.merit([*automaton, loop]) >= judge.merit(automaton)
            and judge.could_be_chance(automaton, unaffected / (unaffected + len(gained)))
        ):
            yield Conjecture(automaton, loop, len(gained), len(altered))


def _ways_on(graph: Graph, automaton: Automaton, nodes: Ids, junction: int) -> Iterator[Segment]:
    """As in `guarding.with_ordered_loops`, one loop among several is for one sort of node."""
    if not any(segment.source == segment.target == junction for segment in automaton):
        yield from _loops(graph, nodes, junction)
        return
    for kind in np.unique(graph.kinds[nodes]):
        alike = nodes[graph.kinds[nodes] == kind]
        class_ = graph.narrowest_class(alike)
        yield from (loop.typed(0, class_) for loop in _loops(graph, alike, junction))


def _loops(graph: Graph, nodes: Ids, class_: int) -> Iterator[Segment]:
    """The short paths by which most of some nodes lead to others of their class."""
    for length in 1, 2:
        found = connections_from(graph, pack(nodes, nodes), class_, length)
        for steps, walks in islice(found, _LOOPS):
            inner = [graph.shared_classes(column)[-1] for column in walks.T[1:-1]]
            yield Segment(class_, Path(steps, (class_, *inner, class_)), class_)
