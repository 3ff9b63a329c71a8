"""Past forecasts beside what came of them, and their scores.

An order that is still open is scored on what is known of it. Scoring only the finished ones would
favour short forecasts.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from mgsm_delay.models.kaplan_meier import Flags, Floats, surviving
from mgsm_delay.models.protocol import LEVELS, P10, P50, P90, Quantiles

GRAIN = 1.0
"""Hours that are added to a duration before it is seen as a ratio, so that 0 has a logarithm."""
_LEAST_SPREAD = 0.01


@dataclass(frozen=True, eq=False)
class Trials:
    cases: pl.DataFrame
    """The ``order``, the ``time`` of the forecast, and when the order ``finished``."""
    forecasts: dict[str, Quantiles]
    """By model: a row for each case, of NaN where the model took no part."""
    now: float

    def where(self, chosen: Flags) -> "Trials":
        forecasts = {name: each[chosen] for name, each in self.forecasts.items()}
        return Trials(self.cases.filter(chosen), forecasts, self.now)

    def until(self, moment: float) -> "Trials":
        """Without the forecasts and the finishes that came later."""
        earlier = self.where((self.cases["time"] < moment).to_numpy())
        finished = pl.when(pl.col("finished") <= moment).then("finished")
        return replace(earlier, cases=earlier.cases.with_columns(finished), now=moment)

    @property
    def evidence(self) -> int:
        """How many orders were forecast and then finished."""
        return self.cases.drop_nulls("finished")["order"].n_unique()

    @property
    def has_ended(self) -> Flags:
        return self.cases["finished"].is_not_null().to_numpy()

    @property
    def remaining(self) -> Floats:
        """The true hours to the finish, or those that have passed without one."""
        finished = self.cases["finished"].fill_null(self.now)
        return (finished - self.cases["time"]).clip(0).to_numpy()

    def errors(self, forecasts: Quantiles) -> Quantiles:
        """With forecast and truth both cut off at now, which keeps the scores proper."""
        watched = self.now - self.cases["time"].to_numpy()
        return np.asarray(np.minimum(forecasts, watched[:, None]) - self.remaining[:, None])

    def losses(self, forecasts: Quantiles) -> Floats:
        """Each case's pinball loss."""
        errors = self.errors(forecasts)
        return np.asarray((errors * ((errors > 0) - LEVELS)).mean(axis=1))

    def surprises(self, forecasts: Quantiles) -> Floats:
        """Where each truth lies, on a log scale on which P10 is -1, P50 is 0 and P90 is 1."""
        low, middle, high = np.log(forecasts[:, [P10, P50, P90]] + GRAIN).T
        distance = np.log(self.remaining + GRAIN) - middle
        spread = np.where(distance > 0, high - middle, middle - low)
        return np.asarray(distance / np.maximum(spread, _LEAST_SPREAD))

    def coverage(self, forecasts: Quantiles) -> float:
        """Of P10 to P90, by Kaplan-Meier."""
        surprises = self.surprises(forecasts)
        edges = np.array([-1, 1]) * (1 + 1e-9)
        from_low, from_high = surviving(surprises, self.has_ended, edges)
        if not (surprises > 1).any():
            # No order was watched up to its P90, so none is known to have missed it.
            from_high = min(from_high, 1 - LEVELS[P90])
        return float(from_low - from_high)

    def score(self, forecasts: Quantiles) -> tuple[int, float | None, float | None, float | None]:
        """The number of forecasts, and their mean absolute error, bias and coverage."""
        is_made = ~np.isnan(forecasts[:, P50])
        if not is_made.any():
            return 0, None, None, None
        trials, forecasts = self.where(is_made), forecasts[is_made]
        errors = trials.errors(forecasts)[:, P50]
        return len(errors), abs(errors).mean(), errors.mean(), trials.coverage(forecasts)
