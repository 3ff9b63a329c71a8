"""The shop's state C of formulas (3) to (7), at many moments at once. Times are working hours.

A part is its number, from 1, and an empty place is zero. Where the log lacks a stage, a job stays
where it was last seen: between two steps of a plain MES log it is in the first one's out-buffer.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm_delay.shifts import Hours
from mgsm_delay.simulation.occupancy import Occupancy
from mgsm_delay.simulation.visits import Visits

Features = NDArray[np.float32]
Rows = NDArray[np.int64]

RUNNING, DOWN = 1, 2
_MOST_STATIONS, _MOST_PARTS, _MOST_PLACES = 24, 12, 10


@dataclass(frozen=True)
class Layout:
    stations: tuple[str, ...]
    parts: tuple[str, ...]
    """Any other part counts as the last."""
    in_places: tuple[int, ...]
    out_places: tuple[int, ...]

    @staticmethod
    def of(visits: Visits) -> "Layout":
        """The busiest stations and parts, and as many places as the buffers were seen to have."""

        def commonest(names: pl.Series, most: int) -> tuple[str, ...]:
            counts = names.value_counts().sort("count", names.name, descending=[True, False])
            return tuple(sorted(counts[names.name][:most]))

        stations, stays = commonest(visits.frame["station"], _MOST_STATIONS), _stays(visits)
        places = (
            tuple(
                min(int(Occupancy.of(*here.select(span)).peaks.max(initial=0)), _MOST_PLACES)
                for here in (stays.filter(station=station) for station in stations)
            )
            for span in (("arrived", "started"), ("ended", "left"))
        )
        return Layout(stations, commonest(visits.lines["part"], _MOST_PARTS), *places)

    def part_number(self) -> pl.Expr:
        """From 0."""
        numbers = {part: number for number, part in enumerate(self.parts)}
        return pl.col("part").replace_strict(numbers, default=len(numbers) - 1)


def shop_state(visits: Visits, layout: Layout, moments: Hours) -> Features:
    """(3): a row of in-buffers, machines, out-buffers and transfers for each moment, ascending."""
    numbers = {station: number for number, station in enumerate(layout.stations)}
    stays = (
        _stays(visits)
        .with_columns(layout.part_number(), pl.col("station").replace_strict(numbers, default=-1))
        .filter(pl.col("station") >= 0)
    )
    zones = (
        _buffers(_present(stays, "arrived", "started", moments), layout.in_places, len(moments)),
        _machines(_present(stays, "started", "ended", moments), visits, layout, moments),
        _buffers(_present(stays, "ended", "left", moments), layout.out_places, len(moments)),
        _transfers(_present(stays, "left", "delivered", moments), layout, len(moments)),
    )
    return np.hstack([zone.reshape(len(moments), -1) for zone in zones])


def are_down(visits: Visits, layout: Layout, moments: Hours) -> NDArray[np.bool_]:
    end = pl.when("goes_on").then(np.inf).otherwise("end")
    spans = (visits.downtimes.filter(station=s).select("start", end) for s in layout.stations)
    return np.column_stack([Occupancy.of(*each).at(moments) > 0 for each in spans])


def spans(first: Rows, counts: Rows) -> tuple[Rows, Rows]:
    """Ranges laid end to end: the range that each number comes from, and the numbers."""
    owners = np.repeat(np.arange(len(first)), counts)
    return owners, np.arange(len(owners)) + (first - counts.cumsum() + counts)[owners]


def _stays(visits: Visits) -> pl.DataFrame:
    """Each visit's four stages, and when the job was ``delivered`` to its next station."""
    begun = pl.coalesce("arrived", "started", "ended")
    delivered = (
        pl.when("is_final").then("free").when("is_last").then(np.inf).otherwise(begun.shift(-1))
    )
    return visits.frame.with_columns(delivered=delivered).select(
        "station",
        "part",
        "delivered",
        arrived=begun,
        started=pl.coalesce("started", "ended", "delivered"),
        ended=pl.coalesce("ended", "delivered"),
        left=pl.coalesce("left", "delivered"),
    )


def _present(stays: pl.DataFrame, start: str, end: str, moments: Hours) -> pl.DataFrame:
    """Each job in a zone at each ``moment``, with its ``hours`` there and its ``place`` by age."""
    first, last = (moments.searchsorted(stays[name].to_numpy()) for name in (start, end))
    stay, moment = spans(first, np.maximum(last - first, 0))
    present = stays.select("station", "part", start)[stay].with_columns(moment=pl.Series(moment))
    hours = pl.Series(moments[moment]) - pl.col(start)
    place = pl.col("hours").rank("ordinal", descending=True).over("moment", "station") - 1
    return present.with_columns(hours=hours).with_columns(place=place.cast(pl.Int64))


def _buffers(present: pl.DataFrame, places: tuple[int, ...], moments: int) -> Features:
    """(4) and (6): the part in each place, and how long it has waited."""
    moment, station, place = present.select("moment", "station", "place").to_numpy().T
    fits = place < np.take(places, station)
    column = np.cumulative_sum(places, include_initial=True)[station] + place
    state = np.zeros((moments, sum(places), 2), np.float32)
    state[moment[fits], column[fits]] = present.select(pl.col("part") + 1, "hours").to_numpy()[fits]
    return state


def _machines(present: pl.DataFrame, visits: Visits, layout: Layout, moments: Hours) -> Features:
    """(5): idle, running or down; the part; and how long it has been there."""
    job = _buffers(present, (1,) * len(layout.stations), len(moments))
    status = np.where(are_down(visits, layout, moments), DOWN, RUNNING * (job[..., 0] > 0))
    return np.dstack([status.astype(np.float32), job])


def _transfers(present: pl.DataFrame, layout: Layout, moments: int) -> Features:
    """(7): how many of each part are on their way from a station, and the longest so far."""
    state = np.zeros((moments, len(layout.stations), len(layout.parts), 2), np.float32)
    where = tuple(present.select("moment", "station", "part").to_numpy().T)
    np.add.at(state[..., 0], where, 1)
    np.maximum.at(state[..., 1], where, present["hours"].to_numpy())
    return state
