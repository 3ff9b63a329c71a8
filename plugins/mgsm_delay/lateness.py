"""From the time that an order has left to its finish, its delay and its chance of being late."""

import numpy as np
import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.protocol import LEVELS, P10, P50, P90, Quantiles
from mgsm_delay.shifts import Hours


def forecast_table(history: History, remaining: Quantiles | None) -> pl.DataFrame:
    """``delay`` is the paper's D = D_AT − D_PT (1): the remaining time, less the planned one."""
    remaining = np.zeros((0, len(LEVELS))) if remaining is None else remaining
    planned = history.open_orders["due"] - history.now
    p10, p50, p90 = (pl.Series(remaining[:, level]).round(2) for level in (P10, P50, P90))
    return history.open_orders.select(
        "order",
        "part",
        remaining_p10=p10,
        remaining_p50=p50,
        remaining_p90=p90,
        finish=p50 + history.now,
        due="due",
        delay=(p50 - planned).round(2),
        p_late=pl.Series(chance_of_more(remaining, planned.to_numpy()), nan_to_null=True).round(3),
    )


def chance_of_more(remaining: Quantiles, hours: Hours) -> Hours:
    """Linear between the quantiles. Past the last, it falls as fast as it did up to there."""
    rows = np.arange(len(hours))
    knots = np.column_stack([np.zeros(len(hours)), remaining])
    beyond = 1 - np.append(0, LEVELS)
    after = (knots <= hours[:, None]).sum(axis=1).clip(1, len(LEVELS))
    low, high = knots[rows, after - 1], knots[rows, after]
    share = (hours - low) / np.maximum(high - low, 1e-9)
    inside = beyond[after - 1] + share.clip(0, 1) * (beyond[after] - beyond[after - 1])
    tail = (beyond[-1] / beyond[-2]) ** (share - 1).clip(0)
    return np.asarray(inside * tail)
