"""Demand with a column for each period."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from mgsm import Document, InputError
from mgsm.tables import TOTAL, Sheet, Table, numbers_in, table_of
from mgsm_stock.periods import UNNAMED, Grain
from mgsm_stock.reading import labels, roles
from mgsm_stock.reading.labels import Label
from mgsm_stock.reading.terms import read_terms, refuse_repeats

_TOP_ROWS = 130
_ROWS_ABOVE = 2
_PART_AS_TEXT = replace(roles.WIDE[0], kind="text")
"""A faulty number must not hide that the table is wide."""
_TOTAL = re.compile(rf"{TOTAL}|total|sum|gesamt|ytd|avg|合计|小计|^(fy ?)?\d{{4}}年?$")
_LIKE_A_PERIOD = re.compile(r"\w{0,4}\W?\d{2,6}")


@dataclass(frozen=True)
class Heading:
    """Of a wide table."""

    sheet: Sheet
    line: int
    periods: dict[int, Label]
    """By the position of their columns."""
    further: dict[int, list[str]]
    """The rows between the header and the first part, by their lines."""


def find_heading(document: Document) -> Heading | None:
    """The periods may stand in the header's row, or above or below it, with years in another."""
    tops = [replace(sheet, places=sheet.places.head(_TOP_ROWS)) for sheet in document.sheets]
    options = {key: value for key, value in document.options.items() if key == "column:part"}
    for sheet, top in zip(document.sheets, tops, strict=True):
        with suppress(InputError):
            table = table_of(replace(document, options=options, notes=[]), [_PART_AS_TEXT], [top])
            first = min(table.rows["line"], default=table.header.line + 1)
            rows = {
                line: top.row(n) for n, line in enumerate(top.lines) if line not in table.asides
            }
            nearby = [n for n in rows if table.header.line - _ROWS_ABOVE <= n < first]
            if found := _periods_in({line: rows[line] for line in nearby}):
                further = {line: rows[line] for line in nearby if line > table.header.line}
                return Heading(sheet, *found, further)
    return None


def _periods_in(rows: dict[int, list[str]]) -> tuple[int, dict[int, Label]] | None:
    parsed = {
        line: {position: label for position, label in enumerate(labels.parse_all(row)) if label}
        for line, row in rows.items()
    }

    def merit(line: int) -> tuple[int, int]:
        return sum(label.unit != UNNAMED for label in parsed[line].values()), len(parsed[line])

    line = max(parsed, key=merit, default=None)
    if line is None or (merit(line) < (2, 0) and merit(line)[1] < 3):
        # One month alone is a table too, but only where nothing else could be the demand.
        periods = parsed[line] if line is not None else {}
        is_month = len(periods) == 1 and any(label.year for label in periods.values())
        return (line, periods) if is_month and line is not None else None
    periods = parsed[line]
    if sum(label.unit == "month" for label in periods.values()) > len(periods) / 2:
        periods = {p: label for p, label in periods.items() if label.unit != "quarter"}
    for row in rows.values():
        for position in periods.keys() & range(len(row)):
            if (year := labels.year_in(row[position])) and not periods[position].year:
                label = periods[position]
                unit = "month" if label.unit == UNNAMED and _runs_to(periods, 12) else label.unit
                periods = {p: each._replace(unit=unit) for p, each in periods.items()}
                periods[position] = periods[position]._replace(year=year)
    return line, periods


def _runs_to(periods: dict[int, Label], most: int) -> bool:
    return all(label.number <= most for label in periods.values())


def read_wide(document: Document, heading: Heading) -> tuple[Grain, list[int], pl.DataFrame]:
    found = heading.periods
    sheet = heading.sheet.where(~pl.col("line").is_in(list(heading.further)))
    table = table_of(document, roles.WIDE, [sheet])
    lines = [heading.line] * len(found)
    grain, periods = labels.numbered(list(found.values()), lines, "period", document, table)
    _check_columns(heading, periods)
    for line, row in heading.further.items():
        cells = [row[position] for position in found if position < len(row)]
        if line != heading.line and any(c[:1].isdigit() and not labels.year_in(c) for c in cells):
            raise InputError("the part is missing", line=line, remedy="Fill it in.")
    refuse_repeats(table)
    terms = read_terms(table, document, list(heading.further.values()))
    headers = {position: label.text for position, label in found.items()}
    quantities = numbers_in(document, table, headers)
    _check_unnamed(sheet, table, list(found))
    document.records["terms"] = terms
    demand = pl.DataFrame(
        {
            "part": terms["part"].gather(np.arange(terms.height).repeat(len(periods))),
            "period": np.tile(periods, terms.height),
            "quantity": pl.Series(quantities.ravel(), nan_to_null=True),
        }
    )
    return grain, periods, demand


def _check_unnamed(sheet: Sheet, table: Table, positions: Sequence[int]) -> None:
    """A row that was passed over for having no part may hold no demand, but for the totals."""
    line, known = pl.col("line"), pl.concat([table.rows["line"], table.asides])
    rows = sheet.where((line > table.header.line) & ~line.is_in(known.implode()))
    rows = rows.where(
        rows.column(table.header.positions["part"][0]).ne_missing(table.headers["part"])
    )
    for position in positions if len(rows) else ():
        for first in rows.lines.filter(rows.column(position).str.contains("[1-9]")):
            raise InputError("the part is missing", line=first, remedy="Fill it in.")


def _check_columns(heading: Heading, periods: Sequence[int]) -> None:
    """Some calendars have a 53rd week where ISO's has none, and it joins the next."""
    seen: dict[int, Label] = {}
    for label, period in zip(heading.periods.values(), periods, strict=True):
        if period in seen and 53 not in (label.number, seen[period].number):
            problem = f"{seen[period].text!r} and {label.text!r} are the same period"
            raise InputError(problem, line=heading.line, remedy="Keep one column for each.")
        seen[period] = label
    first, last = min(heading.periods), max(heading.periods)
    row = heading.sheet.where(pl.col("line") == heading.line).row(0)
    for position, text in enumerate(row):
        is_beside = position in (first - 1, last + 1) and _LIKE_A_PERIOD.fullmatch(text)
        is_stray = position not in heading.periods and (first < position < last or is_beside)
        is_sum = _TOTAL.search(text) or ((other := labels.parse(text)) and other.unit == "quarter")
        if is_stray and text and not is_sum:
            problem = f"{text!r} stands among the periods, and is none"
            raise InputError(problem, line=heading.line, remedy="Write it like its neighbours.")
