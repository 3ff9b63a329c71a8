"""The ordering network against known optima: the paper's scenarios and Zipkin's lost-sales cases.

python -m benchmarks.stock_optima [--only paper|PENALTY] [--seed N]
"""

import argparse
import time

import numpy as np
from scipy.stats import poisson

from benchmarks.measuring import heading, row
from mgsm_stock.paper import scenarios as paper
from mgsm_stock.paper.optimum import excess, optimal_cost
from mgsm_stock.paper.process import net_stock
from mgsm_stock.policies.ordering import Problem, learn_ordering, recent_demand

SCORE_EPISODES = 20_000
TRAINING_STEPS = 3 * paper.STEPS_PER_DRAW

PUBLISHED = {
    4: (4.04, 4.40, 4.60, 4.73),
    9: (5.44, 6.09, 6.53, 6.84),
    19: (6.68, 7.66, 8.36, 8.89),
    39: (7.84, 9.11, 10.04, 10.79),
}
"""Zipkin (2008): the optimal cost of a period by penalty, for lead times 1 to 4."""
MEAN = 5
MOST_STOCK, LARGEST_ORDER = 45, 12


def timed(problem, **options):
    started = time.process_time()
    return learn_ordering(problem, **options), f"{time.process_time() - started:.1f} s"


def since_the_draw(demand):
    """What the optimal policy knows: the step in the draw, the mean demand since, and the end."""
    steps = np.arange(len(demand))[:, None]
    elapsed = steps % paper.STEPS_PER_DRAW
    totals = demand.cumsum(axis=0) - demand
    mean = (totals - totals[(steps - elapsed).ravel()]) / elapsed.clip(1)
    is_last_draw = steps >= len(demand) - paper.STEPS_PER_DRAW
    clock = [elapsed == step for step in range(paper.STEPS_PER_DRAW)]
    return np.stack(np.broadcast_arrays(mean, is_last_draw, *clock), axis=-1)


def scenario_row(name, sight, signals, updates, seed):
    scenario = paper.SCENARIOS[name]

    def sample(episodes, random):
        return paper.draw_demand(scenario, episodes, random)[:TRAINING_STEPS, :, 0]

    problem = Problem(
        demand=sample,
        holding_cost=paper.HOLDING_COST,
        shortage_cost=paper.BACKLOG_COST,
        signals=signals,
    )
    ordering, seconds = timed(problem, updates=updates, seed=seed)
    demand = paper.draw_demand(scenario, SCORE_EPISODES, np.random.default_rng([2023, seed]))
    known = problem.known(demand[..., 0])

    def gap(finish):
        def orders(step, state):
            wanted = ordering.order(net_stock(state)[:, 0], signals=known[step])
            return finish(wanted.clip(max=paper.ORDER_CAP))[:, None]

        return "{:.3%} ± {:.3%}".format(*excess(orders, scenario, demand))

    row(name, sight, f"{optimal_cost(scenario):.2f}", gap(np.rint), gap(np.asarray), seconds)


def long_run_cost(penalty, lead_time, ordering=None):
    """Exact, by relative value iteration: of a policy in whole units, or else of the best one."""
    stock, sizes = np.arange(MOST_STOCK + 1), np.arange(LARGEST_ORDER + 1)
    chances = poisson.pmf(stock[:, None] - stock, MEAN)  # from stock to what is left
    chances[:, 0] = poisson.sf(stock - 1, MEAN)
    left = chances @ stock
    shape = len(stock), *[len(sizes)] * (lead_time - 1)
    costs = (left + penalty * (MEAN - stock + left)).reshape(-1, *[1] * (lead_time - 1))
    delivered = np.minimum(stock[:, None] + sizes, MOST_STOCK)
    if ordering:
        orders = np.rint(ordering.order(*np.indices(shape))).clip(max=LARGEST_ORDER).astype(int)
    values = np.zeros(shape)
    while True:
        by_order = np.tensordot(chances, values[delivered], axes=1)
        if ordering:
            following = np.take_along_axis(by_order, orders[..., None], axis=-1)[..., 0]
        else:
            following = by_order.min(axis=-1)
        gains = costs + following - values
        if np.ptp(gains) < 1e-5:
            return gains.mean()
        values = values + gains - gains.flat[0]


def lost_sales_row(penalty, lead_time, seed):
    problem = Problem(
        demand=lambda count, random: random.poisson(MEAN, (24 + 4 * lead_time, count)),
        shortage_cost=penalty,
        lead_time=lead_time,
        lost_sales=True,
        warm_up=4 + 3 * lead_time,
    )
    ordering, seconds = timed(problem, seed=seed)
    best, cost = long_run_cost(penalty, lead_time), long_run_cost(penalty, lead_time, ordering)
    published = f"{PUBLISHED[penalty][lead_time - 1]:.2f}"
    row(
        penalty,
        lead_time,
        published,
        f"{best:.4f}",
        f"{cost:.4f}",
        f"{cost / best - 1:z.3%}",
        seconds,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["paper", *map(str, PUBLISHED)])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.only in (None, "paper"):
        heading(
            "Cost over the optimum",
            "Scenario",
            "Sees",
            "Optimum",
            "Whole units",
            "Unrounded",
            "CPU",
        )
        scenario_row("continuous", "the stock", None, 300, arguments.seed)
        scenario_row("intermittent", "the draws", since_the_draw, 1_000, arguments.seed)
        scenario_row("intermittent", "five lags", recent_demand(paper.LAGS), 1_000, arguments.seed)
    if arguments.only != "paper":
        heading(
            f"Lost sales, Poisson({MEAN})",
            *("Penalty", "Lead time", "Published", "Optimum", "Network", "Over the optimum", "CPU"),
        )
        for penalty in [int(arguments.only)] if arguments.only else PUBLISHED:
            for lead_time in range(1, 5):
                lost_sales_row(penalty, lead_time, arguments.seed)


if __name__ == "__main__":
    main()
