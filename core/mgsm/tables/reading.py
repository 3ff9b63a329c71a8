"""From a file to a frame with a typed column for each role."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from mgsm.errors import InputError
from mgsm.tables.body import data_rows
from mgsm.tables.columns import Column
from mgsm.tables.headers import Header, find_headers
from mgsm.tables.numbers import read_numbers, whole
from mgsm.tables.roles import Conventions, Role
from mgsm.tables.sheets import read_sheets, text_of
from mgsm.tables.times import read_times

MAX_BYTES = 100_000_000
_NO_VALUE = ["-", "--", "–", "—", "/", "n/a", "#n/a", "na", "nan", "null", "none", "无"]


@dataclass(frozen=True)
class Table:
    rows: pl.DataFrame
    """A column for each role, null where a cell is empty or the table lacks it; and ``line``."""
    headers: Mapping[str, str]
    """The header of each role that the table has, as written, so with any unit."""
    notes: tuple[str, ...]
    """What was assumed, for the user to check."""


def read_table(
    path: str | os.PathLike[str],
    roles: Sequence[Role],
    columns: Mapping[str, str] = {},
    conventions: Conventions = Conventions(),  # noqa: B008
    *,
    content: bytes | None = None,
) -> Table:
    """Read a CSV file or a workbook, whose bytes are ``content`` if the caller has them.

    ``columns`` gives the headers of roles that the table calls by unusual names.
    """
    try:
        sheets = read_sheets(_limited(Path(path), content), conventions.sheet)
        return _table(find_headers(sheets, roles, columns), roles, conventions)
    except InputError as error:
        error.file = path
        raise


def _limited(path: Path, content: bytes | None) -> bytes:
    if content is None:
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(
                str(error.strerror).lower(), remedy="Check the path and its permissions."
            ) from None
    if len(content) > MAX_BYTES:
        raise InputError(
            f"a table may have at most {MAX_BYTES / 1e6:g} MB",
            remedy="Split it into several files.",
        )
    return content


def _table(candidates: Sequence[Header], roles: Sequence[Role], conventions: Conventions) -> Table:
    header, *others = candidates
    notes = []
    if others:
        names = ", ".join(repr(other.sheet.name) for other in others)
        notes.append(f"read the sheet {header.sheet.name!r} and not {names}; --sheet chooses")
    if header.row != header.sheet.rows[0]:
        notes.append(f"the header is on line {header.row.line}")
    texts = header.row.texts()
    headers = {name: texts[positions[0]] for name, positions in header.positions.items()}
    for name, positions in header.positions.items():
        if len(positions) > 1:
            raise InputError(
                f"{' and '.join(repr(texts[p]) for p in positions)} could each be the {name}",
                line=header.row.line,
                remedy=f"Rename all but one, or choose with --column {name}=HEADER.",
            )
    rows = data_rows(header, [role for role in roles if role.name in headers], notes)
    lines = pl.Series("line", [row.line for row in rows], pl.Int64)
    values = {}
    for role in roles:
        found = header.positions.get(role.name)
        cells = [row.cell(found[0]) if found else "" for row in rows]
        spelled = pl.Series([text_of(cell) or None for cell in cells], dtype=pl.String)
        column = Column(headers.get(role.name, role.name), lines, spelled, notes)
        values[role.name] = _typed(column, cells, role, conventions)
    return Table(pl.DataFrame({**values, "line": lines}), headers, tuple(notes))


def _typed(
    column: Column, cells: Sequence[object], role: Role, conventions: Conventions
) -> pl.Series:
    if role.kind == "text":
        return column.texts
    texts = column.texts.str.normalize("NFKC")
    if (unknown := texts.str.to_lowercase().is_in(_NO_VALUE).fill_null(False)).any():
        column.note(f"{texts.filter(unknown)[0]!r} is an empty cell")
    column = replace(column, texts=texts.set(unknown, None))
    if role.kind == "time":
        return read_times(column, conventions.date_order)
    # A workbook's own numbers have no decimal mark to be in doubt about.
    stored = pl.Series([c if type(c) in (int, float) else None for c in cells], dtype=pl.Float64)
    written = replace(column, texts=column.texts.set(stored.is_not_null(), None))
    numbers = stored.zip_with(stored.is_not_null(), read_numbers(written, conventions.decimal_mark))
    return whole(column, numbers) if role.kind == "integer" else numbers
