"""`plan`: each part's levels, and what to order today."""

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import polars as pl

import mgsm
from mgsm_stock import LEDGER, landing, reasons
from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.ledger.books import Books
from mgsm_stock.loading import Catalogue, Files, catalogue
from mgsm_stock.selection import service
from mgsm_stock.selection.choosing import SHORTEST_HISTORY, Choice, choose, trained
from mgsm_stock.selection.store import Goal, Store
from mgsm_stock.settings import ERP
from mgsm_stock.simulation.replay import Rule, replay, starts

_COLUMNS = (
    *("part", "reorder_point", "order_up_to", "order_quantity", "expected_fill", "lot_size"),
    *("position", "shortage_risk", "demand_class", "lead_time", "reason"),
)


@dataclass(frozen=True)
class Plan:
    table: pl.DataFrame
    policy: str
    achieved_fill: float | None
    """The share of the units that the policy would have filled at once, in validation."""
    notes: list[str]
    report: mgsm.Report


def plan(
    kb: mgsm.KnowledgeBase,
    files: Files = (),
    *,
    lead_time: float | None = None,
    period: str | None = None,
    policy: str | None = None,
    seed: int = 0,
    goal: Goal = Goal(),  # noqa: B008
) -> Plan:
    """Plan every part, and put the plan into the graph in place of the last one.

    ``files`` are in ``kb`` already, and narrow the plan to their parts. ``lead_time``, in periods,
    is for the parts that have none. ``period`` is what dated transactions are summed by.
    """
    exports, inputs = kb.exports(LEDGER)
    found = catalogue(books := Books(exports), files, lead_time, period)
    store = Store.of(found, goal)
    choice = choose(store, goal, policy, seed)
    today = store.rule(
        choice.levels(store.parts, store.parts.periods), choice.dial, goal.is_by_price
    )
    table = _table(found, store, choice, today)

    fill = choice.validation.outcome.fill if choice.validation else None
    parameters = {"policy": choice.name, "seed": seed, "achieved fill": fill and round(fill, 3)}
    parameters |= {name.replace("_", " "): value for name, value in vars(goal).items()}
    if not goal.is_by_price:
        parameters["shortage ratio"] = goal.ratio
    arguments = {"lead_time": lead_time, "period": period, "policy": policy, "seed": seed}
    run = replace(
        landing.plan_run(table, choice.name, parameters, inputs),
        arguments=arguments | {"goal": vars(goal)},
        is_partial=table.height < books.terms.height,
        scores=_scores(store, choice, goal, seed),
    )
    report = kb.record(run)
    notes = [*found.notes, *_notes(found, table, choice, goal)]
    return Plan(table.select(_COLUMNS), choice.name, fill, notes, report)


def load_assortment(
    kb: mgsm.KnowledgeBase, lead_time: float | None = None, period: str | None = None
) -> Assortment:
    """The demand in a knowledge base, as the arrays that policies take."""
    return Store.of(catalogue(Books(kb.exports(LEDGER)[0]), (), lead_time, period), Goal()).parts


def _scores(store: Store, choice: Choice, goal: Goal, seed: int) -> list[mgsm.Score]:
    """In validation. A fill or a budget has no cost."""
    if not (validation := choice.validation) or goal.is_by_price:
        return []
    parts, cut = store.parts, validation.cut
    [erp] = trained([ERP], parts.until(cut), goal, seed).values()
    levels = erp(parts, int(starts(parts, cut).min()))

    def cost(rule: Rule) -> float:
        return round(float(replay(parts, rule, cut).costs(goal.ratio).sum(dtype=float)), 1)

    # At a ratio of 1 the normal safety stock is none.
    baselines = {"the forecast alone": 1, "the ERP's safety stock": goal.ratio}
    ours = cost(validation.rule)
    return [
        mgsm.Score(choice.name, "cost of a period", ours, name, cost(store.rule(levels, r, False)))
        for name, r in baselines.items()
    ]


def _table(found: Catalogue, store: Store, choice: Choice, today: Rule) -> pl.DataFrame:
    parts, frame = store.parts, _with_positions(found)
    position, level = frame["position"].to_numpy(), today.order_up_to[0]
    order = today.order(0, position)
    frame = frame.with_columns(
        reorder_point=today.reorder_point[0].astype(int),
        order_up_to=level.astype(int),
        order_quantity=pl.Series(order.round(3), nan_to_null=True),
        expected_fill=service.expected_fill(parts, today, choice.validation).round(3),
        lot_size=np.ceil(store.minimum.clip(store.pack) / store.pack) * store.pack.astype(float),
        shortage_risk=service.shortage_risk(
            parts, np.where(np.isnan(order), level, position + order)
        ).round(3),
        demand_class=pl.Series(reasons.demand_classes(found.demand())),
        demand_rate=parts.estimates.means[1][-1].astype(float).round(3),
        minimum=store.minimum,
        lender=frame["part"].gather(pl.Series(store.lenders).replace(-1, None)),
    )
    net = (pl.col("on_hand") - pl.col("backorders").fill_null(0)).clip(0)
    cover = (net / pl.col("demand_rate").replace(0, None) * found.grain.days).round(1)
    is_retired = pl.col("demand_class") == reasons.RETIRED
    words = [reasons.reason(part, found.grain.unit) for part in frame.iter_rows(named=True)]
    frame = frame.with_columns(
        pl.when(~is_retired).then(pl.col("shortage_risk", "demand_rate")).otherwise(0),
        days_of_cover=pl.when(~is_retired).then(cover),
        reason=pl.Series(words),
    )
    whole = (
        name for name in ("order_quantity", "lot_size", "position") if (frame[name] % 1 == 0).all()
    )
    return frame.cast(dict.fromkeys(whole, pl.Int64))


def _with_positions(found: Catalogue) -> pl.DataFrame:
    """Stock less backorders, and the open orders that arrive before the cover ends."""
    is_late = pl.lit(False)
    if found.today:
        end = found.today + (pl.col("lead_time") + 1) * timedelta(found.grain.days)
        is_late = (pl.col("due") >= end).fill_null(False)
    orders = (
        found.open_orders.rename({"part": "node"})
        .join(found.parts.select("node", "lead_time"), "node")
        .group_by("node")
        .agg(
            coming=pl.col("quantity").filter(~is_late).sum(),
            too_late=pl.col("quantity").filter(is_late).sum(),
        )
    )
    position = (
        pl.col("on_hand") - pl.col("backorders").fill_null(0) + pl.coalesce("coming", "on_order", 0)
    )
    return found.parts.join(orders, "node", "left", maintain_order="left").with_columns(
        position=position
    )


def _notes(found: Catalogue, table: pl.DataFrame, choice: Choice, goal: Goal) -> list[str]:
    unit, value = found.grain.unit, (table["order_up_to"] * table["price"]).sum()
    notes = [f"policy: {choice.name}, by {unit}s; the levels are worth {value:,.0f}"]
    if validation := choice.validation:
        outcome = validation.outcome
        notes.append(
            f"over the last {len(outcome.demand)} {unit}s it would have filled {outcome.fill:.1%} "
            f"of the units at once, with stock worth {outcome.stock_value:,.0f} on hand"
        )
    else:
        notes.append(
            f"a backtest needs {SHORTEST_HISTORY} {unit}s and recent demand, so expected_fill is "
            "theory's, which tends to be too high"
        )
    if not (known := table["position"].count()):
        notes.append("no stock on hand is given, so there are levels and no orders")
    elif known < table.height:
        notes.append(
            f"parts with no stock on hand given, and so no order: {table.height - known:,}"
        )
    if (table["too_late"] > 0).any():
        notes.append(f"today is taken as {found.today}, and some open orders come too late")
    if goal.fill and validation and validation.outcome.fill < goal.fill:
        notes.append("there is too little recent demand to tune the levels to that fill")
    if (table["order_cost"] > 0).any():
        notes.append(
            f"order costs are set against holding at {goal.holding_rate:.0%} of the price a year"
        )
    return notes
