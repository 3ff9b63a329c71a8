"""Every policy by name. Torch is imported only for one that will be trained."""

import numpy as np

from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.policies import classical
from mgsm_stock.policies.protocol import Learner, Policy

_FEWEST_DEMANDS = 300
_FEWEST_PERIODS = 4
"""Beyond the usual lead time."""


def _network(parts: Assortment, ratio: float | None, seed: int) -> Policy | None:
    is_short = parts.periods * 3 // 4 < np.median(parts.lead_time) + _FEWEST_PERIODS
    if is_short or parts.estimates.count[-1].sum() < _FEWEST_DEMANDS:
        return None
    from mgsm_stock.policies import network

    return network.learn(parts, ratio, seed)


def _sac(parts: Assortment, ratio: float | None, seed: int) -> Policy | None:
    from mgsm_stock.policies import sac

    return sac.learn(parts, ratio, seed)


CANDIDATES: dict[str, Learner] = {
    "sba": lambda parts, ratio, seed: classical.sba,
    "negative-binomial": lambda parts, ratio, seed: classical.NegativeBinomialPolicy.learn(parts),
    "bootstrap": lambda parts, ratio, seed: classical.Bootstrap(seed),
    "network": _network,
    "sac": _sac,
}
