"""The plan as facts about each `mgsm:Part`."""

from collections.abc import Mapping

import polars as pl

import mgsm
from mgsm import terms
from mgsm.namespaces import XSD
from mgsm.terms import doubles, facts, texts, typed
from mgsm_stock.namespaces import PLUGIN, RUN, STOCK


def plan_run(
    table: pl.DataFrame, policy: str, parameters: Mapping[str, object], inputs: Mapping[str, str]
) -> mgsm.Run:
    about: terms.Objects = {
        STOCK.plannedBy: terms.run(RUN),
        STOCK.policy: terms.literal(policy),
        STOCK.demandClass: texts("demand_class"),
        STOCK.demandRate: doubles("demand_rate"),
        STOCK.reorderPoint: typed(pl.col("reorder_point"), XSD.integer),
        STOCK.orderUpTo: typed(pl.col("order_up_to"), XSD.integer),
        STOCK.daysOfCover: doubles("days_of_cover"),
        STOCK.position: doubles("position"),
        STOCK.orderQuantity: doubles("order_quantity"),
        STOCK.expectedFill: doubles("expected_fill"),
        STOCK.shortageRisk: doubles("shortage_risk"),
        STOCK.reason: texts("reason"),
    }
    given = {name: str(value) for name, value in parameters.items() if value is not None}
    frames = list(facts(table, pl.col("node"), about))
    return mgsm.Run(RUN, PLUGIN, frames, parameters=given, inputs=inputs, perishable=True)
