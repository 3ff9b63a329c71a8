import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mgsm_stock.simulation.simulator import simulate


def by_hand(demand, levels, lead_time, lost_sales):
    stock, coming = levels[0], []
    for period, (wanted, level) in enumerate(zip(demand, levels, strict=True)):
        order = max(level - stock - sum(units for _, units in coming), 0)
        coming.append((period + lead_time, order))
        stock += sum(units for due, units in coming if due == period)
        coming = [each for each in coming if each[0] > period]
        unfilled = wanted - min(wanted, max(stock, 0))
        stock -= wanted - unfilled * lost_sales
        yield order, max(stock, 0), max(-stock, 0), unfilled


PERIODS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 15)), min_size=1, max_size=12)


@given(PERIODS, st.integers(0, 13), st.booleans(), st.sampled_from([np.array, torch.tensor]))
def test_the_simulator_agrees_with_a_ledger_kept_by_hand(periods, lead_time, lost_sales, array):
    demand, levels = (array([[float(x)] for x in column]) for column in zip(*periods, strict=True))
    expected = list(by_hand(*zip(*periods, strict=True), lead_time, lost_sales))
    for lead_times in lead_time, np.array([lead_time]):
        trace = simulate(
            lambda period, _, position: (levels[period] - position).clip(min=0),
            demand,
            lead_times,
            levels[0],
            lost_sales=lost_sales,
        )
        assert [tuple(each.item() for each in period) for period in trace] == expected


def test_cost_has_a_gradient_with_respect_to_the_level():
    level = torch.tensor([3.5], requires_grad=True)
    demand = torch.tensor([[1.0], [1.0], [4.0], [0.0]])
    trace = simulate(lambda _, __, position: level - position, demand, np.array([1]), level)
    sum(period.on_hand + 9 * period.backlog for period in trace).backward()
    assert level.grad.item() == pytest.approx(1 + 1 - 9 - 9)
