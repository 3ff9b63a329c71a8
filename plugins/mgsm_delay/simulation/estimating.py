"""A shop as its log shows it."""

from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from mgsm_delay.shifts import Hours
from mgsm_delay.simulation import routing
from mgsm_delay.simulation.chance import lognormal, table
from mgsm_delay.simulation.shop import ENTRY, NODE, Shop
from mgsm_delay.simulation.stations import survey
from mgsm_delay.simulation.visits import Visits

_FEWEST = 10
"""With fewer samples of its own, a table gives way to the whole shop's."""


class _Tables:
    def __init__(self) -> None:
        self.rows: list[Hours] = []

    def add(self, samples: ArrayLike) -> int:
        self.rows.append(table(samples))
        return len(self.rows) - 1

    def own(self, samples: pl.Series, otherwise: int, fewest: int = _FEWEST) -> int:
        known = samples.drop_nulls()
        return self.add(known) if len(known) >= fewest else otherwise


@lru_cache(maxsize=1)
def estimate(visits: Visits) -> Shop:
    given = routing.given_nodes(visits)
    steps = routing.learn_steps(visits, given)
    names = pl.concat([steps["station"], visits.downtimes["station"]]).drop_nulls().unique().sort()
    surveys = [survey(visits, name) for name in names]
    timed = pl.concat(each.visits for each in surveys)

    tables, is_first = _Tables(), pl.col("is_first")
    transfer = tables.own(timed.filter(~is_first)["transfer"], tables.add([0]), 1)
    dispatch = tables.own(timed.filter(is_first)["transfer"], transfer, 1)
    stations = pl.DataFrame(
        {
            "station": name,
            "machines": each.machines,
            "in_places": each.in_places,
            "out_places": each.out_places,
            "patience": float(each.patience),
            "transfer": tables.own(each.visits.filter(~is_first)["transfer"], transfer),
            "dispatch": tables.own(each.visits.filter(is_first)["transfer"], dispatch),
        }
        for name, each in zip(names, surveys, strict=True)
    )
    return Shop(
        _with_failures(stations, visits, tables),
        _with_times(steps, given, timed, visits.tracks_pieces, tables),
        routing.learn_moves(visits, given, steps),
        np.stack(tables.rows),
        visits.tracks_pieces,
    )


def _with_failures(stations: pl.DataFrame, visits: Visits, tables: _Tables) -> pl.DataFrame:
    """The rates are drawn towards their mean, the more so the less they differ beyond chance."""
    downtimes = visits.downtimes.with_columns(
        hours=pl.when(~pl.col("goes_on")).then(pl.col("end") - pl.col("start"))
    )
    repair = tables.own(downtimes["hours"], tables.add(lognormal(8, 1)), 3)
    repairs = [downtimes.filter(station=name)["hours"] for name in stations["station"]]
    counts, lost = np.array([(len(hours), hours.sum()) for hours in repairs], float).T
    began = np.concatenate([visits.lines["since"], downtimes["start"]]).min(initial=visits.now)
    mean, uptime = counts.mean(), np.maximum(visits.now - began - lost, 1)
    prior = np.clip(mean**2 / max(counts.var() - mean, 1e-9), 1, counts.sum() + 1)
    return stations.with_columns(
        repair=pl.Series([tables.own(hours, repair, 5 * _FEWEST) for hours in repairs]),
        failure_rate=pl.Series(mean * (counts + prior) / (mean + prior) / uptime),
        failure_error=pl.Series((counts + prior) ** -0.5),
    )


def _with_times(
    steps: pl.DataFrame,
    given: pl.DataFrame,
    timed: pl.DataFrame,
    tracks_pieces: bool,
    tables: _Tables,
) -> pl.DataFrame:
    """Set-up and hours a piece: the routing's or else the activity's, scaled to the node's own."""
    samples = timed.drop_nulls("worked").select(*NODE, "worked", "quantity", "changeover")
    worked, setup, hours = pl.col("worked"), pl.col("setup"), pl.col("hours")
    # Pieces differ in whether they need a set-up, and lots in their size.
    varying = pl.col("changeover" if tracks_pieces else "quantity").cast(pl.Float64)
    steepest = (worked.mean() / varying.mean()).fill_nan(0)
    slope = (pl.cov(varying, worked) / varying.var()).fill_nan(None).fill_null(steepest / 2)
    # Neither term may take all, or a piece with no set-up, or a tiny lot, would take no time.
    least = 0 if tracks_pieces else 0.05 * steepest
    slope = pl.min_horizontal(pl.max_horizontal(slope, least), 0.95 * steepest)
    fixed = worked.mean() - slope * varying.mean()
    line = {"setup": slope, "hours": fixed} if tracks_pieces else {"setup": fixed, "hours": slope}
    overall = samples.select(**line).fill_null(0).row(0, named=True)
    planned = (
        routing.with_pooled(given.filter(hours > 0))
        .group_by(NODE)
        .agg(plan_hours=hours.mean(), plan_setup=pl.col("setup_hours").fill_null(0).mean())
    )
    usual = (
        steps.select(NODE)
        .unique()
        .join(planned, NODE, "left")
        .join(samples.group_by("activity").agg(**line), "activity", "left")
        .select(*NODE, **{name: pl.coalesce(f"plan_{name}", name, overall[name]) for name in line})
    )
    expected = (setup * pl.col("changeover") + hours * pl.col("quantity")).clip(1e-6)
    # The usual time counts as one more sample.
    factor = (worked.sum() / expected.mean() + 1) / (pl.len() + 1)
    factors = routing.with_pooled(samples).join(usual, NODE).group_by(NODE)
    fitted = usual.join(factors.agg(factor=factor, count=pl.len()), NODE, "left").with_columns(
        pl.col("setup", "hours") * pl.col("factor").fill_null(1), pl.col("count").fill_null(0)
    )

    ratios = samples.join(fitted, NODE).select("activity", "worked", expected=expected)
    ratios = ratios.filter(pl.col("expected") > 1e-3).with_columns(
        ratio=worked / pl.col("expected")
    )
    spread = tables.own(ratios["ratio"], tables.add(lognormal(1, 0.5)))
    spreads = {
        activity: tables.own(rows["ratio"], spread)
        for (activity,), rows in sorted(ratios.partition_by("activity", as_dict=True).items())
    }
    row = pl.col("activity").replace_strict({**spreads, ENTRY: spread}, default=spread)
    deviation = pl.lit(pl.Series(np.std(tables.rows, axis=1))).gather(row)
    fitted = fitted.with_columns(
        spread=row, error=(deviation / (pl.col("count") + 1).sqrt()).clip(0, 0.5)
    )
    return steps.join(fitted.drop("factor", "count"), NODE, maintain_order="left")
