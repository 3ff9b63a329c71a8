"""What the rest of a table says, where a column can be read in two ways."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from mgsm.tables.columns import Clue, Column, plain
from mgsm.tables.numbers import possible_marks
from mgsm.tables.sheets import Sheet
from mgsm.tables.times import DOTTED, possible_orders

_LOOKS_GERMAN = rf"{DOTTED}|^[1-9]\d{{0,2}}\.\d\d0$"


@dataclass(frozen=True)
class Surroundings:
    """The rows of a table, and the positions of the columns known to hold numbers and times."""

    body: Sheet
    headers: Sequence[str]
    numbers: Sequence[int] = ()
    times: Sequence[int] = ()

    def decimal_mark(self) -> Clue | None:
        # In a column of no role, 100.20 may be a drawing's number. With a comma it is an amount,
        # or else a list, so it does not outweigh the separator.
        found = [
            (header, marks, position in self.numbers)
            for position, header, texts in self._columns(range(len(self.headers)))
            if position in self.numbers or texts.str.contains(",", literal=True).any()
            if len(marks := possible_marks(texts)) == 1
        ]
        witnesses = [(header, marks) for header, marks, _ in found]
        # Where the decimal mark is a comma Excel separates by semicolons, but LibreOffice may not.
        if (
            self.body.separator != ","
            or any(has_role for *_, has_role in found)
            or self.body.cells.str.contains(_LOOKS_GERMAN).any()
        ):
            return _agreed(witnesses)
        if all(marks == ["point"] for _, marks in witnesses):
            return _agreed(witnesses) or Clue("point", "as commas separate the cells")
        return None

    def date_order(self) -> Clue | None:
        orders = (
            (header, possible_orders(texts)) for _, header, texts in self._columns(self.times)
        )
        return _agreed([(header, found) for header, found in orders if len(found) == 1])

    def _columns(self, positions: Sequence[int]) -> Iterator[tuple[int, str, pl.Series]]:
        """What is written in them: a workbook's own numbers follow no convention."""
        for position in positions:
            header = self.headers[position]
            texts = self.body.column(position).filter(self.body.numbers(position).is_null())
            yield position, header, plain(Column(header, self.body.lines, texts.unique(), [])).texts


def _agreed(witnesses: Sequence[tuple[str, list[str]]]) -> Clue | None:
    if len({convention for _, [convention] in witnesses}) != 1:
        return None
    header, [convention] = witnesses[0]
    return Clue(convention, f"as in {header!r}")
