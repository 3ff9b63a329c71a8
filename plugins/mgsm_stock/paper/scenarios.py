"""The paper's three demand scenarios (section 4) and its constants."""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

STEPS = 72
STEPS_PER_DRAW = 8

# The paper's table 2 is missing, so these are reconstructed.
PRICE, UNIT_COST, HOLDING_COST, BACKLOG_COST = 10, 5, 1, 9
ORDER_CAP = 50
LAGS = 5

Means = tuple[int, ...]
"""A part's demand is Poisson, with a mean drawn from these every `STEPS_PER_DRAW` steps."""

Scenario = tuple[Means, ...]

CONTINUOUS: Means = (10,)
INTERMITTENT: Means = (10, 15, 20, 0)

SCENARIOS: dict[str, Scenario] = {
    "continuous": (CONTINUOUS,),
    "intermittent": (INTERMITTENT,),
    "mixed": (CONTINUOUS, INTERMITTENT),
}


def draw_demand(scenario: Scenario, episodes: int, random: np.random.Generator) -> Numbers:
    """By step, episode and part."""
    draws = [random.choice(means, (STEPS // STEPS_PER_DRAW, episodes)) for means in scenario]
    return random.poisson(np.stack(draws, axis=-1).repeat(STEPS_PER_DRAW, axis=0)).astype(float)


def stock_cost(stock: Numbers) -> Numbers:
    """Holding plus backlog, for the net stock at the end of a step."""
    return np.maximum(HOLDING_COST * stock, -BACKLOG_COST * stock)
