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
from mgsm_delay.models.protocol import P10, P50, P90
from mgsm_delay.selection import train
from mgsm_delay.selection.trials import Trials
from mgsm_delay.shifts import Calendar
from mgsm_delay.simulation.generating import JobShop, simulation

DAY = 24
CONTESTANTS = "mgsm", "Mean", "Plain boosting"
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


def views(table: pl.DataFrame, history: History) -> dict[str, pl.DataFrame]:
    """No last event can lie after the log's, which no model is told."""
    within = pl.col(CONTESTANTS).clip(upper_bound=history.now - pl.col("time"))
    return {"as made": table, "cut off at the log's end": table.with_columns(within)}


def errors(table: pl.DataFrame) -> list[str]:
    return [f"{(table[name] - table['left']).abs().mean() / DAY:.2f}" for name in CONTESTANTS]


def covered(quantiles: np.ndarray, truths: np.ndarray) -> np.ndarray:
    return (quantiles[:, P10] <= truths) & (truths <= quantiles[:, P90])


def tickets(name: str, validation: bool, strict: bool, seed: int) -> None:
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
    past = past if strict else with_outcomes(past, history)
    quantiles = replay(history, past, asked, seed)
    seconds = time.perf_counter() - started

    table = asked.with_columns(**peers(past, asked, seed), mgsm=quantiles[:, P50])
    heading(f"{name}: mean absolute error in days", "Forecasts", "Prefixes", *CONTESTANTS)
    for title, frame in views(table, history).items():
        row(title, frame.height, *errors(frame))
    share = covered(quantiles, table["left"].to_numpy()).mean()
    print(
        f"\nCoverage {share:.1%}, in {seconds:.0f} s. Quoted, for the test: {published:.2f} days."
    )


def with_outcomes(past: History, history: History) -> History:
    """The cases that have begun, each to its end: a split by cases, as published."""
    events, lines = (
        frame.join(past.lines, "order", "semi", maintain_order="left")
        for frame in (history.events, history.lines)
    )
    return replace(past, now=events["time"][-1], events=events, lines=lines)


def replay(history: History, past: History, asked: pl.DataFrame, seed: int) -> np.ndarray:
    forecaster, moments = train(past, seed), asked.select("order", "seen", "time")
    return forecaster.blend(
        {name: forecaster.models[name].predict_at(history, moments) for name in forecaster.weights}
    )


def production(cuts: list[int], every: int, seed: int) -> None:
    history = read("Production_Data.csv")
    packed = history.events.filter(activity="Packing")
    events = prefixes(history).filter(stage="ended")
    events = events.join(packed, "order", "semi", maintain_order="left")
    results = []
    for day in cuts:
        cut = history.events["time"][0] + day * DAY
        asked = events.filter(pl.col("time").is_between(cut, cut + 10 * DAY, "right"))
        asked = asked.gather_every(every)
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
    for title, frame in views(pl.concat(results), history).items():
        columns = "Cut", "Events", "Called finished", *CONTESTANTS, "mgsm's bias"
        heading(f"Production, forecasts {title}: mean absolute error in days", *columns)
        for label, part in *((day, frame.filter(cut=day)) for day in cuts), ("All", frame):
            bias = (part["mgsm"] - part["left"]).mean() / DAY
            row(label, part.height, part["is_finished"].sum(), *errors(part), f"{bias:+.1f}")
    print("\nQuoted: mean 14.5, boosting 14.5, LSTM 14.7, survival forest 12.4. Target: 11.")


def mornings(cuts: list[int], seed: int) -> None:
    """Trains anew at each cut and forecasts its open orders, as a planner would."""
    history, cases, made = read("Production_Data.csv"), [], []
    for day in cuts:
        known = history.until(history.events["time"][0] + day * DAY + 7)
        made.append(train(known, seed).predict(known))
        cases.append(known.open_orders.select("order", time=known.now))
    truths = pl.concat(cases).join(outcomes(history), "order", maintain_order="left")
    trials = Trials(truths, {"blend": np.concatenate(made)}, history.now)
    trials = trials.where(~truths["is_stalled"].to_numpy())
    count, _, _, share = trials.score(trials.forecasts["blend"])
    heading("Production, the open orders on some mornings", "Forecasts", "Coverage")
    row(count, f"{share:.1%}")


def bare(history: History) -> History:
    """Without routings, stations and parts, so that the shop cannot be rolled out."""
    blank = pl.lit(None, pl.String)
    return replace(
        history,
        events=history.events.with_columns(station=blank, part=blank),
        lines=history.lines.with_columns(part=blank),
        routings=ROUTINGS.to_frame(),
    )


SHOPS = {
    "job-shop": (JobShop(down_at_end=0), replace),
    "two-shifts": (JobShop(down_at_end=0, calendar=TWO_SHIFTS), replace),
    "no-stations": (JobShop(down_at_end=0), bare),
}


def simulated(name: str, validation: bool, seed: int) -> None:
    design, view = SHOPS[name]
    made, truths = [], []
    for shop_seed in range(100, 106) if validation else range(200, 210):
        shop = simulation(shop_seed, design)
        known = view(shop.history)
        made.append(train(known, seed).predict(known))
        finishes = shop.whole.orders.join(known.open_orders, "order", "semi").sort("order")
        truths.append(finishes["finished"].to_numpy() - known.now)
    quantiles, hours = np.concatenate(made), np.concatenate(truths)
    heading(f"Simulated shops, {name}", "Forecasts", "Coverage", "Mean absolute error")
    error = abs(quantiles[:, P50] - hours).mean()
    row(len(hours), f"{covered(quantiles, hours).mean():.0%}", f"{error:.1f} h")


def main() -> None:
    parts = [*TICKET_LOGS, "production", "mornings", *SHOPS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--validation", action="store_true", help="keep off the test data")
    parser.add_argument("--cuts", type=int, nargs="+", help="days of the Production log")
    parser.add_argument("--strict", action="store_true", help="learn nothing after the test begins")
    parser.add_argument("--every", type=int, default=4, help="of Production's events, to save time")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for part in options.parts:
        if part == "production":
            cuts = [20, 60] if options.validation else [30, 40, 50]
            production(options.cuts or cuts, options.every, options.seed)
        elif part == "mornings":
            cuts = [20, 25, 62, 67] if options.validation else list(range(30, 61, 5))
            mornings(options.cuts or cuts, options.seed)
        elif part in SHOPS:
            simulated(part, options.validation, options.seed)
        else:
            tickets(part, options.validation, options.strict, options.seed)


if __name__ == "__main__":
    main()
