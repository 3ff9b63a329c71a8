"""From a file to a frame with a typed column for each role."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from mgsm import files
from mgsm.errors import InputError
from mgsm.limits import MAX_TABLE_BYTES
from mgsm.tables.body import data_rows
from mgsm.tables.clues import Surroundings
from mgsm.tables.columns import Column, plain
from mgsm.tables.headers import Header, find_headers, lacking
from mgsm.tables.identifiers import read_identifiers
from mgsm.tables.numbers import read_numbers, whole
from mgsm.tables.roles import Conventions, Kind, Role
from mgsm.tables.sheets import Sheet, read_sheets
from mgsm.tables.times import hours_of_day, read_times

_TIME_HEADER = re.compile(r"(?i)time|zeit|[时時][间間刻]")
_LONGEST_SILENCE = 730
"""In days."""


@dataclass(frozen=True)
class Table:
    rows: pl.DataFrame
    """A column for each role, null where a cell is empty or the table lacks it; and ``line``."""
    notes: tuple[str, ...]
    """What was assumed, for the user to check."""
    offsets: Mapping[str, pl.Series]
    """For each role whose times are in UTC, the offsets that they were written with."""
    header: Header
    surroundings: Surroundings
    asides: pl.Series
    """The lines of its totals and footers."""

    @property
    def body(self) -> Sheet:
        """All the cells of its rows, whether or not they have a role."""
        return self.surroundings.body

    @property
    def headers(self) -> dict[str, str]:
        """The header of each role that the table has, as written, so with any unit."""
        return {role: self.header.texts[found[0]] for role, found in self.header.positions.items()}

    def require_any(self, *roles: str) -> None:
        if self.headers.keys().isdisjoint(roles):
            raise lacking(self.header, roles, {})

    def refuse_strays(self, days: pl.Expr) -> None:
        """Stop at a mistyped year: a few rows at either end, far from all the others."""
        if len(ordered := self.rows.select(days.drop_nulls().sort()).to_series()) < 5:
            return
        few = max(len(ordered) // 100, 1)
        first, last = ordered[few], ordered[-1 - few]
        reach = max(_LONGEST_SILENCE, 2 * (last - first))
        problem = "its date is years from those of the other rows"
        self.refuse(~days.is_between(first - reach, last + reach), problem, "Correct the year.")

    def refuse_conflicts(self, key: pl.Expr, roles: Sequence[str], remedy: str) -> None:
        """Stop at a row that says something else of a ``key`` than an earlier row does."""
        rows = self.rows.with_columns(key=key).with_columns(first=pl.col("line").min().over("key"))
        differs = (pl.col(r) != pl.col(r).first(ignore_nulls=True).over("key") for r in roles)
        problem = "{key} is listed again with other values, after line {first}"
        replace(self, rows=rows).refuse(pl.any_horizontal(differs), problem, remedy)

    def refuse(self, faulty: pl.Expr, problem: str, remedy: str) -> None:
        """Stop at the first faulty row, if any. ``problem`` may quote its cells, as ``{part}``."""
        if (found := self.rows.filter(faulty)).height:
            row, more = found.row(0, named=True), found.height - 1
            others = f" (and in {more:,} more row{'s' * (more > 1)})" if more else ""
            raise InputError(problem.format(**row) + others, line=row["line"], remedy=remedy)


def read_table(
    path: str | os.PathLike[str],
    roles: Sequence[Role],
    columns: Mapping[str, str] = {},
    conventions: Conventions = Conventions(),  # noqa: B008
) -> Table:
    """Read a CSV file or a workbook.

    ``columns`` gives the headers of roles that the table calls by unusual names.
    """
    try:
        content = files.read(Path(path), MAX_TABLE_BYTES)
        return table_in(read_sheets(content, conventions.sheet), roles, columns, conventions)
    except InputError as error:
        error.file = path
        raise


def table_in(
    sheets: Sequence[Sheet],
    roles: Sequence[Role],
    columns: Mapping[str, str],
    conventions: Conventions,
) -> Table:
    header, *others = find_headers(sheets, roles, columns)
    notes = []
    if not (encoding := header.sheet.encoding).lower().startswith("utf"):
        notes.append(f"its text was taken for {encoding}; if words look wrong, save it as UTF-8")
    if others:
        names = ", ".join(repr(other.sheet.name) for other in others)
        notes.append(f"read the sheet {header.sheet.name!r} and not {names}; --sheet chooses")
    if header.line != header.sheet.lines[0]:
        notes.append(f"the header is on line {header.line}")
    for name, positions in header.positions.items():
        if len(positions) > 1:
            rivals = " and ".join(repr(header.texts[position]) for position in positions)
            raise InputError(
                f"{rivals} could each be the {name}",
                line=header.line,
                remedy=f"Rename all but one, or choose with --column {name}=HEADER.",
            )
    present = [role for role in roles if role.name in header.positions]
    body, asides = data_rows(header, present, notes)

    def positions_of(*kinds: Kind) -> list[int]:
        return [header.positions[role.name][0] for role in present if role.kind in kinds]

    around = Surroundings(
        body, header.texts, positions_of("number", "integer"), positions_of("time")
    )
    values = {role.name: pl.Series(dtype=role.dtype).clear(len(body)) for role in roles}
    offsets: dict[str, pl.Series] = {}
    for role in present:
        [position] = header.positions[role.name]
        column = Column(header.texts[position], body.lines, body.column(position), notes)
        for line in body.lines.filter(body.are_merged(position)).head(1):
            column.note(f"a merged cell counts in each of its rows, as on line {line}")
        if role.kind == "text":
            values[role.name] = column.texts
        elif role.kind == "identifier":
            values[role.name] = read_identifiers(column)
        elif role.kind == "time":
            column = _whole_moments(plain(column), position, header, body)
            values[role.name], offset = read_times(
                column, conventions.date_order, around.date_order, body.separator
            )
            offsets |= {} if offset is None else {role.name: offset}
        else:
            are_whole = role.kind == "integer"
            numbers = typed_numbers(
                plain(column), body.numbers(position), conventions, around, are_whole=are_whole
            )
            values[role.name] = whole(column, numbers) if are_whole else numbers
    rows = pl.DataFrame({**values, "line": body.lines})
    return Table(rows, tuple(notes), offsets, header, around, asides.lines)


def _whole_moments(column: Column, position: int, header: Header, body: Sheet) -> Column:
    """A date and its time of day may stand side by side, in two columns."""
    is_time = _are_times_of_day(column.texts)
    other = position - 1 if is_time else position + 1
    if is_time and other > 0 and _are_times_of_day(body.column(other)):
        other -= 1  # One date serves a start and an end.
    if not 0 <= other < len(header.texts):
        return column
    dates, times = (body.column(p) for p in sorted((position, other)))
    is_split = is_time or _is_time_column(header.texts[other], times)
    dates = dates.str.strip_suffix(" 00:00:00")
    if not is_split or dates.str.contains(":").any() or _are_times_of_day(dates):
        return column
    column.note(f"read together with {header.texts[other]!r}")
    return replace(column, texts=dates + (" " + times.str.normalize("NFKC")).fill_null(""))


def _is_time_column(header: str, texts: pl.Series) -> bool:
    """2.50 under ``Run time`` is a number of hours. Only a German clock is written so."""
    are_figures = texts.str.contains(r"^[\d.]+$").all() and "uhrzeit" not in header.lower()
    return bool(_TIME_HEADER.search(header)) and not are_figures and _are_times_of_day(texts)


def _are_times_of_day(texts: pl.Series) -> bool:
    written = texts.drop_nulls()
    if written.is_empty() or hours_of_day(written.head(1)).has_nulls():
        return False
    return not hours_of_day(written.unique()).has_nulls()


def typed_numbers(
    column: Column,
    stored: pl.Series,
    conventions: Conventions,
    around: Surroundings,
    *,
    are_whole: bool = False,
) -> pl.Series:
    """A workbook's own numbers have no decimal mark to be in doubt about."""
    written = replace(column, texts=column.texts.set(stored.is_not_null(), None))
    numbers = read_numbers(
        written, conventions.decimal_mark, around.decimal_mark, are_whole=are_whole
    )
    return stored.zip_with(stored.is_not_null(), numbers)
