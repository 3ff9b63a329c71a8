"""A column of cells, and the choice among the ways to read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import polars as pl

from mgsm.errors import InputError

NO_VALUE = [
    *("-", "--", "–", "—", "——", "/", "n/a", "n.a.", "#n/a", "na", "nan", "null", "none", "tbd"),
    *("#nv", "k.a.", "k. a.", "无", "暂无", "待定", "(blank)", "(leer)", "(空白)"),
]


class Clue(NamedTuple):
    """A convention, with the reason for it where a column alone does not tell."""

    convention: str
    reason: str = ""


@dataclass(frozen=True)
class Column:
    header: str
    lines: pl.Series
    texts: pl.Series
    """Null where the cell is empty."""
    notes: list[str]
    headers: pl.Series | None = None
    """Each cell's, where several columns are read as one."""

    def note(self, assumption: str, reason: str = "") -> None:
        self.notes.append(f"column {self.header!r}: {assumption}{reason and ', '}{reason}")

    def refuse(self, faulty: pl.Series, problem: str, remedy: str) -> None:
        """Stop at the first faulty cell, if there is one."""
        if faulty.any():
            first = faulty.arg_true()[0]
            header = self.header if self.headers is None else self.headers[first]
            raise InputError(
                f"{self.texts[first]!r} in column {header!r} {problem}",
                line=self.lines[first],
                remedy=remedy,
            )

    def settle(
        self,
        readings: Mapping[str, pl.Series],
        option: str,
        clue: Callable[[], Clue | None],
        *,
        kind: str,
        example: str,
    ) -> Clue:
        """The convention under which every cell can be read, and to only one effect.

        ``readings`` has the column's values under each convention, null where it fails.
        Among several that fit, the ``clue`` chooses.
        """
        failures = {
            name: values.is_null() & self.texts.is_not_null() for name, values in readings.items()
        }
        best = min(failures, key=lambda name: failures[name].sum())
        hopeless = pl.select(pl.all_horizontal(failures.values())).to_series()
        given = f" under {option} {best}" if len(readings) == 1 else ""
        self.refuse(
            hopeless, f"is not {kind}{given}", f"Write it like {example}, or leave it empty."
        )
        self.refuse(
            failures[best],
            f"is not written like the others, which follow {option} {best}",
            "Write the whole column in one way.",
        )
        rivals = [name for name, failed in failures.items() if not failed.any()]
        for rival in rivals:
            if (differs := readings[rival] != readings[best]).any():
                if (found := clue()) and found.convention in rivals:
                    return found
                first = differs.arg_true()[0]
                self.refuse(
                    differs,
                    f"may be {readings[best][first]} or {readings[rival][first]}",
                    f"Say which with {' or '.join(f'{option} {name}' for name in rivals)}.",
                )
        return Clue(best)


def plain(column: Column) -> Column:
    """Full-width digits become plain ones, and words for "no value" become empty cells."""
    texts = column.texts.str.normalize("NFKC")
    if (unknown := texts.str.to_lowercase().is_in(NO_VALUE).fill_null(False)).any():
        column.note(f"{texts.filter(unknown)[0]!r} is an empty cell")
    return replace(column, texts=texts.set(unknown, None))
