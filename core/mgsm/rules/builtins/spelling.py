"""How the values of each XSD datatype are read from canonical text, and written back."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import polars as pl

from mgsm.literals import float_spellings
from mgsm.rules.builtins import timeline
from mgsm.rules.builtins.exact import (
    DECIMAL,
    DECIMAL_LIMIT,
    INTEGER_LIMIT,
    PLACES,
    as_integers,
    constant,
    only,
)


class Spelling(NamedTuple):
    """Reading gives null for text that is ill-typed, or too much for the column type."""

    read: Callable[[pl.Series], pl.Series]
    write: Callable[[pl.Series], pl.Series]
    well_formed: str = ""  # a pattern for unread text that is too much, rather than ill-typed
    limit: str = ""


STRINGS = ("string", "normalizedString", "token", "language", "Name", "NCName", "NMTOKEN")
DURATIONS = ("duration", "yearMonthDuration", "dayTimeDuration")
# Each kind of moment spells a stretch of a dateTime, and takes the rest from the epoch.
MOMENTS = {
    "dateTime": (0, 19),
    "date": (0, 10),
    "time": (11, 19),
    "gYear": (0, 4),
    "gYearMonth": (0, 7),
}
_EPOCH = "1970-01-01T00:00:00"
_FRACTION = rf"(?:\.[0-9]{{1,{PLACES}}})?"
_TOO_FINE = rf"\.[0-9]{{{PLACES + 1}}}"
_COUNT = "[0-9]{1,12}"
_DURATION = (
    f"^(-?)P(?:({_COUNT})Y)?(?:({_COUNT})M)?(?:({_COUNT})D)?"
    f"(?:T(?:({_COUNT})H)?(?:({_COUNT})M)?(?:({_COUNT}{_FRACTION})S)?)?$"
)


def _read_as(dtype: type[pl.DataType]) -> Callable[[pl.Series], pl.Series]:
    return lambda text: text.cast(dtype, strict=False)


def _as_text(values: pl.Series) -> pl.Series:
    return values.cast(pl.String)


def _read_decimals(text: pl.Series) -> pl.Series:
    # Unchecked, polars would round surplus places away and accept an exponent.
    return only(text, text.str.contains(f"^-?[0-9]+{_FRACTION}$")).cast(DECIMAL, strict=False)


def _write_decimals(decimals: pl.Series) -> pl.Series:
    return decimals.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")


def _read_moments(start: int, stop: int, text: pl.Series) -> pl.Series:
    width = stop - start
    shape = re.sub("[0-9]", "[0-9]", _EPOCH[start:stop])
    if stop == len(_EPOCH):  # polars would accept a leap second, which XSD does not have
        shape = shape.removesuffix("[0-9][0-9]") + f"[0-5][0-9]{_FRACTION}"
    text = only(text, text.str.contains(f"^{shape}(?:{timeline.ZONE})?$"))
    clock = (_EPOCH[:start] + text.str.head(width) + _EPOCH[stop:]).str.to_datetime(
        "%Y-%m-%dT%H:%M:%S", time_unit="ms", strict=False, cache=False
    )
    seconds = (clock.cast(pl.Int64) // 1000).cast(DECIMAL)
    rest = text.str.slice(width)
    zone = rest.str.strip_chars_start(".0123456789")
    if rest.str.starts_with(".").any():
        seconds += ("0" + rest.str.strip_suffix(zone)).cast(DECIMAL)
    return timeline.moments(seconds, timeline.read_zones(zone))


def _write_moments(start: int, stop: int, moments: pl.Series) -> pl.Series:
    seconds, zone = timeline.fields(moments)
    seconds, fraction = timeline.split(seconds, 1)
    clock = (seconds * 1000).cast(pl.Datetime("ms")).dt.to_string("iso:strict")
    text = clock.str.slice(start, stop - start)
    if (fraction != 0).any():
        text += _write_decimals(fraction).str.slice(1)
    return text + timeline.spell_zones(zone)


def _read_durations(kind: str, text: pl.Series) -> pl.Series:
    minus, *counts = text.str.extract_groups(_DURATION).struct.unnest()
    year, month, day, hour, minute = (part.cast(pl.Int64).fill_null(0) for part in counts[:5])
    sign = only(1 - (minus == "-").cast(pl.Int64) * 2, ~text.str.contains("[PT]$"))
    whole_seconds = ((day * 24 + hour) * 60 + minute) * 60
    seconds = (counts[5].fill_null("0").cast(DECIMAL) + whole_seconds) * sign
    if kind == "yearMonthDuration":
        return only((year * 12 + month) * sign, ~text.str.contains("[DT]"))
    if kind == "dayTimeDuration":
        return only(seconds, ~text.str.contains("^[^T]*[YM]"))
    return timeline.durations((year * 12 + month) * sign, seconds)


def _write_durations(months: pl.Series, seconds: pl.Series, zero: str = "PT0S") -> pl.Series:
    whole_seconds, fraction = timeline.split(seconds.abs(), 1)
    month, second = pl.col("months"), pl.col("seconds")

    def part(count: pl.Expr, letter: str) -> pl.Expr:
        text = count.cast(pl.String)
        return pl.when(text != "0").then(text + letter).otherwise(pl.lit(""))

    text = pl.concat_str(
        pl.when("negative").then(pl.lit("-P")).otherwise(pl.lit("P")),
        part(month // 12, "Y"),
        part(month % 12, "M"),
        part(second // timeline.DAY, "D"),
        pl.lit("T"),
        part(second // 3600 % 24, "H"),
        part(second // 60 % 60, "M"),
        part((second % 60).cast(pl.String) + pl.col("fraction").str.slice(1), "S"),
    )
    parts = {
        "negative": (months < 0) | (seconds < 0),
        "months": months.cast(pl.Int128).abs(),
        "seconds": whole_seconds,
        "fraction": _write_decimals(fraction),
    }
    return pl.DataFrame(parts).select(text.str.strip_suffix("T").replace("P", zero)).to_series()


_DURATION_WRITERS: dict[str, Callable[[pl.Series], pl.Series]] = {
    "duration": lambda both: _write_durations(*timeline.fields(both)),
    "yearMonthDuration": lambda months: _write_durations(
        months, constant(0, months).cast(DECIMAL), zero="P0M"
    ),
    "dayTimeDuration": lambda seconds: _write_durations(as_integers(constant(0, seconds)), seconds),
}

SPELLINGS = {
    **dict.fromkeys([*STRINGS, "anyURI"], Spelling(_as_text, _as_text)),
    "boolean": Spelling(
        lambda text: only(text == "true", (text == "true") | (text == "false")), _as_text
    ),
    "integer": Spelling(_read_as(pl.Int64), _as_text, "^[+-]?[0-9]+$", INTEGER_LIMIT),
    "decimal": Spelling(
        _read_decimals, _write_decimals, r"^[+-]?([0-9]+\.?|\.[0-9])[0-9]*$", DECIMAL_LIMIT
    ),
    "float": Spelling(_read_as(pl.Float32), float_spellings),
    "double": Spelling(_read_as(pl.Float64), float_spellings),
    **{
        kind: Spelling(
            partial(_read_moments, *stretch),
            partial(_write_moments, *stretch),
            f"^(-[0-9]{{4}}|[1-9][0-9]{{4}})|{_TOO_FINE}",
            timeline.TIME_LIMIT,
        )
        for kind, stretch in MOMENTS.items()
    },
    **{
        kind: Spelling(
            partial(_read_durations, kind),
            write,
            f"^-?P([0-9YMDTH]*[YMDTH])?[0-9]{{13}}|{_TOO_FINE}",
            timeline.DURATION_LIMIT,
        )
        for kind, write in _DURATION_WRITERS.items()
    },
}
