"""Demand with a row for each part and period, or for each transaction."""

import re
from dataclasses import replace

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import Table, table_of
from mgsm_stock.periods import DAYS, UNNAMED, Grain
from mgsm_stock.reading import labels, roles
from mgsm_stock.reading.movements import demand_in
from mgsm_stock.reading.terms import read_terms

_UNITS = {"month": "month|monat|月", "week": "week|woche|kw|周", "quarter": "quarter"}


def read_long(document: Document) -> tuple[Grain, list[int], pl.DataFrame]:
    table = table_of(document, roles.LONG)
    terms = read_terms(table, document)
    table.refuse(pl.col("period").is_null(), "the period is missing", "Fill it in.")
    if table.rows.is_empty():
        raise InputError("it has no demand", remedy="Export the rows as well as the header.")
    header = table.headers["period"]
    named = next((u for u, words in _UNITS.items() if re.search(words, header.lower())), UNNAMED)
    keys = table.rows.unique(["period", "year"], keep="first", maintain_order=True)
    found, parsed = [], labels.parse_all(keys["period"].to_list(), are_weeks=named == "week")
    cells = keys.select("period", "year", "line").rows()
    for label, (text, year, line) in zip(parsed, cells, strict=True):
        if label is None:
            problem = f"{text!r} in column {header!r} is not a period"
            raise InputError(problem, line=line, remedy="Write it like 2026-03 or 2026-03-14.")
        unit = named if label.unit == UNNAMED else label.unit
        found.append(label._replace(unit=unit, year=label.year or labels.year_in(year or "")))
    grain, periods = labels.numbered(found, keys["line"].to_list(), header, document, table)
    periods = periods if grain.is_dated else [label.number for label in found]
    numbers = keys.select("period", "year", number=pl.Series(periods))
    rows = table.rows.join(numbers, ["period", "year"], nulls_equal=True, maintain_order="left")
    _check_periods(replace(table, rows=rows), grain, document)
    demand = rows.select("part", period="number", quantity=demand_in(table, document))
    document.records["terms"] = (
        terms.with_columns(rows["number"])
        .sort("number", maintain_order=True)
        .group_by("part", maintain_order=True)
        .agg(pl.exclude("number").last(ignore_nulls=True))
    )
    return grain, list(range(min(periods), max(periods) + 1)), demand


def _check_periods(table: Table, grain: Grain, document: Document) -> None:
    number = pl.col("number")
    if grain.is_dated:
        table.refuse_strays(number * grain.days)
    elif grain.unit != UNNAMED:
        step = number.diff().over("part")
        table.refuse(
            step * step.sign().sum().sign() < -DAYS["year"] / grain.days / 2,
            "{period!r} seems to be in another year than the row before",
            "Write the periods with their years, or add a column year.",
        )
    repeats = table.rows.filter(~pl.struct("part", "number").is_first_distinct())["line"]
    if len(repeats) and grain.unit != "day":
        document.notes.append(f"rows of one part and period are summed, first on line {repeats[0]}")
