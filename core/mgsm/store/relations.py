"""The facts of one predicate, as the rule engine and the slicer look them up."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import filterfalse
from typing import Protocol

import numpy as np

from mgsm.namespaces import RDF
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.runs import Mask, Rows, Run, concatenate, distinct, pack, unpack
from mgsm.store.segment import Segment, Summary, namespaces_of

# Opening a segment costs about as much as finding the namespaces of this many keys.
_KEYS_PER_SEGMENT = 2000
_FEW_SEGMENTS = 8


class Relation(Protocol):
    """A set of (subject, object) pairs. A lookup gives each match with the row of its key."""

    def all(self) -> Run: ...
    def objects_of(self, subjects: Ids, limit: int | None = None) -> tuple[Rows, Ids]: ...
    def subjects_of(self, objects: Ids, limit: int | None = None) -> tuple[Rows, Ids]: ...
    def holds(self, subjects: Ids, objects: Ids) -> Mask: ...


class StoredRelation:
    """Pairs from segments, which are opened only if they can match, and pairs added since."""

    def __init__(self, predicate: str, segments: Iterable[Segment], dictionary: Dictionary) -> None:
        self._predicate = predicate
        self._dictionary = dictionary
        self._unopened = list(segments)
        self._unopened_size = self._size_of(self._unopened)
        self._opened: dict[str, set[str]] = {"subject": set(), "object": set()}
        self._runs: list[Run] = []
        self.has_grown = False

    def __len__(self) -> int:
        """At most this many pairs: segments may repeat one another."""
        return self._unopened_size + sum(map(len, self._runs))

    def all(self) -> Run:
        self._open(lambda _: True)
        self._runs = [Run.union(self._runs)]
        return self._runs[0]

    def objects_of(self, subjects: Ids, limit: int | None = None) -> tuple[Rows, Ids]:
        self._open_for(subjects, "subject")
        return concatenate(run.lookup(subjects, limit) for run in self._runs)

    def subjects_of(self, objects: Ids, limit: int | None = None) -> tuple[Rows, Ids]:
        if self._predicate == RDF.type and self._unopened:
            classes = set(self._dictionary.decode(distinct(objects)))
            self._open(lambda summary: not classes.isdisjoint(summary.classes))
        else:
            self._open_for(objects, "object")
        return concatenate(run.inverse.lookup(objects, limit) for run in self._runs)

    def holds(self, subjects: Ids, objects: Ids) -> Mask:
        self._open_for(subjects, "subject")
        pairs = pack(subjects, objects)
        found = np.zeros(len(pairs), np.bool_)
        for run in self._runs:
            found |= run.contains(pairs)
        return found

    def new(self, run: Run) -> Run:
        """Those of the pairs that are not here."""
        self._open_for(unpack(run.pairs)[0], "subject")
        return reduce(Run.without, self._runs, run)

    def add(self, run: Run) -> Run:
        """Add pairs, and return those that are new."""
        self.has_grown = True
        self._open_for(unpack(run.pairs)[0], "subject")
        return self._include(run)

    def _include(self, run: Run) -> Run:
        if len(run := reduce(Run.without, self._runs, run)):
            self._runs.append(run)
        # Runs shrink geometrically, so there are few, and each pair is merged a few times at most.
        while len(self._runs) > 2 and len(self._runs[-2]) < 3 * len(self._runs[-1]):
            pairs = np.concatenate([self._runs.pop().pairs, self._runs.pop().pairs])
            pairs.sort(kind="stable")
            self._runs.append(Run(pairs))
        return run

    def _open_for(self, keys: Ids, position: str) -> None:
        if not self._unopened or not len(keys):
            return
        if self._is_cheaper_to_open_all(len(keys)):
            self._open(lambda _: True)
        elif new := namespaces_of(self._dictionary.decode(distinct(keys))) - self._opened[position]:
            self._open(lambda summary: summary.may_hold(new, position))
            self._opened[position] |= new

    def _is_cheaper_to_open_all(self, keys: int) -> bool:
        if keys <= _KEYS_PER_SEGMENT * (len(self._unopened) - _FEW_SEGMENTS):
            return False
        closed = sum(not segment.is_open for segment in self._unopened)
        return keys > _KEYS_PER_SEGMENT * closed and len(self._unopened) - closed < _FEW_SEGMENTS

    def _size_of(self, segments: list[Segment]) -> int:
        return sum(segment.summary.predicates[self._predicate] for segment in segments)

    def _open(self, wanted: Callable[[Summary], bool]) -> None:
        opened = [segment for segment in self._unopened if wanted(segment.summary)]
        runs = [s.run(self._predicate) for s in opened if self._predicate not in s.summary.pairs]
        if listed := [pair for s in opened for pair in s.summary.pairs.get(self._predicate, ())]:
            runs.append(Run.of(*(self._dictionary.ids(*end) for end in zip(*listed, strict=True))))
        self._unopened = list(filterfalse(set(opened).__contains__, self._unopened))
        self._unopened_size -= self._size_of(opened)
        for run in sorted(runs, key=len, reverse=True) if len(runs) < 4 else [Run.union(runs)]:
            self._include(run)
