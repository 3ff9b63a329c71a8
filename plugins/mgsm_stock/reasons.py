"""Each part's kind of demand, and its plan in words."""

from typing import Any

import numpy as np

from mgsm_stock.demand.estimates import Floats
from mgsm_stock.demand.grooming import NEW

RETIRED, NO_DEMAND, NO_HISTORY = "no longer sold", "no demand", "new"

_INTERMITTENT = 1.32
_ERRATIC = 0.49
"""The mean interval, and the squared variation of sizes, of Syntetos, Boylan and Croston."""


def demand_classes(demand: Floats) -> list[str]:
    sizes = np.nan_to_num(demand).clip(0).astype(float)
    ages, counts = (~np.isnan(demand)).sum(axis=0), (sizes > 0).sum(axis=0)
    variation = counts * (sizes**2).sum(axis=0) / sizes.sum(axis=0).clip(1e-9) ** 2 - 1
    is_rare, is_erratic = ages >= _INTERMITTENT * counts, variation >= _ERRATIC
    cases = {
        RETIRED: np.isnan(demand[-1]) & (ages > 0),
        NO_HISTORY: ages < min(NEW, len(demand)),
        NO_DEMAND: counts == 0,
        "lumpy": is_rare & is_erratic,
        "intermittent": is_rare,
        "erratic": is_erratic,
    }
    return list(map(str, np.select(list(cases.values()), list(cases), "smooth")))


def reason(part: dict[str, Any], unit: str) -> str:
    return "; ".join(filter(None, (_demand(part, unit), _level(part, unit), _order(part))))


def _demand(part: dict[str, Any], unit: str) -> str:
    kind = part["demand_class"]
    if kind == NO_HISTORY:
        lender = part["lender"]
        return (
            f"new, so it borrows the history of {lender}" if lender else "new, with no part like it"
        )
    if kind in (RETIRED, NO_DEMAND):
        return "no longer sold" if kind == RETIRED else "no demand so far"
    return f"{kind} demand, {_number(part['demand_rate'])} a {unit}"


def _level(part: dict[str, Any], unit: str) -> str:
    level, periods = part["order_up_to"], part["lead_time"] + 1
    if part["demand_class"] == RETIRED:
        return ""
    if not level:
        return "not worth stocking"
    covers = f"{level} cover{'s' * (level == 1)} {periods} {unit}{'s' * (periods > 1)}"
    return f"critical: {covers}" if part["critical"] else covers


def _order(part: dict[str, Any]) -> str:
    if (position := part["position"]) is None:
        return ""
    held = f"{_number(position)} on hand or due"
    late = f" ({_number(part['too_late'])} more come too late to count)" if part["too_late"] else ""
    if not (quantity := part["order_quantity"]):
        return f"{held}{late}, so no order"
    why = ""
    if quantity > np.ceil(part["order_up_to"] - position):
        if part["minimum"] <= part["order_up_to"] - position:
            why = f", in packs of {_number(part['pack_size'])}"
        elif part["minimum"] > (part["minimum_order"] or 0):
            why = ", an economic lot"
        else:
            why = ", to reach the minimum order"
    return f"{held}{late}, so order {_number(quantity)}{why}"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
