"""The classes that a set of rules asks of its subjects, its objects and the nodes between."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from mgsm_mining.induction.automata import START, Automaton, Segment, assembled
from mgsm_mining.induction.judging import Judge
from mgsm_mining.traversal.graph import Class, Graph, Ids
from mgsm_mining.traversal.paths import HubError, unpack

_TOO_FEW = 2
"""So few subjects say little about their class."""


def with_typed_ends(judge: Judge, automaton: Automaton) -> Automaton:
    """Gives each end the narrowest class that holds its examples, and then widens the subject's.

    No example can show that a rule fires on subjects of the wrong class, so caution comes first.
    """
    graph, scorer = judge.graph, judge.scorer
    found = [pairs for s in automaton if (pairs := scorer.answers(s.path)) is not None]
    if not found:
        return automaton
    subjects, objects = unpack(np.concatenate([scorer.right(pairs) for pairs in found]))
    typed = assembled(
        graph,
        [
            (_narrowed(graph, _narrowed(graph, segment, 0, subjects), -1, objects), walks)
            for segment, walks in automaton.items()
        ],
    )
    for class_ in sorted({segment.path.classes[0] for segment in typed}):
        witnesses = np.unique(subjects[graph.is_a(subjects, class_)])
        for wider in _safe_superclasses(graph, class_, len(witnesses) <= _TOO_FEW):
            widened = assembled(
                graph,
                [
                    (segment.typed(0, wider) if segment.path.classes[0] == class_ else segment, w)
                    for segment, w in typed.items()
                ],
            )
            if judge.merit(widened) >= judge.merit(typed) and judge.is_plausible(widened, typed):
                typed = widened
                break
    return typed


def guarded(judge: Judge, automaton: Automaton) -> Automaton:
    """Narrows the classes between the ends, one at a time, for as long as that helps."""
    narrowings = _corrected, _made_cautious, _without_strays
    while narrower := next(filter(None, (narrow(judge, automaton) for narrow in narrowings)), None):
        automaton = narrower
    return automaton


def with_ordered_loops(judge: Judge, automaton: Automaton) -> Automaton:
    """Lets each of a junction's several loops leave only from the nodes that the examples need.

    Merging lets them run in any order. That may do no harm in this graph, and much in the next.
    """
    loops = [segment for segment in automaton if segment.source == segment.target]
    for loop in loops:
        if loop in automaton and sum(other.source == loop.source for other in loops) > 1:
            with suppress(HubError):
                automaton = _with_guarded_loop(judge, automaton, loop)
    return automaton


def _with_guarded_loop(judge: Judge, automaton: Automaton, loop: Segment) -> Automaton:
    graph, walks = judge.graph, automaton[loop]
    rest = [part for part in automaton.items() if part[0] != loop]

    def leaving_from(classes: Iterable[int]) -> Automaton:
        parts = [(loop.typed(0, c), walks[graph.is_a(walks[:, 0], c)]) for c in classes]
        return assembled(graph, rest + parts)

    def narrower(classes: Iterable[int]) -> list[int]:
        named = (class_ for class_ in classes if not graph.classes[class_].exact)
        return [c for c in named if _are_narrower(graph, [c], loop.path.classes[0])]

    classes = narrower(graph.shared_classes(walks[:, 0]))[:1]
    # The loop may explain examples for which no path was chosen, and which so have no walk here.
    held = unpack(judge.states(automaton)[loop.source])[1]
    _, rows = np.unique(graph.kinds[held], return_index=True)
    for class_ in narrower(sorted({graph.narrowest_class(held[[row]]) for row in rows})):
        if judge.merit(leaving_from([*classes, class_])) > judge.merit(leaving_from(classes)):
            classes.append(class_)
    return max(leaving_from(classes), automaton, key=judge.merit) if classes else automaton


def _corrected(judge: Judge, automaton: Automaton) -> Automaton | None:
    """The narrowing that removes most wrong answers.

    Right answers that go too have no walk to vouch for them, and a path of their own will explain
    them better. A subject with no right answer is left out, since its example may be wrong.
    """
    given = judge.answers(automaton)
    right = judge.scorer.right(given)
    wrong = np.setdiff1d(given[np.isin(given >> 32, right >> 32)], right)
    if not len(wrong):
        return None

    def removed(narrower: Automaton) -> int:
        return len(np.setdiff1d(wrong, judge.answers(narrower), assume_unique=True))

    return max(
        filter(removed, _narrowings(judge.graph, automaton, at_junctions=True)),
        key=lambda narrower: (removed(narrower), -judge.welcome(automaton, narrower)),
        default=None,
    )


def _made_cautious(judge: Judge, automaton: Automaton) -> Automaton | None:
    """The narrowing that takes away the most suspect answers for other subjects."""
    welcome = partial(judge.welcome, automaton)
    best = min(_narrowings(judge.graph, automaton, at_junctions=False), key=welcome, default=None)
    return best if best and welcome(best) < 0 else None


def _without_strays(judge: Judge, automaton: Automaton) -> Automaton | None:
    """Shuts out subclasses that no example has, and that take a rule's way without need.

    They do no harm in this graph, but only by luck. In STEP a dimension between two features is a
    subclass of the link from a pattern to its members.
    """
    graph = judge.graph
    for segment, walks in automaton.items():
        for position in range(1, len(segment.path.steps)):
            exact = Class(graph.classes[segment.path.classes[position]].term, exact=True)
            for class_ in graph.shared_classes(walks[:, position]):
                strict = segment.typed(position, class_)
                if graph.classes[class_] != exact or strict == segment:
                    continue
                narrower = {strict if s == segment else s: w for s, w in automaton.items()}
                if not any(judge.effect(automaton, narrower)):
                    with suppress(HubError):
                        held = judge.states(automaton)[segment.source]
                        fewer, more = (judge.follow(held, s.path) for s in (strict, segment))
                        if len(fewer) < len(more):
                            return narrower
    return None


def _narrowings(graph: Graph, automaton: Automaton, at_junctions: bool) -> Iterator[Automaton]:
    """Each way to narrow one node: to a class of all its examples, or to each one's own."""
    for segment, walks in automaton.items():
        rest = [(other, its) for other, its in automaton.items() if other != segment]
        first = 0 if at_junctions and segment.source != START else 1
        for position in range(first, len(segment.path.steps)):
            nodes, current = walks[:, position], segment.path.classes[position]
            _, rows = np.unique(graph.kinds[nodes], return_index=True)
            own = sorted({graph.shared_classes(nodes[row : row + 1])[-1] for row in rows})
            for classes in [*([class_] for class_ in graph.shared_classes(nodes)), own]:
                if _are_narrower(graph, classes, current):
                    parts = [
                        (segment.typed(position, class_), walks[graph.is_a(nodes, class_)])
                        for class_ in classes
                    ]
                    yield assembled(graph, rest + parts)


def _are_narrower(graph: Graph, classes: Iterable[int], than: int) -> bool:
    return all(graph.includes(than, c) and not graph.includes(c, than) for c in classes)


def _narrowed(graph: Graph, segment: Segment, position: int, nodes: Ids) -> Segment:
    current = segment.path.classes[position]
    shared = graph.narrowest_class(nodes[graph.is_a(nodes, current)])
    return segment.typed(position, max(current, shared))


def _safe_superclasses(graph: Graph, class_: int, is_in_doubt: bool) -> list[int]:
    """From general to specific, those that have no members but through their subclasses.

    A class with members of its own is a different sort of thing. It is admitted only for a class
    that is in doubt, and never if it is the top of its hierarchy.
    """
    named = np.array([not each.exact for each in graph.classes])
    most_specific = (graph.membership * (np.arange(len(named)) * named)[:, None]).max(axis=0)
    above = [c for c in range(1, class_) if named[c] and graph.includes(c, class_)]
    return [c for c in above if c not in most_specific or (is_in_doubt and c != above[0])]
