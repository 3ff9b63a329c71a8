from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from mgsm_delay.models import boosting, naive, survival
from mgsm_delay.models.features import Features
from mgsm_delay.models.kaplan_meier import surviving
from mgsm_delay.models.moments import after_each, present
from mgsm_delay.models.outcomes import outcomes
from mgsm_delay.models.pace import Pace, closings, tempo
from mgsm_delay.models.progress import progress, vocabulary
from mgsm_delay.models.protocol import P50
from mgsm_delay.simulation.generating import JobShop, Tasks, simulate
from tests.delay.lines import START, line, truths, with_order


def errors(model, whole, known):
    return model.predict(known)[:, P50] - truths(whole, known)


def test_kaplan_meier_keeps_an_open_order_at_risk_until_it_was_last_seen():
    durations, has_ended = np.array([1.0, 2, 3, 4]), np.array([True, False, True, False])
    shares = surviving(durations, has_ended, np.array([0.5, 1, 2.5, 3, 9]))
    assert shares.tolist() == pytest.approx([1, 0.75, 0.75, 0.375, 0.375])


def test_the_trees_learn_what_the_age_alone_cannot_tell():
    whole = line(200, gap=3)
    known = whole.until(START + 590)
    baseline, *trees = (
        abs(errors(module.learn(known, 0), whole, known)).mean()
        for module in (naive, survival, boosting)
    )
    assert max(trees) < 0.5 * baseline


@pytest.mark.parametrize("module", [naive, survival, boosting])
def test_open_orders_correct_the_bias_of_the_finished_ones(module):
    whole = line(300, gap=0.5, noise=0.8)
    known = whole.until(START + 150)
    finished = known.orders.drop_nulls("finished")
    survivors = replace(
        known,
        events=known.events.join(finished, "order", "semi", maintain_order="left"),
        lines=known.lines.join(finished, "order", "semi"),
    )
    fair, biased = (
        np.median(errors(module.learn(each, 0), whole, known)) for each in (known, survivors)
    )
    assert biased < -40
    assert abs(fair) < 0.4 * abs(biased)


@pytest.mark.parametrize("module", [naive, survival, boosting])
def test_orders_that_are_never_packed_in_full_leave_the_others_forecasts_alone(module):
    is_short = np.arange(240) % 3 == 0
    forecasts = []
    for packed in 1, np.where(is_short & (np.arange(240) < 180), 0.9, 1):
        known = line(240, packed=packed).until(START + 1435)
        is_recent = (known.open_orders["order"] >= "O0180").to_numpy()
        forecasts.append(module.learn(known, 0).predict(known)[is_recent, P50].mean())
    assert outcomes(known)["is_stalled"].sum() > 50
    assert forecasts[1] == pytest.approx(forecasts[0], rel=0.15)


def test_orders_that_began_before_the_log_are_recognised():
    whole = line(80)
    begins = START + 240
    events = whole.events.filter(pl.col("time") >= begins)
    lines = whole.lines.join(events, "order", "semi").with_columns(released=pl.lit(None, float))
    orders = outcomes(replace(whole, events=events, lines=lines))
    assert orders.filter(pl.col("order") < "O0040")["is_inherited"].mean() > 0.5
    assert not orders.filter(pl.col("order") > "O0050")["is_inherited"].any()
    assert not outcomes(whole)["is_inherited"].any()


@pytest.mark.parametrize("module", [naive, survival, boosting])
def test_forecasts_follow_a_pace_that_the_model_never_saw(module):
    whole = line(400, slowness=np.where(np.arange(400) < 250, 1, 0.4))
    past, known = (
        whole.until(START + 1490),
        with_order(whole.until(START + 2300), "X", START + 2300),
    )
    model = module.learn(past, 0)
    before = model.predict(with_order(past, "X", past.now))[-1, P50]
    assert 0.3 < model.predict(known)[-1, P50] / before < 0.65


def test_a_slower_shop_stretches_the_forecasts_but_a_clean_up_of_old_orders_does_not():
    pace = Pace(30, (80, 130))
    slow = line(400, slowness=2.5).until(START + 2000)
    assert tempo(pace, slow, present(slow)).min() > 1.5

    is_short = (np.arange(400) < 200) & (np.arange(400) % 5 == 0)
    usual = line(400, packed=np.where(is_short, 0, 1)).until(START + 2000)
    events = usual.events.filter(~((pl.col("activity") == "Pack") & (pl.col("quantity") == 0)))
    closed = pl.when(pl.Series(is_short[: usual.lines.height])).then(usual.now - 1)
    tidied = replace(usual, events=events, lines=usual.lines.with_columns(closed=closed))
    assert pace.mean(closings(tidied), present(tidied)).min() > 500
    assert tempo(pace, tidied, present(tidied)).max() == 1


@pytest.mark.parametrize("design", [JobShop(orders=60), Tasks(count=3, pieces=16)])
def test_features_see_nothing_after_their_moment(design):
    history = simulate(0, design)
    features = Features(vocabulary(history), Pace(5, (0, 1)))
    for share in 0.3, 0.8:
        known = history.until(history.events["time"].quantile(share, "lower"))
        moments = present(known)
        assert moments.height
        np.testing.assert_allclose(features(history, moments), features(known, moments), atol=1e-4)


def test_a_prefix_does_not_see_its_next_event_at_the_same_time():
    history = line(30)
    history = replace(history, events=history.events.with_columns(time=pl.lit(history.now)))
    moments = after_each(history.events).filter(order="O0007")
    states = progress(history, moments, vocabulary(history))
    assert states["activity"].to_list() == ["Cut", "Weld", "Paint", "Pack"]
    assert states["share_closed"].to_list() == [0, 0, 0, 1]


def test_the_planned_hours_run_down_as_a_task_of_many_parts_goes_on():
    history = simulate(0, Tasks(count=1, pieces=16))
    states = progress(history, after_each(history.events), vocabulary(history))
    assert states["hours_left"][0] == states["planned_hours"][0] > 0
    assert states["hours_left"].is_sorted(descending=True)
    assert states.select("hours_left", "steps_left").row(-1) == pytest.approx((0, 0), abs=1e-6)
