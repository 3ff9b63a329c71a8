"""The demo: simulated demand for spare parts, as the table that a planner would keep."""

from pathlib import Path

import numpy as np
import polars as pl

_MONTHS = pl.date_range(pl.date(2022, 4, 1), pl.date(2026, 3, 1), "1mo", eager=True)
_REDUCER = ("SHAFT-001", "SHAFT-002", "GEAR-001", "GEAR-002", "PINION-001", "HOUSING-001")


def spares(count: int, seed: int = 0) -> pl.DataFrame:
    """Mostly rare and lumpy demand, whose rate drifts. Cheap parts go in greater numbers."""
    random = np.random.default_rng(seed)
    shape = len(_MONTHS), count
    price = random.lognormal(3, 1.4, count)
    drift = np.exp(random.normal(0, 0.08, shape).cumsum(axis=0))
    occurs = random.random(shape) < random.beta(1.2, 2.5, count) * drift
    size = random.lognormal(0, 0.8, count) * 12 / np.sqrt(price)
    demand = occurs * (1 + random.poisson(size * random.gamma(2, 0.5, shape)))
    lead_time = random.choice([2, 4, 8, 12], count)
    terms = {
        "part": [*_REDUCER, *(f"SPARE-{number:04}" for number in range(count))][:count],
        "price": price.round(2),
        "lead time (weeks)": lead_time,
        "on hand": random.poisson(demand.mean(axis=0) * (lead_time / 2 + 2) + 2 * size),
        "pack size": np.where(price < 5, 10, 1),
        "critical": np.where(np.arange(count) < len(_REDUCER), "yes", "no"),
    }
    return pl.DataFrame(terms | dict(zip(_MONTHS.dt.to_string("%Y-%m"), demand, strict=True)))


def write(folder: Path) -> list[Path]:
    spares(30).write_csv(path := folder / "spares.csv")
    return [path]
