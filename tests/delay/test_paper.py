import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch

from mgsm import repeatable
from mgsm_delay.models import asru
from mgsm_delay.models.protocol import LEVELS, P50
from mgsm_delay.paper import forecaster
from mgsm_delay.paper.networks import Cnn, Lstm, Sru, windows_at
from mgsm_delay.paper.samples import WINDOW, Scaling, Snapshots
from mgsm_delay.paper.sru import Scan, SruLayer
from mgsm_delay.paper.state import Layout, shop_state
from mgsm_delay.paper.training import train
from mgsm_delay.paper.workload import Workload
from mgsm_delay.simulation import plant
from mgsm_delay.simulation.generating import JobShop, Tasks, simulate, simulation
from mgsm_delay.simulation.visits import Visits

NAMES, _, IN_PLACES, OUT_PLACES = map(tuple, plant.STATIONS)
LAYOUT = Layout(NAMES, plant.PARTS, IN_PLACES, OUT_PLACES)


@pytest.fixture(scope="module")
def tasks():
    return simulation(0, Tasks(count=2))


def plain_state(history):
    """Formulas (3) to (7), from each piece's last event."""
    now, number = history.now, {part: n + 1 for n, part in enumerate(plant.PARTS)}
    last = history.events.unique("piece", keep="last", maintain_order=True)
    down = history.downtimes.filter(pl.col("end").is_null())["station"]

    def jobs(station, stage):
        here = last.filter(station=station, stage=stage).select("part", "time").rows()
        return [(number[part], now - time) for part, time in here]

    def buffers(stage, sizes):
        for station, size in zip(NAMES, sizes, strict=True):
            yield from (jobs(station, stage) + [(0, 0)] * size)[:size]

    def machine(station):
        job = jobs(station, "started")
        return 2 if station in down else len(job), *(job[0] if job else (0, 0))

    def transfer(station, part):
        hours = [h for p, h in jobs(station, "left") if p == part and station != NAMES[-1]]
        return len(hours), max(hours, default=0)

    return np.concatenate(
        [
            *buffers("arrived", IN_PLACES),
            *map(machine, NAMES),
            *buffers("ended", OUT_PLACES),
            *(transfer(station, part) for station in NAMES for part in number.values()),
        ]
    )


def test_the_state_is_what_a_walk_through_the_shop_would_find(tasks):
    history = tasks.history
    moments = history.events["time"][0] + np.arange(50, 1500, 150.0)
    states = shop_state(Visits(history), LAYOUT, history.calendar.worked(moments))
    for moment, state in zip(moments, states, strict=True):
        assert state == pytest.approx(plain_state(history.until(moment)), abs=1e-3)
    assert states.shape[1] + len(plant.PARTS) == 582


@pytest.mark.parametrize("stages", [("arrived", "started", "ended", "left"), ("started", "ended")])
def test_a_snapshot_holds_nothing_from_later(stages):
    shop = simulation(0, JobShop(orders=60))
    whole = replace(shop.whole, events=shop.whole.events.filter(pl.col("stage").is_in(stages)))
    then = Snapshots.present(Visits(whole.until(shop.history.now)), 2.0)
    later = Visits(whole)
    assert shop_state(later, LAYOUT, then.moments[0]) == pytest.approx(
        shop_state(then.visits, LAYOUT, then.moments[0])
    )


def test_samples_count_down_to_the_finish_while_the_mix_is_made(tasks):
    history = tasks.history
    snapshots = Snapshots.throughout(Visits(history), history.orders, 6.0)
    is_first = snapshots.owners[snapshots.samples] == 0
    remaining, rows = snapshots.remaining()[is_first], snapshots.samples[is_first]
    released, finished, order = history.orders.select("released", "finished", "order").row(0)
    assert 0 < remaining[-1] <= 6
    assert 0 <= finished - released - remaining[0] < 6
    quantities = dict(history.lines.filter(order=order).select("part", "quantity").rows())
    ordered = [quantities[part] for part in plant.PARTS]
    mix = snapshots.mix(LAYOUT)[rows]
    assert mix[0].tolist() == ordered == snapshots.mix(LAYOUT, outstanding=False)[rows[-1]].tolist()
    assert (np.diff(mix, axis=0) <= 0).all()
    assert 1 <= mix[-1].sum() <= 4


def test_the_rough_estimate_starts_at_the_bottlenecks_work(tasks):
    history = tasks.history.until(tasks.history.orders["released"][0])
    workload = Workload.of(tasks.shop, LAYOUT)
    _, rough = workload.features(Snapshots.present(Visits(history), 6.0))
    work = history.lines.join(history.routings, "part").select(
        "station", work=pl.col("quantity") * (pl.col("hours") + pl.col("setup_hours"))
    )
    passage = work["work"].sum() / history.lines["quantity"].sum()
    assert rough[-1] == pytest.approx(work.group_by("station").sum()["work"].max() + passage)


def test_scaling_maps_to_the_unit_interval_and_mutes_what_never_varied():
    scaling = Scaling.of(np.float32([[1, 5], [3, 5]]))
    assert scaling(np.float32([[1, 5], [2, 9], [3, 0]])).tolist() == [[0, 0], [0.5, 0], [1, 0]]


def test_the_sru_follows_the_papers_formulas():
    with repeatable(0):
        layer, x = SruLayer(4, 4), torch.randn(5, 3, 4)
    weights, biases = layer.fused.weight.chunk(3), layer.fused.bias.chunk(3)
    cell = torch.zeros(3, 4)
    for step, state in zip(x, layer(x), strict=True):
        candidate, forget, reset = (step @ w.T + b for w, b in zip(weights, biases, strict=True))
        forget, reset = forget.sigmoid(), reset.sigmoid()
        cell = forget * cell + (1 - forget) * candidate
        assert torch.allclose(state, reset * cell.tanh() + (1 - reset) * step, atol=1e-6)


def test_the_scans_gradient_is_the_numerical_one():
    with repeatable(0):
        inputs = [torch.rand(4, 2, 3, dtype=torch.double, requires_grad=True) for _ in range(2)]
    assert torch.autograd.gradcheck(Scan.apply, inputs)


NETWORKS = [Sru, lambda n: Sru(n, layers=2, attention=False), Lstm, Cnn]


@pytest.mark.parametrize("build", NETWORKS)
def test_sliding_gives_what_each_window_gives(build):
    with repeatable(0):
        network, snapshots = build(7), torch.rand(600, 7)
    each = network(windows_at(snapshots, torch.arange(WINDOW - 1, 600)))
    assert torch.allclose(network.slide(snapshots), each, atol=1e-5)


def test_the_asru_learns_what_only_the_windows_past_can_tell():
    with repeatable(0):
        network, snapshots = Sru(1), torch.randn(2000, 1)
        targets = snapshots.roll(1) + snapshots.roll(2)

        def loss(rows):
            return (network(windows_at(snapshots, rows)) - targets[rows]).square().mean()

        rows = torch.arange(WINDOW, 2000)
        list(train(network, loss, rows[:1500], rounds=1, steps=150, rate=0.02, l2=1e-6))
    assert loss(rows[1500:]) < 0.3 * targets.var()


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(forecaster, "STEPS", 60)
    monkeypatch.setattr(asru, "_SAMPLES", 1500)


@pytest.mark.parametrize("design", [Tasks(count=30, pieces=24), JobShop(200, load=0.8)], ids=type)
def test_the_candidate_beats_a_constant_on_later_orders(brief, design):
    whole = simulation(0, design).whole
    moments = whole.orders["released"].to_numpy()[whole.orders.height * 2 // 3 :] + 20
    model = asru.learn(whole.until(moments[0]), 0)
    forecasts, actual = [], []
    for moment in moments[:: len(moments) // 5] + np.array([0, 60, 20, 90, 40]):
        history = whole.until(moment)
        quantiles = model.predict(history)
        assert quantiles.shape == (history.open_orders.height, len(LEVELS))
        assert (np.diff(quantiles) >= 0).all()
        forecasts.extend(quantiles[:, P50])
        finished = whole.orders.join(history.open_orders, "order", "semi", maintain_order="left")
        actual.extend(finished["finished"] - moment)
    errors = np.subtract(forecasts, actual)
    assert abs(errors).mean() < 0.7 * abs(actual - np.median(actual)).mean()


def test_the_candidates_seed_repeats(brief, monkeypatch):
    monkeypatch.setattr(forecaster, "STEPS", 3)
    history = simulate(0, JobShop(orders=60))
    first, second = (asru.learn(history, 0).predict(history) for _ in range(2))
    assert np.array_equal(first, second)


def test_a_short_log_is_declined_without_importing_torch():
    program = """
import sys
from mgsm_delay.models.asru import learn
from mgsm_delay.simulation.generating import JobShop, simulate
assert learn(simulate(0, JobShop(orders=15)), 0) is None and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
