"""Remaining-time forecasts on three real logs, and the coverage of P10 to P90.

Every model learns from what was known at a cut, and each forecast from what was known at its own
moment. docs/delay-models.md gives the protocols.
"""

import argparse
import tempfile
import time
from dataclasses import replace

import lightgbm
import numpy as np
import polars as pl

import mgsm
import mgsm_delay
from benchmarks.measuring import SHARED_DATA, heading, needs, row
from mgsm_delay.finishing import CLOSERS, Finish
from mgsm_delay.history import ROUTINGS, History
from mgsm_delay.models.moments import after_each
from mgsm_delay.models.outcomes import outcomes
from mgsm_delay.models.protocol import LEVELS, P10, P50, P90
from mgsm_delay.selection import train
from mgsm_delay.selection.trials import Trials
from mgsm_delay.shifts import Calendar
from mgsm_delay.simulation.generating import JobShop, simulation

DAY = 24
# The file, and the best published mean absolute error.
TICKET_LOGS = {"helpdesk": ("Helpdesk.xes.gz", 4.80), "bpic12": ("BPI_Challenge_2012.xes.gz", 5.49)}
TWO_SHIFTS = Calendar([(DAY * day + 6.0, DAY * day + 22.0) for day in range(5)])


def read(name: str) -> History:
    with tempfile.TemporaryDirectory() as folder:
        kb = mgsm.KnowledgeBase(f"{folder}/kb")
        kb.add(needs(SHARED_DATA / "delay" / name))
        return mgsm_delay.load_history(kb)


def prefixes(history: History) -> pl.DataFrame:
    """Each event, with what a plain peer knows of it and the hours ``left`` to the last one."""
    moment = pl.col("time")
    events = history.events.drop("quantity").with_columns(after_each(history.events)["seen"])
    orders = history.orders.select("order", "quantity", "first", "last", "finished")
    return events.join(orders, "order", maintain_order="left").with_columns(
        age=moment - pl.col("first"),
        pause=moment.diff().over("order"),
        hour=moment % DAY,
        weekday=moment // DAY % 7,
        left=pl.col("last") - moment,
        length=pl.len().over("order"),
    )


def peers(past: History, asked: pl.DataFrame, seed: int) -> dict[str, np.ndarray]:
    """The usual way: learn from the events of the finished orders."""
    known = prefixes(past).drop_nulls("finished")
    names = ["activity", "station", "part"]
    codes = [
        pl.col(name).cast(pl.Enum(known[name].drop_nulls().unique().sort()), strict=False)
        for name in names
    ]

    def matrix(events: pl.DataFrame) -> np.ndarray:
        numbers = "stage", "seen", "age", "pause", "hour", "weekday", "quantity"
        table = events.select(*codes, *numbers).select(pl.all().to_physical())
        return table.cast(pl.Float64).to_numpy()

    data = lightgbm.Dataset(matrix(known), known["left"].to_numpy(), categorical_feature=[0, 1, 2])
    settings = {"objective": "l1", "seed": seed, "num_threads": 1, "verbosity": -1}
    return {
        "Mean": np.full(asked.height, known["left"].mean()),
        "Plain boosting": lightgbm.train(settings, data, 200).predict(matrix(asked)).clip(0),
    }


def days_off(forecasts: np.ndarray, truths: np.ndarray) -> str:
    return f"{abs(forecasts - truths).mean() / DAY:.2f}"


def covered(quantiles: np.ndarray, truths: np.ndarray) -> np.ndarray:
    return (quantiles[:, P10] <= truths) & (truths <= quantiles[:, P90])


def tickets(name: str, validation: bool, seed: int) -> None:
    file, published = TICKET_LOGS[name]
    started = time.perf_counter()
    history = read(file)
    cases = history.orders.sort("first", "order")
    history = replace(
        history,
        lines=history.lines.drop("closed").join(cases.select("order", closed="last"), "order"),
        finish=Finish(CLOSERS.to_frame(), "by its last event", cases["order"].to_list()),
    )
    begin, end = (0.64, 0.8) if validation else (0.8, 1)
    cases = cases[int(begin * cases.height) : int(end * cases.height)]
    asked = prefixes(history).join(cases, "order", "semi", maintain_order="left")
    asked = asked.filter(pl.col("seen") >= 2, pl.col("seen") < pl.col("length"))

    past = history.until(np.nextafter(cases["first"][0], 0))
    forecaster, moments = train(past, seed), asked.select("order", "seen", "time")
    quantiles = forecaster.blend(
        {each: forecaster.models[each].predict_at(history, moments) for each in forecaster.weights}
    )
    seconds = time.perf_counter() - started

    truths, others = asked["left"].to_numpy(), peers(past, asked, seed)
    columns = "Prefixes", "mgsm", *others, "Published (quoted)", "Coverage", "Time"
    heading(f"{name}: mean absolute error in days", *columns)
    row(
        asked.height,
        *(days_off(each, truths) for each in (quantiles[:, P50], *others.values())),
        "" if validation else f"{published:.2f}",
        f"{covered(quantiles, truths).mean():.0%}",
        f"{seconds:.0f} s",
    )


def production(cuts: list[int], seed: int) -> None:
    history = read("Production_Data.csv")
    packed = history.events.filter(activity="Packing")
    events = prefixes(history).filter(stage="ended")
    events = events.join(packed, "order", "semi", maintain_order="left")
    results = []
    for day in cuts:
        cut = history.events["time"][0] + day * DAY
        asked = events.filter(pl.col("time").is_between(cut, cut + 10 * DAY, "right"))
        past = history.until(cut)
        forecaster, made = train(past, seed), []
        for (moment,), then in asked.group_by("time", maintain_order=True):
            known = history.until(moment)
            medians = known.open_orders.select("order", mgsm=forecaster.predict(known)[:, P50])
            made.append(then.join(medians, "order", "left", maintain_order="left")["mgsm"])
        forecasts = pl.concat(made)
        results.append(
            asked.select("time", "left", cut=day).with_columns(
                forecasts.fill_null(0), is_finished=forecasts.is_null(), **peers(past, asked, seed)
            )
        )
    names = "mgsm", "Mean", "Plain boosting"
    table = pl.concat(results)
    # No last event can lie after the log's, which no model is told.
    within = table.with_columns(pl.col(names).clip(upper_bound=history.now - pl.col("time")))
    for title, frame in ("as forecast", table), ("forecasts cut off at the log's end", within):
        columns = "Cut", "Events", "Called finished", *names, "mgsm's bias"
        heading(f"Production, {title}: mean absolute error in days", *columns)
        for label, part in *((day, frame.filter(cut=day)) for day in cuts), ("All", frame):
            errors = (days_off(part[name].to_numpy(), part["left"].to_numpy()) for name in names)
            bias = (part["mgsm"] - part["left"]).mean() / DAY
            row(label, part.height, part["is_finished"].sum(), *errors, f"{bias:+.1f}")
    print("\nQuoted: mean 14.5, boosting 14.5, LSTM 14.7, survival forest 12.4. Target: 11.")


def mornings(history: History, cuts: list[int], seed: int) -> tuple[int, float]:
    """Trains anew at each cut and forecasts its open orders, as a planner would."""
    cases, made = [], []
    for day in cuts:
        known = history.until(history.events["time"][0] + day * DAY + 7)
        made.append(train(known, seed).predict(known))
        cases.append(known.open_orders.select("order", time=known.now))
    truths = pl.concat(cases).join(outcomes(history), "order", maintain_order="left")
    trials = Trials(truths, {"blend": np.concatenate(made)}, history.now)
    trials = trials.where(~truths["is_stalled"].to_numpy())
    count, _, _, share = trials.score(trials.forecasts["blend"])
    return count, share


def bare(history: History) -> History:
    """Without routings, stations and parts, so that the shop cannot be rolled out."""
    blank = pl.lit(None, pl.String)
    return replace(
        history,
        events=history.events.with_columns(station=blank, part=blank),
        lines=history.lines.with_columns(part=blank),
        routings=ROUTINGS.to_frame(),
    )


def coverage(validation: bool, seed: int) -> None:
    heading("Coverage of P10 to P90 (target: 72 to 88%)", "Log", "Forecasts", "Coverage")
    cuts = [20, 25, 62, 67] if validation else [30, 35, 40, 45, 50, 55, 60]
    count, share = mornings(read("Production_Data.csv"), cuts, seed)
    row("Production", count, f"{share:.0%}")
    for name, design, view in (
        ("Simulated job shop", JobShop(down_at_end=0), replace),
        ("The same in two shifts", JobShop(down_at_end=0, calendar=TWO_SHIFTS), replace),
        ("The same without routings or stations", JobShop(down_at_end=0), bare),
    ):
        quantiles, truths = [np.empty((0, len(LEVELS)))], []
        for shop_seed in range(100, 106) if validation else range(200, 212):
            shop = simulation(shop_seed, design)
            known = view(shop.history)
            quantiles.append(train(known, seed).predict(known))
            finishes = shop.whole.orders.join(known.open_orders, "order", "semi").sort("order")
            truths.append(finishes["finished"].to_numpy() - known.now)
        hits = covered(np.concatenate(quantiles), np.concatenate(truths))
        row(name, len(hits), f"{hits.mean():.0%}")


def main() -> None:
    parts = [*TICKET_LOGS, "production", "coverage"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--validation", action="store_true", help="keep off the test data")
    parser.add_argument("--cuts", type=int, nargs="+", help="days of the Production log")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for part in options.parts:
        if part == "production":
            cuts = [20, 60] if options.validation else [30, 40, 50]
            production(options.cuts or cuts, options.seed)
        elif part == "coverage":
            coverage(options.validation, options.seed)
        else:
            tickets(part, options.validation, options.seed)


if __name__ == "__main__":
    main()
