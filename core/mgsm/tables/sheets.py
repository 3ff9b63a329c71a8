"""A file's bytes as sheets of cells, each row with the line on which the user sees it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from mgsm.errors import InputError
from mgsm.files import decode

MAX_BYTES = 500_000_000

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_LINES = 200
_PADDING = " \t\r\n\u200b\ufeff\u3000"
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
            texts = _cleaned(pl.Series(values, dtype=pl.String))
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

    def column(self, position: int) -> pl.Series:
        return self.cells.gather(self._indexes(position))

    def numbers(self, position: int) -> pl.Series:
        if self.stored is None:
            return pl.Series(dtype=pl.Float64).clear(len(self))
        return self.stored.gather(self._indexes(position))

    def where(self, kept: pl.Expr | pl.Series) -> "Sheet":
        return replace(self, places=self.places.filter(kept))

    def _indexes(self, position: int) -> pl.Series:
        index = pl.when(pl.col("width") > position).then(pl.col("start") + position)
        return self.places.select(index).to_series()


def read_sheets(content: bytes, wanted: str | None) -> list[Sheet]:
    """The ``wanted`` sheet of a workbook or else all visible ones; or a text file's only sheet."""
    if len(content) > MAX_BYTES:
        raise InputError(
            f"a table may have at most {MAX_BYTES / 1e6:g} MB",
            remedy="Split it into several files.",
        )
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(content, wanted)
    return [Sheet.of(_records(decode(content)))]


def _spelled(cell: object) -> str:
    if isinstance(cell, float):
        # A workbook stores part 123 as 123.0, and shows 15 digits.
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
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


def _records(text: str) -> Iterator[Row]:
    import clevercsv

    def lines() -> Iterator[str]:
        # Bytes, since a StringIO would take four of them for each character.
        return io.TextIOWrapper(io.BytesIO(utf8), "utf-8")

    utf8 = text.replace("\0", "").encode(errors="replace")
    sample = "".join(islice(lines(), _SAMPLE_LINES))
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    # Only the separator is taken: apostrophes and backslashes in a plant's tables are text.
    separator = (dialect and dialect.delimiter) or ","
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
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
    return [Sheet.of(enumerate(grid, 1), name) for name, grid in grids.items()]
