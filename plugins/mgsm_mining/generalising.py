"""From the paths that the examples show to rules for the cases that they do not.

A few examples seldom show what a generalisation gets wrong, so the rest of the graph has a say.
Rules that answer the examples in full probably answer other subjects in full too. So a change is
welcome if it answers subjects that had no answer, and suspect if it alters answers that were there.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from mgsm_mining import automata
from mgsm_mining.automata import END, START, Automaton, Segment, assembled, size
from mgsm_mining.fitting import Fit
from mgsm_mining.graph import ANY, Graph, Ids
from mgsm_mining.paths import NO_PAIRS, HubError, Pairs, distinct, pack, unpack
from mgsm_mining.scoring import Scorer
from mgsm_mining.walks import Walks

_ONLOOKERS = 1_000
"""How many subjects outside the examples are consulted, for each way of starting."""
_COINCIDENCE = 1e-3
"""That all the examples lie in one part of the subjects is chance, unless it is this rare."""


class Generaliser:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._graph = scorer.graph
        self._answers: dict[frozenset[Segment], Pairs | None] = {}

    def __call__(self, fits: Sequence[Fit]) -> Automaton:
        """Types the ends of some paths, and merges the paths wherever that does no harm."""
        plain = self.unmerged(fits)
        automaton = self._guarded(plain)
        while True:
            merged = ((m, self._guarded(m)) for m in _mergers(self._graph, plain))
            better = [(m, guarded) for m, guarded in merged if self._improves(guarded, automaton)]
            if not better:
                return automaton
            plain, automaton = max(better, key=lambda both: self._appeal(both[1], automaton))

    def unmerged(self, fits: Sequence[Fit]) -> Automaton:
        parts = [(Segment(START, fit.path, END), fit.walks) for fit in fits]
        return self._with_typed_ends(assembled(self._graph, parts))

    def answers(self, automaton: Automaton) -> Pairs:
        """What it gives for the examples' subjects."""
        everything = self._everything(automaton)
        if everything is None:
            return NO_PAIRS
        return everything[np.isin(everything >> 32, self._scorer.subjects)]

    def standing(self, automaton: Automaton) -> tuple[float, int]:
        """Greater for the better of two: the more merit, and then the less to read."""
        return round(self._scorer.merit(self.answers(automaton)), 9), -size(automaton)

    def _appeal(self, new: Automaton, old: Automaton) -> tuple[float, int, int]:
        merit, brevity = self.standing(new)
        return merit, self._welcome(new, old), brevity

    def _improves(self, new: Automaton, old: Automaton) -> bool:
        (merit, brevity), (old_merit, old_brevity) = self.standing(new), self.standing(old)
        if merit != old_merit:
            return merit > old_merit
        return (brevity > old_brevity or self._welcome(new, old) > 0) and self._plausible(new, old)

    def _with_typed_ends(self, automaton: Automaton) -> Automaton:
        """The examples cannot show that a rule fires on subjects of the wrong class, so each end
        takes the narrowest class that holds the examples. A subject's may then widen to a class
        that has no members but through its subclasses."""
        graph = self._graph
        subjects, objects = unpack(self._scorer.right(self._right_now(automaton)))
        typed = assembled(
            graph,
            [
                (_narrowed(graph, _narrowed(graph, segment, 0, subjects), -1, objects), walks)
                for segment, walks in automaton.items()
            ],
        )
        for class_ in sorted({segment.path.classes[0] for segment in typed}):
            for wider in _abstract_classes_above(graph, class_):
                widened = assembled(
                    graph,
                    [
                        (s.typed(0, wider) if s.path.classes[0] == class_ else s, walks)
                        for s, walks in typed.items()
                    ],
                )
                if self.standing(widened) >= self.standing(typed) and self._plausible(
                    widened, typed
                ):
                    typed = widened
                    break
        return typed

    def _right_now(self, automaton: Automaton) -> Pairs:
        found = (self._scorer.answers(segment.path) for segment in automaton)
        return distinct(np.concatenate([NO_PAIRS, *(a for a in found if a is not None)]))

    def _guarded(self, automaton: Automaton) -> Automaton:
        """Narrows classes, one at a time, for as long as that helps."""
        while narrower := self._corrected(automaton) or self._made_cautious(automaton):
            automaton = narrower
        return automaton

    def _corrected(self, automaton: Automaton) -> Automaton | None:
        """The narrowing that removes most wrong answers.

        Right answers that go too have no walk to vouch for them, and a path of their own will
        explain them better. A subject with no right answer is left out: its example may be wrong.
        """
        given = self.answers(automaton)
        right = self._scorer.right(given)
        wrong = np.setdiff1d(given[np.isin(given >> 32, right >> 32)], right)

        def removed(narrower: Automaton) -> int:
            return len(np.setdiff1d(wrong, self.answers(narrower), assume_unique=True))

        narrowings = _narrowings(self._graph, automaton, at_junctions=True) if len(wrong) else ()
        return max(
            filter(removed, narrowings),
            key=lambda narrower: (removed(narrower), -self._welcome(automaton, narrower)),
            default=None,
        )

    def _made_cautious(self, automaton: Automaton) -> Automaton | None:
        """The narrowing that takes away the most suspect answers for other subjects."""
        welcome = partial(self._welcome, automaton)
        best = min(_narrowings(self._graph, automaton), key=welcome, default=None)
        return best if best and welcome(best) < 0 else None

    def _welcome(self, wide: Automaton, narrow: Automaton) -> int:
        """The subjects that only the wider answers, less those that the two answer differently."""
        more, fewer = self._everything(wide), self._everything(narrow)
        if more is None or fewer is None:
            return 0 if fewer is None else -1
        affected = distinct(np.setdiff1d(more, fewer, assume_unique=True) >> 32)
        return len(affected) - 2 * int(np.isin(affected, fewer >> 32).sum())

    def _plausible(self, wide: Automaton, narrow: Automaton) -> bool:
        """Whether examples of the wider could all have been of the narrower by chance."""
        more, fewer = self._everything(wide), self._everything(narrow)
        if more is None or fewer is None:
            return False
        share = len(distinct(fewer >> 32)) / max(len(distinct(more >> 32)), 1)
        return bool(min(share, 1) ** len(distinct(self.answers(narrow) >> 32)) >= _COINCIDENCE)

    def _everything(self, automaton: Automaton) -> Pairs | None:
        """The answers for the examples' subjects and for others, or None if they are too many."""
        key = frozenset(automaton)
        if key not in self._answers:
            steps = {segment.path.steps[0] for segment in automaton if segment.source == START}
            subjects = distinct(np.concatenate([self._scorer.subjects, *map(self._others, steps)]))
            limit = self._scorer.limit + 100 * len(subjects)
            try:
                found = automata.answers(self._graph, key, pack(subjects, subjects), limit)
            except HubError:
                found = None
            self._answers[key] = found
        return self._answers[key]

    def _others(self, step: int) -> Ids:
        """Nodes from which a step can be taken: all, or an even spread of them."""
        nodes = self._graph.sources(step)
        return nodes[:: 1 + len(nodes) // _ONLOOKERS]


def _mergers(graph: Graph, automaton: Automaton) -> Iterator[Automaton]:
    """For each class that several nodes share, the automaton in which they are one state."""
    inner = Counter(
        class_
        for segment, walks in automaton.items()
        for position in range(1, len(segment.path.steps))
        for class_ in _classes_at(graph, segment, walks, position)
    )
    last = [set(_classes_at(graph, s, w, -1)) for s, w in automaton.items() if s.target == END]
    for class_, count in sorted(inner.items()):
        if graph.classes[class_].exact:
            continue
        if all(class_ in classes for classes in last):
            yield assembled(graph, list(_cut(graph, automaton, class_, END)))
        if count > 1:
            yield assembled(graph, list(_cut(graph, automaton, class_, class_)))


def _cut(
    graph: Graph, automaton: Automaton, class_: int, state: int
) -> Iterator[tuple[Segment, Walks]]:
    for segment, walks in automaton.items():
        length = len(segment.path.steps)
        cuts = [p for p in range(1, length) if class_ in _classes_at(graph, segment, walks, p)]
        path = segment.path
        for position in cuts:
            path = path.typed(position, max(class_, path.classes[position]))
        for first, last in pairwise([0, *cuts, length]):
            source = state if first else segment.source
            target = state if last < length else segment.target
            yield Segment(source, path.between(first, last), target), walks[:, first : last + 1]


def _classes_at(graph: Graph, segment: Segment, walks: Walks, position: int) -> list[int]:
    """The classes of one node of a segment. Only a node with no other counts as `ANY`."""
    return graph.shared_classes(walks[:, position])[1:] or [ANY]


def _narrowings(graph: Graph, automaton: Automaton, at_junctions: bool = False) -> Iterator[Automaton]:
    """Each way to narrow one inner node: to a class of all its examples, or to each one's own."""
    for segment, walks in automaton.items():
        rest = [(other, its) for other, its in automaton.items() if other != segment]
        first = 0 if at_junctions and segment.source != START else 1
        for position in range(first, len(segment.path.steps)):
            nodes, current = walks[:, position], segment.path.classes[position]
            choices = [[class_] for class_ in graph.shared_classes(nodes)]
            _, rows = np.unique(graph.kinds[nodes], return_index=True)
            own = {graph.shared_classes(nodes[row : row + 1])[-1] for row in rows}
            for classes in [*choices, sorted(own)]:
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
    shared = graph.shared_classes(nodes[graph.is_a(nodes, current)])
    return segment.typed(position, max(current, *(c for c in shared if not graph.classes[c].exact)))


def _abstract_classes_above(graph: Graph, class_: int) -> list[int]:
    """From general to specific, the wider classes that are no node's most specific."""
    inexact = np.array([not class_.exact for class_ in graph.classes])
    numbers = np.arange(len(graph.classes))
    concrete = (graph.membership * (numbers * inexact)[:, None]).max(axis=0)
    return [
        c
        for c in range(1, class_)
        if inexact[c] and c not in concrete and graph.includes(c, class_)
    ]
