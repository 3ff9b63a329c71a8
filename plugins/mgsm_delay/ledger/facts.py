"""A shop's files as facts: parts, orders, stations, routings, operations and downtimes."""

from collections.abc import Iterator, Sequence

import polars as pl

import mgsm
from mgsm import terms
from mgsm.namespaces import RDF, RDFS, XSD
from mgsm.terms import doubles, facts, texts
from mgsm_delay.anomalies import stays
from mgsm_delay.history import History
from mgsm_delay.ledger.shop import Shop, downtimes_in
from mgsm_delay.ledger.spelling import Spelling
from mgsm_delay.namespaces import SHOP

PREDICATES_OF = {
    "queue": (SHOP.queueHours, SHOP.queueLimit),
    "transfer": (SHOP.transferHours, SHOP.transferLimit),
    "out_buffer": (SHOP.outBufferHours, SHOP.outBufferLimit),
}
"""For each place of waiting: the hours spent there, and their limit."""
_PART_NAME = terms.part_names(pl.col("part_node"))


def ledger_facts(exports: Sequence[mgsm.Export]) -> Iterator[pl.DataFrame | pl.LazyFrame]:
    shop = Shop(exports)
    history = shop.history(now := shop.last_time(), finished_by=None)
    spelling = Spelling(shop, shop.clock.offset(now))
    yield terms.frame(fact for part in shop.parts.values() for fact in terms.about_part(*part))
    yield from _orders(spelling)
    yield from _routings(history, spelling)

    past = stays.past_stays(history)
    named = (shop.events, history.routings)
    stations = pl.concat(frame["station"] for frame in named).drop_nulls().unique().sort()
    rows, station = spelling.with_nodes(stations.to_frame()), pl.col("station_node")
    yield from facts(rows, station, {RDF.type: SHOP.Station, RDFS.label: texts("station")})
    yield from _operations(history, spelling, past, stays.norms(past, stations))


def _orders(spelling: Spelling) -> Iterator[pl.LazyFrame]:
    lines, order = spelling.with_nodes(spelling.shop.all_lines()), pl.col("order_node")
    yield from facts(lines, order, {SHOP.part: pl.col("part_node")})
    orders = lines.group_by("order", order).agg(
        pl.col("released").min(), pl.col("due").max(), pl.col("quantity").sum().replace(0, None)
    )
    yield from facts(
        orders,
        order,
        {
            RDF.type: SHOP.Order,
            RDFS.label: texts("order"),
            SHOP.quantity: doubles("quantity"),
            SHOP.released: spelling.time(pl.col("released") + spelling.offset),
            SHOP.due: spelling.time(pl.col("due") + spelling.offset),
        },
    )
    lines = lines.drop_nulls("part").with_columns(
        line=pl.format("{}:{}>", order.str.strip_suffix(">"), _PART_NAME)
    )
    yield from facts(lines, order, {SHOP.hasLine: pl.col("line")})
    about: terms.Objects = {
        RDF.type: SHOP.OrderLine,
        SHOP.part: pl.col("part_node"),
        SHOP.quantity: doubles("quantity"),
    }
    yield from facts(lines, pl.col("line"), about)


def _routings(history: History, spelling: Spelling) -> Iterator[pl.LazyFrame]:
    position = pl.int_range(1, pl.len() + 1).over("part")
    steps = spelling.with_nodes(history.routings).with_columns(position=position)
    step = pl.format("<urn:mgsm:routing:{}:{}>", _PART_NAME, "position")
    yield from facts(steps, pl.col("part_node"), {SHOP.hasStep: step})
    yield from facts(
        steps,
        step,
        {
            RDF.type: SHOP.RoutingStep,
            SHOP.position: terms.typed(pl.col("position"), XSD.integer),
            SHOP.activity: texts("activity"),
            SHOP.station: pl.col("station_node"),
            SHOP.hoursPerPiece: doubles("hours"),
        },
    )


def _operations(
    history: History, spelling: Spelling, past: pl.DataFrame, norms: pl.DataFrame
) -> Iterator[pl.LazyFrame]:
    shop = spelling.shop
    if shop.rows is None:
        return
    nodes = spelling.operation_nodes
    operations, node = (
        spelling.with_nodes(history.operations.join(nodes, "operation")),
        pl.col("node"),
    )
    yield from facts(
        operations,
        node,
        {
            RDF.type: SHOP.Operation,
            SHOP.order: pl.col("order_node"),
            SHOP.piece: texts("piece"),
            SHOP.activity: texts("activity"),
            SHOP.station: pl.col("station_node"),
            SHOP.start: spelling.time("started"),
            SHOP.end: spelling.time("ended"),
            SHOP.quantity: doubles("quantity"),
            SHOP.rejected: doubles(pl.col("rejected").replace(0, None)),
        },
    )
    waits = past.filter(pl.col("hours") > 0).join(nodes, "operation")
    norms = spelling.with_nodes(norms)
    for place, (hours, limit) in PREDICATES_OF.items():
        yield from facts(waits.filter(place=place), node, {hours: doubles("hours")})
        yield from facts(
            norms.filter(place=place), pl.col("station_node"), {limit: doubles("limit")}
        )

    downtimes = spelling.with_nodes(downtimes_in(shop.events).join(nodes, "operation"))
    start, end = (pl.col(name) + spelling.offset for name in ("start", "end"))
    yield from facts(
        downtimes,
        node,
        {
            RDF.type: SHOP.Downtime,
            SHOP.station: pl.col("station_node"),
            SHOP.start: spelling.time(start),
            SHOP.end: spelling.time(end),
            SHOP.downHours: doubles((end.fill_null(history.now) - start).round(2)),
        },
    )
