"""The fill to expect of each part. Theory promises too much, so validation has the last word."""

import numpy as np
from scipy.optimize import isotonic_regression

from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.distributions import Doubles, NegativeBinomial
from mgsm_stock.selection.choosing import Validation
from mgsm_stock.simulation.replay import Rule, starts

_DEMANDS_PER_BIN = 100
_MOST_BINS = 10
_PRIOR_DEMANDS = 5


def expected_fill(parts: Assortment, today: Rule, validation: Validation | None) -> Doubles:
    """What validation achieved where theory promised as much as it does for this part."""
    everyone = np.arange(len(parts.price))
    promised = _nominal_fill(parts, today, np.full_like(everyone, parts.periods), everyone)
    if validation is None:
        return promised
    outcome, cut = validation.outcome, validation.cut
    periods, some = np.nonzero(outcome.demand)
    decided = np.maximum(cut + periods - parts.lead_time[some], starts(parts, cut)[some])
    nominal = _nominal_fill(parts, validation.rule, decided, some)
    demand, unfilled = outcome.demand[periods, some], outcome.unfilled[periods, some]
    weights = demand / np.sqrt(parts.estimates.size[decided, some].clip(1))

    bins = np.array_split(nominal.argsort(), np.clip(len(some) // _DEMANDS_PER_BIN, 1, _MOST_BINS))
    centres = np.array([nominal[rows].mean() for rows in bins])
    achieved = np.array([np.average(1 - unfilled[r] / demand[r], weights=weights[r]) for r in bins])
    trust = len(bins[0]) / (len(bins[0]) + _PRIOR_DEMANDS)
    fills = isotonic_regression(trust * achieved + (1 - trust) * centres).x
    is_stocked = centres > 0
    return np.asarray(np.interp(promised, [0, *centres[is_stocked]], [0, *fills[is_stocked]]))


def shortage_risk(parts: Assortment, position: Doubles) -> Doubles:
    """The chance that demand over the cover exceeds a position, by the negative binomial."""
    return np.asarray(NegativeBinomial.of(parts, parts.cover, parts.periods).beyond(position)[0])


def _nominal_fill(parts: Assortment, rule: Rule, periods: np.ndarray, some: np.ndarray) -> Doubles:
    """Of some parts' levels in some periods: the units short in the last period of the cover."""
    since = parts.periods + 1 - len(rule.order_up_to)
    at = periods - since, some
    lot = np.broadcast_to(np.maximum(rule.minimum, rule.pack), parts.price.shape)[some]
    level = rule.order_up_to[at]
    level = np.maximum(level, (rule.reorder_point[at] + (lot - 1) // 2) * (level > 0))
    demand = NegativeBinomial.of(parts, parts.cover, since)
    whole = NegativeBinomial(demand.mean[at], demand.dispersion[at])
    rate = whole.mean / parts.cover[some]
    before = NegativeBinomial((whole.mean - rate).clip(1e-12), whole.dispersion)
    short = whole.shortfall(level) - before.shortfall(level)
    return np.where(level > 0, (1 - short / rate).clip(0, 1), 0)
