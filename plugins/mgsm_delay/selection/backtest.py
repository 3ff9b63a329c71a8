"""Replays a log: the models learn at a few cuts, and forecast the open orders after each."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.outcomes import outcomes
from mgsm_delay.models.protocol import LEVELS, Learner, Model
from mgsm_delay.selection.candidates import BASELINE
from mgsm_delay.selection.trials import Trials

_CUTS = (0.5, 0.66, 0.82, 0.98)
"""As shares of the events. The last only ends the forecasts that follow the one before."""
_FORECASTS_PER_CUT = 200
_FEWEST_MOMENTS, _MOST_MOMENTS = 2, 16
_HOPELESS, _ENOUGH_TO_DROP = 1.75, 5
_CASES = pl.Schema({"order": pl.String, "time": pl.Float64})


def backtest(
    history: History, learners: Mapping[str, Learner], seed: int, may_drop: bool
) -> tuple[Trials, list[str]]:
    """The trials, and the models that were dropped on the way as hopeless."""
    # A stalled order has no finish to compare with, and would reward the longest forecast.
    truths = outcomes(history).filter(~pl.col("is_stalled"))
    cases, dropped = [_CASES.to_frame()], list[str]()
    forecasts = {name: [np.empty((0, len(LEVELS)))] for name in learners}

    def trials() -> Trials:
        made = pl.concat(cases).join(truths, "order", "left", maintain_order="left")
        stacked = {name: np.concatenate(each) for name, each in forecasts.items()}
        return Trials(made.select(*_CASES, "finished"), stacked, history.now)

    for cut, moments in _schedule(history, truths, seed):
        if may_drop:
            dropped += _hopeless(trials().until(cut), dropped)
        past = history.until(cut)
        models = learned(past, {n: learners[n] for n in learners if n not in dropped}, seed)
        for moment in moments if models else ():
            known = past if moment == cut else history.until(moment)
            orders = known.open_orders["order"]
            is_scored = orders.is_in(truths["order"].implode()).to_numpy()
            if not is_scored.any():
                continue
            scored = orders.filter(is_scored).to_frame()
            cases.append(scored.with_columns(time=moment))
            absent = np.full((len(orders), len(LEVELS)), np.nan)
            for name, made in forecasts.items():
                made.append((models[name].predict(known) if name in models else absent)[is_scored])
    return trials(), dropped


def learned(history: History, learners: Mapping[str, Learner], seed: int) -> dict[str, Model]:
    models = {name: learn(history, seed) for name, learn in learners.items()}
    return {name: model for name, model in models.items() if model is not None}


def _schedule(history: History, orders: pl.DataFrame, seed: int) -> list[tuple[float, list[float]]]:
    """Each cut with its moments, of which a shop with few open orders needs more."""
    if history.events.is_empty() or not orders["finished"].count():
        return []
    random = np.random.default_rng(seed)
    cuts = np.unique(np.quantile(history.events["time"].to_numpy(), _CUTS)).tolist()
    schedule = []
    for cut, end in pairwise(cuts):
        spent = orders["end"].clip(cut, end) - orders["released"].clip(cut, end)
        usually_open = max(spent.to_numpy().sum() / (end - cut), 1)
        finishes = orders.filter(pl.col("finished").is_between(cut, end)).height
        useful = min(_FORECASTS_PER_CUT / usually_open, 2 * finishes)
        count = int(np.clip(useful, _FEWEST_MOMENTS, _MOST_MOMENTS))
        # Even steps could all fall on one weekday or hour.
        steps = np.arange(count) + np.append(0, random.random(count - 1))
        schedule.append((cut, (cut + (end - cut) * steps / count).tolist()))
    return schedule


def _hopeless(trials: Trials, dropped: list[str]) -> list[str]:
    if trials.evidence < _ENOUGH_TO_DROP:
        return []
    losses = {name: trials.losses(each).mean() for name, each in trials.forecasts.items()}
    best = min((loss for loss in losses.values() if not np.isnan(loss)), default=np.inf)
    kept = (BASELINE, *dropped)
    return [name for name, loss in losses.items() if loss > _HOPELESS * best and name not in kept]
