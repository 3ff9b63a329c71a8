"""Small logs, and ways to look at the history that they give."""

from datetime import datetime, timedelta

import mgsm_delay

MONDAY = datetime(2026, 3, 2)
_EPOCH_HOURS = (MONDAY - datetime(1970, 1, 1)) / timedelta(hours=1)


def at(hours):
    return f"{MONDAY + timedelta(hours=hours):%Y-%m-%d %H:%M}"


def since_monday(hours):
    return None if hours is None else round(hours - _EPOCH_HOURS, 3)


def csv(header, *rows):
    """Floats are times, as hours from the start of a Monday."""
    lines = (
        ",".join(at(c) if isinstance(c, float) else "" if c is None else str(c) for c in row)
        for row in rows
    )
    return "\n".join([header, *lines]) + "\n"


def operations(kb, *columns, **options):
    frame = mgsm_delay.load_history(kb, **options).operations
    rows = frame.select("order", "activity", "started", "ended", *columns).rows()
    return [(o, a, since_monday(s), since_monday(e), *rest) for o, a, s, e, *rest in rows]


def open_orders(kb, **options):
    return mgsm_delay.load_history(kb, **options).open_orders["order"].to_list()


def flow(count, steps=("Cut", "Weld", "Paint"), first=0):
    """An order a day, each through the same steps at two hours apiece, with a little jitter."""
    return [
        (f"O{n}", step, f"{step} 1", 24.0 * n + 3 * i + n % 3 / 4, 24.0 * n + 3 * i + 2 + n % 4 / 4)
        for n in range(first, first + count)
        for i, step in enumerate(steps)
    ]


FLOW = "order,activity,machine,start,end"
