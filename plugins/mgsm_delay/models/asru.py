"""The paper's attention SRU with remaining-work features, as a candidate."""

import numpy as np

from mgsm_delay.history import History
from mgsm_delay.models import rollout
from mgsm_delay.models.protocol import Model
from mgsm_delay.paper.samples import Snapshots
from mgsm_delay.paper.state import Layout
from mgsm_delay.simulation.visits import visits_of

_FEWEST_FINISHED = 20
_MOST_ORDERS = 1500
_SAMPLES = 8000


def learn(history: History, seed: int) -> Model | None:
    orders = history.orders
    if orders["finished"].count() < _FEWEST_FINISHED or history.events["station"].count() == 0:
        return None
    surveyed = rollout.learn(history, seed)
    if surveyed is None:
        return None
    visits = visits_of(history)
    orders = orders.sample(min(orders.height, _MOST_ORDERS), seed=seed).sort("order")
    ends = history.calendar.worked(orders["finished"].fill_null(history.now))
    hours = float(np.maximum(ends - history.calendar.worked(orders["released"]), 0).sum())
    if hours == 0:
        return None

    from mgsm_delay.paper.forecaster import fit
    from mgsm_delay.paper.workload import Workload

    endings = history.calendar.worked(history.now + surveyed.outcome(history).remaining)
    snapshots = Snapshots.throughout(visits, orders, hours / _SAMPLES)
    return fit(snapshots, Workload.of(surveyed.shop, Layout.of(visits)), endings, seed)
