"""A file's bytes as sheets of cells, each row with the line on which the user sees it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from mgsm.errors import InputError
from mgsm.files import decode, encoding_of
from mgsm.limits import MAX_TABLE_BYTES, check_size, check_zip
from mgsm.tables.formulas import as_written

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_CELLS = 100_000_000

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKUP = re.compile(r"(?is)\s*(<[^>]*>\s*){0,5}<(html|table|workbook)\b|MIME-Version:")
_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_LINES, _SAMPLE_LENGTH = 200, 2**17
_PADDING = " \t\r\n\u200b\ufeff\u3000\x1a"
_ROWS_SEARCHED = 100
_ROWS_AT_ONCE = 20_000
_PLACES = {"line": pl.Int64, "start": pl.Int64, "width": pl.Int64, "filled": pl.Int64}

Row = tuple[int, Sequence[object]]
"""A line, and its cells: text, or whatever a workbook stores."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rows may differ in width, so their cells lie end to end. Blank rows are left out."""

    name: str | None
    """None for a text file."""
    places: pl.DataFrame
    """Each row's ``line``, its ``start`` among the cells, its ``width``, and how far it is
    ``filled``."""
    cells: pl.Series
    """Null where a cell is empty."""
    stored: pl.Series | None = None
    """For a workbook, the cells that it stores as numbers."""
    merged: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """By the position of a column, the lines on which a merged cell from above goes on."""
    separator: str | None = None
    encoding: str = "utf-8"

    @classmethod
    def of(cls, rows: Iterable[Row], name: str | None = None) -> "Sheet":
        """A sheet with a ``name`` is a workbook's, and only it may have cells other than text."""
        places, cells = pl.DataFrame(schema=_PLACES), pl.Series(dtype=pl.String)
        stored = pl.Series(dtype=pl.Float64)
        remaining = iter(rows)
        while some := list(islice(remaining, _ROWS_AT_ONCE)):
            lines, contents = zip(*some, strict=True)
            values = list(chain.from_iterable(contents))
            if name is not None:
                numbers = [value if type(value) in (int, float) else None for value in values]
                stored.append(pl.Series(numbers, dtype=pl.Float64))
                values = list(map(_spelled, values))
            texts = pl.Series(values, dtype=pl.String)
            texts = _cleaned(texts if name else as_written(texts))
            widths = np.fromiter(map(len, contents), np.int64)
            places.vstack(_places(lines, widths, texts, len(cells)), in_place=True)
            cells.append(texts)
        return cls(
            name,
            places.sort("line", maintain_order=True),
            cells.rechunk(),
            None if name is None else stored,
        )

    def __len__(self) -> int:
        return self.places.height

    @property
    def lines(self) -> pl.Series:
        return self.places["line"]

    def row(self, index: int) -> list[str]:
        _, start, width, _ = self.places.row(index)
        return self.cells.slice(start, width).fill_null("").to_list()

    @cached_property
    def first_rows(self) -> list[tuple[int, list[str]]]:
        """Each with its line. Every reader searches these for its header."""
        lines = self.lines.head(_ROWS_SEARCHED)
        return [(line, self.row(index)) for index, line in enumerate(lines)]

    def column(self, position: int) -> pl.Series:
        return self.cells.gather(self._indexes(position))

    def numbers(self, position: int) -> pl.Series:
        if self.stored is None:
            return pl.Series(dtype=pl.Float64).clear(len(self))
        return self.stored.gather(self._indexes(position))

    def are_merged(self, position: int) -> pl.Series:
        return self.lines.is_in(self.merged.get(position, []))

    def lines_with(self, pattern: str) -> pl.Series:
        """Those of the rows with a cell that matches."""
        cell = pl.int_ranges("start", pl.col("start") + pl.col("filled"))
        cells = self.places.select("line", cell=cell).explode("cell")
        return cells["line"].filter(self.cells.gather(cells["cell"]).str.contains(pattern))

    def where(self, kept: pl.Expr | pl.Series) -> "Sheet":
        return replace(self, places=self.places.filter(kept))

    def _indexes(self, position: int) -> pl.Series:
        index = pl.when(pl.col("width") > position).then(pl.col("start") + position)
        return self.places.select(index).to_series()


def read_sheets(content: bytes, wanted: str | None) -> list[Sheet]:
    """The ``wanted`` sheet of a workbook or else all visible ones; or a text file's only sheet."""
    check_size(len(content), MAX_TABLE_BYTES)
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(content, wanted)
    if _MARKUP.match(text := decode(content, encoding := encoding_of(content))):
        raise InputError(
            "it is a web page or XML, which some systems export under the name of a workbook",
            remedy="Open it in Excel, and save it as .xlsx or CSV.",
        )
    utf8 = text.replace("\0", "").encode(errors="replace")
    del text
    separator = _separator(utf8)
    return [replace(Sheet.of(_records(utf8, separator)), separator=separator, encoding=encoding)]


def _spelled(cell: object) -> str:
    if isinstance(cell, float):
        # A workbook stores part 123 as 123.0, and shows 15 digits.
        return f"{cell:.15g}"
    return str(cell)


def _cleaned(texts: pl.Series) -> pl.Series:
    if texts.str.len_bytes().sum() > texts.str.len_chars().sum():
        texts = texts.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
    texts = texts.str.strip_chars(_PADDING)
    return texts.set(texts == "", None)


def _places(lines: ArrayLike, widths: np.ndarray, texts: pl.Series, first: int) -> pl.DataFrame:
    ends = widths.cumsum()
    after_text = np.append(0, np.flatnonzero(texts.is_not_null()) + 1)
    filled = after_text[after_text.searchsorted(ends, "right") - 1] - (ends - widths)
    places = pl.DataFrame([np.asarray(lines), first + ends - widths, widths, filled], _PLACES)
    return places.filter(pl.col("filled") > 0)


def _lines(utf8: bytes) -> Iterator[str]:
    # Bytes, since a StringIO would take four of them for each character.
    return io.TextIOWrapper(io.BytesIO(utf8), "utf-8")


def _separator(utf8: bytes) -> str:
    """No more of the dialect is taken: apostrophes and backslashes in a plant's tables are text."""
    import clevercsv

    sample = "".join(islice(_lines(utf8), _SAMPLE_LINES))
    if len(sample) > _SAMPLE_LENGTH:
        sample = sample[:_SAMPLE_LENGTH].rsplit("\n", 1)[0]
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _records(utf8: bytes, separator: str) -> Iterator[Row]:
    reader = csv.reader(_lines(utf8), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) != 1 or not cells[0].startswith("```"):  # Pasted from Markdown.
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"the row cannot be read: {error}",
            line=line,
            remedy='Close every quotation mark, and write one inside a cell as "".',
        ) from None


def _workbook(content: bytes, wanted: str | None) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    check_zip(content, MAX_UNPACKED_BYTES)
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
        return [_sheet(book, name) for name in ([wanted] if wanted else visible)]
    except CalamineError as error:
        raise InputError(
            f"it cannot be read as a workbook: {error}",
            remedy="Save it again as .xlsx or CSV, without a password.",
        ) from None


def _sheet(book: "CalamineWorkbook", name: str) -> Sheet:
    """A cell that is merged downwards holds for each of those rows that has anything else."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, ranges = book.get_sheet_by_name(name, load_merged_cells=False), []
    # calamine has the same limit, but counts from the first cell that is filled, and not from A1.
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_CELLS:
        raise InputError(
            f"sheet {name!r} spans more than {MAX_CELLS:,} cells",
            remedy="Delete the stray cells that Ctrl+End leads to.",
        )
    grid = sheet.to_python(skip_empty_area=False)
    copies: dict[tuple[int, int], int] = {}
    for (top, position), (bottom, _) in ranges:
        for row in range(top + 1, min(bottom + 1, len(grid))):
            if (row, position) in copies or position >= len(grid[row]):
                break
            if any(cell != "" for cell in grid[row]):
                copies[row, position] = top
    merged: dict[int, list[int]] = {}
    for (row, position), top in copies.items():
        grid[row][position] = grid[top][position]
        merged.setdefault(position, []).append(row + 1)
    return replace(Sheet.of(enumerate(grid, 1), name), merged=merged)
