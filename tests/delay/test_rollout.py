from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import mgsm_delay
from mgsm_delay.history import STAGES
from mgsm_delay.models.protocol import LEVELS, P10, P50, P90
from mgsm_delay.models.rollout import Rollout, Scenario, learn
from mgsm_delay.shifts import Calendar
from mgsm_delay.simulation import futures, plant
from mgsm_delay.simulation.generating import JobShop, Tasks, simulate, simulation
from mgsm_delay.simulation.records import UNLIMITED


@pytest.fixture(autouse=True)
def few_runs(monkeypatch):
    monkeypatch.setattr(futures, "MOST_RUNS", 48)


@pytest.fixture(scope="module")
def shop():
    return simulation(0, JobShop())


@pytest.fixture(scope="module")
def model(shop):
    return learn(shop.history, 0)


@pytest.fixture(scope="module")
def tasks():
    return simulation(0, Tasks(count=7))


def bare(history, stages=STAGES):
    events = history.events.filter(pl.col("stage").is_in(stages))
    return replace(history, events=events, routings=history.routings.clear())


def truth(history, whole):
    finished = whole.orders.join(history.open_orders, "order", "semi", maintain_order="left")
    return finished["finished"].to_numpy() - history.now


def means(model, history, scenario=None):
    return model.outcome(history, scenario).remaining.mean(axis=0)


@pytest.mark.parametrize("stages", [STAGES, ("started", "ended"), ("ended",)], ids="+".join)
def test_it_forecasts_a_job_shop_from_its_log_alone(shop, stages):
    history = bare(shop.history, stages)
    quantiles, actual = learn(history, 0).predict(history), truth(history, shop.whole)
    assert quantiles.shape == (len(actual), len(LEVELS))
    assert (np.diff(quantiles) >= 0).all()
    assert abs(quantiles[:, P50] - actual).mean() < 0.5 * abs(np.median(actual) - actual).mean()
    assert np.mean((quantiles[:, P10] <= actual) & (actual <= quantiles[:, P90])) > 0.55


def test_it_recovers_the_buffers_times_and_failures(tasks):
    shop = learn(bare(tasks.history), 0).shop
    stations = shop.stations.join(plant.STATIONS, "station", suffix="_true")
    limited = stations.filter(pl.col("in_places") < UNLIMITED)
    assert limited.height >= 6
    assert limited["in_places"].equals(limited["in_places_true"])
    assert stations["failure_rate"].mean() == pytest.approx(1 / 200, rel=0.2)
    steps = shop.steps.join(tasks.history.routings, ["part", "activity"], suffix="_true")
    usual = (steps["hours"] + steps["setup"]) / (steps["hours_true"] + steps["setup_hours"])
    assert usual.is_between(0.85, 1.15).all()


def test_it_counts_parallel_machines():
    history = simulate(0, JobShop(orders=400, machines=3))
    stations = learn(bare(history, ("started", "ended")), 0).shop.stations
    assert stations["machines"].to_list() == [3] * 12


def test_a_task_of_many_pieces_is_forecast_as_well_as_by_the_true_shop(tasks):
    released = tasks.history.orders["released"][-1]
    learned = learn(bare(tasks.history.until(released - 0.5)), 0)
    for hours in 0, 400:
        history = tasks.history.until(released + hours)
        expected = means(Rollout(tasks.shop, 0), history)
        assert means(learned, history) == pytest.approx(expected, abs=30)
        assert expected == pytest.approx(truth(history, tasks.whole), abs=100)


def test_routings_with_hours_serve_before_any_event(shop):
    history = shop.history.until(shop.history.orders["released"][0])
    part, quantity = history.open_orders.select("part", "quantity").row(0)
    steps = history.routings.filter(part=part)
    planned = (steps["hours"] * quantity + steps["setup_hours"]).sum()
    quantiles = learn(history, 0).predict(history)[0]
    assert quantiles[P10] < 0.9 * planned < 1.1 * planned < quantiles[P90]


def test_orders_finish_within_the_shifts():
    calendar = Calendar(weekly=[(24 * day + 6, 24 * day + 14) for day in range(5)])
    shop = simulation(0, JobShop(orders=100, calendar=calendar))
    history = shop.history
    remaining = learn(history, 0).outcome(history).remaining
    assert (abs((history.now + remaining) % 24 - 10) <= 4 + 1e-6).all()
    assert remaining.mean() == pytest.approx(truth(history, shop.whole).mean(), rel=0.35)


def test_a_later_history_may_hold_a_new_part(shop):
    history = bare(shop.history)
    model = learn(history.until(history.now - 200), 0)
    newest = pl.col("order") == history.open_orders["order"][-2]
    part = pl.when(newest).then(pl.lit("NEW")).otherwise("part").alias("part")
    renamed = replace(
        history, events=history.events.with_columns(part), lines=history.lines.with_columns(part)
    )
    assert 10 < model.predict(renamed)[-2, P50] < 500


def test_an_empty_scenario_meets_the_same_random_numbers(shop, model):
    history = shop.history
    assert np.array_equal(model.predict(history), model.predict(history, Scenario()))
    assert np.array_equal(model.predict(history), learn(replace(history), 0).predict(history))
    assert not np.array_equal(model.predict(history), learn(history, 1).predict(history))


def test_nothing_finishes_while_the_last_station_is_down(shop, model):
    assert model.predict(shop.history).min() < 20
    assert model.predict(shop.history, Scenario(down={"Test bench": 500})).min() >= 500


def test_a_repair_helps_the_orders_that_wait_for_it(shop, model):
    history = shop.history
    bench = pl.DataFrame({"station": "Test bench", "start": history.now - 200, "end": None})
    broken = replace(history, downtimes=pl.concat([history.downtimes, bench]))
    gains = means(model, broken) - means(model, broken, Scenario(repaired=["Test bench"]))
    assert gains.max() > 50


def test_an_expedited_order_saves_most_of_its_waits(shop, model):
    history = shop.history
    waits = model.waits(history).group_by("order").agg(pl.col("hours").sum())
    order, hours = waits.sort("hours").row(-1)
    gains = means(model, history) - means(model, history, Scenario(expedited=[order]))
    assert 0.5 * hours < gains[history.open_orders["order"].index_of(order)] < 1.05 * hours


def test_an_unknown_station_is_named(shop, model):
    with pytest.raises(ValueError, match="Forge"):
        model.predict(shop.history, Scenario(down={"Forge": 1}))


def test_a_shop_with_no_open_order_has_no_forecast(tasks):
    model = Rollout(tasks.shop, 0)
    assert model.predict(tasks.history).shape == (0, len(LEVELS))
    assert model.waits(tasks.history).is_empty()


def test_it_declines_a_log_where_anyone_does_anything(shop):
    history = bare(shop.history)
    clerks = history.events.with_columns(station=(pl.col("operation") % 9).cast(pl.String))
    assert learn(replace(history, events=clerks), 0) is None


def test_it_declines_a_log_in_which_nothing_has_finished(shop):
    assert learn(bare(shop.history.until(shop.history.events["time"][20])), 0) is None


def test_its_forecasts_of_a_real_log_are_of_weeks(kb, shared):
    kb.add(shared / "delay" / "Production_Data.csv")
    whole = mgsm_delay.load_history(kb)
    history = whole.until(whole.events["time"][0] + 50 * 24)
    quantiles = learn(history, 0).predict(history)
    assert np.isfinite(quantiles).all()
    assert 3 < np.median(quantiles[:, P50]) / 24 < 45
