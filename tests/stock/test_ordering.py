from dataclasses import replace

import numpy as np
import pytest

from benchmarks.stock_optima import long_run_cost
from mgsm_stock import Problem, learn_ordering, recent_demand


def poisson(periods):
    return lambda episodes, random: random.poisson(5, (periods, episodes))


PROBLEM = Problem(demand=poisson(6), shortage_cost=9)


def test_it_finds_the_base_stock_level_for_backorders():
    problem = Problem(demand=poisson(6), shortage_cost=99, holding_cost=2, lead_time=1, warm_up=2)
    orders = learn_ordering(problem, updates=120).order([5, 10, 30])
    assert list(np.rint(orders)) == [12, 7, 0]  # 17 is the 98% quantile of Poisson(10)


def test_it_comes_near_the_optimum_when_sales_are_lost():
    problem = Problem(demand=poisson(16), shortage_cost=4, lead_time=2, lost_sales=True, warm_up=8)
    ordering = learn_ordering(problem, updates=120)
    exact = long_run_cost(4, 2, ordering)
    assert long_run_cost(4, 2) == pytest.approx(4.40, abs=0.005)
    assert exact < 4.45
    simulated = ordering.costs(poisson(60)(2_000, np.random.default_rng(1)))
    assert simulated.mean() == pytest.approx(exact, rel=0.02)


def test_it_reads_the_rate_of_demand_from_its_signals():
    problem = Problem(
        demand=lambda episodes, random: np.tile(random.uniform(0, 2_000, episodes), (3, 1)),
        shortage_cost=1,
        signals=recent_demand(1),
        warm_up=1,
    )
    orders = learn_ordering(problem, updates=150).order([0, 0], signals=[[500], [1_500]])
    assert orders == pytest.approx([500, 1_500], rel=0.1)


def test_recent_demand_holds_nothing_of_the_period_itself():
    signals = recent_demand(2)(np.array([[1], [2], [3]]))
    assert signals[:, 0].tolist() == [[0, 0], [1, 0], [2, 1]]


def test_a_seed_repeats():
    first, again, other = (learn_ordering(PROBLEM, updates=5, seed=s).order(0) for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lead_time": -1}, "cannot be negative"),
        ({"shortage_cost": 0}, "above 0"),
        ({"lead_time": 6}, "longer than the lead time"),
        ({"demand": lambda episodes, _: np.ones((episodes, 6))}, "a column each"),
        ({"demand": lambda episodes, _: np.full((6, episodes), np.nan)}, "finite"),
    ],
)
def test_a_problem_that_makes_no_sense_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        learn_ordering(replace(PROBLEM, **change))


def test_an_order_needs_all_the_orders_under_way():
    ordering = learn_ordering(replace(PROBLEM, lead_time=3), updates=5)
    with pytest.raises(ValueError, match="2 orders are under way, not 1"):
        ordering.order(4, 5)
