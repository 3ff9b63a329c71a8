"""From recorded demand to the history that policies learn from. Nothing past the cut has a say."""

import numpy as np
import polars as pl

from mgsm_stock.demand.assortment import Indexes
from mgsm_stock.demand.estimates import Floats

NEW = 6
"""A part that has been sold for fewer periods borrows a history."""

_BORROWED = 12
_PEERS = 25
_UNLIKELY = 0.01


def net_of_returns(demand: Floats) -> Floats:
    """A return that exceeds its period's sales undoes the latest sales before it."""
    if not (demand < 0).any():
        return demand
    net, owed = demand.copy(), np.zeros(demand.shape[1], np.float32)
    for row in net[::-1]:
        balance = np.nan_to_num(row) - owed
        owed = (-balance).clip(0)
        np.copyto(row, balance.clip(0), where=~np.isnan(row))
    return net


def from_launch(demand: Floats) -> Floats:
    """Where blanks are zeros, a first silence that is too long for chance was before the launch."""
    occurs = demand > 0
    first = occurs.argmax(axis=0)
    frequency = occurs.sum(axis=0) / (len(demand) - first + 2)
    is_late = (1 - frequency) ** first < _UNLIKELY
    return np.where((np.arange(len(demand))[:, None] < first) & is_late, np.float32(np.nan), demand)


def with_borrowed(demand: Floats, parts: pl.DataFrame) -> tuple[Floats, Indexes]:
    """Gives each new part the past of a similar one, its *lender*, which is -1 for the others.

    Among the parts that are nearest in group and price, that is the one whose demand is most like
    its own so far or, if it has none yet, the most ordinary one.
    """
    is_sold = ~np.isnan(demand)
    ages, lenders = is_sold.sum(axis=0), np.full(demand.shape[1], -1)
    grown = np.flatnonzero((ages >= 2 * NEW) & is_sold[-1])
    if not len(grown):
        return demand, lenders
    rates = np.nansum(demand[-_BORROWED:], axis=0) / ages.clip(1, _BORROWED)
    groups = parts["group"].rank("dense").fill_null(0).to_numpy()
    prices, filled = np.log(parts["price"].to_numpy()), demand.copy()
    for part in np.flatnonzero((ages < NEW) & (is_sold[-1] | (ages == 0))):
        distances = abs(prices[grown] - prices[part]) + 100 * (groups[grown] != groups[part])
        nearest = min(np.sort(distances)[:_PEERS][-1], distances.min() + 50)
        peers = grown[distances <= nearest]
        # The usual rate counts for one period, so a first month of nothing is not the last word.
        usual = np.median(rates[peers])
        rate = (rates[part] * ages[part] + usual) / (ages[part] + 1)
        lenders[part] = lender = peers[abs(np.sqrt(rates[peers]) - np.sqrt(rate)).argmin()]
        past = slice(-_BORROWED - ages[part], len(demand) - ages[part])
        # A part that outsells every peer scales its lender up.
        scale = max(rate / rates[lender], 1) if rates[lender] else 1
        filled[past, part] = demand[past, lender] * np.rint(scale)
    return filled, lenders
