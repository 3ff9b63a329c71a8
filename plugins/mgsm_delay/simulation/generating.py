"""Simulated histories of the reducer plant, with the truth that a real log would lack."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from mgsm_delay.finishing import CLOSERS, Finish
from mgsm_delay.history import EVENTS, LINES, STAGES, History
from mgsm_delay.shifts import Calendar, Hours
from mgsm_delay.simulation import plant
from mgsm_delay.simulation.chance import outages
from mgsm_delay.simulation.records import JOB, UNDECIDED, records
from mgsm_delay.simulation.shop import Shop, unstarted_jobs

START = 490_992.0
"""The start of Monday, 5 January 2026."""


@dataclass(frozen=True)
class Tasks:
    """The paper's shop: one task at a time, each of all eight parts, with its pieces tracked."""

    count: int = 53
    pieces: int = 160
    """In an average task."""


@dataclass(frozen=True)
class JobShop:
    """Overlapping orders for one lot of one part. The history ends at the last one's release."""

    orders: int = 300
    """Each gives about 30 events."""
    machines: int = 1
    """At each station. It multiplies the buffers and the rate of orders too."""
    load: float = 0.92
    """Of the busiest station."""
    down_at_end: float = 30.0
    """The working hours for which the furnace has been down when the history ends."""
    calendar: Calendar = field(default_factory=Calendar)


@dataclass(frozen=True, eq=False)
class Simulation:
    history: History
    whole: History
    """The same, carried on until every order is finished. Its `orders` hold the true finishes."""
    shop: Shop


def simulate(seed: int, design: Tasks | JobShop) -> History:
    return simulation(seed, design).history


def simulation(seed: int, design: Tasks | JobShop) -> Simulation:
    random = np.random.default_rng(seed)
    return _tasks(design, random) if isinstance(design, Tasks) else _job_shop(design, random)


def _tasks(design: Tasks, random: np.random.Generator) -> Simulation:
    shop = plant.shop(tracks_pieces=True)
    hours = design.count * (100 + 6 * design.pieces)
    breakdowns = _breakdowns(shop, START, hours, random)
    lines, visits, now = [], [], START
    for number in range(design.count):
        pieces = round(design.pieces * random.uniform(0.93, 1.07)) - len(plant.PARTS)
        mix = 1.0 + random.multinomial(pieces, random.dirichlet(np.full(len(plant.PARTS), 30)))
        task = pl.DataFrame({"part": plant.PARTS, "quantity": mix}).with_columns(
            order=pl.lit(f"TASK-{number + 1:03}"), since=now
        )
        planned = 1.2 * _load(task, shop).max() + 60
        lines.append(task.with_columns(due=now + planned))
        visits.append(_visits(shop, task, breakdowns, random))
        now = float(visits[-1]["ended"].to_numpy().max()) + 1
    whole = _history(shop, pl.concat(lines), pl.concat(visits), breakdowns, Calendar())
    return Simulation(whole, whole, shop)


def _job_shop(design: JobShop, random: np.random.Generator) -> Simulation:
    shop = plant.shop(tracks_pieces=False, machines=design.machines)
    # Orders keep coming after the history ends, and compete with those that are open.
    count = design.orders + 100 * design.machines
    lines = pl.DataFrame(
        {
            "order": [f"WO-{number + 1:05}" for number in range(count)],
            "part": random.choice(plant.PARTS, count),
            "quantity": 5.0 * random.integers(1, 2 * plant.LOT // 5, count),
        }
    )
    gap = _load(lines, shop).max() / (count * design.machines * design.load)
    start = float(design.calendar.worked(START))
    releases = start + random.exponential(gap, count).cumsum()
    allowed = random.uniform(70, 190, count) + 1.5 * lines["quantity"].to_numpy()
    lines = lines.with_columns(since=releases, due=releases + allowed)
    now = releases[design.orders - 1]
    breakdowns = _breakdowns(shop, start, releases[-1] - start + 1000, random)
    if design.down_at_end:
        furnace = breakdowns[shop.stations["station"].to_list().index("Furnace")]
        _impose(furnace, now - design.down_at_end, now + design.down_at_end / 3)
    visits = _visits(shop, lines, breakdowns, random)
    whole = _history(shop, lines, visits, breakdowns, design.calendar)
    return Simulation(whole.until(float(design.calendar.when(now))), whole, shop)


def _load(lines: pl.DataFrame, shop: Shop) -> Hours:
    """The hours of work for each station."""
    setups = pl.col("quantity") if shop.tracks_pieces else 1
    work = pl.col("hours") * pl.col("quantity") + pl.col("setup") * setups
    loads = lines.join(shop.steps, "part").group_by("station").agg(work.sum().round(6))
    return loads["hours"].to_numpy()


def _breakdowns(shop: Shop, start: float, hours: float, random: np.random.Generator) -> Hours:
    starts = np.full(shop.stations.height, start)
    return outages(shop.station_records, shop.tables, starts, hours, random)


def _impose(breakdowns: Hours, start: float, end: float) -> None:
    """Puts a breakdown among a station's others, and postpones those that it would touch."""
    first = breakdowns[:, 1].searchsorted(start)
    breakdowns[first:] += end - breakdowns[first, 1]
    breakdowns[first, 0] = start


def _visits(
    shop: Shop, lines: pl.DataFrame, breakdowns: Hours, random: np.random.Generator
) -> pl.DataFrame:
    lines = (
        lines.with_row_index("line").join(shop.entries, "part").with_columns(seen=0, step=UNDECIDED)
    )
    jobs = unstarted_jobs(lines, shop.tracks_pieces)
    run = shop.run(
        records(jobs, JOB),
        jobs["since"][0],
        breakdowns,
        int(random.integers(1 << 62)),
        most_visits=jobs.height * shop.stations.height,
    )
    piece = pl.format("{}/{}/{}", "order", "part", pl.col("number") + 1)
    jobs = jobs.select("order", "part", "quantity", piece=pl.when(shop.tracks_pieces).then(piece))
    visits = pl.DataFrame({stage: run.visits[stage].copy() for stage in STAGES})
    places = shop.steps.select("activity", "station")[run.visits["step"].copy()]
    return visits.hstack(jobs[run.visits["job"].copy()]).hstack(places)


def _history(
    shop: Shop, lines: pl.DataFrame, visits: pl.DataFrame, breakdowns: Hours, calendar: Calendar
) -> History:
    def on_the_clock(frame: pl.DataFrame, *names: str) -> pl.DataFrame:
        return frame.with_columns(pl.Series(name, calendar.when(frame[name])) for name in names)

    has_ended = pl.col("stage") == "ended"
    visits = visits.sort("arrived", maintain_order=True).with_row_index("operation")
    events = (
        visits.unpivot(
            STAGES,
            index=[name for name in visits.columns if name not in STAGES],
            variable_name="stage",
            value_name="time",
        )
        .with_columns(
            kind=pl.lit("work"),
            quantity=pl.when(has_ended).then("quantity"),
            rejected=pl.when(has_ended).then(0.0),
        )
        .select(EVENTS.names())
        .cast(EVENTS)
        .sort("time", "operation", "stage")
    )
    last = events["time"][-1]
    downtimes = pl.DataFrame(
        {
            "station": np.repeat(shop.stations["station"].to_numpy(), breakdowns.shape[1]),
            "start": breakdowns[..., 0].ravel(),
            "end": breakdowns[..., 1].ravel(),
        },
        schema_overrides={"station": pl.String},
    )
    downtimes = downtimes.filter(pl.col("start") <= last).sort("start")
    lines = lines.with_columns(released="since", closed=None).select(LINES.names()).cast(LINES)
    closer = plant.STATIONS["activity"][-1]
    history = History(
        now=np.inf,
        events=on_the_clock(events, "time"),
        lines=on_the_clock(lines, "released", "due"),
        finish=Finish(pl.DataFrame([(None, closer)], CLOSERS, orient="row"), f"by {closer}"),
        downtimes=on_the_clock(downtimes, "start", "end"),
        routings=plant.routings(shop.tracks_pieces),
        calendar=calendar,
    )
    return history.until(history.events["time"][-1])
