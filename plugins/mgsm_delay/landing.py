"""Forecasts in the graph. The situations land first, so that the rules can name the anomalies."""

from collections.abc import Iterable, Mapping

import polars as pl

import mgsm
from mgsm import terms
from mgsm.namespaces import PROV, RDF, RDFS
from mgsm.terms import doubles, facts, texts
from mgsm_delay.anomalies.situations import Situations
from mgsm_delay.ledger.facts import PREDICATES_OF
from mgsm_delay.ledger.spelling import Spelling
from mgsm_delay.loading import Loaded
from mgsm_delay.namespaces import FORECAST_RUN, PLUGIN, SHOP, STATE_RUN, node


def state_run(loaded: Loaded, now: Situations, parameters: Mapping[str, str]) -> mgsm.Run:
    spelling = Spelling(loaded.shop, loaded.offset)
    orders, order = spelling.with_nodes(loaded.history.orders), pl.col("order_node")
    rows = spelling.with_nodes(_named(now))
    reports = _last_reports(loaded, spelling)
    rows = rows.with_columns(at=pl.when(pl.col("order").is_null()).then("station"))
    rows = rows.join(reports, ["order", "piece", "at"], "left", nulls_equal=True)
    hours = {place: hours for place, (hours, _) in PREDICATES_OF.items()} | {"down": SHOP.downHours}
    about: terms.Objects = {
        RDF.type: SHOP.Situation,
        SHOP.order: order,
        PROV.wasDerivedFrom: pl.when(pl.col("place") != "in_buffer").then("report"),
        SHOP.piece: texts("piece"),
        SHOP.station: pl.col("station_node"),
        SHOP.start: spelling.time("since"),
        SHOP.limit: doubles("limit"),
        SHOP.buffered: doubles("holds"),
        SHOP.bufferSize: doubles("size"),
        **{p: doubles(pl.when(place=place).then("hours")) for place, p in hours.items()},
    }
    frames = [
        *facts(orders, order, {SHOP.finished: spelling.time("finished")}),
        *facts(orders.filter(pl.col("finished").is_null()), order, {RDF.type: SHOP.OpenOrder}),
        *facts(rows, order, {SHOP.waitsFor: pl.col("goal_node")}),
        *facts(rows, pl.col("node"), about),
    ]
    return _run(STATE_RUN, frames, loaded, parameters)


def anomalies(kb: mgsm.KnowledgeBase, now: Situations) -> pl.DataFrame:
    """The ``cause`` that the rules, ours or the user's, take each anomalous ``situation`` for."""
    rows = _named(now)
    types = kb.match(rows["node"].to_list(), RDF.type)
    found = types.filter((pl.col("object") == SHOP.Anomaly).any().over("subject"))
    found = found.filter(pl.col("object") != SHOP.Situation)
    classes = found["object"].unique().to_list()
    labels = {s: terms.lexical_form(o) for s, _, o in kb.match(classes, RDFS.label).iter_rows()}
    names = {class_: labels.get(class_) or kb.names()(class_) for class_ in classes}
    return (
        found.sort(pl.col("object") == SHOP.Anomaly, "object")
        .unique("subject", keep="first")
        .join(rows, left_on="subject", right_on="node")
        .select("situation", cause=pl.col("object").replace_strict(names, return_dtype=pl.String))
    )


def forecast_run(
    loaded: Loaded,
    forecasts: pl.DataFrame,
    now: Situations,
    anomalous: pl.DataFrame,
    parameters: Mapping[str, str],
) -> mgsm.Run:
    spelling, nodes = Spelling(loaded.shop, loaded.offset), _named(now).select("situation", "node")
    rows = spelling.with_nodes(forecasts.join(nodes, "situation", "left"))
    reports = _last_reports(loaded, spelling).unique("order", keep="last").select("order", "report")
    rows = rows.join(reports, "order", "left")
    forecast = pl.col("order_node").str.replace("<urn:mgsm:order:", "<urn:mgsm:forecast:")
    about: terms.Objects = {
        RDF.type: SHOP.Forecast,
        PROV.wasDerivedFrom: terms.run(FORECAST_RUN),
        SHOP.madeAt: spelling.time(pl.lit(loaded.history.now)),
        SHOP.remainingP10: doubles("remaining_p10"),
        SHOP.remainingP50: doubles("remaining_p50"),
        SHOP.remainingP90: doubles("remaining_p90"),
        SHOP.expectedFinish: spelling.time("finish"),
        SHOP.delayHours: doubles("delay"),
        SHOP.chanceOfBeingLate: doubles("p_late"),
        SHOP.mainCause: pl.col("node"),
        SHOP.bottleneck: pl.col("station_node"),
    }
    worst = now.effects.group_by("situation").agg(pl.col("delay").max())
    delays = anomalous.join(nodes, "situation").join(worst, "situation", "left")
    caused = doubles(pl.col("delay").fill_null(0).round(1))
    frames = [
        *facts(rows, pl.col("order_node"), {SHOP.forecast: forecast}),
        *facts(rows, forecast, about),
        *facts(rows, forecast, {PROV.wasDerivedFrom: pl.col("report")}),
        *facts(delays, pl.col("node"), {SHOP.causesDelayHours: caused}),
    ]
    return _run(FORECAST_RUN, frames, loaded, parameters)


def _last_reports(loaded: Loaded, spelling: Spelling) -> pl.DataFrame:
    """The log's last row on each order's piece or lot, and on a breakdown ``at`` each station."""
    events = loaded.shop.events.filter(pl.col("time") <= loaded.history.now - loaded.offset)
    breakdowns = events.filter(kind="breakdown").select("operation", at="station")
    work = loaded.history.events.select("operation", "order", "piece")
    return (
        pl.concat([breakdowns, work], how="diagonal")
        .unique(["order", "piece", "at"], keep="last", maintain_order=True)
        .join(spelling.operation_nodes, "operation", maintain_order="left")
        .rename({"node": "report"})
    )


def _named(now: Situations) -> pl.DataFrame:
    keys = now.rows.select("place", pl.coalesce("order", "station"), pl.coalesce("piece", "part"))
    nodes = [node("situation", *filter(None, names)) for names in keys.iter_rows()]
    return now.rows.with_columns(node=pl.Series(nodes, dtype=pl.String))


def _run(
    name: str, frames: Iterable[pl.LazyFrame], loaded: Loaded, parameters: Mapping[str, str]
) -> mgsm.Run:
    collected = pl.collect_all(frames)
    return mgsm.Run(name, PLUGIN, collected, (), parameters, inputs=loaded.inputs, perishable=True)
