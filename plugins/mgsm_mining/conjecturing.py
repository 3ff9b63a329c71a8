"""A loop that no example shows, but that the rest of the graph points to.

If the examples happen to hold no pattern of holes, the rules stop at every pattern, and its
subject goes unanswered. A loop that gets many such subjects through, and alters next to no other
answer, is worth putting to the user.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from mgsm_mining.automata import END, START, Automaton, Segment
from mgsm_mining.generalising import inner_classes, merged
from mgsm_mining.graph import Graph, Ids
from mgsm_mining.judging import Judge
from mgsm_mining.paths import HubError, Path, distinct, pack, unpack
from mgsm_mining.trails import connections_from

_FEWEST_GAINED = 3
_GAINED_PER_ALTERED = 4
_LOOPS = 10
"""How many loops of each length are tried at a junction."""


@dataclass(frozen=True)
class Conjecture:
    automaton: Automaton
    """The rules, with the junction that the loop needs."""
    loop: Segment
    gained: int
    """How many subjects it answers that had no answer."""


def conjecture(judge: Judge, automaton: Automaton) -> Conjecture | None:
    return max(_conjectures(judge, automaton), key=lambda found: found.gained, default=None)


def _conjectures(judge: Judge, automaton: Automaton) -> Iterator[Conjecture]:
    junctions = {segment.source for segment in automaton} - {START, END}
    for class_ in sorted(junctions or inner_classes(judge.graph, automaton)):
        cut = automaton if junctions else merged(judge.graph, automaton, class_, class_)
        if any(judge.effect(cut, automaton)):
            continue
        with suppress(HubError):
            states = judge.states(cut)
            subjects, nodes = unpack(states[class_])
            stuck = distinct(nodes[~np.isin(subjects, states[END] >> 32)])
            for loop in _loops(judge.graph, stuck, class_):
                wider = [*cut, loop]
                gained, altered = judge.effect(wider, cut)
                if (
                    gained >= max(_FEWEST_GAINED, _GAINED_PER_ALTERED * altered)
                    and judge.merit(wider) >= judge.merit(cut)
                    and judge.is_plausible(wider, cut)
                ):
                    yield Conjecture(cut, loop, gained)


def _loops(graph: Graph, nodes: Ids, class_: int) -> Iterator[Segment]:
    """The short paths by which most of some nodes lead to others of their class."""
    for length in 1, 2:
        found = connections_from(graph, pack(nodes, nodes), class_, length)
        for steps, walks in islice(found, _LOOPS):
            inner = [graph.widest_class(column) for column in walks.T[1:-1]]
            yield Segment(class_, Path(steps, (class_, *inner, class_)), class_)
