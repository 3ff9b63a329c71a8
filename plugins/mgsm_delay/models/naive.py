"""The baseline: how much longer orders of the same age have taken, whatever their state."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.kaplan_meier import Floats, surviving
from mgsm_delay.models.moments import Moments, present
from mgsm_delay.models.outcomes import lessons
from mgsm_delay.models.pace import Pace, learn_pace, tempo
from mgsm_delay.models.protocol import LEVELS, Quantiles

FEWEST_FINISHED = 3
_DOUBT = 3
"""A broad log-logistic curve counts for as much as so many finished orders."""
_SHAPE = 2.0


@dataclass(frozen=True, eq=False)
class Naive:
    lead_times: Floats
    hazard: Floats
    """Cumulative, and rising strictly, at each of the lead times."""
    pace: Pace | None

    def predict(self, history: History) -> Quantiles:
        return self.predict_at(history, present(history))

    def predict_at(self, history: History, moments: Moments) -> Quantiles:
        orders = moments.join(history.orders, "order", "left", maintain_order="left")
        factors = tempo(self.pace, history, moments)
        ages = (orders["time"] - orders["released"]).clip(0).to_numpy()[:, None] / factors
        reached = np.interp(ages, self.lead_times, self.hazard) - np.log1p(-LEVELS)
        return np.asarray(
            factors * np.maximum(np.interp(reached, self.hazard, self.lead_times) - ages, 0)
        )


def learn(history: History, seed: int) -> Naive | None:
    orders = lessons(history)
    whole = orders.filter(~pl.col("is_inherited"))
    if 2 * whole["finished"].count() >= max(orders["finished"].count(), 2 * FEWEST_FINISHED):
        orders = whole
    finished = orders["finished"].count()
    if finished < FEWEST_FINISHED:
        return None
    durations = (orders["end"] - orders["released"]).to_numpy()
    has_ended = orders["finished"].is_not_null().to_numpy()
    usual, longest = durations.sum() / finished, durations[has_ended].max()
    lead_times = np.union1d(
        np.quantile(durations[has_ended], np.linspace(0, 1, 200), method="nearest"),
        np.append(usual * np.geomspace(1e-3, 1e8, 200), 0),
    )

    def broad(hours: Floats) -> Floats:
        return np.asarray(1 / (1 + (hours / usual) ** _SHAPE))

    seen = surviving(durations, has_ended, lead_times)
    seen *= broad(np.maximum(lead_times, longest)) / broad(longest)
    survival = (finished * seen + _DOUBT * broad(lead_times)) / (finished + _DOUBT)
    return Naive(lead_times, -np.log(survival), learn_pace(history))
