"""Which of the rows under a header are data."""

import re
from collections.abc import Sequence

import polars as pl

from mgsm.errors import InputError
from mgsm.tables.headers import Header
from mgsm.tables.roles import Role
from mgsm.tables.sheets import Sheet

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|[合总總]\s*[计計]|汇总)\s*[:\uff1a]?")
_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")
_MOST_SUBHEADINGS = 20


def data_rows(header: Header, roles: Sequence[Role], notes: list[str]) -> Sheet:
    """``roles`` are those that the header has."""
    positions = [header.positions[role.name][0] for role in roles]
    rows = header.sheet.where(pl.col("line") > header.line)
    _check_widths(len(header.texts), rows)
    cells = pl.DataFrame({str(position): rows.column(position) for position in positions})
    index = pl.int_range(pl.len())
    ends = [end for end in {0, len(rows) - 1} if len(rows) and _is_total(rows.row(end))]
    skipped = cells.select(
        (index < _subheadings(cells, roles)).alias("part of the header"),
        pl.all_horizontal(pl.col(str(p)).eq_missing(header.texts[p]) for p in positions).alias(
            "the header again"
        ),
        index.is_in(ends).alias("a total"),
        pl.all_horizontal(pl.all().is_null()).alias("a remark"),
    )
    kept = pl.repeat(True, len(rows), eager=True)
    for reason in skipped:
        if len(lines := rows.lines.filter(reason & kept)):
            more = f" and {len(lines) - 1:,} more" if len(lines) > 1 else ""
            notes.append(f"skipped line {lines[0]}{more} as {reason.name}")
            kept &= ~reason
    return rows.where(kept)


def _check_widths(width: int, rows: Sheet) -> None:
    """A separator inside a value would shift the cells after it into the wrong roles."""
    if len(wider := rows.where(pl.col("filled") > width)):
        raise InputError(
            f"the row has {len(wider.row(0))} cells, but the header has {width}",
            line=wider.lines[0],
            remedy="Put quotation marks around a value that holds the separator.",
        )


def _subheadings(cells: pl.DataFrame, roles: Sequence[Role]) -> int:
    """Units and the like: leading rows without the first role, with words where figures belong."""
    count = 0
    for number, row in enumerate(cells.head(_MOST_SUBHEADINGS).iter_rows(), 1):
        if row[0]:
            break
        typed = (cell for cell, role in zip(row, roles, strict=True) if role.kind != "text")
        count = count if all(map(_is_figure_or_empty, typed)) else number
    return count


def _is_figure_or_empty(text: str | None) -> bool:
    return not text or _FIGURE.fullmatch(re.sub(r"(?<=\d)[TZEe]", "", text)) is not None


def _is_total(texts: Sequence[str]) -> bool:
    words = [text for text in texts if not _is_figure_or_empty(text)]
    return len(words) == 1 and _TOTAL.fullmatch(words[0]) is not None
