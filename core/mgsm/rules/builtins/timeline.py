"""Moments and durations as columns, in the proleptic Gregorian calendar.

A *moment* (a dateTime, a date, a time…) is a struct of ``seconds``, on its own clock since
1970-01-01T00:00:00, and ``zone``, in minutes east of UTC or null. A general *duration* is a struct
of ``months`` and ``seconds``. Seconds are decimals, so that no fraction is lost.
"""

import polars as pl

from mgsm.rules.builtins.exact import DECIMAL, PLACES, as_integers, beyond, only

DAY = 86_400
TIME_LIMIT = f"years run from 0000 to 9999, and seconds have {PLACES} decimal places"
DURATION_LIMIT = f"the parts of a duration have 12 digits before the point and {PLACES} after it"
ZONE = "Z|[+-](?:(?:0[0-9]|1[0-3]):[0-5][0-9]|14:00)"


def moments(seconds: pl.Series, zone: pl.Series) -> pl.Series:
    """A column of moments, null where the seconds are."""
    if ((seconds < -62_167_219_200) | (seconds >= 253_402_300_800)).any():
        raise beyond(TIME_LIMIT)
    return _struct(seconds=seconds.cast(DECIMAL), zone=zone)


def durations(months: pl.Series, seconds: pl.Series) -> pl.Series:
    """A column of general durations, null where either part is."""
    if not months.is_between(-13 * 10**12, 13 * 10**12).all():
        raise beyond(DURATION_LIMIT)
    return _struct(months=months, seconds=only(seconds, months.is_not_null()))


def fields(structs: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The seconds and the zones of moments, or the months and the seconds of durations."""
    first, second = structs.struct.unnest()
    return first, second


def first_day(month: pl.Series) -> pl.Series:
    """The day since 1970 on which a month begins. Months count from January of the year 0."""
    # Years that begin in March end with the leap day, and their months follow one pattern.
    year, month = (month - 2) // 12, (month - 2) % 12
    leap_days = year // 4 - year // 100 + year // 400
    return year * 365 + leap_days + (month * 153 + 2) // 5 - 719_468


def days_in(month: pl.Series) -> pl.Series:
    """The length of a month."""
    return first_day(month + 1) - first_day(month)


def split(seconds: pl.Series, unit: int) -> tuple[pl.Series, pl.Series]:
    """How many whole units the seconds hold, rounded down, and the seconds left over."""
    count = as_integers(seconds.floor()) // unit
    return count, seconds - (count * unit).cast(DECIMAL)


def month_and_day(seconds: pl.Series) -> tuple[pl.Series, pl.Series, pl.Series]:
    """The month since the year 0, the day of that month from 0, and the seconds into the day."""
    day, clock = split(seconds, DAY)
    date = day.cast(pl.Date)
    month = date.dt.year().cast(pl.Int64) * 12 + date.dt.month() - 1
    return month, day - first_day(month), clock


def add_months(seconds: pl.Series, months: pl.Series) -> pl.Series:
    """The same day and time some months later, or the last day of a month that is too short."""
    month, day, clock = month_and_day(seconds)
    # Any longer step leaves the calendar too, and could wrap on the way.
    month += months.clip(-(10**6), 10**6)
    return clock + ((first_day(month) + day.clip(None, days_in(month) - 1)) * DAY).cast(DECIMAL)


def elapsed(a: pl.Series, b: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The seconds from moment b to moment a, and whether both or neither have a time zone."""
    (a_seconds, a_zone), (b_seconds, b_zone) = fields(a), fields(b)
    shift = (a_zone.fill_null(0) - b_zone.fill_null(0)) * 60
    return a_seconds - b_seconds - shift.cast(DECIMAL), a_zone.is_null() == b_zone.is_null()


def read_zones(text: pl.Series) -> pl.Series:
    """Minutes from ``Z`` or ``+01:00``, and null from the empty text."""
    hhmm = text.str.replace("Z", "0", literal=True).str.replace(":", "", literal=True)
    number = hhmm.cast(pl.Int64, strict=False)
    return number - number.sign() * (number.abs() // 100) * 40


def spell_zones(minutes: pl.Series) -> pl.Series:
    """The reverse of `read_zones`."""
    spellings = {
        zone: f"{'-' if zone < 0 else '+'}{abs(zone) // 60:02}:{abs(zone) % 60:02}" if zone else "Z"
        for zone in minutes.drop_nulls().unique()
    }
    return minutes.replace_strict(spellings, default="", return_dtype=pl.String)


def _struct(**parts: pl.Series) -> pl.Series:
    return only(pl.DataFrame(parts).to_struct(), parts["seconds"].is_not_null())
