"""Demand with a row for each part and period, or for each transaction."""

import re

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import table_of
from mgsm_stock.periods import UNNAMED, Grain
from mgsm_stock.reading import labels, roles
from mgsm_stock.reading.terms import read_terms

_UNITS = {"month": "month|monat|月", "week": "week|woche|kw|周", "quarter": "quarter"}
_RETURN = r"(?i)return|credit|retoure|退"
_RECEIPT = r"(?i)receipt|receiv|purchase|adjust|transfer|eingang|入库|调拨"


def read_long(document: Document) -> tuple[Grain, list[int], pl.DataFrame]:
    table = table_of(document, roles.LONG)
    terms = read_terms(table, document)
    table.refuse(pl.col("period").is_null(), "the period is missing", "Fill it in.")
    if table.rows.is_empty():
        raise InputError("it has no demand", remedy="Export the rows as well as the header.")
    header = table.headers["period"]
    named = next((u for u, words in _UNITS.items() if re.search(words, header.lower())), UNNAMED)
    keys = table.rows.unique(["period", "year"], keep="first", maintain_order=True)
    found = []
    for text, year, line in keys.select("period", "year", "line").iter_rows():
        # Under "week", 2024-05 is not May.
        label = labels.parse(
            re.sub(r"^(\d{4})\D?(\d\d?)$", r"\1w\2", text) if named == "week" else text
        )
        if label is None:
            problem = f"{text!r} in column {header!r} is not a period"
            raise InputError(problem, line=line, remedy="Write it like 2026-03 or 2026-03-14.")
        unit = named if label.unit == UNNAMED else label.unit
        found.append(label._replace(unit=unit, year=label.year or labels.year_in(year or "")))
    grain, periods = labels.numbered(found, keys["line"].to_list(), header, document)
    if not grain.is_dated:
        periods = [label.number for label in found]

    rows = table.rows.join(
        keys.select("period", "year", number=pl.Series(periods)),
        ["period", "year"],
        nulls_equal=True,
        maintain_order="left",
    )
    is_receipt = pl.col("type").str.contains(_RECEIPT) & ~pl.col("type").str.contains(_RETURN)
    if len(receipts := rows.filter(is_receipt)["type"]):
        kinds = ", ".join(receipts.unique().sort())
        document.notes.append(f"left out {len(receipts):,} rows that are not demand: {kinds}")
    quantity = pl.col("quantity")
    is_return = pl.col("type").str.contains(_RETURN)
    demand = rows.filter(~is_receipt.fill_null(False)).select(
        "part",
        period="number",
        quantity=pl.when(is_return).then(-quantity.abs()).otherwise(quantity),
    )
    if (demand["quantity"] < 0).sum() > (demand["quantity"] > 0).sum():
        raise InputError(
            f"most numbers in column {table.headers['quantity']!r} are negative",
            remedy="Give demand as positive numbers, and only returns as negative ones.",
        )
    document.records["terms"] = (
        terms.with_columns(rows["number"])
        .sort("number", maintain_order=True)
        .group_by("part", maintain_order=True)
        .agg(pl.exclude("number").last(ignore_nulls=True))
    )
    return grain, list(range(min(periods), max(periods) + 1)), demand
