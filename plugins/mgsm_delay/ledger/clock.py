"""Between the times in files, in UTC and on the shop's wall."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import polars as pl
import polars.selectors as cs

_HOUR = 3_600_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Clock:
    """The shop's offset from UTC through time, as far as its files show one.

    A time that is written without an offset is the shop's own.
    """

    def __init__(self, observations: Iterable[pl.DataFrame]) -> None:
        """Each frame has a ``time`` in UTC with its ``offset``."""
        frames = list(observations)
        self.has_zone = bool(frames)
        self._since, self._offsets = np.zeros(1), np.zeros(1)
        if frames:
            offset = pl.col("offset").dt.total_milliseconds() / _HOUR
            seen = pl.concat(frames).select(_hours(pl.col("time")), offset).sort(pl.all())
            self._since, self._offsets = (column.to_numpy() for column in seen)

    def offset(self, hours: float) -> float:
        """The one in force at a time in UTC."""
        return float(self._offsets[max(int(self._since.searchsorted(hours, "right")) - 1, 0)])

    def in_hours(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame with all its times as hours since 1970 in UTC."""
        walls = frame.select(_hours(cs.datetime(time_zone=None)))
        frame = frame.with_columns(_hours(cs.datetime()))
        return frame.with_columns(map(self._from_wall, walls)) if self.has_zone else frame

    def hours(self, moment: datetime) -> float:
        zoned = moment.astimezone(UTC) if moment.tzinfo else moment
        return float(self.in_hours(pl.DataFrame({"time": [zoned]})).item())

    def moment(self, hours: float, offset: float) -> datetime:
        """A time on the wall of a shop with this offset."""
        wall = _EPOCH + timedelta(milliseconds=round(hours * _HOUR))
        return wall.replace(tzinfo=timezone(timedelta(hours=offset)) if self.has_zone else None)

    def spelled(self, hours: pl.Expr, offset: float, form: str = "%FT%T%.f") -> pl.Expr:
        """`moment`, for a column and as text."""
        zone = self.moment(0, offset).isoformat()[19:]
        return (hours * _HOUR).round().cast(pl.Int64).cast(pl.Datetime("ms")).dt.to_string(
            form
        ) + zone

    def _from_wall(self, walls: pl.Series) -> pl.Series:
        places = (self._since + self._offsets).searchsorted(walls.to_numpy(), "right")
        return walls - pl.Series(self._offsets[np.maximum(places - 1, 0)])


def _hours(times: pl.Expr) -> pl.Expr:
    """To the millisecond, since a workbook's times are a few microseconds off."""
    return (times.dt.epoch("us") + 500) // 1000 / _HOUR
