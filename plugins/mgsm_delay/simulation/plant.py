"""An invented gear-reducer plant of the paper's size: 12 stations and 8 parts."""

import numpy as np
import polars as pl

from mgsm_delay.simulation.chance import lognormal, table
from mgsm_delay.simulation.shop import ENTRY, NODE, Shop, moves_along, nodes

# The 173 places make the paper's state 582 numbers long.
STATIONS = pl.DataFrame(
    [
        ("Saw", "Sawing", 8, 6),
        ("Shot blaster", "Blasting", 8, 6),
        ("Lathe 1", "Rough turning", 9, 6),
        ("Lathe 2", "Finish turning", 8, 6),
        ("Mill", "Milling", 9, 6),
        ("Hobber", "Hobbing", 9, 6),
        ("Drill", "Drilling", 8, 6),
        ("Furnace", "Hardening", 9, 6),
        ("Grinder", "Grinding", 9, 6),
        ("Gear grinder", "Tooth grinding", 8, 6),
        ("Washer", "Washing", 8, 6),
        ("Test bench", "Final inspection", 8, 6),
    ],
    ["station", "activity", "in_places", "out_places"],
    orient="row",
)

# The hours for a piece at each station, in the order above. Zero skips the station.
_HOURS = {
    "SHAFT-001": (2.6, 0, 4.6, 4.2, 3.0, 0, 0, 4.4, 7.0, 0, 1.6, 2.2),
    "SHAFT-002": (3.0, 0, 5.4, 4.8, 3.6, 0, 0, 4.8, 8.0, 0, 1.6, 2.4),
    "PINION-001": (2.2, 0, 3.8, 3.6, 0, 7.0, 0, 4.2, 5.0, 7.0, 1.8, 3.0),
    "GEAR-001": (3.2, 0, 4.4, 0, 0, 8.4, 3.0, 5.0, 0, 8.0, 2.0, 3.2),
    "GEAR-002": (3.6, 0, 5.0, 4.0, 0, 9.6, 0, 5.6, 0, 9.0, 2.0, 3.4),
    "HOUSING-001": (0, 6.0, 0, 0, 12.0, 0, 9.0, 0, 0, 0, 3.0, 4.0),
    "COVER-001": (0, 4.0, 0, 4.4, 6.4, 0, 5.0, 0, 0, 0, 2.0, 1.8),
    "FLANGE-001": (0, 3.6, 3.4, 3.2, 0, 0, 5.6, 0, 4.6, 0, 1.6, 1.8),
}
PARTS = tuple(_HOURS)
LOT = 20
"""A lot of this size takes as long as one of the large pieces that are tracked singly."""

_SPREAD, _TRANSFER, _REPAIR = range(3)


def routings(tracks_pieces: bool) -> pl.DataFrame:
    return pl.DataFrame(
        [
            (part, activity, station, hours / (1 if tracks_pieces else LOT), 0.5)
            for part, times in _HOURS.items()
            for (station, activity, *_), hours in zip(STATIONS.rows(), times, strict=True)
            if hours
        ],
        ["part", "activity", "station", "hours", "setup_hours"],
        orient="row",
    )


def shop(tracks_pieces: bool, machines: int = 1) -> Shop:
    """Stations fail every 200 h for 8 h. One transfer in 25 goes astray for about 6 h."""
    route = nodes(routings(tracks_pieces), "part")
    moves = moves_along(route)
    steps = route.rename({"setup_hours": "setup"}).with_columns(spread=_SPREAD, share=1.0)
    entries = moves.filter(pl.col("activity") == ENTRY).select(NODE)
    stations = STATIONS.with_columns(
        pl.col("in_places", "out_places") * machines,
        machines=machines,
        patience=np.inf,
        dispatch=_TRANSFER,
        transfer=_TRANSFER,
        repair=_REPAIR,
        failure_rate=1 / 200,
    )
    transfers = np.concatenate([*[lognormal(0.5, 0.4)] * 24, lognormal(6, 0.5)])
    tables = np.stack([table(lognormal(1, 0.25)), table(transfers), table(lognormal(8, 0.7))])
    return Shop(stations, pl.concat([entries, steps], how="diagonal"), moves, tables, tracks_pieces)
