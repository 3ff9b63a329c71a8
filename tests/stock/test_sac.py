from dataclasses import replace

import numpy as np
import pytest

from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.policies import sac
from mgsm_stock.simulation.replay import Rule, replay


def assortment(demand, lead_time, lost_sales=False):
    count = demand.shape[1]
    lead_times = np.resize(lead_time, count)
    return Assortment(demand.astype(np.float32), lead_times, np.ones(count, np.float32), lost_sales)


def levels(policy, parts, ratio):
    return policy(parts, 0)(np.full(len(parts.price), ratio, np.float32))


@pytest.mark.parametrize("lost_sales", [False, True])
def test_it_learns_that_rare_lumps_are_not_worth_stocking(monkeypatch, lost_sales):
    monkeypatch.setattr(sac, "_MOST_UPDATES", 150)
    lumps = 20 * (np.random.default_rng(0).random((60, 300)) < 0.03)
    parts = assortment(lumps, [0, 1], lost_sales)
    policy = sac.learn(parts.until(40), 4, seed=0)

    def cost(policy):
        held = np.rint(levels(policy, parts, 4))
        return replay(parts, Rule(held, held), 40).costs(4).sum()

    assert cost(policy) < 0.75 * cost(replace(policy, reach=0))


@pytest.mark.parametrize("ratio", [19, None])
def test_a_single_part_gets_levels_that_cover_its_lead_time_and_repeat(monkeypatch, ratio):
    monkeypatch.setattr(sac, "_MOST_UPDATES", 20)
    parts = assortment(np.random.default_rng(0).poisson(100, (24, 1)), 2)
    first, again = (levels(sac.learn(parts, ratio, seed=3), parts, 19) for _ in range(2))
    assert first.shape == (25, 1)
    assert 300 < first[-1, 0] < 370
    assert (first == again).all()


@pytest.mark.parametrize(("demand", "lead_time"), [(np.ones((12, 3)), 8), (np.zeros((40, 3)), 1)])
def test_it_declines_when_there_is_nothing_to_replay(demand, lead_time):
    assert sac.learn(assortment(demand, lead_time), 19, seed=0) is None
