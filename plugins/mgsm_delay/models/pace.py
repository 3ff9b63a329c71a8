"""How fast the shop has been of late, from what happened strictly before each moment."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.kaplan_meier import Floats
from mgsm_delay.models.outcomes import is_closing, lessons

_FEWEST_TURNS = 8
"""Lead times in the log. In a shorter one, the shop's state would only tell the date."""
_FEWEST_RECENT = 30
"""A busier shop's pace comes from half as many orders as are usually open."""
_FAMILIAR = (0.05, 0.95)
_MOST_TEMPO = 3


@dataclass(frozen=True)
class Pace:
    recent: int
    """How many of the latest durations give it."""
    familiar: tuple[float, float]
    """The range of the recent lead time in the history that a model learned from."""

    def mean(self, durations: pl.DataFrame, states: pl.DataFrame, *by: str) -> pl.Series:
        """Of the latest ``hours`` to have ended before each state's ``time``."""
        mean = pl.col("hours").rolling_mean(self.recent, min_samples=1)
        return before(durations.sort("time", "hours"), mean, states, *by)


def learn_pace(history: History) -> Pace | None:
    orders = lessons(history)
    spent = (orders["end"] - orders["released"]).to_numpy().sum()
    span = history.now - orders["released"].to_numpy().min()
    if span * orders["finished"].count() < _FEWEST_TURNS * spent:
        return None
    recent = max(round(spent / span / 2), _FEWEST_RECENT)
    means = closings(history)["hours"].rolling_mean(recent).drop_nulls()
    if len(means) < recent:
        return None
    low, high = np.quantile(means.to_numpy(), _FAMILIAR).tolist()
    return Pace(recent, (low, high))


def tempo(pace: Pace | None, history: History, states: pl.DataFrame) -> Floats:
    """A column of factors on the hours, since no model can extrapolate to an unfamiliar pace."""
    if pace is None:
        return np.ones((states.height, 1))
    low, high = pace.familiar
    lead_times = pace.mean(closings(history), states).to_numpy()
    # Closing old orders in bulk gives long lead times too, but it empties the shop.
    lead_times = np.minimum(lead_times, _backlog(history, states, pace.recent).clip(high))
    ratios = (lead_times + 1) / (lead_times.clip(low, high) + 1)
    return np.asarray(np.nan_to_num(ratios, nan=1).clip(1 / _MOST_TEMPO, _MOST_TEMPO))[:, None]


def _backlog(history: History, states: pl.DataFrame, recent: int) -> Floats:
    """The hours that the orders in the shop would take at the recent rate, by Little's law."""
    times, ends = states["time"].to_numpy(), closings(history)["time"].to_numpy()
    releases = history.orders["released"].sort().to_numpy()
    closed = ends.searchsorted(times)
    since = np.append(np.full(recent, np.nan), ends)[closed]
    return np.asarray((releases.searchsorted(times) - closed) * (times - since) / recent)


@lru_cache(maxsize=1)
def closings(history: History) -> pl.DataFrame:
    """The ``time`` of each ``order``'s first closing, and its lead time in ``hours`` to then.

    Unlike a finish, which later events can undo, a closing is known as soon as it happens.
    """
    stated = history.lines.drop_nulls("closed").select("order", time="closed")
    return (
        pl.concat([history.events.filter(is_closing(history)).select("order", "time"), stated])
        .group_by("order")
        .min()
        .join(history.orders.select("order", "released"), "order")
        .select("order", "time", hours=(pl.col("time") - pl.col("released")).clip(0))
        .sort("time", "hours")
    )


def before(rows: pl.DataFrame, value: pl.Expr, states: pl.DataFrame, *by: str) -> pl.Series:
    """For each state, a running value at the last row before its ``time``."""
    rows = rows.select("time", *by, value=value.over(by) if by else value)
    ordered = states.select("time", *by).with_row_index().sort("time")
    found = ordered.join_asof(
        rows, on="time", by=by or None, allow_exact_matches=False, check_sortedness=False
    )
    return found.sort("index")["value"]
