"""Chooses or blends the policies, by how they would have done over the last of the history."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

import mgsm
from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.estimates import Floats
from mgsm_stock.policies.candidates import CANDIDATES
from mgsm_stock.policies.features import units
from mgsm_stock.policies.protocol import HIGHEST_RATIO, LOWEST_RATIO, Levels, Policy
from mgsm_stock.selection.store import Goal, Store
from mgsm_stock.settings import CLASSICAL, NETWORK, POLICIES
from mgsm_stock.simulation.replay import Outcome, Rule, replay, starts

Blend = tuple[str, ...]
"""The policies whose levels are averaged."""

SHORTEST_HISTORY = 8
_LONGEST_VALIDATION = 36
_FEWEST_DEMANDS = 100
"""With fewer in the validation, the winner would be the luckiest."""
_BLEND_BONUS = 0.99
"""A blend is the safer bet, so a single policy must beat it by this much."""
_CURVE_POINTS = 10
_BISECTIONS = 12


@dataclass(frozen=True)
class Validation:
    cut: int
    rule: Rule
    outcome: Outcome


@dataclass(frozen=True)
class Choice:
    blend: Blend
    policies: Mapping[str, Policy]
    """Trained on the whole history."""
    dial: float
    validation: Validation | None

    @property
    def name(self) -> str:
        return " + ".join(self.blend)

    def levels(self, parts: Assortment, since: int) -> Levels:
        return blended([self.policies[name](parts, since) for name in self.blend])


def choose(store: Store, goal: Goal, only: str | None, seed: int) -> Choice:
    if only is not None:
        mgsm.require_one_of(POLICIES, only, "policy")
    periods = store.parts.periods
    cut = periods - min(periods // 4, _LONGEST_VALIDATION)
    demands = (store.parts.demand[cut:] > 0).sum() * (periods >= SHORTEST_HISTORY)
    names = (
        [only] if only else [*CLASSICAL, NETWORK] if demands >= _FEWEST_DEMANDS else CLASSICAL[:1]
    )
    blend, dial, validation = tuple(names[:1]), _nominal_dial(store, goal), None
    if demands and (policies := trained(names, store.parts.until(cut), goal, seed)):
        since = int(starts(store.parts, cut).min())
        levels = {
            name: _remembered(policy(store.parts, since)) for name, policy in policies.items()
        }
        blend = _best(store, levels, goal, cut)
        chosen = blended([levels[name] for name in blend])
        if goal.fill and demands >= _FEWEST_DEMANDS:
            dial = _dial_for_fill(store, chosen, goal.fill, cut)
        elif goal.budget:
            dial = _dial_for_budget(store, chosen, goal.budget)
        rule = store.rule(chosen, dial, goal.is_by_price)
        validation = Validation(cut, rule, replay(store.parts, rule, cut))
    final = trained(blend, store.parts, goal, seed)
    if len(final) < len(blend):
        raise mgsm.InputError(
            f"there is too little demand for the policy {only} to learn from",
            remedy="Leave out --policy, and a classical one will serve.",
        )
    today = blended([final[name](store.parts, periods) for name in blend])
    if goal.budget:
        dial = _dial_for_budget(store, today, goal.budget)
    return Choice(blend, final, dial, validation)


def trained(names: Iterable[str], parts: Assortment, goal: Goal, seed: int) -> dict[str, Policy]:
    ratio = None if goal.is_by_price else goal.ratio
    return {name: policy for name in names if (policy := CANDIDATES[name](parts, ratio, seed))}


def blended(members: list[Levels]) -> Levels:
    return lambda ratios: np.mean([levels(ratios) for levels in members], axis=0)


def dials(store: Store, by_price: bool) -> list[float]:
    """From very little stock to very much."""
    low, high = np.quantile(store.parts.price, [0.05, 0.6]) if by_price else (1, 1 / 5)
    return list(np.geomspace(low * 0.5, high * HIGHEST_RATIO, _CURVE_POINTS))


def _best(store: Store, levels: Mapping[str, Levels], goal: Goal, cut: int) -> Blend:
    if len(levels) == 1:
        return tuple(levels)
    # Lots would hide the differences between levels, and are the same for all.
    plain, parts = store.without_lots(), store.parts
    weights = (parts.price * units(parts)[cut]) ** -0.5

    def loss(blend: Blend) -> float:
        members = blended([levels[name] for name in blend])
        if not goal.is_by_price:
            # By the root of their worth, or a few dear parts' luck would decide.
            outcome = replay(parts, plain.rule(members, goal.ratio, False), cut)
            return float(outcome.costs(goal.ratio) @ weights)
        rules = [plain.rule(members, dial, True) for dial in dials(store, True)]
        outcomes = [replay(parts, rule, cut) for rule in rules]
        fills = np.maximum.accumulate([outcome.fill for outcome in outcomes])
        if goal.budget:
            return 1 - float(np.interp(goal.budget, [_value(store, rule) for rule in rules], fills))
        stock = np.log1p([outcome.stock_value for outcome in outcomes])
        beyond = 1e3 * max((goal.fill or 0) - fills[-1], 0)
        return float(np.exp(np.interp(goal.fill or 0, fills, stock)) * (1 + beyond))

    losses: dict[Blend, float] = {(name,): loss((name,)) for name in levels}
    ranked = sorted(levels, key=lambda name: losses[name,])
    for pair in dict.fromkeys([(ranked[0], ranked[1]), (ranked[0], ranked[2])]):
        losses[pair] = loss(pair) * _BLEND_BONUS
    return min(losses, key=lambda blend: losses[blend])


def _nominal_dial(store: Store, goal: Goal) -> float:
    """Where no validation can set it, a part of middling price gets the fill's own quantile."""
    if goal.fill:
        return float(np.median(store.parts.price)) * goal.fill / (1 - goal.fill)
    return goal.ratio


def _dial_for_fill(store: Store, levels: Levels, fill: float, cut: int) -> float:
    def achieved(dial: float) -> float:
        return replay(store.parts, store.rule(levels, dial, True), cut).fill

    _, dial = _bracket(store, lambda dial: achieved(dial) >= fill)
    if (best := achieved(dial)) < fill:
        raise mgsm.InputError(
            f"no stock would have filled {fill:.1%} of the recent demand: the most was {best:.1%}",
            remedy="Ask for less. Some demand comes with no sign in its part's history.",
        )
    return dial


def _dial_for_budget(store: Store, levels: Levels, budget: float) -> float:
    def value(dial: float) -> float:
        return _value(store, store.rule(levels, dial, True))

    dial, _ = _bracket(store, lambda dial: value(dial) > budget)
    if (least := value(dial)) > budget:
        raise mgsm.InputError(f"the floors of the critical parts alone are worth {least:,.0f}")
    return dial


def _value(store: Store, rule: Rule) -> float:
    """Of today's levels."""
    return float(rule.order_up_to[-1].astype(float) @ store.parts.price)


def _bracket(store: Store, is_high: Callable[[float], bool]) -> tuple[float, float]:
    price = store.parts.price
    low, high = float(price.min()) * LOWEST_RATIO / 2, float(price.max()) * HIGHEST_RATIO
    for _ in range(_BISECTIONS):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if is_high(middle) else (middle, high)
    return low, high


def _remembered(levels: Levels) -> Levels:
    """Blends ask again for what their members gave."""

    @lru_cache(_CURVE_POINTS)
    def of(ratios: bytes) -> Floats:
        return levels(np.frombuffer(ratios, np.float32).copy())

    return lambda ratios: of(ratios.tobytes())
