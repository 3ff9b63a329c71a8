"""Sets of (subject, object) pairs as sorted runs of 64-bit integers."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

import numpy as np
import numpy.typing as npt

from mgsm.store.dictionary import Ids

Pairs = npt.NDArray[np.uint64]
Rows = npt.NDArray[np.intp]
Mask = npt.NDArray[np.bool_]
Integer = TypeVar("Integer", bound=np.integer)

NO_IDS: Ids = np.zeros(0, np.uint32)
NO_ROWS: Rows = np.zeros(0, np.intp)
NO_PAIRS: Pairs = np.zeros(0, np.uint64)

# From this many keys on, a binary search in random order is dominated by cache misses.
_MANY_KEYS = 4096
_HALF, _NEXT_KEY = np.uint64(32), np.uint64(1 << 32)


class TooManyMatchesError(Exception):
    """A lookup would give more rows than its caller allows."""


def pack(firsts: Ids | Rows, seconds: Ids) -> Pairs:
    pairs = firsts.astype(np.uint64)
    pairs <<= _HALF
    pairs |= seconds
    return pairs


def unpack(pairs: Pairs) -> tuple[Ids, Ids]:
    halves = pairs.view("<u4")
    return halves[1::2], halves[0::2]


def distinct(values: npt.NDArray[Integer]) -> npt.NDArray[Integer]:
    """The values in order, each once. ``np.unique`` hashes, which is many times slower here."""
    ordered = np.sort(values)
    first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered if first.all() else ordered[first]


def factorize(ids: Ids) -> tuple[Ids, Ids]:
    """The distinct numbers in order, and the place of each given one among them."""
    span = int(ids.max(initial=0)) + 1
    if len(ids) * 16 < span:
        unique = distinct(ids)
        return unique, unique.searchsorted(ids).astype(np.uint32)
    used = np.zeros(span, np.bool_)
    used[ids] = True
    unique = np.flatnonzero(used).astype(np.uint32)
    places = np.empty(span, np.uint32)
    places[unique] = np.arange(len(unique), dtype=np.uint32)
    return unique, places[ids]


def concatenate(matches: Iterable[tuple[Rows, Ids]]) -> tuple[Rows, Ids]:
    """The results of several lookups of the same keys, as one."""
    found = [match for match in matches if len(match[0])] or [(NO_ROWS, NO_IDS)]
    if len(found) == 1:
        return found[0]
    return np.concatenate([rows for rows, _ in found]), np.concatenate([ids for _, ids in found])


class Run:
    """An immutable set of pairs, in order. Its indexes are built when they are first needed."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self._searched = 0

    @classmethod
    def of(cls, firsts: Ids, seconds: Ids) -> "Run":
        return cls(distinct(pack(firsts, seconds)))

    @classmethod
    def union(cls, runs: list["Run"]) -> "Run":
        if len(runs) == 1:
            return runs[0]
        return cls(distinct(np.concatenate([NO_PAIRS, *(run.pairs for run in runs)])))

    def __len__(self) -> int:
        return len(self.pairs)

    @cached_property
    def inverse(self) -> "Run":
        firsts, seconds = unpack(self.pairs)
        return Run(np.sort(pack(seconds, firsts)))

    def contains(self, pairs: Pairs, *, ordered: bool = False) -> Mask:
        if not len(self):
            return np.zeros(len(pairs), np.bool_)
        if not ordered and min(len(pairs), len(self) // 16) > _MANY_KEYS:
            order = np.argsort(pairs)
            found = np.empty(len(pairs), np.bool_)
            found[order] = self.contains(pairs[order], ordered=True)
            return found
        nearest = self.pairs.take(self.pairs.searchsorted(pairs), mode="clip")
        return np.equal(nearest, pairs)

    def without(self, other: "Run") -> "Run":
        if len(other) * 8 < len(self):
            shared = other.pairs[self.contains(other.pairs, ordered=True)]
            return (
                Run(np.delete(self.pairs, self.pairs.searchsorted(shared))) if len(shared) else self
            )
        known = other.contains(self.pairs, ordered=True)
        return Run(self.pairs[~known]) if known.any() else self

    def lookup(self, keys: Ids, limit: int | None = None) -> tuple[Rows, Ids]:
        """For each pair that begins with a key: the key's row, and the pair's second half."""
        if not len(self) or not len(keys):
            return NO_ROWS, NO_IDS
        starts, ends = self._ranges(keys)
        if len(keys) == 1 and (limit is None or ends[0] - starts[0] <= limit):
            seconds = unpack(self.pairs)[1][starts[0] : ends[0]].copy()
            return np.zeros(len(seconds), np.intp), seconds
        counts = ends - starts
        offsets = counts.cumsum()
        total = int(offsets[-1])
        if limit is not None and total > limit:
            raise TooManyMatchesError
        rows = np.arange(len(keys)).repeat(counts)
        ends -= offsets
        positions = ends[rows]
        positions += np.arange(total)
        return rows, unpack(self.pairs)[1][positions]

    def _ranges(self, keys: Ids) -> tuple[Rows, Rows]:
        span = int(self.pairs[-1] >> 32) + len(self)
        # The index pays for itself over many rounds of few keys, as it does in one round of many.
        self._searched += len(keys)
        if self._searched > max(_MANY_KEYS, span // 32):
            return self._starts.take(keys, mode="clip"), self._starts[1:].take(keys, mode="clip")
        lowest = keys.astype(np.uint64) << _HALF
        return self.pairs.searchsorted(lowest), self.pairs.searchsorted(lowest + _NEXT_KEY)

    @cached_property
    def _starts(self) -> Rows:
        """Where each possible key begins, so that a lookup needs no search."""
        counts = np.bincount(unpack(self.pairs)[0])
        return np.concatenate([[0], counts.cumsum(), [len(self)]])
