"""A column of decoded values, whose rows may differ in kind."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm.rules.builtins.values import Values, decode

Rows = NDArray[np.integer]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """One part for each kind. With several, `places` holds each row's part and its offset there."""

    parts: tuple[Values, ...]
    places: tuple[Rows, Rows] | None = None

    @staticmethod
    def from_terms(terms: pl.Series) -> Column:
        """Decodes canonical terms."""
        pieces = list(decode(terms))
        column = Column.concatenate([values for _, values in pieces])
        if len(pieces) < 2:
            return column
        order = np.empty(len(terms), np.intp)
        order[np.concatenate([rows.to_numpy() for rows, _ in pieces])] = np.arange(len(terms))
        return column.gather(order)

    @staticmethod
    def concatenate(pieces: Sequence[Values]) -> Column:
        """The pieces, one after another."""
        if len(pieces) < 2:
            return Column(tuple(pieces) or (Values("node", pl.Series(dtype=pl.String)),))
        by_kind: dict[str, list[pl.Series]] = {}
        part, offset = [], []
        for piece in pieces:
            earlier = by_kind.setdefault(piece.kind, [])
            part.append(np.full(len(piece.series), list(by_kind).index(piece.kind), np.uint8))
            offset.append(np.arange(len(piece.series)) + sum(map(len, earlier)))
            earlier.append(piece.series)
        parts = tuple(Values(kind, pl.concat(run, rechunk=True)) for kind, run in by_kind.items())
        places = np.concatenate(part), np.concatenate(offset)
        return Column(parts, places if len(parts) > 1 else None)

    def __len__(self) -> int:
        return len(self.parts[0].series if self.places is None else self.places[0])

    def gather(self, rows: Rows) -> Column:
        """The values in these rows."""
        if self.places is None:
            return Column((_gather(self.parts[0], rows),))
        part, offset = self.places
        return Column(self.parts, (part[rows], offset[rows]))

    def to_terms(self) -> pl.Series:
        """The values as canonical terms."""
        if self.places is None:
            return self.parts[0].to_terms()
        terms = pl.Series(dtype=pl.String).clear(len(self))
        for rows, (values,) in groups([self], len(self)):
            terms.scatter(rows, values.to_terms())
        return terms

    def _uniform(self, rows: Rows) -> Values:
        """The values in rows that are known to be of one kind."""
        if self.places is None:
            return _gather(self.parts[0], rows)
        part, offset = self.places
        return _gather(self.parts[part[rows[0]]], offset[rows])


def groups(columns: Sequence[Column], height: int) -> Iterator[tuple[Rows, list[Values]]]:
    """The rows in groups within which each column has one kind. Constants stay one row long."""
    if not height:
        return
    if all(column.places is None for column in columns):
        yield np.arange(height), [column.parts[0] for column in columns]
        return
    sets = [np.arange(height)]
    for column in columns:
        if column.places is not None and len(column) > 1:
            part = column.places[0]
            split = (rows[part[rows] == n] for rows in sets for n in range(len(column.parts)))
            sets = [rows for rows in split if len(rows)]
    first = np.zeros(1, np.intp)
    for rows in sets:
        yield rows, [column._uniform(rows if len(column) > 1 else first) for column in columns]


def satisfying(
    test: Callable[..., pl.Series | bool], columns: Sequence[Column], height: int
) -> Mask:
    """Which rows pass a test of `Values`. Null does not pass."""
    mask = np.zeros(height, np.bool_)
    for rows, arguments in groups(columns, height):
        verdict = test(*arguments)
        mask[rows] = verdict if isinstance(verdict, bool) else as_mask(verdict)
    return mask


def as_mask(verdicts: pl.Series) -> Mask:
    """Booleans for numpy, with false for null."""
    return (verdicts.fill_null(False) if verdicts.has_nulls() else verdicts).to_numpy()


def _gather(values: Values, rows: Rows) -> Values:
    # Indexing by polars' own index type skips the query planner, which costs ten times more.
    return Values(values.kind, values.series[pl.Series(rows.astype(np.uint32, copy=False))])
