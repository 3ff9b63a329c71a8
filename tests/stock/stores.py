"""Small tables of demand, and ways to look at what was read from them."""

import math

from mgsm_stock import LEDGER
from mgsm_stock.ledger.books import Books
from mgsm_stock.loading import catalogue

MONTHS = [f"{2024 + n // 12}-{n % 12 + 1:02}" for n in range(24)]


def read(kb, lead_time=1, period=None):
    return catalogue(Books(kb.exports(LEDGER)[0]), (), lead_time, period)


def demand(kb, **options):
    """The periods' labels, and each part's demand with None where it is not sold."""
    found = read(kb, **options)
    columns = ([None if math.isnan(q) else q for q in row] for row in found.demand().T.tolist())
    labels = [found.grain.label(period) for period in found.periods]
    return labels, dict(zip(found.parts["part"], columns, strict=True))


def wide(headers="", **parts):
    """Two years by month. Each part has its cells under the headers, and then its demand."""
    lines = [["part", *filter(None, headers.split(",")), *MONTHS]]
    lines += [[name, *cells] for name, cells in parts.items()]
    return "\n".join(",".join(map(str, line)) for line in lines) + "\n"
