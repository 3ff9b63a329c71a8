"""Each kind of table, and its reader."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from mgsm import Document, InputError, tables
from mgsm.tables import Role
from mgsm_stock.reading import roles
from mgsm_stock.reading.long import read_long
from mgsm_stock.reading.terms import read_terms, refuse_repeats
from mgsm_stock.reading.wide import find_heading, read_wide

_ROLES = {"demand": roles.LONG, "stock": roles.STOCK, "open-orders": roles.OPEN_ORDERS}
_SHEET_NAMES = r"(?i)demand|sales|usage|stock|invent|order|\bpo|part|需求|库存|在途|bestand|^\d{4}$"


def likeness(kind: str, document: Document) -> float:
    def has(wanted: Sequence[Role]) -> bool:
        return tables.likeness(document, wanted) > 0

    found = tables.likeness(document, _ROLES[kind])
    if kind == "open-orders":
        return found * (has(roles.EXPECTED) or has(roles.ON_ORDER))
    if kind == "demand" and find_heading(document):
        return found + len(roles.LONG)
    # A bare quantity is on order if it has a due date or a purchase order.
    is_expected = kind == "demand" and has(roles.EXPECTED) and has(roles.BARE)
    return 0 if is_expected or has(roles.PLAN) else found


def read(kind: str, document: Document) -> None:
    """The records of each sheet go under its number."""
    records: dict[str, pl.DataFrame] = {}
    for number, (each, sheet) in enumerate(_sheets(kind, document)):
        {"demand": _demand, "stock": _stock, "open-orders": _open_orders}[each](sheet)
        records |= {f"{number}/{name}": frame for name, frame in sheet.records.items()}
        sheet.records.clear()
    document.records.update(records)


def _sheets(kind: str, document: Document) -> list[tuple[str, Document]]:
    """The first sheet of the kind, and each other with a telling name, as what it is."""
    if len(names := [sheet.name or "" for sheet in document.sheets if len(sheet)]) < 2:
        return [(kind, document)]
    chosen: list[tuple[str, Document]] = []
    for name in names:
        options = {**document.options, "sheet": name}
        sheet = replace(document, options=options, is_one_of_several=True)
        claim, best = max((likeness(each, sheet), each) for each in _ROLES)
        is_main = best == kind and kind not in dict(chosen)
        if claim and (is_main or re.search(_SHEET_NAMES, name)):
            chosen.append((best, sheet))
        else:
            document.notes.append(f"passed over the sheet {name!r}; --sheet chooses")
    return chosen or [(kind, document)]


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
        {
            "period": periods,
            "unit": grain.unit,
            "is_dated": grain.is_dated,
            "is_wide": bool(heading),
        }
    )
    span = f"{grain.label(periods[0])} to {grain.label(periods[-1])}"
    parts = f"{(count := document.records['terms'].height):,} part{'s' * (count > 1)}"
    document.notes.append(f"read the demand of {parts} in {grain}, from {span}")


def _stock(document: Document) -> None:
    table = tables.table_of(document, roles.STOCK)
    table.require_any(*(role.name for role in roles.TERMS[1:]))
    refuse_repeats(table)
    document.records["terms"] = read_terms(table, document)
    if table.rows["as_of"].count():
        document.records["as_of"] = table.rows.select(pl.col("as_of").dt.date().max())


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
