"""What a log tells of one station: its machines, its buffers, and the times of its visits."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from mgsm_delay.simulation.occupancy import Occupancy
from mgsm_delay.simulation.records import UNLIMITED
from mgsm_delay.simulation.visits import Visits

_TIMES_FULL = 8
"""A queue without a limit seldom reaches its own record so often."""


@dataclass(frozen=True, eq=False)
class Survey:
    machines: int
    in_places: int
    out_places: int
    patience: float
    visits: pl.DataFrame
    """With the hours ``worked`` and in ``transfer``, null where they are unknown."""


def survey(visits: Visits, station: str) -> Survey:
    here = visits.at(station)
    if "started" in visits.logged:
        peaks = Occupancy.of(here["started"], here["free"]).peaks
        # Sloppy bookings overlap now and then.
        machines = int(np.quantile(peaks, 0.98, method="lower")) if len(peaks) else 1
    else:
        machines, here = _with_starts(here.filter(pl.col("ended").is_not_null()))

    in_places = out_places = UNLIMITED
    if {"arrived", "left"} <= visits.logged:
        inbound = here.select(pl.coalesce("sent", "arrived"), pl.coalesce("started", visits.now))
        in_places = _limit(Occupancy.of(*inbound), 1)
        outgoing = here.select("started", pl.coalesce("left", visits.now))
        out_places = _limit(Occupancy.of(*outgoing), machines)

    ready = pl.col("ready")
    if "arrived" in visits.logged:
        transfer = pl.col("arrived") - (ready if in_places == UNLIMITED else pl.col("sent"))
    elif "started" in visits.logged:
        # The engine supplies the queueing, so only a wait before a free machine counts.
        queued = visits.taken(station, machines).hours(machines, here["ready"], here["started"])
        transfer = pl.col("started") - ready - pl.Series(queued)
    else:
        transfer = pl.col("ended") * 0
    # A lot may start here before its last step has ended, and those hours must count only once.
    begun = here.select(pl.when(pl.col("started") < ready).then(ready).otherwise("started"))
    down = visits.down(station).hours(1, begun.to_series(), here["ended"])
    here = here.with_columns(
        worked=(pl.col("ended") - begun.to_series() - pl.Series(down)).fill_nan(None).clip(0),
        transfer=transfer.fill_nan(None).clip(0),
    )
    patience = here.select((pl.col("sent") - ready).max().fill_null(0)).item()
    return Survey(machines, in_places, out_places, patience, here)


def _limit(occupancy: Occupancy, above: int) -> int:
    peaks = occupancy.peaks
    most = int(peaks.max(initial=0))
    return most if most > above and (peaks == most).sum() >= _TIMES_FULL else UNLIMITED


def _with_starts(here: pl.DataFrame) -> tuple[int, pl.DataFrame]:
    """The machines, and the starts that a log of completions implies.

    With m machines and first come, first served, a job overtakes fewer than m others, and the
    k-th to come starts when it is there and k − m have ended.
    """
    ends = here["ended"].sort().to_numpy()
    here = here.sort("ready", maintain_order=True)
    place = np.arange(here.height)
    overtaken = place - ends.searchsorted(here["ended"].to_numpy(), "right") + 1
    machines = 1 + int(max(np.quantile(overtaken, 0.95), 0)) if here.height else 1
    vacant = np.concatenate([np.full(machines, -np.inf), ends])[place]
    started = pl.min_horizontal("ended", pl.max_horizontal("ready", pl.Series(vacant)))
    return machines, here.with_columns(started=started)
