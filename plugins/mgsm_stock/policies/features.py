"""What a network sees of a part. Quantities are ratios, so that a washer can teach it a gearbox."""

import numpy as np

from mgsm_stock.demand.assortment import Assortment
from mgsm_stock.demand.estimates import Floats

_GROWN = 24
"""Past this age all parts are alike: a network that could tell the date would learn by rote."""
_WINDOWS = (1, 2, 6, 12, 24)


def units(parts: Assortment) -> Floats:
    """About the standard deviation of demand over the cover, and never 0: by period and part."""
    known = parts.estimates
    variance = known.variances[0] + np.minimum(known.size**2 / (known.age + 2), known.size)
    return np.asarray(np.sqrt(parts.cover * np.maximum(variance, 1e-4)))


def anchors(parts: Assortment) -> Floats:
    """The expected demand over the cover, in `units`."""
    means = parts.estimates.means
    return np.asarray(parts.cover * (means[0] + means[1]) / 2 / units(parts))


def features(parts: Assortment, since: int = 0) -> Floats:
    """By period from ``since``, part and feature; each roughly between −2 and 2."""
    known, periods, unit = parts.estimates, parts.cover, units(parts)
    totals = np.pad(np.nan_to_num(parts.demand).cumsum(axis=0), ((1, 0), (0, 0)))
    rows = np.arange(len(totals))
    recent = [
        (totals - totals[(rows - window).clip(0)]).clip(0) / known.age.clip(1, window)
        for window in _WINDOWS
    ]
    usual = (known.means[0] + known.means[1]) / 2 + known.size / (known.age + 2) / 4
    price = np.log(parts.price / np.median(parts.price))
    columns = [
        np.log(periods) - 1,
        price.clip(-6, 6) / 3,
        np.log(known.size).clip(-3, 8) / 2 - 1,
        np.log1p(known.age.clip(max=_GROWN)) - 2,
        np.log1p(known.count.clip(max=_GROWN / 2)) - 1,
        np.log1p(known.silence.clip(max=2 * _GROWN)) - 1,
        np.log(known.frequency + 0.02) + 2,
        np.log1p(known.silence * known.frequency),
        np.log1p(anchors(parts)),
        np.log(known.size / unit),
        np.log1p(known.last_size / unit),
        np.log1p(known.peak / unit),
        *(np.log(rate / usual + 0.2) for rate in (known.sba, *known.means, *recent)),
        *(np.sqrt(periods * variance) / unit - 1 for variance in known.variances),
    ]
    shape = unit.shape
    return np.stack([np.broadcast_to(c, shape)[since:] for c in columns], axis=-1, dtype=np.float32)
