import numpy as np
import polars as pl
import pytest

from mgsm_delay.history import STAGES
from mgsm_delay.shifts import Calendar
from mgsm_delay.simulation import plant
from mgsm_delay.simulation.chance import remaining, table
from mgsm_delay.simulation.generating import JobShop, Tasks, simulate, simulation
from mgsm_delay.simulation.occupancy import Occupancy
from mgsm_delay.simulation.records import JOB, STORED, UNDECIDED, UNLIMITED, records
from mgsm_delay.simulation.shop import ENTRY, NODE, Shop, moves_along, nodes


def clockwork(routings, **station):
    """A shop without chance, where a transfer takes no time. A step is (part, station, hours)."""
    route = pl.DataFrame(routings, ["part", "station", "hours"], orient="row")
    route = nodes(route.with_columns(activity="station", share=1.0, spread=1), "part")
    moves = moves_along(route)
    steps = pl.concat([moves.filter(activity=ENTRY).select(NODE), route], how="diagonal")
    fields = {"machines": 1, "in_places": UNLIMITED, "out_places": UNLIMITED, "patience": np.inf}
    stations = route.select(pl.col("station").unique().sort(), **fields | station)
    return Shop(stations, steps, moves, np.stack([table([0]), table([1])]), False)


def run(shop, parts, outages=(), expedited=()):
    jobs = pl.DataFrame({"part": list(parts)}).join(shop.entries, "part", maintain_order="left")
    jobs = records(jobs.with_columns(quantity=1, step=UNDECIDED, stage=STORED), JOB)
    jobs["expedited"][list(expedited)] = 1
    spans = np.tile(np.reshape(outages, (1, -1, 2)).astype(float), (shop.stations.height, 1, 1))
    return shop.run(jobs, 0.0, spans, 0, most_visits=100)


LINE = [("p", "A", 1.0), ("p", "B", 3.0)]


def test_jobs_queue_for_the_slowest_station():
    result = run(clockwork(LINE), "ppp")
    assert result.finishes.tolist() == [4, 7, 10]
    assert result.waits.tolist() == [[0, 0], [1, 2], [2, 4]]


def test_parallel_machines_share_a_queue():
    assert run(clockwork(LINE, machines=2), "ppp").finishes.tolist() == [4, 4, 7]


def test_a_breakdown_suspends_the_work():
    result = run(clockwork(LINE), "p", outages=[(2, 7)])
    assert result.finishes.tolist() == [9]
    assert result.waits.tolist() == [[0, 5]]


def test_an_expedited_job_goes_first():
    assert run(clockwork(LINE), "ppp", expedited=[2]).finishes.tolist() == [7, 10, 4]


def test_full_buffers_stop_the_station_before_them():
    routings = [*LINE, ("q", "A", 1.0)]
    assert run(clockwork(routings), "pppq").finishes[-1] == 4
    assert run(clockwork(routings, in_places=1, out_places=1), "pppq").finishes[-1] == 5


def test_patience_ends_a_deadlock():
    crossing = [("p", "A", 1.0), ("p", "B", 1.0), ("q", "B", 1.0), ("q", "A", 1.0)]
    places = {"in_places": 1, "out_places": 1}
    assert run(clockwork(crossing, **places), "ppqq").operations < 8
    assert run(clockwork(crossing, **places, patience=5.0), "ppqq").operations == 8


def test_a_duration_is_conditioned_on_what_has_elapsed():
    tables = np.linspace(0, 10, len(table([0])))[None]
    left = [remaining(tables, 0, luck, 6.0) for luck in (0.0, 0.5, 0.999)]
    assert left == pytest.approx([0, 2, 4], abs=0.01)
    assert remaining(tables, 0, 0.5, 100.0) > 10


def test_a_table_keeps_the_mean_of_a_heavy_tail():
    samples = np.random.default_rng(0).lognormal(0, 2, 50)
    draws = [remaining(table(samples)[None], 0, luck, 0.0) for luck in np.arange(0.5, 512) / 512]
    assert np.mean(draws) == pytest.approx(samples.mean(), rel=0.01)


@pytest.fixture(scope="module")
def tasks():
    return simulate(1, Tasks(count=4))


def test_tasks_follow_each_other_and_last_as_long_as_the_papers(tasks):
    orders = tasks.orders
    assert (orders["finished"] - orders["released"]).is_between(650, 950).all()
    assert (orders["released"][1:] > orders["finished"][:-1]).all()


def test_every_piece_follows_its_routing_through_the_four_stages(tasks):
    routes = dict(tasks.routings.group_by("part").agg("activity").rows())
    pieces = tasks.operations.group_by("piece").agg(pl.col("part").first(), "activity")
    assert pieces.height == tasks.lines["quantity"].sum()
    assert all(route == routes[part] for _, part, route in pieces.rows())
    assert (np.diff(tasks.operations.select(STAGES).to_numpy()) >= 0).all()


def test_buffers_fill_but_never_overflow(tasks):
    full = 0
    for station, _, in_places, out_places in plant.STATIONS.rows():
        here = tasks.operations.filter(station=station)
        queued = Occupancy.of(here["arrived"], here["started"]).peaks.max()
        assert queued <= in_places
        assert Occupancy.of(here["started"], here["ended"]).peaks.max() == 1
        assert Occupancy.of(here["started"], here["left"]).peaks.max() <= out_places
        full += queued == in_places
    assert full > 3


def test_the_papers_anomalies_occur(tasks):
    operations = tasks.operations
    transfers = operations.select((pl.col("arrived").shift(-1) - pl.col("left")).over("piece"))
    assert transfers.to_series().max() > 10 * transfers.to_series().median()
    assert (operations["left"] - operations["ended"]).max() > 24
    assert tasks.downtimes["station"].n_unique() == 12


def test_the_job_shop_ends_with_open_orders_and_knows_their_finishes():
    shop = simulation(0, JobShop())
    history = shop.history
    assert history.orders.height == 300
    assert "Furnace" in history.downtimes.filter(pl.col("end").is_null())["station"]
    truth = shop.whole.orders.join(history.open_orders, "order", "semi")
    assert truth.height > 12
    assert (truth["finished"] > history.now).sum() == truth.height


def test_nothing_happens_outside_the_shifts():
    calendar = Calendar(weekly=[(24 * day + 6, 24 * day + 22) for day in range(5)])
    events = simulate(0, JobShop(orders=30, calendar=calendar)).events
    assert (events["time"] % 24).is_between(6, 22).all()


def test_a_seed_repeats():
    design = JobShop(orders=30)
    assert simulate(0, design).events.equals(simulate(0, design).events)
    assert not simulate(0, design).events.equals(simulate(1, design).events)
