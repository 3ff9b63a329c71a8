"""Dates and times as people and their spreadsheets write them."""

from dataclasses import replace
from datetime import datetime

import polars as pl

from mgsm.tables.columns import Column

_MOMENT = r"""(?ix)^(?<date>.+?)
    (?: (?:T|,?\s+|日\s*) (?<before>[上下]午)?\s*
        (?<hour>[01]?\d|2[0-4]) : (?<minute>[0-5]\d) (?: : (?<second>[0-5]\d(?:[.,]\d+)?) )?
        \s* (?<after>[AP]M)?
        \s* (?<zone> Z | UTC | (?<sign>[+-]) (?<hours>[01]\d) :? (?<minutes>[0-5]\d)? )?
    )?$"""
_PLACEHOLDER = r"^(\d\d?[-/.]\d\d?[-/.])?(9999|1900|1899|1753|0001|0000)\b|^9999\d{4}$"
"""The years with which databases say "no date"."""
_PLAIN = r"^\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:[0-5]\d(\.\d+)?$"
_MONTH_NAME = (
    r"(?i)jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?"
)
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


def read_times(column: Column, date_order: str | None) -> tuple[pl.Series, pl.Series | None]:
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
    parts = _without_serials(column).str.extract_groups(_MOMENT).struct.unnest()
    parts = parts.with_columns(date=_respelled(pl.col("date")))
    readings = {
        order: parts.select(_date(_UNAMBIGUOUS | formats)).to_series()
        for order, formats in _ORDERS.items()
        if date_order in (None, order)
    }
    order = column.settle(readings, "--date-order", kind="a date", example="2026-03-14 08:30")
    if not date_order and parts["date"].str.contains(r"^\d\d?-\d").any():
        column.note(f"dates are {_IN_WORDS[order]}")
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


def _without_serials(column: Column) -> pl.Series:
    """A date that has lost its format in a spreadsheet is a count of days."""
    serial = column.texts.str.contains(_SERIAL)
    if not serial.any():
        return column.texts
    column.note("numbers are a spreadsheet's days since 1900")
    days = pl.when(serial).then(column.texts).str.replace(",", ".").cast(pl.Float64, strict=False)
    moments = pl.lit(_SERIAL_ZERO) + pl.duration(seconds=(days * 86_400).round().cast(pl.Int64))
    return pl.select(moments.dt.to_string("%F %T").fill_null(column.texts)).to_series()


def _respelled(date: pl.Expr) -> pl.Expr:
    date = date.str.to_lowercase().str.replace_all(r"[-/.,\s年月日]+", "-").str.strip_chars_end("-")
    named = date.str.extract("[a-z]+", 0).str.contains(f"^({_MONTH_NAME})$")
    return pl.when(named).then(date.str.replace("([a-z]{3})[a-z]*", "${1}")).otherwise(date)


def _date(formats: dict[str, str]) -> pl.Expr:
    return pl.coalesce(
        pl.col("date").str.extract(f"^{shape}$", 0).str.to_date(format, strict=False)
        for shape, format in formats.items()
    )


def _time_of_day() -> pl.Expr:
    half, hour = pl.coalesce("before", "after").str.to_uppercase(), _number("hour")
    afternoon = half.is_in(["PM", "下午"]).cast(pl.Int64)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * afternoon)
    seconds = 60 * (60 * hour + _number("minute") - _offset()) + _number("second")
    return pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64))


def _offset() -> pl.Expr:
    """In minutes."""
    return (60 * _number("hours") + _number("minutes")) * pl.when(sign="-").then(-1).otherwise(1)


def _number(part: str) -> pl.Expr:
    return pl.col(part).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)
