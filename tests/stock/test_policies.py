import numpy as np
import polars as pl
import pytest
from scipy import stats

from mgsm_stock.demand import grooming
from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.distributions import NegativeBinomial
from mgsm_stock.policies import network
from mgsm_stock.policies.candidates import CANDIDATES
from mgsm_stock.settings import CLASSICAL
from mgsm_stock.simulation.replay import Rule, replay


def assortment(demand, lead_time=1):
    count = demand.shape[1]
    return Assortment(
        demand.astype(np.float32), np.full(count, lead_time), np.ones(count, np.float32)
    )


def levels(policy, parts, since, ratio=19):
    return policy(parts, since)(np.full(len(parts.price), ratio, np.float32))


@pytest.fixture
def quickly(monkeypatch):
    monkeypatch.setattr(network, "_UPDATES", 80)
    monkeypatch.setattr(network, "_BATCH", 64)


@pytest.mark.parametrize("name", CLASSICAL)
def test_a_classical_level_is_near_the_newsvendors(name):
    parts = assortment(np.random.default_rng(0).poisson(10, (80, 50)), lead_time=2)
    today = levels(CANDIDATES[name](parts, 19, 0), parts, 80)
    assert today.mean() == pytest.approx(stats.poisson.ppf(0.95, 30), abs=1.6)


@pytest.mark.parametrize("name", [*CLASSICAL, "network"])
def test_a_level_never_depends_on_its_own_period_or_a_later_one(name, quickly):
    random = np.random.default_rng(1)
    demand = random.poisson(2, (30, 40)) * (random.random((30, 40)) < 0.6)
    policy = CANDIDATES[name](assortment(demand[:20]), 19, 0)
    other = np.vstack([demand[:25], demand[25:] * 0 + 50])
    before, after = (levels(policy, assortment(each), 20) for each in (demand, other))
    assert np.array_equal(before[:6], after[:6])
    assert after[6].mean() > before[6].mean()


def test_the_network_learns_what_no_average_shows_and_a_seed_repeats(quickly):
    random = np.random.default_rng(2)
    # Each part is overhauled every eighth period.
    demand = 20 * ((np.arange(64)[:, None] + random.integers(8, size=60)) % 8 == 0)
    parts = assortment(demand, lead_time=0)

    def cost(name):
        held = np.rint(levels(CANDIDATES[name](parts.until(48), 19, 0), parts, 48))
        return replay(parts, Rule(held, held), 48).costs(19).sum()

    assert cost("network") == cost("network") < 0.6 * min(map(cost, CLASSICAL))


def test_the_negative_binomial_agrees_with_scipy():
    demand = NegativeBinomial(np.array([[0.4, 7, 900]]), np.array([[1.5, 4, 30]]))
    reference = stats.nbinom(demand.mean / (demand.dispersion - 1), 1 / demand.dispersion)
    level, units = np.array([[0, 9, 1000]]), np.arange(5000)[:, None]
    assert demand.beyond(level) == pytest.approx(reference.sf(level))
    assert demand.shortfall(level)[0] == pytest.approx(
        (reference.pmf(units) * (units - level).clip(0)).sum(0)
    )
    assert demand.quantiles(np.array([0.95]))[0] == pytest.approx(
        reference.ppf(0.95), rel=0.01, abs=1
    )


def test_a_return_undoes_the_sales_before_it():
    demand = np.array([[np.nan, 3, 5, -6, 2]], np.float32).T
    assert np.array_equal(grooming.net_of_returns(demand).T, [[np.nan, 2, 0, 0, 2]], equal_nan=True)


def test_a_new_part_borrows_from_its_own_group():
    demand = np.tile(np.array([2, 40, np.nan], np.float32), (20, 1))
    parts = pl.DataFrame({"group": ["seal", "bolt", "bolt"], "price": [1.0, 9.0, 1.0]})
    filled, lenders = grooming.with_borrowed(demand, parts)
    assert (lenders.tolist(), filled[-1, 2]) == ([-1, -1, 1], 40)
