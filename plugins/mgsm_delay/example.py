"""The demo: a simulated job shop, written as the files that a planner would export."""

from pathlib import Path

import polars as pl

from mgsm_delay.history import History
from mgsm_delay.shifts import Calendar
from mgsm_delay.simulation.generating import JobShop, simulate

_SEED = 1
_SHIFTS = Calendar([(24.0 * day + 6, 24.0 * day + 22) for day in range(6)])
_AREAS = {"arrived": "in-buffer", "started": "machine", "ended": "out-buffer", "left": "transfer"}


def write(folder: Path) -> list[Path]:
    history = simulate(_SEED, JobShop(calendar=_SHIFTS))
    tables = {
        "shop-log": as_log(history),
        "shop-orders": as_orders(history),
        "shop-routings": as_routings(history),
        "shop-shifts": pl.DataFrame({"day": ["Mon-Sat"], "start": "06:00", "end": "22:00"}),
    }
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv")
    return [folder / f"{name}.csv" for name in tables]


def as_log(history: History) -> pl.DataFrame:
    """A row for each operation and each breakdown."""
    operations = history.operations.select(
        "order", "activity", "station", "arrived", start="started", end="ended", left="left",
        done="quantity", rejected="rejected",
    )  # fmt: skip
    breakdowns = history.downtimes.with_columns(activity=pl.lit("Breakdown"))
    rows = pl.concat([operations, breakdowns], how="diagonal")
    rows = rows.sort(pl.coalesce("arrived", "start"), maintain_order=True)
    return rows.with_columns(
        _spelled("arrived", "start", "end", "left"), pl.col("done", "rejected").cast(pl.Int64)
    )


def as_reads(history: History) -> pl.DataFrame:
    """A row for each time that an RFID antenna read a tag."""
    area = pl.col("stage").cast(pl.String).replace(_AREAS)
    reads = history.events.select("order", "part", "station", "time", tag="piece", area=area)
    breakdowns = (
        history.downtimes.select("station", time=end, area=pl.lit(area)).drop_nulls()
        for end, area in (("start", "breakdown"), ("end", "repaired"))
    )
    rows = pl.concat([reads, *breakdowns], how="diagonal").sort("time", maintain_order=True)
    return rows.with_columns(_spelled("time"))


def as_orders(history: History) -> pl.DataFrame:
    quantity = pl.col("quantity").cast(pl.Int64)
    return history.lines.select("order", "part", quantity, _spelled("released", "due"))


def as_routings(history: History) -> pl.DataFrame:
    steps = history.routings.clone().insert_column(
        1, (10 * pl.int_range(1, pl.len() + 1)).over("part").alias("step")
    )
    hours = {"hours": "hours per piece", "setup_hours": "setup hours"}
    return steps.with_columns(pl.col(hours.keys()).round(3)).rename(hours)


def _spelled(*names: str) -> pl.Expr:
    seconds = (pl.col(names) * 3600).round().cast(pl.Int64)
    return (seconds * 1000).cast(pl.Datetime("ms")).dt.to_string("%F %T")
