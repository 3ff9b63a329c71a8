"""Tables among the files that are added. What the user said of one is in its options."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm.plugins.contributions import COLUMN_OPTION, Document
from mgsm.tables import headers
from mgsm.tables.columns import Column, plain
from mgsm.tables.reading import Table, table_in, typed_numbers
from mgsm.tables.roles import Conventions, Role
from mgsm.tables.sheets import Sheet
from mgsm.tables.times import read_times


def table_of(
    document: Document, roles: Sequence[Role], sheets: Sequence[Sheet] | None = None
) -> Table:
    """The table in a document, or in some ``sheets`` of it. Its notes become the document's."""
    sheets, columns = sheets or document.sheets, _columns(document)
    if document.is_one_of_several:
        names = {role.name for role in roles}
        for role, header in list(columns.items()):
            if role not in names or not headers.is_headed(sheets, header):
                document.notes.append(f"--column {role}={columns.pop(role)} does not apply to it")
    table = table_in(sheets, roles, columns, _conventions(document))
    document.notes.extend(table.notes)
    return table


def numbers_in(
    document: Document, table: Table, headers: Mapping[int, str], ignoring: str | None = None
) -> NDArray[np.float64]:
    """Further columns that share their conventions, by position. NaN stands for an empty cell.

    ``ignoring`` is a pattern for what may stand beside a number, such as a unit.
    """
    rows = table.body
    by_row = np.arange(len(rows) * len(headers)).reshape(len(headers), -1).T.ravel()
    texts, stored = (pl.concat(map(read, headers))[by_row] for read in (rows.column, rows.numbers))
    texts = texts.str.replace(ignoring, "") if ignoring else texts
    names = pl.Series(list(headers.values()))
    lines = rows.lines[by_row % max(len(rows), 1)]
    column = Column(names[0], lines, texts, document.notes, names[by_row // max(len(rows), 1)])
    numbers = typed_numbers(plain(column), stored, _conventions(document), table.surroundings)
    return numbers.to_numpy().reshape(len(rows), len(headers))


def times_in(
    document: Document, table: Table, header: str, texts: pl.Series, lines: pl.Series
) -> pl.Series:
    """Cells that were read as text, and have turned out to be times."""
    column = plain(Column(header, lines, texts, document.notes))
    order = _conventions(document).date_order
    return read_times(column, order, table.surroundings.date_order, table.body.separator)[0]


def likeness(
    document: Document, roles: Sequence[Role], sheets: Sequence[Sheet] | None = None
) -> float:
    """For `mgsm.Reader.likeness`: about as many as the roles that the document has."""
    sheets = sheets or document.sheets
    columns = {r: h for r, h in _columns(document).items() if headers.is_headed(sheets, h)}
    return headers.likeness(sheets, roles, columns)


def strict_likeness(document: Document, roles: Sequence[Role]) -> float:
    """As `likeness`, but 0 without the required roles, for which that gives a half."""
    found = likeness(document, roles)
    return found if found % 1 else 0


def _conventions(document: Document) -> Conventions:
    given: dict[str, Any] = {f.name: document.options.get(f.name) for f in fields(Conventions)}
    return Conventions(**given)


def _columns(document: Document) -> dict[str, str]:
    return {
        option.removeprefix(COLUMN_OPTION): header
        for option, header in document.options.items()
        if option.startswith(COLUMN_OPTION)
    }
