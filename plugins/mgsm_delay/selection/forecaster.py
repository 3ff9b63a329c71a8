"""The blend of models that the backtest favours, trained on the whole history."""

from dataclasses import dataclass

import numpy as np
import polars as pl

import mgsm
from mgsm_delay.history import History
from mgsm_delay.models.naive import FEWEST_FINISHED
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
_TELLING = 20
_MANY_OPEN = 0.2


@dataclass(frozen=True, eq=False)
class Forecaster:
    models: dict[str, Model]
    """Those with a weight, and the roll-out wherever it can be trained."""
    blend: blending.Blend
    doubt: float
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
        return caution.widened(self.blend(forecasts), history, self.doubt)


def train(history: History, seed: int = 0, only: str | None = None) -> Forecaster:
    """``only`` names one of the `CANDIDATES`, which is then calibrated but not blended."""
    if only is not None:
        mgsm.require_one_of(CANDIDATES, only, "model")
    rivals = entrants(history) if only is None else {only: CANDIDATES[only]}
    trials, dropped = backtest(
        history, {BASELINE: CANDIDATES[BASELINE]} | rivals, seed, may_drop=only is None
    )
    wanted = {name: rivals[name] for name in rivals if name not in dropped}
    models = learned(history, wanted | {ROLL_OUT: CANDIDATES[ROLL_OUT]}, seed)
    if not (names := [name for name in wanted if name in models]):
        raise _refusal(history, only)
    # With enough history, the baseline has only the weight that it earns.
    doubt = caution.doubt_in(history)
    prior = {name: doubt**0.5 if name == BASELINE else 1 for name in rivals}
    blend = blending.fit(trials, {name: prior[name] for name in names})
    return Forecaster(
        {name: models[name] for name in models if name in (*blend.weights, ROLL_OUT)},
        blend,
        doubt,
        _scores(trials, prior, blend.weights),
        caution.warnings(history) + _remarks(trials, dropped),
    )


def _scores(trials: Trials, prior: dict[str, float], weights: dict[str, float]) -> pl.DataFrame:
    rows = [
        (name, *trials.score(made), weights.get(name, 0.0))
        for name, made in trials.forecasts.items()
        if name in (BASELINE, *weights) or not np.isnan(made).all()
    ]
    rows.append((BLEND, *trials.score(blending.replayed(trials, prior)), 1.0))
    return pl.DataFrame(rows, SCORES, orient="row")


def _remarks(trials: Trials, dropped: list[str]) -> list[str]:
    notes = []
    if trials.evidence < _TELLING:
        few = f"only {trials.evidence}" if trials.evidence else "none"
        notes.append(
            f"The backtest could follow {few} of the orders to their finish,"
            " so it says little of the errors to expect."
        )
    elif (share := 1 - trials.has_ended.mean()) > _MANY_OPEN:
        notes.append(
            f"In {share:.0%} of the backtest's forecasts the order is still open. Their errors"
            " count only as far as they are known, so the true errors are larger."
        )
    if dropped:
        notes.append(f"The backtest dropped {' and '.join(dropped)} early, as far behind the best.")
    return notes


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
