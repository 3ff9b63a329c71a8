"""The paper's experiment on the simulated shop: its samples, and each model's forecasts of them."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import torch

from mgsm import repeatable
from mgsm_delay.models import asru, rollout
from mgsm_delay.models.protocol import LEVELS, P50
from mgsm_delay.paper.networks import Cnn, Lstm, Sru, windows_at
from mgsm_delay.paper.samples import WINDOW, Scaling, Snapshots
from mgsm_delay.paper.state import Layout
from mgsm_delay.paper.training import train
from mgsm_delay.simulation import plant
from mgsm_delay.simulation.generating import Tasks, simulation
from mgsm_delay.simulation.visits import Visits

SEED = 0
KNOWN, UNSEEN = 53, 100
INTERVAL = 6.0
ROUNDS, STEPS, RATE = 20, 100, 0.003
LIGHT, HEAVY = 1e-6, 3e-5
"""The values of λ that did best under the random split and on unseen tasks, with another seed."""
NETWORKS = {"A-SRU": Sru, "SRU": partial(Sru, attention=False), "LSTM": Lstm, "CNN": Cnn}
LAYOUT = Layout(
    tuple(plant.STATIONS["station"]),
    plant.PARTS,
    tuple(plant.STATIONS["in_places"]),
    tuple(plant.STATIONS["out_places"]),
)


class Study:
    """``training``, ``split``, ``unseen`` and ``probes`` are sets of the samples."""

    def __init__(self):
        self.simulation = simulation(SEED, Tasks(KNOWN + UNSEEN))
        self.history = self.simulation.history
        self.past = self.history.until(self.history.orders["finished"][KNOWN - 1])
        self.snapshots = Snapshots.throughout(Visits(self.history), self.history.orders, INTERVAL)
        self.state = self.snapshots.state(LAYOUT)
        self.actual = self.snapshots.remaining()
        self.tasks = self.snapshots.owners[self.snapshots.samples]
        random = np.random.default_rng(SEED)
        known = random.permutation(np.flatnonzero(self.tasks < KNOWN))
        self.split, self.training = np.split(known, [len(known) // 10])
        self.unseen = np.flatnonzero(self.tasks >= KNOWN)
        # Roll-outs are too dear for every sample, so one stands for each third of an unseen task.
        tasks = (np.flatnonzero(self.tasks == task) for task in range(KNOWN, KNOWN + UNSEEN))
        self.probes = np.array([random.choice(t) for s in tasks for t in np.array_split(s, 3)])

    def inputs(self, outstanding=True):
        features = np.hstack([self.state, self.snapshots.mix(LAYOUT, outstanding)])
        return torch.from_numpy(Scaling.of(features[self.snapshots.owners < KNOWN])(features))

    def history_at(self, sample):
        """Tasks never overlap, so the task's own events are all of the shop's state."""
        whole, order = self.history, self.snapshots.orders[int(self.tasks[sample])]
        own = replace(
            whole, events=whole.events.filter(order=order), lines=whole.lines.filter(order=order)
        )
        worked = self.snapshots.times[self.snapshots.samples[sample]]
        return own.until(float(whole.calendar.when(worked)))


study = cache(Study)


@cache
def network_forecasts(name, l2, outstanding=True):
    """Of every sample: after each round for the A-SRU, and after the last for the others."""
    data = study()
    inputs, rows = data.inputs(outstanding), torch.from_numpy(data.snapshots.samples)
    unit = data.actual[data.training].max()
    targets = torch.from_numpy(data.actual / unit).float()

    def loss(batch):
        return (network(windows_at(inputs, rows[batch]))[:, 0] - targets[batch]).square().mean()

    with repeatable(SEED):
        network = NETWORKS[name](inputs.shape[1])
        samples = torch.from_numpy(data.training)
        rounds = train(network, loss, samples, rounds=ROUNDS, steps=STEPS, rate=RATE, l2=l2)
        return unit * np.array(
            [
                network.slide(inputs)[rows - WINDOW + 1, 0].numpy()
                for number in rounds
                if name == "A-SRU" or number == ROUNDS - 1
            ]
        )


@cache
def candidate(name):
    data = study()
    if name == "floor":
        return rollout.Rollout(data.simulation.shop, SEED)
    # It is told nothing but the log: not even the routings.
    past = replace(data.past, routings=data.past.routings.clear())
    return {"roll-out": rollout, "A-SRU": asru}[name].learn(past, SEED)


@cache
def candidate_forecasts(name, samples):
    """The quantiles. For the floor the mean stands in the median's place, as it has least RMSE."""
    model, forecasts = candidate(name), np.zeros((len(samples), len(LEVELS)))
    for forecast, sample in zip(forecasts, samples, strict=True):
        history = study().history_at(sample)
        forecast[:] = model.predict(history)[0]
        if name == "floor":
            forecast[P50] = model.outcome(history).remaining.mean()
    return forecasts
