from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import mgsm
from mgsm_delay.models import naive
from mgsm_delay.models.protocol import LEVELS, P10, P50, P90
from mgsm_delay.selection import CANDIDATES, blending, train
from mgsm_delay.selection.backtest import backtest
from mgsm_delay.selection.candidates import entrants
from mgsm_delay.selection.trials import Trials
from mgsm_delay.simulation.generating import JobShop, Tasks, simulate
from tests.delay.lines import START, line, truths, with_order


@pytest.fixture(scope="module")
def whole():
    return line(260, gap=3)


@pytest.fixture(scope="module")
def known(whole):
    return whole.until(START + 500)


@pytest.fixture(scope="module")
def forecaster(known):
    return train(known)


def covered(forecasts, hours):
    return (forecasts[:, P10] <= hours) & (hours <= forecasts[:, P90])


def lognormal_trials(spreads, count=4000, now=1000.0):
    """The truth has a median of 300 hours and a spread of 0.5. Some have yet to end."""
    random = np.random.default_rng(0)
    times = random.integers(0, 10, count) * 100.0
    finishes = times + random.lognormal(np.log(300), 0.5, count)
    cases = pl.DataFrame({"order": np.arange(count), "time": times, "finished": finishes})
    forecasts = {
        name: np.tile(median * np.exp(spread * norm.ppf(LEVELS)), (count, 1))
        for name, (median, spread) in spreads.items()
    }
    return Trials(cases, forecasts, np.inf).until(now)


def test_the_blend_beats_the_baseline_and_its_intervals_hold(whole, forecaster):
    scores = dict(forecaster.scores.select("model", "mae").rows())
    assert list(scores) == ["naive", "survival", "boosting", "blend"]
    assert scores["blend"] < 0.7 * scores["naive"]
    assert sum(forecaster.weights.values()) == pytest.approx(1)
    later = [whole.until(START + hours) for hours in range(500, 780, 20)]
    hits = [covered(forecaster.predict(each), truths(whole, each)) for each in later]
    assert 0.72 <= np.concatenate(hits).mean() <= 0.88


def test_a_seed_repeats(whole, known, forecaster):
    again = train(whole.until(known.now))
    assert again.scores.equals(forecaster.scores)
    assert np.array_equal(again.predict(known), forecaster.predict(known))


def test_an_order_without_events_gets_a_whole_lead_time(known, forecaster):
    forecast = forecaster.predict(with_order(known, "X", known.now))[-1]
    assert forecast[P50] == pytest.approx(80, rel=0.25)
    assert (np.diff(forecast) >= 0).all()


def test_an_order_open_beyond_all_experience_gets_a_wide_interval(known):
    history = with_order(known, "X", known.now - 5000)
    forecaster = train(history, only="survival")
    forecast = forecaster.predict(history)[-1]
    assert forecast[P90] - forecast[P10] > 5000
    assert any("silent: 1." in note for note in forecaster.notes)


def test_without_open_orders_there_is_no_forecast(whole, forecaster):
    assert forecaster.predict(whole).shape == (0, len(LEVELS))


@pytest.mark.parametrize(
    "history", [line(1), line(1).until(START + 60), line(50).until(START + 18)]
)
def test_too_few_finished_orders_are_refused_with_a_remedy(history):
    with pytest.raises(mgsm.InputError, match=r"(?s)too little history.*longer log"):
        train(history)


def test_five_finished_orders_give_wide_intervals_even_if_they_agree():
    whole = line(6, gap=400, noise=0)
    whole = line(6, gap=400, noise=0, slowness=20 / whole.lines["quantity"].to_numpy())
    history = whole.until(START + 2010)
    forecaster = train(history)
    (forecast,) = forecaster.predict(history)
    assert forecast[P50] == pytest.approx(70, rel=0.1)
    assert forecast[P90] > 4 * forecast[P10]
    assert "Only 5 of the orders" in forecaster.notes[0]


def test_routings_with_hours_stand_in_for_finished_orders():
    history = simulate(0, JobShop(orders=2, down_at_end=0))
    forecaster = train(history)
    forecasts = forecaster.predict(history)
    assert forecaster.weights == {"roll-out": 1}
    assert forecaster.scores["mae"].null_count() == forecaster.scores.height
    assert (forecasts[:, P90] > 4 * forecasts[:, P10]).all()


def test_one_model_can_be_forced_and_is_still_shown_beside_the_baseline(known):
    forecaster = train(known, only="survival")
    rows = forecaster.scores.select("model", "weight").rows()
    assert rows == [("naive", 0), ("survival", 1), ("blend", 1)]


@pytest.mark.parametrize(("only", "problem"), [("oracle", "no model"), ("A-SRU", "cannot learn")])
def test_a_model_that_cannot_be_forced_is_refused(known, only, problem):
    with pytest.raises(mgsm.InputError, match=problem):
        train(known, only=only)


def test_the_network_competes_on_tasks_of_several_parts(known):
    assert entrants(simulate(0, Tasks(count=1, pieces=16))) == CANDIDATES
    assert "A-SRU" not in entrants(known)


def test_the_backtest_shows_a_model_only_the_past_and_drops_a_hopeless_one(known):
    lessons = []

    @dataclass
    class Hopeless:
        learned_at: float

        def predict(self, history):
            assert self.learned_at <= history.now < known.now
            return np.full((history.open_orders.height, len(LEVELS)), 1e4)

    def learn(history, seed):
        lessons.append(history.events["time"].max() <= history.now < known.now)
        return Hopeless(history.now)

    _, dropped = backtest(known, {"naive": naive.learn, "hopeless": learn}, 0, may_drop=True)
    assert (dropped, lessons) == (["hopeless"], [True])


def test_open_orders_keep_the_scores_from_favouring_short_forecasts():
    trials = lognormal_trials({"right": (300, 0.5), "short": (200, 0.5)}, now=300)
    finished = trials.where(trials.has_ended)
    assert blending.fit(finished, {"right": 1, "short": 1}).weights["short"] > 0.85
    assert blending.fit(trials, {"right": 1, "short": 1}).weights["right"] > 0.85


@pytest.mark.parametrize(("spread", "raw"), [(0.2, 0.39), (0.5, 0.8), (0.75, 0.945)])
def test_calibration_brings_the_coverage_to_four_fifths(spread, raw):
    trials = lognormal_trials({"model": (300, spread)})
    assert trials.coverage(trials.forecasts["model"]) == pytest.approx(raw, abs=0.025)
    low, high = blending.fit(trials, {"model": 1})(trials.forecasts)[0, [P10, P90]]
    assert np.diff(norm.cdf(np.log([low / 300, high / 300]) / 0.5)) == pytest.approx(0.8, abs=0.025)


def test_the_blend_that_is_scored_knew_nothing_of_later_finishes():
    trials = lognormal_trials({"one": (300, 0.2), "other": (200, 0.5)}, count=400)
    postponed = pl.when(pl.col("finished") <= 500).then("finished")
    changed = Trials(trials.cases.with_columns(postponed), trials.forecasts, trials.now)
    first, second = (blending.replayed(each, {"one": 1, "other": 1}) for each in (trials, changed))
    is_early = (trials.cases["time"] <= 500).to_numpy()
    assert np.array_equal(first[is_early], second[is_early])
    assert not np.allclose(first[~is_early], second[~is_early])
