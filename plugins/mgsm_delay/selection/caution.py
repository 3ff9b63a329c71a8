"""Widens the forecasts that the log cannot support, and says so."""

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.outcomes import lessons, outcomes
from mgsm_delay.models.protocol import LEVELS, P50, P90, Quantiles

_ENOUGH_FINISHED = 30
_WIDEST = 2.5
"""P90 over P50, and P50 over P10, while no order has finished."""
_ODDS = LEVELS / (1 - LEVELS)
_OVERDUE = 1.5
"""Times the longest lead time of a finished order."""


def doubt_in(history: History) -> float:
    """1 while no order has finished, and 0 once enough have."""
    return max(1 - lessons(history)["finished"].count() / _ENOUGH_FINISHED, 0)


def widened(forecasts: Quantiles, history: History, doubt: float) -> Quantiles:
    """``doubt`` is that in the history which the models learned from."""
    least = forecasts[:, [P50]] * _WIDEST ** (doubt * np.log(_ODDS) / np.log(_ODDS[P90]))
    # What has lasted beyond all experience may well last as long again.
    lasting = _unexplained(history).fill_null(0).to_numpy()[:, None] * _ODDS / 3
    is_low = LEVELS[P50] > LEVELS
    high = np.maximum(np.maximum(forecasts, least), lasting)
    return np.asarray(np.where(is_low, np.minimum(forecasts, least), high))


def warnings(history: History) -> list[str]:
    notes = []
    if doubt_in(history):
        finished = lessons(history)["finished"].count()
        few = f"Only {finished}" if finished else "None"
        notes.append(f"{few} of the orders have finished, so the intervals are kept wide.")
    stalled = outcomes(history)["is_stalled"].sum()
    if stalled:
        notes.append(
            f"Open orders that have long been silent: {stalled}. They may never finish as defined,"
            " so their intervals are wide, and they are left out of learning and of the scores."
        )
    if overdue := _unexplained(history).count() - stalled:
        notes.append(
            f"Orders that have been open far longer than any finished one took: {overdue}."
            " Their intervals are wide."
        )
    return notes


def _unexplained(history: History) -> pl.Series:
    """For each open order, the hours of a silence or an age that is without precedent, or null."""
    age = pl.col("end") - pl.col("released")
    longest = (pl.col("finished") - pl.col("released")).max()
    hours = pl.when("is_stalled").then("silence").when(age > _OVERDUE * longest).then(age)
    return outcomes(history).select(hours.filter(pl.col("finished").is_null())).to_series()
