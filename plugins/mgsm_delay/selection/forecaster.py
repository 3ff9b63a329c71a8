"""The blend of models that the backtest favours, trained on the whole history."""

from dataclasses import dataclass

import numpy as np
import polars as pl

import mgsm
from mgsm_delay.history import History
from mgsm_delay.models.naive import FEWEST_FINISHED
from mgsm_delay.models.outcomes import lessons
from mgsm_delay.models.protocol import LEVELS, Model, Quantiles
from mgsm_delay.selection import blending, caution
from mgsm_delay.selection.backtest import backtest, learned
from mgsm_delay.selection.candidates import BASELINE, CANDIDATES, ROLL_OUT, entrants
from mgsm_delay.selection.trials import Trials

BLEND = "blend"
SCORES = pl.Schema(
    {"model": pl.String, "forecasts": pl.Int64}
    | dict.fromkeys(["mae", "bias", "coverage", "weight"], pl.Float64)
)


@dataclass(frozen=True, eq=False)
class Forecaster:
    models: dict[str, Model]
    """Those with a weight, and the roll-out wherever it can be trained."""
    blend: blending.Blend
    finished: int
    """How many of the orders that it learned from were finished."""
    scores: pl.DataFrame
    """`SCORES`, in hours, for each model and last for the blend. Null where nothing was tested."""
    notes: list[str]

    @property
    def weights(self) -> dict[str, float]:
        return self.blend.weights

    def predict(self, history: History) -> Quantiles:
        if history.open_orders.is_empty():
            return np.empty((0, len(LEVELS)))
        forecasts = {name: self.models[name].predict(history) for name in self.weights}
        return caution.widened(self.blend(forecasts), history, self.finished)


def train(history: History, seed: int = 0, only: str | None = None) -> Forecaster:
    """``only`` names one of the `CANDIDATES`, which is then calibrated but not blended."""
    if only is not None and only not in CANDIDATES:
        raise mgsm.InputError(
            f"there is no model {only!r}", remedy=f"Choose one of {', '.join(CANDIDATES)}."
        )
    rivals = entrants(history) if only is None else {only: CANDIDATES[only]}
    trials, dropped = backtest(
        history, {BASELINE: CANDIDATES[BASELINE]} | rivals, seed, may_drop=only is None
    )
    wanted = {name: rivals[name] for name in rivals if name not in dropped}
    models = learned(history, wanted | {ROLL_OUT: CANDIDATES[ROLL_OUT]}, seed)
    finished = lessons(history)["finished"].count()
    if not (names := [name for name in wanted if name in models]):
        raise _refusal(history, only)
    blend = blending.fit(trials, names)
    notes = caution.warnings(history)
    if trials.evidence < caution.ENOUGH_FINISHED:
        notes.append(
            f"The backtest could follow only {trials.evidence} of the orders to their finish,"
            " so it says little of the errors to expect."
        )
    notes += [f"The backtest dropped {name} early, as far worse than the best." for name in dropped]
    return Forecaster(
        {name: models[name] for name in models if name in (*blend.weights, ROLL_OUT)},
        blend,
        finished,
        _scores(trials, list(rivals), blend.weights),
        notes,
    )


def _scores(trials: Trials, rivals: list[str], weights: dict[str, float]) -> pl.DataFrame:
    rows = [
        (name, *trials.score(made), weights.get(name, 0.0))
        for name, made in trials.forecasts.items()
        if name in (BASELINE, *weights) or not np.isnan(made).all()
    ]
    rows.append((BLEND, *trials.score(blending.replayed(trials, rivals)), 1.0))
    return pl.DataFrame(rows, SCORES, orient="row")


def _refusal(history: History, only: str | None) -> mgsm.InputError:
    finished, orders = history.orders["finished"].count(), history.orders.height
    if only is not None and finished >= FEWEST_FINISHED:
        return mgsm.InputError(
            f"the model {only} cannot learn from this log",
            remedy="Let the backtest choose among the models that can.",
        )
    return mgsm.InputError(
        f"too little history to forecast: {finished} of {orders} orders have finished",
        remedy=f"Add a longer log, in which at least {FEWEST_FINISHED} orders run to their finish,"
        " or routings with hours. If more have finished, name their last activity with"
        " --finished-by.",
    )
