"""Dates and times as people and their spreadsheets write them."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import polars as pl

from mgsm.tables.columns import Clue, Column

MONTHS = (
    *("jan(?:uary?)?|jän(?:ner)?", "feb(?:ruary?)?", "mar(?:ch)?|märz?|mrz", "apr(?:il)?"),
    *("ma[yi]", "jun[ei]?", "jul[yi]?", "aug(?:ust)?", "sep(?:t|tember)?", "o[ck]t(?:ober)?"),
    *("nov(?:ember)?", "de[cz](?:ember)?"),
)
"""A pattern for each month's English and German names, in lower case."""
DOTTED = r"^\d\d?\. ?\d\d?\. ?\d{4}\b"

_CLOCK = r"""(?: (?<before>[上下]午) \s* )?
    (?<hour>[01]?\d|2[0-4]) [:.时時点] (?<minute>[0-5]\d) 分?
    (?: [:.]? (?<second>[0-5]\d(?:[.,]\d+)?) 秒? )?
    \s* (?: (?<after>[AP]M|[上下]午) | Uhr )?"""
_MOMENT = rf"""(?ix)^(?<date>.+?)
    (?: (?:T|,?\s+|[日号]\s*) {_CLOCK}
        \s* (?<zone> Z | UTC | (?<sign>[+-]) (?<hours>[01]\d) :? (?<minutes>[0-5]\d)? )?
    )?$"""
_WEEKDAY = (
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun|mo|di|mi|do|fr|sa|so)(?:[a-z]*(?:day|tag)|ttwoch)?"
    r"\b[.,]* | ?\(?(?:星期|[周週])[一二三四五六日天]\)?"
)
_COMPACT = r"^((?:19|20)\d{6})[ T]?(\d\d)(\d\d)(\d\d)"
_PLACEHOLDER = (
    r"^(\d\d?[-/.]\d\d?[-/.])?(9999|1900|1899|1753|0001|0000)\b|^9999\d{4}$|^(0+|00:00:00)$"
)
"""The years with which databases say "no date", and a formula's 0."""
_PLAIN = r"^\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:[0-5]\d(\.\d+)?$"
_ENGLISH = "jan feb mar apr may jun jul aug sep oct nov dec"
_SERIAL = r"^[2-6]\d{4}([.,]\d+)?$"
_SERIAL_ZERO = datetime(1899, 12, 30)

# Dates are first respelled with hyphens, and months' names with three letters.
_UNAMBIGUOUS = {
    r"\d{4}-\d\d?-\d\d?": "%Y-%m-%d",
    r"(19|20)\d{6}": "%Y%m%d",
    r"\d{4}-\d\d?": "%Y-%m",
    r"\d\d?-[a-z]{3}-\d{4}": "%d-%b-%Y",
    r"\d\d?-[a-z]{3}-\d\d": "%d-%b-%y",
    r"[a-z]{3}-\d\d?-\d{4}": "%b-%d-%Y",
    r"[a-z]{3}-\d{4}": "%b-%Y",
}
_ORDERS = {
    "dmy": {r"\d\d?-\d\d?-\d{4}": "%d-%m-%Y", r"\d\d?-\d\d?-\d\d": "%d-%m-%y"},
    "mdy": {r"\d\d?-\d\d?-\d{4}": "%m-%d-%Y", r"\d\d?-\d\d?-\d\d": "%m-%d-%y"},
    "ymd": {r"\d\d-\d\d?-\d\d?": "%y-%m-%d"},
}
_IN_WORDS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


def read_times(
    column: Column,
    date_order: str | None,
    clue: Callable[[], Clue | None] = lambda: None,
    separator: str | None = None,
) -> tuple[pl.Series, pl.Series | None]:
    """Moments as they are written; or in UTC, with their offsets, if they have any."""
    if (is_placeholder := column.texts.str.contains(_PLACEHOLDER).fill_null(False)).any():
        column.note(f"{column.texts.filter(is_placeholder)[0]!r} is an empty cell")
        column = replace(column, texts=column.texts.set(is_placeholder, None))
    if not date_order and column.texts.str.contains(_PLAIN).all():
        # What most systems write needs no taking apart, which costs ten times as much.
        texts = column.texts.str.replace_many(["/", "T"], ["-", " "])
        plain = texts.str.to_datetime("%F %T%.f", time_unit="us", strict=False)
        if plain.count() == texts.count():
            return plain, None
    parts = _parts(_without_serials(column))
    readings = _readings(parts["date"], date_order)
    order, reason = column.settle(
        readings,
        "--date-order",
        lambda: clue() or _by_dots(parts["written"], separator),
        kind="a date",
        example="2026-03-14 08:30",
    )
    if not date_order and parts["date"].str.contains(r"^\d\d?-\d").any():
        column.note(f"dates are {_IN_WORDS[order]}", reason)
    moments = parts.select(readings[order].cast(pl.Datetime("us")) + _time_of_day()).to_series()
    if parts["zone"].is_null().all():
        return moments, None
    column.refuse(
        parts["zone"].is_null() & moments.is_not_null(),
        "has no time zone, but others have",
        "Give every time an offset such as +08:00, or none.",
    )
    offsets = parts.select(pl.duration(minutes=_offset().cast(pl.Int64))).to_series()
    return moments.dt.replace_time_zone("UTC"), offsets


def possible_orders(texts: pl.Series) -> list[str]:
    dates = _parts(texts.filter(~texts.str.contains(_PLACEHOLDER)))["date"]
    return [order for order, found in _readings(dates, None).items() if not found.has_nulls()]


def hours_of_day(texts: pl.Series) -> pl.Series:
    """Hours since midnight, or null for what is no time of day."""
    whole_hour = r"(?i)^(\D*\d\d?)(?:[时時点]|( ?(?:[AP]M|Uhr)))$"
    clocks = texts.str.normalize("NFKC").str.replace(whole_hour, "${1}:00${2}")
    parts = clocks.str.extract_groups(f"(?ix)^{_CLOCK}$").struct.unnest()
    return parts.select(pl.when(pl.col("hour").is_not_null()).then(_seconds() / 3600)).to_series()


def _parts(texts: pl.Series) -> pl.DataFrame:
    texts = texts.str.replace(_WEEKDAY, "").str.replace(_COMPACT, "${1} ${2}:${3}:${4}")
    parts = texts.str.extract_groups(_MOMENT).struct.unnest().rename({"date": "written"})
    distinct = parts["written"].drop_nulls().unique()
    return parts.with_columns(date=pl.col("written").replace(distinct, _respelled(distinct)))


def _readings(dates: pl.Series, date_order: str | None) -> dict[str, pl.Series]:
    distinct = dates.drop_nulls().unique().to_frame()
    return {
        order: dates.replace_strict(
            distinct["date"],
            distinct.select(_date(_UNAMBIGUOUS | formats)).to_series(),
            default=None,
            return_dtype=pl.Date,
        )
        for order, formats in _ORDERS.items()
        if date_order in (None, order)
    }


def _by_dots(dates: pl.Series, separator: str | None) -> Clue | None:
    """Dots never follow a leading month. But 26.03.04 may be Chinese, unless among semicolons."""
    pattern = r"^\d\d?\. ?\d\d?\." if separator == ";" else DOTTED
    in_doubt = dates.filter(dates.str.contains(r"^\d\d?\D+\d\d?\D"))
    return Clue("dmy", "as they have dots") if in_doubt.str.contains(pattern).all() else None


def _without_serials(column: Column) -> pl.Series:
    """A date that has lost its format in a spreadsheet is a count of days."""
    serial = column.texts.str.contains(_SERIAL)
    if not serial.any():
        return column.texts
    column.note("numbers are a spreadsheet's days since 1900")
    days = pl.when(serial).then(column.texts).str.replace(",", ".").cast(pl.Float64, strict=False)
    moments = pl.lit(_SERIAL_ZERO) + pl.duration(seconds=(days * 86_400).round().cast(pl.Int64))
    return pl.select(moments.dt.to_string("%F %T").fill_null(column.texts)).to_series()


def _respelled(dates: pl.Series) -> pl.Series:
    dates = dates.str.to_lowercase().str.replace(r"^(\d\d?)(\p{L}{3})(\d+)$", "${1}-${2}-${3}")
    dates = dates.str.replace(r"^(\d\d)年", "20${1}年")
    dates = dates.str.replace_all(r"[-/.,\s年月日号]+", "-").str.strip_chars_end("-")
    if dates.str.contains("[a-z]").any():
        for month, name in zip(MONTHS, _ENGLISH.split(), strict=True):
            dates = dates.str.replace(rf"\b(?:{month})\b", name)
    return dates


def _date(formats: dict[str, str]) -> pl.Expr:
    return pl.coalesce(
        pl.col("date").str.extract(f"^{shape}$", 0).str.to_date(format, strict=False)
        for shape, format in formats.items()
    )


def _time_of_day() -> pl.Expr:
    return pl.duration(microseconds=((_seconds() - 60 * _offset()) * 1e6).round().cast(pl.Int64))


def _seconds() -> pl.Expr:
    half, hour = pl.coalesce("before", "after").str.to_uppercase(), _number("hour")
    is_late = half.is_in(["PM", "下午"])
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * is_late.cast(pl.Int64))
    return 60 * (60 * hour + _number("minute")) + _number("second")


def _offset() -> pl.Expr:
    """In minutes."""
    return (60 * _number("hours") + _number("minutes")) * pl.when(sign="-").then(-1).otherwise(1)


def _number(part: str) -> pl.Expr:
    return pl.col(part).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
