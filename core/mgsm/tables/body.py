"""Which of the rows under a header are data."""

import re
from collections.abc import Sequence

import polars as pl

from mgsm.errors import InputError
from mgsm.tables.headers import Header
from mgsm.tables.roles import Role
from mgsm.tables.sheets import Sheet
from mgsm.tables.totals import are_totals
from mgsm.wording import some

_FIGURE = re.compile(r"[\W\d]*\d[\W\d]*")
_VALUE = re.compile(r"^[\W\dEe]*\d\W*$|\d{4}|\d:\d\d")
_DASHES = r"^[-–—_=+ ]+$"
_FOOTNOTE = re.compile(
    r"(?i).*(\uff1a|: |:$)|[*※#] ?\D|\(\d+ rows? |(page|seite) \d|第 ?\d+ ?页|共 ?\d+ ?[条行页]",
    re.S,
)
_PROSE = re.compile(r"\S+ \S+ \S|[^ -~]{8}|^-+$")
_MOST_SUBHEADINGS = _MOST_FOOTERS = 20


def data_rows(header: Header, roles: Sequence[Role], notes: list[str]) -> tuple[Sheet, Sheet]:
    """The rows of data, and those of totals and footers. ``roles`` are those in the header."""
    positions = [header.positions[role.name][0] for role in roles]
    rows = header.sheet.where(pl.col("line") > header.line)
    cells = pl.DataFrame({str(position): rows.column(position) for position in positions})
    index = pl.int_range(pl.len())
    kinds = list(zip(positions, (role.kind for role in roles), strict=True))
    worded = [position for position, kind in kinds if kind not in ("number", "integer")]
    is_total = are_totals(rows, positions[0], worded, [p for p, kind in kinds if kind == "time"])
    is_footer = index >= len(rows) - _footers(rows, is_total)
    _check_widths(len(header.texts), rows.where(~is_footer))
    skipped = cells.select(
        (index < _subheadings(cells, roles, header.texts[positions[0]])).alias(
            "part of the header"
        ),
        pl.all_horizontal(pl.col(str(p)).eq_missing(header.texts[p]) for p in positions).alias(
            "the header again"
        ),
        is_total.alias("a total"),
        is_footer.alias("a footer"),
        pl.all_horizontal(
            (pl.col(str(p)).str.contains(_DASHES) | rows.are_merged(p)).fill_null(True)
            for p in positions
        ).alias("a remark"),
    )
    kept = pl.repeat(True, len(rows), eager=True)
    for reason in skipped:
        if len(lines := rows.lines.filter(reason & kept)):
            which = f"line{'s' * (len(lines) > 1)} {some(lines.cast(pl.String))}"
            notes.append(f"skipped {which} as {reason.name}")
            kept &= ~reason
    return rows.where(kept), rows.where(is_total | skipped["a footer"])


def _check_widths(width: int, rows: Sheet) -> None:
    """A separator inside a value would shift the cells after it into the wrong roles."""
    if len(wider := rows.where(pl.col("filled") > width)):
        raise InputError(
            f"the row has {len(wider.row(0))} cells, but the header has {width}",
            line=wider.lines[0],
            remedy="Put quotation marks around a value that holds the separator.",
        )


def _subheadings(cells: pl.DataFrame, roles: Sequence[Role], first_header: str) -> int:
    """Units and the like: leading rows without the first role, with words where figures belong."""
    count = 0
    for number, row in enumerate(cells.head(_MOST_SUBHEADINGS).iter_rows(), 1):
        if row[0] and row[0] != first_header and not re.match(_DASHES, row[0]):
            break
        typed = (cell for cell, role in zip(row, roles, strict=True) if not role.is_text)
        count = count if all(not cell or _VALUE.search(cell) for cell in typed) else number
    return count


def _footers(rows: Sheet, is_total: pl.Series) -> int:
    """How many of the last rows are signatures, sources and page numbers.

    They have fewer cells than the first row, and no figures. A sentence alone is one only after a
    blank row or a total, since it might be a part's name.
    """
    count, usual = 0, list(filter(None, rows.row(0))) if len(rows) else []
    for index in range(len(rows) - 1, max(len(rows) - _MOST_FOOTERS, 0), -1):
        first, *others = filter(None, rows.row(index))
        is_label = first.endswith((":", "\uff1a"))
        is_set_off = is_total[index - 1] or rows.lines[index] > rows.lines[index - 1] + 1
        # With other cells beside it, "Adapter: G1/4" or "#A2" is more likely a name.
        is_alone = not others or is_set_off or any(map(_FOOTNOTE.match, others))
        is_bare = is_label or (is_alone and not any(map(_FIGURE.fullmatch, others)))
        is_note = is_bare and _FOOTNOTE.match(first) and not _FOOTNOTE.match(usual[0])
        if len(others) + 1 >= len(usual) or not (is_note or (not others and _PROSE.search(first))):
            break
        if is_note or is_set_off:
            count = len(rows) - index
    return count
