"""Which of the rows under a header are data."""

import re
from collections.abc import Sequence
from itertools import takewhile

from mgsm.errors import InputError
from mgsm.tables.headers import Header
from mgsm.tables.roles import Role
from mgsm.tables.sheets import Row, text_of

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|[合总總]\s*[计計]|汇总)\s*[:\uff1a]?")
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")


def data_rows(header: Header, roles: Sequence[Role], notes: list[str]) -> list[Row]:
    """``roles`` are those that the header has."""
    positions = [header.positions[role.name][0] for role in roles]
    rows = [row for row in header.sheet.rows if row.line > header.row.line]
    _check_widths(header.row, rows)
    skipped = {
        "part of the header": _subheadings(rows, positions, roles),
        "the header again": [row for row in rows if row.cells == header.row.cells],
        "a total": [row for row in rows[-1:] if _is_total(row)],
        "a remark": [row for row in rows if not any(text_of(row.cell(p)) for p in positions)],
    }
    lines: set[int] = set()
    for reason, found in skipped.items():
        if new := [row.line for row in found if row.line not in lines]:
            more = f" and {len(new) - 1:,} more" if len(new) > 1 else ""
            notes.append(f"skipped line {new[0]}{more} as {reason}")
            lines.update(new)
    return [row for row in rows if row.line not in lines]


def _check_widths(header: Row, rows: Sequence[Row]) -> None:
    """A separator inside a value would shift the cells after it into the wrong roles."""
    width = len(header.cells)
    for row in rows:
        if any(map(text_of, row.cells[width:])):
            raise InputError(
                f"the row has {len(row.cells)} cells, but the header has {width}",
                line=row.line,
                remedy="Put quotation marks around a value that holds the separator.",
            )


def _subheadings(rows: Sequence[Row], positions: Sequence[int], roles: Sequence[Role]) -> list[Row]:
    """Units and the like: leading rows without the first role, with words where figures belong."""
    leading = list(takewhile(lambda row: not text_of(row.cell(positions[0])), rows))
    typed = [p for p, role in zip(positions, roles, strict=True) if role.kind != "text"]
    while leading and all(_is_figure_or_empty(leading[-1].cell(p)) for p in typed):
        leading.pop()
    return leading


def _is_figure_or_empty(cell: object) -> bool:
    text = text_of(cell)
    return not text or _FIGURE.fullmatch(re.sub(r"(?<=\d)[TZEe]", "", text)) is not None


def _is_total(row: Row) -> bool:
    words = [text for text in row.texts() if not _is_figure_or_empty(text)]
    return len(words) == 1 and _TOTAL.fullmatch(words[0]) is not None
