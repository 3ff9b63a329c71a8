"""The delay paper's tables on a simulated shop of its size, and what does better.

python -m benchmarks.delay_paper [PART…] [--figures FOLDER]

The parts are networks, candidates and speed. The settings were chosen with another seed.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from benchmarks.delay_paper_study import (
    HEAVY,
    KNOWN,
    LIGHT,
    NETWORKS,
    STEPS,
    candidate_forecasts,
    network_forecasts,
    study,
)
from benchmarks.measuring import heading, medians, row, seconds
from mgsm import repeatable
from mgsm_delay.models.protocol import P10, P50, P90
from mgsm_delay.paper.networks import Cnn, Lstm, Sru, sliding
from mgsm_delay.paper.training import BATCH

STAGES = {"early": (500, np.inf), "middle": (250, 500), "late": (0, 250)}
CANDIDATES = {
    "A-SRU": "A-SRU with remaining work",
    "roll-out": "Roll-out, learned from the log",
    "floor": "Noise floor",
}


def rmse(forecasts, actual):
    return np.sqrt(np.mean((forecasts - actual) ** 2, axis=-1))


def scores(forecasts, samples):
    actual = study().actual[samples]
    error = rmse(forecasts[samples], actual)
    return f"{error:.1f}", f"{1 - error**2 / actual.var():.3f}"


def stages(samples):
    actual = study().actual[samples]
    return {name: (low < actual) & (actual <= high) for name, (low, high) in STAGES.items()}


def networks():
    data = study()
    sets = data.split, data.unseen
    columns = "Random 9:1, RMSE", "R²", "Unseen tasks, RMSE", "R²"
    known = len(data.split) + len(data.training)
    title = f"{known} samples of {data.inputs().shape[1]} features; {len(data.unseen)} unseen"
    heading(title, "Network", "λ", *columns)
    runs = [(name, l2, True) for l2 in (LIGHT, HEAVY) for name in NETWORKS]
    for name, l2, outstanding in [*runs, ("A-SRU", HEAVY, False)]:
        forecasts = network_forecasts(name, l2, outstanding)[-1]
        label = name if outstanding else f"{name}, B as ordered"
        row(label, f"{l2:g}", *(cell for each in sets for cell in scores(forecasts, each)))

    heading(f"The A-SRU by stage, λ = {LIGHT:g}", "Stage", *columns)
    forecasts = network_forecasts("A-SRU", LIGHT, True)[-1]
    for stage in STAGES:
        row(stage, *(cell for s in sets for cell in scores(forecasts, s[stages(s)[stage]])))


def candidates():
    data = study()
    probes, actual = data.probes, data.actual[data.probes]
    quantiles = {label: candidate_forecasts(n, tuple(probes)) for n, label in CANDIDATES.items()}
    forecasts = {
        f"{name}, λ = {l2:g}": network_forecasts(name, l2, True)[-1, probes]
        for name in ("LSTM", "A-SRU")
        for l2 in (LIGHT, HEAVY)
    } | {label: each[:, P50] for label, each in quantiles.items()}
    title = f"RMSE at {len(probes)} moments of unseen tasks"
    heading(title, "Model", "All", *STAGES, "P10–P90 covers")
    for label, forecast in forecasts.items():
        errors = (rmse(forecast[s], actual[s]) for s in (slice(None), *stages(probes).values()))
        coverage = ""
        if label in quantiles:
            low, high = quantiles[label][:, [P10, P90]].T
            coverage = f"{np.mean((low <= actual) & (actual <= high)):.0%}"
        row(label, *(f"{error:.1f}" for error in errors), coverage)

    heading("RMSE against a peer's, with a 95% interval over tasks", "Model", "Peer", "Change")
    tasks = np.arange(len(probes)).reshape(-1, 3)
    resampled = np.random.default_rng(0).choice(tasks, (2000, len(tasks))).reshape(2000, -1)
    for model in CANDIDATES["roll-out"], CANDIDATES["A-SRU"]:
        for peer in f"LSTM, λ = {LIGHT:g}", f"LSTM, λ = {HEAVY:g}", CANDIDATES["floor"]:
            change, changes = (
                rmse(forecasts[model][s], actual[s]) / rmse(forecasts[peer][s], actual[s]) - 1
                for s in (slice(None), resampled)
            )
            low, high = np.quantile(changes, [0.025, 0.975])
            row(model, peer, f"{change:+.0%} ({low:+.0%} to {high:+.0%})")


def speed():
    snapshots = study().inputs()[:4105]
    width, windows = snapshots.shape[1], sliding(snapshots)
    # The peers are given their windows ready-made.
    batches = [batch.contiguous() for batch in windows.split(256, dim=1)]
    small = [batch[:, :BATCH].contiguous() for batch in batches]

    def infer(network, shares):
        with torch.no_grad():
            return network.slide(snapshots) if shares else [network(batch) for batch in batches]

    def learn(network):
        for batch in small:
            network(batch).sum().backward()

    with repeatable(0):
        contestants = {
            "torch.nn.LSTM": (Lstm(width), False),
            "CNN": (Cnn(width), False),
            "A-SRU, each window by itself": (Sru(width), False),
            "A-SRU, each snapshot projected once": (Sru(width), True),
            "The same, 4 layers": (Sru(width, layers=4), True),
        }
        times = medians(
            lambda: [
                figure
                for network, shares in contestants.values()
                for figure in (
                    seconds(lambda: infer(network, shares)),  # noqa: B023
                    seconds(lambda: learn(network)) / len(small),  # noqa: B023
                )
            ],
            rounds=7,
        )
    title = f"Speed on one thread, over {windows.shape[1]} sliding windows"
    heading(title, "Network", "Inference, ms", "Times as fast", f"Gradient of {BATCH}, ms")
    for name, inference, gradient in zip(contestants, times[::2], times[1::2], strict=True):
        row(name, f"{1e3 * inference:.0f}", f"{times[0] / inference:.1f}", f"{1e3 * gradient:.1f}")


def draw(folder):
    from matplotlib.figure import Figure

    data = study()
    floor = candidate_forecasts("floor", tuple(data.probes))[:, P50]
    figure = Figure((8, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, l2 in zip(panels, (LIGHT, HEAVY), strict=True):
        rounds = network_forecasts("A-SRU", l2, True)
        sets = {"unseen tasks": data.unseen, "random tenth": data.split, "training": data.training}
        for label, samples in sets.items():
            errors = rmse(rounds[:, samples], data.actual[samples])
            axes.plot(STEPS * np.arange(1, len(rounds) + 1), errors, label=label)
        axes.axhline(rmse(floor, data.actual[data.probes]), c="k", ls=":", label="noise floor")
        axes.set(title=f"A-SRU, λ = {l2:g}", xlabel="Steps", ylim=(0, 80))
    panels[0].set_ylabel("RMSE, hours")
    panels[1].legend(frameon=False)
    figure.savefig(folder / "delay-learning.png", dpi=110)

    figure = Figure((8, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, task in zip(panels, (KNOWN, KNOWN + 1), strict=True):
        samples = np.flatnonzero(data.tasks == task)
        duration = data.history.orders.select("released", "finished", "due").row(task)
        lasts, planned = (time - duration[0] for time in duration[1:])
        age = lasts - data.actual[samples]
        ends = age[::4, None] + candidate_forecasts("roll-out", tuple(samples[::4])) - planned
        axes.fill_between(age[::4], ends[:, P10], ends[:, P90], alpha=0.2)
        axes.plot(age[::4], ends[:, P50], label="roll-out, P10 to P90")
        paper = network_forecasts("A-SRU", HEAVY, True)[-1, samples]
        axes.plot(age, age + paper - planned, lw=1, label="the paper's A-SRU")
        axes.axhline(lasts - planned, c="k", ls=":", label="actual")
        axes.set(title=f"Unseen task {task - KNOWN + 1}", xlabel="Hours since release")
    panels[0].set_ylabel("Predicted delay D, hours")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(folder / "delay-tasks.png", dpi=110)


PARTS = {"networks": networks, "candidates": candidates, "speed": speed}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(PARTS))
    parser.add_argument("--figures", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part]()
    if arguments.figures:
        draw(arguments.figures)
