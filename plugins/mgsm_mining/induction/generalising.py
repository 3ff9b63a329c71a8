"""From the paths that the examples show to rules for the cases that they do not.

Nodes of one class, in several paths or in one, become one state. What led to any of them may then
go on as any of them did, which gives alternatives; and a path through two of them gives recursion.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mgsm_mining.induction.automata import END, START, Automaton, Segment, assembled, size
from mgsm_mining.induction.fitting import Fit
from mgsm_mining.induction.guarding import guarded, with_typed_ends
from mgsm_mining.induction.judging import Judge
from mgsm_mining.traversal.graph import ANY, Graph
from mgsm_mining.traversal.walks import Walks


def as_rules(judge: Judge, fits: Sequence[Fit]) -> Automaton:
    """A rule for each path."""
    parts = [(Segment(START, fit.path, END), fit.walks) for fit in fits]
    return with_typed_ends(judge, assembled(judge.graph, parts))


def generalised(judge: Judge, fits: Sequence[Fit]) -> Automaton:
    """Some paths, merged wherever that does no harm, and some good."""
    unguarded = as_rules(judge, fits)
    automaton = guarded(judge, unguarded)

    def appeal(option: tuple[Automaton, Automaton]) -> tuple[float, int, int]:
        return judge.merit(option[1]), judge.welcome(option[1], automaton), -size(option[1])

    while True:
        options = ((each, guarded(judge, each)) for each in _mergers(judge.graph, unguarded))
        better = [option for option in options if _improves(judge, option[1], automaton)]
        if not better:
            return automaton
        unguarded, automaton = max(better, key=appeal)


def inner_classes(graph: Graph, automaton: Automaton) -> Counter[int]:
    """The classes at which segments could be cut, each with the number of such nodes."""
    return Counter(
        class_
        for segment, walks in automaton.items()
        for position in range(1, len(segment.path.steps))
        for class_ in _classes_at(graph, walks, position)
    )


def merged(graph: Graph, automaton: Automaton, class_: int, state: int) -> Automaton:
    """The automaton in which every inner node of a class is one state."""
    parts = []
    for segment, walks in automaton.items():
        path, length = segment.path, len(segment.path.steps)
        cuts = [p for p in range(1, length) if class_ in _classes_at(graph, walks, p)]
        for position in cuts:
            path = path.typed(position, max(class_, path.classes[position]))
        for first, last in pairwise([0, *cuts, length]):
            source = state if first else segment.source
            target = state if last < length else segment.target
            stretch = Segment(source, path.between(first, last), target)
            parts.append((stretch, walks[:, first : last + 1]))
    return assembled(graph, parts)


def _mergers(graph: Graph, automaton: Automaton) -> Iterator[Automaton]:
    last = [_classes_at(graph, walks, -1) for s, walks in automaton.items() if s.target == END]
    for class_, count in sorted(inner_classes(graph, automaton).items()):
        if all(class_ in classes for classes in last):
            yield merged(graph, automaton, class_, END)
        if count > 1:
            yield merged(graph, automaton, class_, class_)


def _improves(judge: Judge, new: Automaton, old: Automaton) -> bool:
    if judge.merit(new) != judge.merit(old):
        return judge.merit(new) > judge.merit(old)
    return (size(new) < size(old) or judge.welcome(new, old) > 0) and judge.is_plausible(new, old)


def _classes_at(graph: Graph, walks: Walks, position: int) -> list[int]:
    """The classes of one node of a segment. Only a node with no other counts as `ANY`."""
    shared = graph.shared_classes(walks[:, position])[1:]
    return [class_ for class_ in shared if not graph.classes[class_].exact] or [ANY]
