"""Orders at some moments as a matrix, and the examples that the tree models learn from."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm_delay.history import History
from mgsm_delay.models.kaplan_meier import Flags, Floats
from mgsm_delay.models.moments import Moments, after_each
from mgsm_delay.models.outcomes import lessons
from mgsm_delay.models.progress import CATEGORIES, Vocabulary, progress, vocabulary
from mgsm_delay.models.surroundings import clock, surroundings

Matrix = NDArray[np.float32]

CATEGORICAL = list(range(len(CATEGORIES)))
_MOST_EVENTS = 250_000
_MOST_EXAMPLES, _EXAMPLES_PER_ORDER = 60_000, 40
_FEWEST_TURNS = 8
"""Lead times in the log. In a shorter one, the shop's state would only tell the date."""
_FEWEST_RECENT = 30
"""A busier shop's pace comes from half as many orders as are usually open."""
_FAMILIAR = (0.05, 0.95)
_MOST_TEMPO = 3


@dataclass(frozen=True, eq=False)
class Features:
    known: Vocabulary
    recent: int
    """How many orders give the shop's pace; or 0, to leave the shop out."""

    def __call__(self, history: History, moments: Moments) -> Matrix:
        own = progress(history, moments, self.known)
        columns = [own, clock(history, moments["time"])]
        if self.recent:
            columns.append(surroundings(history, own.with_columns(moments["time"]), self.recent))
        codes = (
            pl.col(column).cast(pl.Enum(self.known.names[column]), strict=False).to_physical()
            for column in CATEGORIES
        )
        table = pl.concat(columns, how="horizontal").with_columns(codes)
        matrix = table.cast(pl.Float32).to_numpy(order="c")
        return np.where(np.isfinite(matrix), matrix, np.float32("nan"))


@dataclass(frozen=True)
class Tempo:
    """Trees cannot extrapolate, so a pace outside the range that they know scales their hours."""

    familiar: tuple[float, float] | None

    def __call__(self, matrix: Matrix) -> Floats:
        if self.familiar is None:
            return np.ones((len(matrix), 1))
        lead_times = matrix[:, -1:].astype(float) + 1
        ratios = lead_times / lead_times.clip(*np.add(self.familiar, 1))
        return np.nan_to_num(ratios, nan=1).clip(1 / _MOST_TEMPO, _MOST_TEMPO)


@dataclass(frozen=True, eq=False)
class Examples:
    features: Features
    moments: Moments
    matrix: Matrix
    remaining: Floats
    """To the finish, or else to now."""
    has_ended: Flags

    @property
    def tempo(self) -> Tempo:
        lead_times = self.matrix[:, -1]
        if not self.features.recent or np.isnan(lead_times).all():
            return Tempo(None)
        low, high = np.nanquantile(lead_times, _FAMILIAR).tolist()
        return Tempo((low, high))


@lru_cache(maxsize=1)
def examples(history: History, seed: int) -> Examples:
    """Half are taken just after events, and half at any time, as a planner may ask at either."""
    random = np.random.default_rng(seed)
    orders = lessons(history)
    spans = (orders["end"] - orders["released"]).to_numpy()
    lead_time = spans.sum() / orders["finished"].count()
    span = history.now - orders["released"].to_numpy().min()
    recent = max(round(spans.sum() / span / 2), _FEWEST_RECENT)
    features = Features(vocabulary(history), recent if span >= _FEWEST_TURNS * lead_time else 0)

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
