"""The comparisons of the rule-mining paper's section 4.1, and its shaft example.

python -m benchmarks.mining_paper [PART…] [--figures FOLDER]

The parts are schedules, thresholds, agents, rbm, shaft and nist. By default all run but nist, which
needs the real files. The settings were chosen on other pairs of nodes, with other seeds.
"""

import argparse
import random
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks import mining_step
from benchmarks.measuring import heading, needs, row
from benchmarks.mining_paper_shaft import Shaft
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.loading import load_graph
from mgsm_mining.paper import agent, rbm, routes
from mgsm_mining.paper.descent import Descent, ErrorDriven, Irbm
from mgsm_mining.paper.schedules import SCHEDULES, Constant, Rising
from mgsm_mining.settings import DEFAULT_THRESHOLD

SEEDS = range(5)
LAST = 100
"""The episodes that count as the end of a run."""


class RmsProp(Descent):
    """The original DQN's optimiser."""

    def __init__(self, weights, rate):
        super().__init__(weights, rate)
        self._torch = torch.optim.RMSprop(self.weights, rate, alpha=0.95, eps=1e-4)

    def step(self, gradients):
        for weight, gradient in zip(self.weights, gradients, strict=True):
            weight.grad = gradient
        self._torch.step()


PAPER = agent.Settings()
GLOBAL_REWARD = replace(PAPER, global_weight=1, path_weight=0)
COMPARISONS = {
    "schedules": {name: replace(PAPER, schedule=s) for name, s in SCHEDULES.items()},
    # On the usual ramp every run settles before ε reaches a cap, which would then decide nothing.
    "thresholds": {
        str(cap): replace(PAPER, schedule=Rising(cap=cap, span=200))
        for cap in (0.9, 0.96, 0.98, 0.99)
    },
    "agents": {
        "improved": PAPER,
        "improved, fixed rate": replace(PAPER, optimiser=Descent),
        "improved, no path reward": GLOBAL_REWARD,
        "plain": replace(GLOBAL_REWARD, schedule=Constant(), optimiser=Descent),
        "plain, annealed, RMSProp": replace(
            GLOBAL_REWARD, schedule=Rising(cap=0.9), optimiser=RmsProp, rate=0.003
        ),
    },
}


def compare(title, folder, figures):
    shaft = Shaft(folder)
    graph = load_graph(shaft.kb, ["step"])
    pairs = [
        (shaft.dimension(10), shaft.shell),
        (shaft.dimension(28), shaft.shell),
        (shaft.tolerance(0.004), shaft.face("journal B")),
        (shaft.tolerance(0.015), shaft.face("journal B")),
    ]
    processes = [routes.process_of(graph, *graph.nodes(pair)) for pair in pairs]
    heading(
        f"{title.capitalize()}: median (quartiles) of {len(SEEDS)} seeds on each of"
        f" {', '.join(map(_size, processes))}",
        *("", "Runs that settle", "Episodes to settle", "Steps to settle"),
        f"Mean steps in the last {LAST} episodes",
    )
    lengths, shares = {}, {}
    for name, settings in COMPARISONS[title].items():
        runs = [_curves(process, settings, seed) for process in processes for seed in SEEDS]
        steps, optimal = np.array(runs).transpose(1, 0, 2)
        row(name, *_summary(steps, optimal))
        lengths[name], shares[name] = _smoothed(steps.mean(0)), _smoothed(optimal.mean(0))
    if figures:
        panels = {"Steps per episode": lengths, "Share of runs with an optimal policy": shares}
        _plot(figures / f"paper-{title}.png", "Episode (mean of the last 20)", panels)


def _size(process):
    return f"{process.distance} steps among {len(process.nodes)} states"


def _curves(process, settings, seed):
    """For each episode, its steps, and whether the greedy policy then takes a shortest path."""
    episodes = agent.train(process, settings, seed)
    optimal = [len(e.learned_path or ()) == process.distance for e in episodes]
    return [e.steps for e in episodes], optimal


def _summary(steps, optimal):
    """A run has settled once its policy is optimal for `LAST` episodes on end."""
    streaks = np.lib.stride_tricks.sliding_window_view(optimal, LAST, axis=1).all(axis=2)
    settles, first = streaks.any(axis=1), streaks.argmax(axis=1)
    spent = steps.cumsum(axis=1)[np.arange(len(steps)), first]
    return (
        f"{settles.sum()} of {len(settles)}",
        _quartiles(np.where(settles, first + 1, np.inf)),
        _quartiles(np.where(settles, spent, np.inf)),
        f"{steps[:, -LAST:].mean():.2f}",
    )


def _quartiles(values):
    quartiles = np.quantile(values, [0.5, 0.25, 0.75], method="inverted_cdf")
    return "{} ({} to {})".format(*("never" if np.isinf(q) else f"{q:,.0f}" for q in quartiles))


def _smoothed(values, window=20):
    return [values[max(0, end - window) : end].mean() for end in range(1, len(values) + 1)]


def compare_rbms(folder, figures):
    """An entity's row says which classes it has, and which steps it can take."""
    graph = load_graph(Shaft(folder).kb, ["step"])
    nodes = np.arange(len(graph.terms))
    can_step = np.zeros((len(nodes), graph.step_count))
    can_step[graph.choices(nodes)] = 1
    samples = torch.tensor(np.hstack([graph.membership[1:, graph.kinds].T, can_step])).float()
    optimisers = {"RBM, fixed rate": Descent, "Formula (16) alone": ErrorDriven, "IRBM": Irbm}
    heading(
        f"Reconstruction error of {len(samples)} entities × {samples.shape[1]} features after 150"
        f" epochs: mean ± deviation of {len(SEEDS)} seeds",
        *("First rate", *optimisers),
    )
    lines = {}
    for rate in 0.1, 1, 3, 10:
        errors = {
            name: np.array([rbm.reconstruction_errors(samples, o, rate, seed=s) for s in SEEDS])
            for name, o in optimisers.items()
        }
        row(rate, *(f"{e[:, -1].mean():.3f} ± {e[:, -1].std():.3f}" for e in errors.values()))
        lines[f"Error, first rate {rate}"] = {name: e.mean(0) for name, e in errors.items()}
    if figures:
        _plot(figures / "paper-rbm.png", "Epoch", lines, yscale="log")


def _plot(file, x_label, panels, **scales):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    grid = figure.subplots(1, len(panels), sharey=bool(scales))
    for axes, (title, lines) in zip(grid, panels.items(), strict=True):
        for name, line in lines.items():
            axes.plot(line, label=name, linewidth=1.2)
        axes.set(title=title, xlabel=x_label, **scales)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        grid[0].lines, lines, loc="outside lower center", ncols=5, frameon=False, fontsize=8
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=100)


def shaft_example(folder, _):
    for scored, title in (False, "accepted unscored, as in the paper"), (True, "scored"):
        shaft = Shaft(folder / title)
        heading(f"The shaft's rules, {title}", "Rule", "Confidence", "Path and reach")
        for result in shaft.mine(scored):
            notes = "; ".join(result.notes).replace("drive-shaft.stp", "")
            row(*(cell for rule in result.rules for cell in (rule.name, rule.confidence)), notes)
        inferred, listed = shaft.inferred(), shaft.listed()
        print(
            f"\nThey give {len(inferred):,} rows. {len(inferred & listed)} are among the"
            f" {len(listed)} that `mgsm pmi list` gives."
        )
    heading("What the scored rules infer", "Kind", "Value", "Face", "Cylindricity", "Runout")
    for cells in sorted(inferred, key=lambda cells: cells[:3]):
        row(*(cell or "" for cell in cells))


def real_files(folder, _, count=20):
    """A rule from each pair, judged on the dimensions that are neither pair nor example."""
    needs(mining_step.STEP_DATA)
    ctc, _ = mining_step.prepare(folder)
    truth = {s: objects for s, objects in ctc.truth["dimensionFace"].items() if objects}
    graph = load_graph(ctc.kb, ["step"])

    def scorer_of(subjects):
        pairs = [(subject, object) for subject in subjects for object in truth[subject]]
        return Scorer(graph, *map(graph.nodes, zip(*pairs, strict=True)))

    scores, optimal = {}, 0
    for seed in range(count):
        chance = random.Random(seed)
        start, *others = chance.sample(sorted(truth), len(truth))
        examples, held_out = scorer_of(others[:20]), scorer_of(others[20:])
        held_out.limit = 2**24
        process = routes.process_of(
            graph, *graph.nodes([start, chance.choice(sorted(truth[start]))])
        )
        if not (found := routes.find_routes(graph, process, PAPER, seed)):
            continue
        optimal += len(found[0].path.steps) == process.distance
        scored = routes.choose(graph, found, examples, DEFAULT_THRESHOLD)
        is_active = (routes.confidence_of(scored.path, examples) or 0) >= DEFAULT_THRESHOLD
        choices = {
            "The highest reward, as in the paper": found[0],
            "No examples: ties avoid hubs": routes.choose(graph, found, None, DEFAULT_THRESHOLD),
            "20 examples: the rules that become active": scored if is_active else None,
        }
        for name, route in choices.items():
            scores.setdefault(name, []).extend([held_out.score(route.path)] if route else [])
    heading(
        f"Dimension → face on the CTC files, {count} pairs; a shortest path found for {optimal}",
        *("Path", "Rules", "That answer", "Precision under 0.7", "Lowest precision"),
        *("Mean precision", "Mean recall"),
    )
    for name, found in scores.items():
        precision = np.array([score.confidence for score in found if score.answers])
        recall = np.mean([score.coverage for score in found])
        figures = (f"{figure:.3f}" for figure in (precision.min(), precision.mean(), recall))
        row(name, len(found), len(precision), (precision < 0.7).sum(), *figures)


PARTS = {
    **{title: partial(compare, title) for title in COMPARISONS},
    "rbm": compare_rbms,
    "shaft": shaft_example,
    "nist": real_files,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*COMPARISONS, "rbm", "shaft"])
    parser.add_argument("--figures", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts).difference(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    torch.set_num_threads(1)
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder), arguments.figures)


if __name__ == "__main__":
    main()
