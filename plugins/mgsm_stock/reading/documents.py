"""Each kind of table, and its reader."""

import polars as pl

from mgsm import Document, InputError, tables
from mgsm_stock.reading import roles
from mgsm_stock.reading.long import read_long
from mgsm_stock.reading.terms import read_terms, refuse_repeats
from mgsm_stock.reading.wide import find_heading, read_wide

_ROLES = {"demand": roles.LONG, "stock": roles.STOCK, "open-orders": roles.OPEN_ORDERS}


def likeness(kind: str, document: Document) -> float:
    is_wide = kind == "demand" and find_heading(document) is not None
    found = tables.likeness(document, _ROLES[kind]) + len(roles.LONG) * is_wide
    # A part and a bare quantity could be stock or demand as well.
    is_bare = kind == "open-orders" and found < 3 and not tables.likeness(document, roles.ON_ORDER)
    return 0 if is_bare else found


def read(kind: str, document: Document) -> None:
    {"demand": _demand, "stock": _stock, "open-orders": _open_orders}[kind](document)


def _demand(document: Document) -> None:
    heading = find_heading(document)
    grain, periods, demand = read_wide(document, heading) if heading else read_long(document)
    if not demand["quantity"].count():
        raise InputError("it has no demand", remedy="Export the rows as well as the header.")
    # Columns that are ready for the months to come hold nothing yet.
    filled = demand.drop_nulls()["period"].to_numpy()
    periods = sorted(period for period in set(periods) if filled.min() <= period <= filled.max())
    document.records["demand"] = demand.drop_nulls()
    document.records["periods"] = pl.DataFrame(
        {"period": periods, "unit": grain.unit, "is_dated": grain.is_dated}
    )
    span = f"{grain.label(periods[0])} to {grain.label(periods[-1])}"
    parts = document.records["terms"].height
    document.notes.append(f"read the demand of {parts:,} parts in {grain}, from {span}")


def _stock(document: Document) -> None:
    table = tables.table_of(document, roles.STOCK)
    table.require_any(*(role.name for role in roles.TERMS[1:]))
    refuse_repeats(table)
    document.records["terms"] = read_terms(table, document)
    named = ", ".join(role.replace("_", " ") for role in table.headers if role != "part")
    document.notes.append(f"read {named} for {table.rows.height:,} parts")


def _open_orders(document: Document) -> None:
    table = tables.table_of(document, roles.OPEN_ORDERS)
    table.refuse(pl.col("part").is_null(), "the part is missing", "Fill it in, or drop the row.")
    table.refuse(
        ~(pl.col("quantity") >= 0).fill_null(False),
        "the order has no quantity, or a negative one",
        "Correct it.",
    )
    document.records["open_orders"] = table.rows.select("part", "quantity", pl.col("due").dt.date())
    document.notes.append(f"read {table.rows.height:,} open orders")
