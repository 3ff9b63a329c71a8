"""`predict`, `backtest` and `what_if`: from a knowledge base to a planner's tables."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import cast

import polars as pl

import mgsm
from mgsm.wording import some
from mgsm_delay import landing, selection
from mgsm_delay.anomalies.causes import main_causes
from mgsm_delay.anomalies.situations import shop_effect, situations
from mgsm_delay.lateness import forecast_table
from mgsm_delay.loading import Loaded, Moment, load, one_of
from mgsm_delay.models.rollout import Rollout
from mgsm_delay.namespaces import SHOP
from mgsm_delay.selection.candidates import BASELINE, ROLL_OUT
from mgsm_delay.selection.forecaster import BLEND

Files = Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Outlook:
    table: pl.DataFrame
    """Its times are on the shop's own clock, and its durations are elapsed hours."""
    at: datetime
    notes: list[str]
    """What was assumed, and how far the forecasts can be trusted."""
    report: mgsm.Report | None = None
    """What landed in the graph."""

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draws the open orders against their due dates, in the format of the file's suffix."""
        from mgsm_delay.plot import plot

        plot(self.table, self.at, Path(path))


def predict(
    kb: mgsm.KnowledgeBase,
    files: Files = (),
    *,
    at: Moment = None,
    finished_by: str | Sequence[str] = (),
    model: str | None = None,
    seed: int = 0,
) -> Outlook:
    """Forecast every open order, and put the forecasts into the graph in place of the last ones.

    ``files`` are in ``kb`` already, and narrow the table to their orders. ``at`` defaults to their
    last event. ``model`` names the one model to use, in place of the backtest's choice.
    """
    loaded = load(kb, at, finished_by, files)
    history = loaded.history
    trained = _train(loaded, model, seed) if history.open_orders.height else None
    now = situations(history, _roll_out(trained))
    parameters = {"at": loaded.moment.isoformat(), "finished": history.finish.how}
    [state] = kb.record(landing.state_run(loaded, now, parameters)).added
    inputs = {**loaded.inputs, state.name: state.digest, **kb.inputs(SHOP.Anomaly)}
    loaded = replace(loaded, inputs=inputs)

    anomalous = landing.anomalies(kb, now)
    table = forecast_table(history, trained.predict(history) if trained else None)
    table = table.join(main_causes(history, now, anomalous), "order", maintain_order="left")
    parameters |= {"seed": str(seed), **(_record_of(trained) if trained else {})}
    run = landing.forecast_run(loaded, table, now, anomalous, parameters)
    # A moment is asked for once, but how orders finish stays so.
    arguments = {"finished_by": finished_by, "model": model, "seed": seed}
    is_current = loaded.history.now - loaded.offset >= loaded.shop.last_time()
    scores = _scores(trained) if trained else []
    report = kb.record(replace(run, arguments=arguments, is_partial=not is_current, scores=scores))
    notes = [_summary(trained), *trained.notes] if trained else []
    return _outlook(loaded, table.drop("situation"), notes, report)


def backtest(
    kb: mgsm.KnowledgeBase,
    files: Files = (),
    *,
    at: Moment = None,
    finished_by: str | Sequence[str] = (),
    seed: int = 0,
) -> Outlook:
    """How each model would have done on the log itself, beside a naive baseline."""
    loaded = load(kb, at, finished_by, files)
    trained = _train(loaded, None, seed)
    scores = trained.scores.with_columns(pl.col(pl.Float64).round(3))
    return Outlook(scores, loaded.moment, [*loaded.notes, *trained.notes])


def what_if(
    kb: mgsm.KnowledgeBase,
    files: Files = (),
    *,
    down: Mapping[str, float] | None = None,
    expedite: str | Sequence[str] = (),
    at: Moment = None,
    finished_by: str | Sequence[str] = (),
    seed: int = 0,
) -> Outlook:
    """The forecasts if some stations are ``down`` for some hours, or some orders go first.

    ``change`` is the hours by which each finish moves. Nothing lands in the graph.
    """
    loaded = load(kb, at, finished_by, files)
    history = loaded.history
    stations = pl.concat([history.events["station"], history.routings["station"]])
    hours = {one_of(stations, name, "station"): hours for name, hours in (down or {}).items()}
    if not all(0 <= each <= 24 * 366 for each in hours.values()):
        raise mgsm.InputError("a station can be down for 0 hours to a year")
    names = [expedite] if isinstance(expedite, str) else expedite
    expedited = [one_of(history.open_orders["order"], name, "open order") for name in names]

    trained = _train(loaded, None, seed)
    if (shop := _roll_out(trained)) is None:
        raise mgsm.InputError(
            "a what-if needs a model of the shop, and this log shows no routings over stations",
            remedy="Add a table of routings, or a log that names each operation's machine.",
        )
    used = set(shop.shop.stations["station"])
    hours = {station: each for station, each in hours.items() if station in used}
    change = shop_effect(shop, history, down=hours, expedited=expedited)
    before = trained.predict(history)
    table = forecast_table(history, (before + change[:, None]).clip(0))
    moved = pl.col("remaining_p50") - forecast_table(history, before)["remaining_p50"]
    return _outlook(loaded, table.with_columns(change=moved.round(2)), trained.notes)


def _train(loaded: Loaded, model: str | None, seed: int) -> selection.Forecaster:
    if not loaded.history.finish.how:
        raise mgsm.InputError(
            "the log does not show how an order finishes",
            remedy="Name the last activity with --finished-by, or add routings or a longer log.",
        )
    history, unseen = loaded.history, loaded.unseen_closers
    if unseen and not history.orders["finished"].count() and not history.routings["hours"].count():
        raise mgsm.InputError(
            f"orders finish by {' or '.join(unseen)}, which is never in the log",
            remedy="Name the log's own last activity with --finished-by.",
        )
    return selection.train(loaded.history, seed, model)


def _roll_out(trained: selection.Forecaster | None) -> Rollout | None:
    return cast("Rollout | None", trained.models.get(ROLL_OUT)) if trained else None


def _record_of(trained: selection.Forecaster) -> dict[str, str]:
    """The models and their measured error, for the provenance."""
    record = {"models": ", ".join(f"{name} {w:.0%}" for name, w in trained.weights.items() if w)}
    for mae, coverage in trained.scores.tail(1).select("mae", "coverage").drop_nulls().rows():
        record |= {"backtest error": f"{mae:.1f} h", "backtest coverage": f"{coverage:.0%}"}
    return record


def _scores(trained: selection.Forecaster) -> list[mgsm.Score]:
    errors = dict(trained.scores.select("model", "mae").drop_nulls().rows())
    if not errors.keys() >= {BLEND, BASELINE}:
        return []
    ours, naive = (round(errors[name], 1) for name in (BLEND, BASELINE))
    models = " + ".join(name for name, weight in trained.weights.items() if weight)
    return [mgsm.Score(models, "error of the finish (h)", ours, "orders of the same age", naive)]


def _summary(trained: selection.Forecaster) -> str:
    return "; ".join(f"{name}: {value}" for name, value in _record_of(trained).items())


def _outlook(
    loaded: Loaded, table: pl.DataFrame, notes: list[str], report: mgsm.Report | None = None
) -> Outlook:
    notes = [*loaded.notes, *notes]
    if loaded.orders is not None:
        is_asked = pl.col("order").is_in(loaded.orders.implode())
        if len(others := table.filter(~is_asked)["order"]):
            notes.append(f"open, but not in these files: {some(others)}. Give no files to see all.")
        table = table.filter(is_asked)
    table = table.sort("delay", "finish", "order", descending=[True, False, False], nulls_last=True)
    times = (pl.col("finish", "due") * 60).round().cast(pl.Int64) * 60_000
    return Outlook(table.with_columns(times.cast(pl.Datetime("ms"))), loaded.moment, notes, report)
