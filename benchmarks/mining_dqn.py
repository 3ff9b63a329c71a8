"""How many rules the DQN evaluates before it is done, from scratch and pretrained, beside search.

python -m benchmarks.mining_dqn [--draws N] [--only TASK] [--validate]

Tasks, examples and F1 are those of `benchmarks.mining_step`. For each task the pretrained model
has been through the other four, once each, and none of their rules is left to serve as a step.
"""

import argparse
import statistics
import tempfile
from unittest import mock

import numpy as np

import mgsm
from benchmarks.measuring import heading, needs, row
from benchmarks.mining_step import TASKS, draw, forget, prepare, trial
from benchmarks.step_accuracy import STEP_DATA
from mgsm_mining.dqn import MODEL_FILE, MODEL_RUN
from mgsm_mining.dqn.agent import Agent
from mgsm_mining.namespaces import PLUGIN

EXAMPLES = 20
PRETRAINING_SEED = 1_000


def without_network():
    """Every move has the same Q, which leaves a breadth-first search with random moves."""
    return mock.patch.multiple(
        Agent, values=lambda _, moves: np.zeros(len(moves.tokens)), learn=lambda *_: None
    )


def run(training, test, task, method, seed, model=None):
    forget(training, test)
    if model:
        training.kb.record(mgsm.Run(MODEL_RUN, PLUGIN, files={MODEL_FILE: model}))
    return trial(training, test, task, draw(training.truth[task], EXAMPLES, seed), method, seed)


def pretrained(training, tasks):
    model = None
    for task in tasks:
        run(training, training, task, "dqn", PRETRAINING_SEED, model)
        model = training.kb.run_file(MODEL_RUN, MODEL_FILE)
    return model


def report(training, test, task, draws):
    def measure(name, method, model=None):
        trials = [run(training, test, task, method, seed, model) for seed in range(draws)]
        evaluations, f1 = [t.evaluations for t in trials], [t.f1 for t in trials]
        row(
            TASKS[task],
            name,
            *(f"{figure(evaluations):,.0f}" for figure in (statistics.median, max)),
            *(f"{figure(f1):.3f}" for figure in (statistics.mean, min)),
            f"{max(t.seconds for t in trials):.1f}",
        )

    measure("Search", "search")
    measure("DQN from scratch", "dqn")
    measure("DQN, pretrained", "dqn", pretrained(training, [t for t in TASKS if t != task]))
    with without_network():
        measure("No network", "dqn")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--only", choices=TASKS)
    parser.add_argument("--validate", action="store_true", help="test on the other CTC items")
    arguments = parser.parse_args()
    needs(STEP_DATA)
    with tempfile.TemporaryDirectory() as folder:
        training, test = prepare(folder)
        heading(
            f"{EXAMPLES} examples, {arguments.draws} draws",
            *("Task", "Method", "Median evaluations", "Most"),
            *("Mean F1", "Worst F1", "Most seconds"),
        )
        for task in [arguments.only] if arguments.only else TASKS:
            report(training, training if arguments.validate else test, task, arguments.draws)


if __name__ == "__main__":
    main()
