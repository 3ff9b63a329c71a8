"""Orders at some moments as a matrix, and the examples that the tree models learn from."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm_delay.history import History
from mgsm_delay.models.kaplan_meier import Flags, Floats
from mgsm_delay.models.moments import Moments, after_each, present
from mgsm_delay.models.outcomes import lessons
from mgsm_delay.models.pace import Pace, learn_pace
from mgsm_delay.models.progress import CATEGORIES, Vocabulary, progress, vocabulary
from mgsm_delay.models.surroundings import clock, surroundings

Matrix = NDArray[np.float32]

CATEGORICAL = list(range(len(CATEGORIES)))
_MOST_EVENTS = 250_000
_MOST_EXAMPLES, _EXAMPLES_PER_ORDER = 60_000, 40


@dataclass(frozen=True, eq=False)
class Features:
    known: Vocabulary
    pace: Pace | None
    """Without it, the shop around the order is left out."""

    def __call__(self, history: History, moments: Moments) -> Matrix:
        own = progress(history, moments, self.known)
        columns = [own, clock(history, moments["time"])]
        if self.pace:
            columns.append(surroundings(history, own.with_columns(moments["time"]), self.pace))
        codes = (
            pl.col(column).cast(pl.Enum(self.known.names[column]), strict=False).to_physical()
            for column in CATEGORIES
        )
        table = pl.concat(columns, how="horizontal").with_columns(codes)
        matrix = table.cast(pl.Float32).to_numpy(order="c")
        return np.where(np.isfinite(matrix), matrix, np.float32("nan"))


@lru_cache(maxsize=1)
def open_orders(features: Features, history: History) -> Matrix:
    """Both tree models ask for it in turn."""
    return features(history, present(history))


@dataclass(frozen=True, eq=False)
class Examples:
    features: Features
    moments: Moments
    matrix: Matrix
    remaining: Floats
    """To the finish, or else to now."""
    has_ended: Flags


@lru_cache(maxsize=1)
def examples(history: History, seed: int) -> Examples:
    """Half are taken just after events, and half at any time, as a planner may ask at either."""
    random = np.random.default_rng(seed)
    orders = lessons(history)
    features = Features(vocabulary(history), learn_pace(history))
    if (share := _MOST_EVENTS / max(history.events.height, 1)) < 1:
        orders = orders.filter(random.random(orders.height) < share + 10 / orders.height)
    count = min(_MOST_EXAMPLES, _EXAMPLES_PER_ORDER * orders.height) // 2
    events = after_each(history.events.join(orders, "order", "semi", maintain_order="left"))
    moments = pl.concat(
        [_at_events(events, orders, count, random), _at_any_time(events, orders, count, random)]
    )
    ends = moments.join(orders, "order", "left", maintain_order="left")
    return Examples(
        features,
        moments,
        features(history, moments),
        (ends["end"] - ends["time"]).to_numpy(),
        ends["finished"].is_not_null().to_numpy(),
    )


def _at_events(
    events: Moments, orders: pl.DataFrame, count: int, random: np.random.Generator
) -> Moments:
    time, end = pl.col("time"), pl.col("end")
    is_followed = pl.col("seen") < pl.col("seen").max().over("order")
    moments = events.join(orders.select("order", "end"), "order", maintain_order="left")
    moments = moments.filter((time < end) | ((time == end) & is_followed)).drop("end")
    return moments[np.sort(random.permutation(moments.height)[:count])]


def _at_any_time(
    events: Moments, orders: pl.DataFrame, count: int, random: np.random.Generator
) -> Moments:
    spans = (orders["end"] - orders["released"]).to_numpy()
    # A few very long orders would otherwise be most of the examples.
    chances = np.minimum(spans, np.quantile(spans, 0.95))
    drawn = random.choice(len(spans), min(count, 2 * events.height), p=chances / chances.sum())
    times = orders["released"].to_numpy()[drawn] + spans[drawn] * random.random(len(drawn))
    moments = pl.DataFrame({"order": orders["order"].gather(drawn), "time": times}).sort("time")
    moments = moments.join_asof(events, on="time", by="order", check_sortedness=False)
    return moments.select("order", pl.col("seen").fill_null(0), "time")
