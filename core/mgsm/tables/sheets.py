"""A file's bytes as sheets of cells, each row with the line on which the user sees it."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mgsm.errors import InputError
from mgsm.files import decode

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 200
_PADDING = " \t\r\n\u200b\ufeff\u3000"


class Row(NamedTuple):
    line: int
    cells: Sequence[object]
    """Text, or whatever a workbook stores: numbers, dates and truth values."""

    def cell(self, position: int) -> object:
        return self.cells[position] if position < len(self.cells) else ""

    def texts(self) -> list[str]:
        return [text_of(cell) for cell in self.cells]


@dataclass(frozen=True)
class Sheet:
    name: str | None
    """None for a text file."""
    rows: list[Row]
    """Blank rows are left out."""


def text_of(cell: object) -> str:
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip(_PADDING)
    if isinstance(cell, float):
        # A workbook stores part 123 as 123.0, and shows 15 digits.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return str(cell)


def read_sheets(content: bytes, wanted: str | None) -> list[Sheet]:
    """The ``wanted`` sheet of a workbook or else all visible ones; or a text file's only sheet."""
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(content, wanted)
    return [Sheet(None, _filled(_records(decode(content))))]


def _filled(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if any(map(text_of, row.cells))]


def _records(text: str) -> Iterator[Row]:
    import clevercsv

    lines = io.StringIO(text.replace("\0", ""), newline=None).readlines()
    dialect = clevercsv.Detector().detect("".join(lines[:_SAMPLE_LINES]), delimiters=_SEPARATORS)
    # Only the separator is taken: apostrophes and backslashes in a plant's tables are text.
    separator = (dialect and dialect.delimiter) or ","
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"the row cannot be read: {error}",
            line=line,
            remedy='Close every quotation mark, and write one inside a cell as "".',
        ) from None


def _workbook(content: bytes, wanted: str | None) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if wanted and wanted not in book.sheet_names:
            raise InputError(
                f"it has no sheet {wanted!r}",
                remedy=f"Its sheets are: {', '.join(book.sheet_names)}.",
            )
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in ([wanted] if wanted else visible)
        }
    except CalamineError as error:
        raise InputError(
            f"it cannot be read as a workbook: {error}",
            remedy="Save it again as .xlsx or CSV, without a password.",
        ) from None
    return [
        Sheet(name, _filled(Row(line, cells) for line, cells in enumerate(grid, 1)))
        for name, grid in grids.items()
    ]
