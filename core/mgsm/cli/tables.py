"""Tables for the terminal, and as CSV, JSON and workbooks."""

from __future__ import annotations

import json
import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from functools import wraps
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mgsm.files import replacing

if TYPE_CHECKING:
    import polars as pl

FORMATS = ("table", "csv", "json")

_NARROWEST, _WIDEST = 12, 72
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to a file, in the format of its suffix (.xlsx too).",
)


def prints_table(command: Callable[..., pl.DataFrame | list[pl.DataFrame]]) -> Callable[..., None]:
    """Gives a command ``--format`` and ``-o``, and shows the DataFrame that it returns.

    If it `is_for_reading`, the command may return several.
    """

    @click.option("--format", type=click.Choice(FORMATS), help="[default: table]")
    @output_option
    @wraps(command)
    def run(format: str | None, output: Path | None, **options: Any) -> None:
        format = format_of(format, output, FORMATS) or "table"
        if output and output.resolve() in [file.resolve() for file in options.get("files", ())]:
            raise click.UsageError(f"{output} is an input, and would be overwritten.")
        if isinstance(tables := command(**options), list):
            emit("\n".join(as_text(table, _room(output)) for table in tables).encode(), output)
        else:
            show(tables, format, output)

    return run


def format_of(format: str | None, output: Path | None, formats: Sequence[str]) -> str | None:
    """The format that was asked for, by name or by the suffix of the output."""
    suffix = output.suffix.lower()[1:] if output else ""
    if suffix == "xlsx" and "table" in formats:
        return suffix
    suffix = _SUFFIXES.get(suffix, suffix)
    if not format and suffix not in (*formats, "", "txt"):
        choices = ", ".join([*formats, "xlsx"] if "table" in formats else formats)
        raise click.UsageError(f"no format goes by the suffix of {output}. There are {choices}.")
    return format or (suffix if suffix in formats else None)


_SUFFIXES = {
    "nt": "ntriples",
    "nq": "nquads",
    "ttl": "turtle",
    "rdf": "rdfxml",
    "owl": "rdfxml",
    "srx": "xml",
    "srj": "json",
}


def is_for_reading() -> bool:
    """Whether the current command's table goes to a person, who may want fewer columns."""
    return table_format() == "table"


def table_format() -> str:
    """That of the current command's table."""
    options = click.get_current_context().params
    return format_of(options["format"], options["output"], FORMATS) or "table"


def show(table: pl.DataFrame, format: str, output: Path | None) -> None:
    if format == "xlsx" and output:
        from mgsm.writers.workbooks import write_workbook

        with replacing(output) as file:
            write_workbook(_flat(table), file)
    elif format == "json":
        emit(as_json(table.to_dicts()), output)
    elif format == "csv":
        from mgsm.tables.formulas import as_csv

        emit(as_csv(_flat(table)), output)
    else:
        emit(as_text(table, _room(output)).encode(), output)


def _room(output: Path | None) -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() and not output else None


def write_table(table: pl.DataFrame, output: Path) -> None:
    """A second table of a command, in the format of its file's suffix or else as CSV."""
    show(table, format_of(None, output, FORMATS) or "csv", output)


def as_json(rows: list[dict[str, Any]]) -> bytes:
    """A row on each line."""
    lines = ",\n ".join(map(json.JSONEncoder(ensure_ascii=False, default=str).encode, rows))
    return f"[{lines}]\n".encode()


def emit(data: bytes, output: Path | None) -> None:
    if output:
        with replacing(output) as file:
            file.write(data)
    else:
        click.echo(data, nl=False)


def as_text(table: pl.DataFrame, width: int | None = None) -> str:
    """Aligned columns. To fit a width the widest are wrapped, and nothing is ever cut off.

    With no width each row is one line, and a very long cell pushes its neighbours aside.
    """
    columns = [[column.name, *map(_cell, column.to_list())] for column in table]
    widths = [
        max(size for size in map(_width, [*cells, ""]) if width or size <= _WIDEST)
        for cells in columns
    ]
    while width and sum(widths) + 2 * len(widths) > width and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1
    numeric = [dtype.is_numeric() for dtype in table.dtypes]
    rows = list(zip(*columns, strict=True))
    rows[1:1] = [tuple("─" * size for size in widths)]
    lines = []
    for row in rows:
        wrapped = (
            textwrap.wrap(c, size) if width and _width(c) > size else [c]
            for c, size in zip(row, widths, strict=True)
        )
        for cells in zip_longest(*wrapped, fillvalue=""):
            pads = (" " * (size - _width(cell)) for cell, size in zip(cells, widths, strict=True))
            aligned = (
                pad + c if right else c + pad
                for c, pad, right in zip(cells, pads, numeric, strict=True)
            )
            lines.append("  ".join(aligned).rstrip() + "\n")
    return "".join(lines)


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.15g}"
        case list():
            return " ".join(map(_cell, value))
    return _CONTROL.sub(" ", str(value))


def _width(text: str) -> int:
    return (
        len(text)
        if text.isascii()
        else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
    )


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """Lists as JSON text, since a cell of a spreadsheet holds one value."""
    import polars as pl

    nested = (column for column in table if column.dtype.is_nested())
    return table.with_columns(
        pl.Series(
            c.name,
            [None if v is None else json.dumps(v, ensure_ascii=False) for v in c.to_list()],
            pl.String,
        )
        for c in nested
    )
