"""Histories of a plain line without stations, in which each order's true finish is known."""

from dataclasses import replace

import numpy as np
import polars as pl

from mgsm_delay.finishing import CLOSERS, Finish
from mgsm_delay.history import EVENTS, LINES, History

START = 490_992.0
STEPS = "Cut", "Weld", "Paint", "Pack"


def line(count, gap=6.0, noise=0.2, slowness=1.0, packed=1.0, seed=0):
    """Each step takes about an hour a piece. ``slowness`` and ``packed`` may differ by order."""
    random = np.random.default_rng(seed)
    quantities = random.choice([5.0, 20.0, 50.0], count)
    hours = (quantities * slowness)[:, None] * random.lognormal(0, noise, (count, len(STEPS)))
    released = START + gap * np.arange(count)
    done = np.outer(quantities, np.ones(len(STEPS)))
    done[:, -1] *= packed
    orders = [f"O{number:04}" for number in range(count)]
    events = pl.DataFrame(
        {
            "time": (released[:, None] + hours.cumsum(axis=1)).ravel(),
            "order": np.repeat(orders, len(STEPS)),
            "activity": np.tile(STEPS, count),
            "quantity": done.ravel(),
        }
    )
    events = events.sort("time").with_row_index("operation")
    events = events.with_columns(stage=pl.lit("ended"), kind=pl.lit("work"))
    lines = pl.DataFrame({"order": orders, "quantity": quantities, "released": released})
    finish = Finish(pl.DataFrame([(None, "Pack")], CLOSERS, orient="row"))
    return History(events["time"][-1], _fitted(events, EVENTS), _fitted(lines, LINES), finish)


def with_order(history, order, released):
    """One more, of which no event is known."""
    extra = _fitted(pl.DataFrame({"order": order, "quantity": 20.0, "released": released}), LINES)
    return replace(history, lines=pl.concat([history.lines, extra]))


def truths(whole, known):
    """The hours from now to the last event of each open order."""
    orders = whole.orders.join(known.open_orders, "order", "semi").sort("order")
    return orders["last"].to_numpy() - known.now


def _fitted(frame, schema):
    absent = dict.fromkeys(set(schema) - set(frame.columns))
    return frame.with_columns(**absent).select(schema.names()).cast(schema)
