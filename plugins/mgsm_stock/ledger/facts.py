"""A store's files as facts about each `mgsm:Part`: its terms, its open orders and its demand."""

from collections.abc import Iterator, Sequence

import polars as pl

import mgsm
from mgsm import terms
from mgsm.namespaces import MGSM, RDF, XSD
from mgsm.terms import doubles, facts, texts, typed
from mgsm_stock.ledger import demand_history
from mgsm_stock.ledger.books import Books
from mgsm_stock.namespaces import STOCK
from mgsm_stock.periods import DAYS

_PART = pl.col("part")


def ledger_facts(exports: Sequence[mgsm.Export]) -> Iterator[pl.LazyFrame]:
    books = Books(exports)
    days = pl.col("lead_time_unit").replace_strict(DAYS, default=None, return_dtype=pl.Float64)
    about: terms.Objects = {
        RDF.type: MGSM.Part,
        MGSM.partNumber: texts(_PART.replace_strict(books.numbers, return_dtype=pl.String)),
        STOCK.price: doubles("price"),
        STOCK.leadTimeDays: doubles((pl.col("lead_time") * days).round(1)),
        STOCK.onHand: doubles("on_hand"),
        STOCK.onOrder: doubles(pl.coalesce("coming", "on_order")),
        STOCK.minimumOrder: doubles("minimum_order"),
        STOCK.packSize: doubles("pack_size"),
        STOCK.critical: typed(pl.col("critical"), XSD.boolean),
    }
    coming = books.open_orders.group_by("part").agg(coming=pl.col("quantity").sum())
    yield from facts(books.terms.join(coming, "part", "left"), _PART, about)

    order = _node("open-order", pl.int_range(1, pl.len() + 1).over("part"))
    orders = books.open_orders.with_columns(node=order)
    yield from facts(orders, _PART, {STOCK.openOrder: pl.col("node")})
    due = typed(pl.col("due"), XSD.date)
    yield from facts(orders, pl.col("node"), {STOCK.quantity: doubles("quantity"), STOCK.due: due})

    tables = [page.demand for page in books.pages if page.demand]
    for grain in dict.fromkeys(table.grain for table in tables):
        table = demand_history.combined([each for each in tables if each.grain == grain], notes=[])
        labels = {period: grain.label(period) for period in table.periods}
        label = pl.col("period").replace_strict(labels, return_dtype=pl.String)
        rows = table.demand.filter(pl.col("quantity") != 0).with_columns(label)
        node = _node(f"demand-{grain.unit}", pl.col("period"))
        yield from facts(rows, _PART, {STOCK.demand: node})
        yield from facts(
            rows, node, {STOCK.period: texts("period"), STOCK.quantity: doubles("quantity")}
        )


def _node(kind: str, name: pl.Expr) -> pl.Expr:
    """One of several things that belong to a part."""
    return pl.format(f"<urn:mgsm:{kind}:{{}}:{{}}>", terms.part_names(_PART), name)
