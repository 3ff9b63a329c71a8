"""What the engine runs on. Its times are working hours, and its references are row numbers."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Records = NDArray[np.void]

UNLIMITED = 1 << 40
NOBODY = FINISH = -1
UNDECIDED = -2

STORED, BLOCKED, MOVING, QUEUED, WORKING = range(5)
"""A job waits to enter the shop, or in an out-buffer; or is in transfer, in-buffer or machine."""

STATION = np.dtype(
    [
        ("machines", "i8"),
        ("in_places", "i8"),  # a job takes one when it sets off
        ("out_places", "i8"),  # a job takes one when the machine starts on it
        ("patience", "f8"),  # a job blocked for so long comes anyway, which ends any deadlock
        ("dispatch", "i8"),  # tables of hours: from the store, from a station, and under repair
        ("transfer", "i8"),
        ("repair", "i8"),
        ("failure_rate", "f8"),
        ("failure_error", "f8"),  # the relative standard error of the rate
        ("down_until", "f8"),
        ("line", "i8"),  # what it is set up for
        ("inbound", "i8"),
        ("busy", "i8"),
        ("outgoing", "i8"),
        ("outage", "i8"),
        ("alarm", "f8"),
    ]
)

STEP = np.dtype(
    [
        ("station", "i8"),  # NOBODY at the entry of a routing
        ("setup", "f8"),
        ("hours", "f8"),  # for each piece
        ("spread", "i8"),  # a table of factors on the two
        ("error", "f8"),  # their relative standard error
        ("first_link", "i8"),
        ("last_link", "i8"),
    ]
)

LINK = np.dtype([("target", "i8"), ("cumulative", "f8")])
"""A step's successors with their cumulative chances. FINISH comes last."""

JOB = np.dtype(
    [
        ("line", "i8"),  # an order and a part
        ("quantity", "f8"),
        ("origin", "i8"),  # the step that it comes from
        ("step", "i8"),
        ("stage", "i8"),
        ("since", "f8"),  # at the end of a run, when it finished
        ("elapsed", "f8"),  # of its present transfer or operation, when the run starts
        ("changeover", "i8"),
        ("expedited", "i8"),
        ("visits", "i8"),
        ("behind", "i8"),
        ("row", "i8"),
    ]
)
"""A tracked piece, or a lot that moves as one."""

VISIT = np.dtype(
    [
        ("job", "i8"),
        ("step", "i8"),
        ("arrived", "f8"),
        ("started", "f8"),
        ("ended", "f8"),
        ("left", "f8"),
    ]
)


def records(frame: pl.DataFrame, layout: np.dtype[np.void]) -> Records:
    """The frame's rows in a layout. A field that it lacks is zero."""
    rows = np.zeros(frame.height, layout)
    for name in set(frame.columns).intersection(layout.names or ()):
        rows[name] = frame[name].to_numpy()
    return rows
