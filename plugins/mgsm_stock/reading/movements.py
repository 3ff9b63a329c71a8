"""Which of a table's stock movements are demand."""

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import Table

# The first that matches counts. The numbers are SAP's movement types.
_SIGNS = {
    r"vendor|supplier|lieferant|采购|供应商": 0,
    r"return|credit|retoure|rückgabe|退|^(2\d2|602|65[1357])$": -1,
    r"receipt|receiv|purchas|adjust|transfer|^(in|[1357]\d\d)$": 0,
    r"eingang|zugang|umbuchung|umlagerung|inventur|入库|调拨|盘[点盈亏]": 0,
    r"issue|sale|sold|ship|consum|usage|demand|^(out|2\d1|601)$": 1,
    r"ausgang|abgang|entnahme|verbrauch|verkauf|出库|领[用料]|发料|销售": 1,
}
_MOST_RETURNS = 0.34


def demand_in(table: Table, document: Document) -> pl.Series:
    """For each row its demand, which is negative for a return, and null for any other movement."""
    kind, quantity = pl.col("type").str.to_lowercase(), table.rows["quantity"]
    sign = pl.coalesce(pl.when(kind.str.contains(words)).then(s) for words, s in _SIGNS.items())
    signs = table.rows.select(sign).to_series()
    if signs.count():
        table.refuse(
            sign.is_null() & kind.is_not_null(),
            "a movement of the type {type!r} may or may not be demand",
            "Write issue, return or receipt.",
        )
        if len(others := table.rows["type"].filter(signs == 0)):
            names = ", ".join(others.unique().sort())
            document.notes.append(f"left out {len(others):,} rows that are not demand: {names}")
        # Some systems book what leaves the store as negative.
        issues = quantity.filter(signs == 1)
        issued = -quantity if (issues < 0).sum() > (issues > 0).sum() else quantity
        net = (-quantity.abs()).zip_with(signs.eq_missing(-1), issued)
        return net.set(signs.eq_missing(0), None)
    if "type" in table.headers:
        document.notes.append(f"all rows count as demand, whatever their {table.headers['type']!r}")
    if (returns := (quantity < 0).sum()) > max(_MOST_RETURNS * int((quantity != 0).sum()), 1):
        raise InputError(
            f"{returns:,} numbers in column {table.headers['quantity']!r} are negative",
            remedy="Give demand as positive, or add a column type: issue, return or receipt.",
        )
    if returns:
        document.notes.append(f"negative quantities are taken as returns: {returns:,}")
    return quantity
