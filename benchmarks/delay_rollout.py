"""The roll-out on simulated job shops: its error with poorer and poorer logs, and its speed.

python -m benchmarks.delay_rollout [accuracy] [speed]
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.measuring import heading, medians, row, seconds
from mgsm_delay.history import STAGES
from mgsm_delay.models import asru, rollout
from mgsm_delay.models.protocol import P10, P50, P90
from mgsm_delay.simulation.generating import JobShop, simulate, simulation

SEEDS = range(16)


def logged(history, *stages):
    events = history.events.filter(pl.col("stage").is_in(stages))
    return replace(history, events=events, routings=history.routings.clear())


def forecasts(shop):
    history = shop.history
    yield "The true shop (noise floor)", rollout.Rollout(shop.shop, 0).predict(history)
    logs = {
        "All four reads, and routings": history,
        "All four reads": logged(history, *STAGES),
        "Start and end": logged(history, "started", "ended"),
        "Completion only": logged(history, "ended"),
    }
    for name, log in logs.items():
        yield name, rollout.learn(log, 0).predict(log)
    yield "The A-SRU, with reads and routings", asru.learn(history, 0).predict(history)


def accuracy():
    quantiles, actuals = {}, []
    for seed in SEEDS:
        shop = simulation(seed, JobShop())
        for name, forecast in forecasts(shop):
            quantiles.setdefault(name, []).append(forecast)
        truth = shop.whole.orders.join(shop.history.open_orders, "order", "semi").sort("order")
        actuals.extend(truth["finished"] - shop.history.now)
    actual = np.array(actuals)
    title = f"{len(actual)} open orders of {len(SEEDS)} shops, with {actual.mean():.0f} h to go"
    heading(title, "Given", "MAE, h", "Bias, h", "P10–P90 covers")
    for name, each in quantiles.items():
        low, median, high = np.vstack(each)[:, [P10, P50, P90]].T
        errors, coverage = median - actual, np.mean((low <= actual) & (actual <= high))
        row(name, f"{abs(errors).mean():.1f}", f"{errors.mean():+.1f}", f"{coverage:.0%}")
    row("The best constant", f"{abs(actual - np.median(actual)).mean():.1f}", "", "")


def timings(history):
    history, models = replace(history), []
    return (
        seconds(lambda: models.append(rollout.learn(history, 0))),
        seconds(lambda: models[0].predict(history)),
        seconds(lambda: models[0].predict(history, rollout.Scenario(down={"Mill": 8}))),
    )


def speed():
    heading("Seconds", "Events", "Open orders", "Runs", "Learn", "Predict", "A further scenario")
    for design in JobShop(), JobShop(orders=36_000, machines=100), JobShop(36_000, machines=300):
        history = simulate(0, design)
        runs = len(rollout.learn(history, 0).outcome(history).remaining)
        times = medians(lambda history=history: timings(history), rounds=3)
        row(history.events.height, history.open_orders.height, runs, *(f"{t:.2f}" for t in times))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "speed"):
        {"accuracy": accuracy, "speed": speed}[part]()
