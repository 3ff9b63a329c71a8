"""A table as an Excel workbook, in which text stays text."""

from typing import BinaryIO

import polars as pl
import xlsxwriter

from mgsm.errors import InputError

_EXCEL_ROWS, _EXCEL_CELL = 1_048_575, 32_767


def write_workbook(table: pl.DataFrame, file: BinaryIO) -> None:
    longest = max(
        (len(text or "") for column in table.select(pl.col(pl.String)) for text in column),
        default=0,
    )
    if table.height > _EXCEL_ROWS or longest > _EXCEL_CELL:
        problem = (
            f"a sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_CELL:,} "
            "characters a cell, and this table has more"
        )
        raise InputError(problem, remedy="Write it as .csv.")
    options = {
        "nan_inf_to_errors": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with xlsxwriter.Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet()
        # Left to itself it would take "=1+1" and "{=1+1}" for formulas.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, table.columns, workbook.add_format({"bold": True}))
        for number, row in enumerate(table.iter_rows(), 1):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, max(table.width - 1, 0))
        sheet.autofit()
