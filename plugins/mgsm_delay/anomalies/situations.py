"""How things stand at one moment, and the delay that each such situation is predicted to cause.

Which situations are anomalies is for the rules in ``knowledge/anomalies.swrl`` to say.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from mgsm_delay.anomalies import stays
from mgsm_delay.history import History
from mgsm_delay.models.rollout import Rollout, Scenario
from mgsm_delay.shifts import Hours

_EFFECTS = pl.Schema({"situation": pl.UInt32, "order": pl.String, "delay": pl.Float64})
_MOST_ROLLED_OUT = 8
"""Each breakdown costs a roll-out. Any more are judged by the orders that wait for them now."""


@dataclass(frozen=True)
class Situations:
    rows: pl.DataFrame
    """A numbered ``situation`` for each waiting piece or lot, each station that is ``down``, and
    each bounded ``in_buffer``. A station's own have no order."""
    effects: pl.DataFrame
    """The elapsed hours by which a situation delays an order: lost already, and yet to be."""
    waits: pl.DataFrame
    """Each order's longest wait ahead, with its station, where that can be foreseen."""


def situations(history: History, shop: Rollout | None) -> Situations:
    past, present = stays.past_stays(history), stays.present_stays(history)
    norms = stays.norms(past, present["station"].unique())
    present = present.join(
        norms, ["station", "place"], "left", nulls_equal=True, maintain_order="left"
    )
    down = (
        history.downtimes.filter(pl.col("end").is_null())
        .group_by("station", maintain_order=True)
        .agg(since=pl.col("start").min(), place=pl.lit("down"))
    )
    down = down.with_columns(hours=(history.now - pl.col("since")).round(2))
    buffers = stays.buffers(history).with_columns(place=pl.lit("in_buffer"))
    rows = pl.concat([down, buffers, present], how="diagonal").with_row_index("situation")

    ahead = shop.waits(history) if shop else None
    waiting = _with_excess(rows.drop_nulls("order"), past, ahead, history)
    held_up = waiting.filter(pl.col("place") != "queue").join(
        rows.filter(place="in_buffer").select(cause="situation", goal="station"), "goal"
    )
    effects = pl.concat(
        [
            waiting.select(_EFFECTS.names()),
            held_up.select(pl.col("cause").alias("situation"), "order", "delay"),
            *_of_breakdowns(rows.filter(place="down"), waiting, history, shop),
        ]
    )
    effects = effects.group_by("situation", "order").max().sort("situation", "order")
    if ahead is None:
        ahead = waiting.select("order", "station", hours="further")
    longest = ahead.sort("hours", "station").unique("order", keep="last")
    return Situations(rows, effects, longest)


def shop_effect(shop: Rollout, history: History, **scenario: Any) -> Hours:
    """By how many hours a scenario puts off each open order's finish, on average."""
    changed, unchanged = (shop.outcome(history, each) for each in (Scenario(**scenario), None))
    return np.asarray((changed.remaining - unchanged.remaining).mean(axis=0))


def _with_excess(
    waiting: pl.DataFrame,
    past: pl.DataFrame,
    ahead: pl.DataFrame | None,
    history: History,
) -> pl.DataFrame:
    """A wait's ``delay`` is by how much it will outlast a usual one; a piece bears its share."""
    calendar, now = history.calendar, history.now
    further = np.zeros(waiting.height)
    for place in stays.PLACES:
        there = (waiting["place"] == place).to_numpy()
        further[there] = _residuals(
            past.filter(place=place)["hours"], waiting["hours"].filter(there)
        )
    usual_end = calendar.when(calendar.worked(waiting["since"]) + waiting["usual"].fill_null(0))
    waiting = waiting.with_columns(
        further=(calendar.when(calendar.worked(now) + further) - now).clip(0),
        usual_end=np.maximum(usual_end, waiting["since"]),
    )
    if ahead is not None:
        foreseen = ahead.select("order", "station", place=pl.lit("queue"), further="hours")
        waiting = waiting.update(foreseen, on=["order", "station", "place"])
    excess = (now + pl.col("further") - pl.col("usual_end")).clip(0)
    return waiting.with_columns(
        delay=excess / pl.len().over("order"), share=1 / pl.len().over("order")
    )


def _of_breakdowns(
    down: pl.DataFrame, waiting: pl.DataFrame, history: History, shop: Rollout | None
) -> list[pl.DataFrame]:
    """What the orders that wait for a station have lost, and what its repair now would save."""
    repairs = (history.downtimes["end"] - history.downtimes["start"]).drop_nulls()
    further = _residuals(repairs, down["hours"])
    effects = []
    for number, broken in enumerate(down.iter_rows(named=True)):
        hours = history.now - pl.col("since").clip(broken["since"])
        lost = waiting.filter(goal=broken["station"]).group_by("order")
        if shop and number < _MOST_ROLLED_OUT:
            saved = -shop_effect(shop, history, repaired=[broken["station"]]).clip(max=0)
            parts = [
                history.open_orders.select("order", delay=saved),
                lost.agg(delay=(hours * pl.col("share")).sum()),
            ]
        else:
            parts = [lost.agg(delay=((hours + further[number]) * pl.col("share")).sum())]
        delays = pl.concat(parts).group_by("order").sum().filter(pl.col("delay") > 0)
        effects.append(
            delays.insert_column(0, pl.lit(broken["situation"], pl.UInt32).alias("situation"))
        )
    return effects


def _residuals(finished: pl.Series, so_far: pl.Series) -> Hours:
    """The median of what was left of spells that lasted as long; or half as much again."""
    durations, elapsed = finished.sort().to_numpy(), so_far.to_numpy()
    longer = durations.searchsorted(elapsed, "right")
    medians = np.append(durations, np.nan)[(longer + len(durations)) // 2]
    return np.asarray(np.where(np.isnan(medians), elapsed / 2, medians - elapsed))
