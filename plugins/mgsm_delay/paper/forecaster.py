"""The A-SRU as a forecaster: with remaining-work features, and quantiles for its output."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from mgsm import repeatable
from mgsm_delay.history import History
from mgsm_delay.models.protocol import LEVELS, P10, P50, P90, Quantiles
from mgsm_delay.paper.networks import Sru, windows_at
from mgsm_delay.paper.samples import Scaling, Snapshots
from mgsm_delay.paper.state import Features, Rows
from mgsm_delay.paper.training import train
from mgsm_delay.paper.workload import Workload
from mgsm_delay.shifts import Hours
from mgsm_delay.simulation.visits import visits_of

STEPS = 500
_RATE, _L2 = 0.005, 1e-4
_STATE_WEIGHT = 0.1
"""At full scale, the paper's hundreds of features let the network recognise each past order."""
_WIDEST = 30
"""No quantile is more times the median."""
_BLOCKS, _HELD_OUT = 20, [3, 8, 13, 18]
"""The orders in these blocks of time do not train the network, but set its intervals' width."""


@dataclass(frozen=True, eq=False)
class Forecaster:
    workload: Workload
    interval: float
    scaling: Scaling
    network: Sru
    widening: float = 1.0

    def predict(self, history: History) -> Quantiles:
        if history.open_orders.is_empty():
            return np.zeros((0, len(LEVELS)))
        visits = visits_of(history)
        hours = self.remaining(Snapshots.present(visits, self.interval))
        return np.maximum(history.calendar.when(visits.now + hours) - history.now, 0)

    def remaining(self, snapshots: Snapshots) -> Quantiles:
        """In working hours, for each sample."""
        features, _, rough = _features(snapshots, self.workload)
        quantiles = self.narrow(torch.from_numpy(self.scaling(features)), rough, snapshots.samples)
        median = quantiles[:, [P50]]
        return np.asarray(median * ((quantiles / median) ** self.widening).clip(0, _WIDEST))

    @torch.no_grad()
    def narrow(self, inputs: Tensor, rough: Tensor, rows: Rows) -> Quantiles:
        batches = torch.split(torch.from_numpy(rows), 256)
        outputs = torch.cat([self.outputs(inputs, rough, batch) for batch in batches])
        return np.sort(outputs.double().numpy())

    def outputs(self, inputs: Tensor, rough: Tensor, rows: Tensor) -> Tensor:
        """The network corrects the rough estimate by a factor."""
        factors = self.network.forward(windows_at(inputs, rows)).clamp(-8, 8).exp()
        return (rough[rows, None] + 1) * factors


def fit(snapshots: Snapshots, workload: Workload, endings: Hours, seed: int) -> Forecaster:
    """``endings`` are simulated finishes in working hours, for each run and open order."""
    features, weights, rough = _features(snapshots, workload)
    scaling = Scaling.of(features)
    scaling = replace(scaling, span=scaling.span / weights)
    inputs, rows = torch.from_numpy(scaling(features)), snapshots.samples
    remaining = snapshots.remaining()
    is_open = np.isnan(remaining)
    # Finished orders alone would favour the quick, so each sample of an open one draws an ending.
    owners = snapshots.orders.gather(snapshots.owners[rows[is_open]])
    columns = snapshots.visits.history.open_orders["order"].search_sorted(owners).to_numpy()
    runs = np.random.default_rng(seed).integers(len(endings), size=len(columns))
    remaining[is_open] = endings[runs, columns] - snapshots.times[rows[is_open]]
    targets, levels = (torch.from_numpy(each).float() for each in (remaining, LEVELS))
    unit = float(remaining.mean())

    def loss(batch: Tensor) -> Tensor:
        errors = targets[batch, None] - model.outputs(inputs, rough, torch.from_numpy(rows)[batch])
        return torch.maximum(levels * errors, (levels - 1) * errors).mean() / unit

    age = snapshots.first.argsort(kind="stable").argsort()[snapshots.owners[rows]]
    is_held_out = np.isin(age * _BLOCKS // len(snapshots.first), _HELD_OUT) & ~is_open
    with repeatable(seed):
        network = Sru(inputs.shape[1], len(LEVELS))
        model = Forecaster(workload, snapshots.interval, scaling, network)
        samples = torch.from_numpy(np.flatnonzero(~is_held_out))
        list(train(network, loss, samples, rounds=1, steps=STEPS, rate=_RATE, l2=_L2))
    if not is_held_out.any():
        return model
    logs = np.log(model.narrow(inputs, rough, rows[is_held_out]))
    errors = np.log(remaining[is_held_out] + 1e-6) - logs[:, P50]
    allowed = np.where(errors > 0, logs[:, P90], logs[:, P10]) - logs[:, P50]
    needed = np.quantile(abs(errors) / (abs(allowed) + 1e-6), LEVELS[P90] - LEVELS[P10])
    return replace(model, widening=float(np.clip(needed, 1, 4)))


def _features(snapshots: Snapshots, workload: Workload) -> tuple[Features, Features, Tensor]:
    """With a weight for each, and the rough estimates."""
    state = np.hstack([snapshots.state(workload.layout), snapshots.mix(workload.layout)])
    work, rough = workload.features(snapshots)
    weights = np.repeat([_STATE_WEIGHT, 1], [state.shape[1], work.shape[1]]).astype(np.float32)
    return np.hstack([state, work]), weights, torch.from_numpy(rough)
