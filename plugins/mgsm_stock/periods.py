"""Periods as consecutive numbers: days and ISO weeks from 1970, months and quarters from year 0."""

from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

DAYS = {"hour": 1 / 24, "day": 1.0, "working day": 7 / 5, "week": 7.0}
DAYS |= {"month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}
UNNAMED = "period"

_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Grain:
    unit: str
    is_dated: bool = True
    """If not, the numbers are the table's own."""

    def __str__(self) -> str:
        return f"{self.unit}s" if self.is_dated else f"{self.unit}s with no year"

    @property
    def days(self) -> float:
        """An unnamed period is taken for a month."""
        return DAYS.get(self.unit, DAYS["month"])

    def containing(self, days: pl.Expr) -> pl.Expr:
        """The period of each of some days."""
        dates = days.cast(pl.Date)
        months = dates.dt.year().cast(pl.Int64) * 12 + dates.dt.month() - 1
        numbers = {"day": days, "week": (days + 3) // 7, "month": months, "quarter": months // 3}
        return numbers[self.unit].cast(pl.Int64)

    def first_day(self, period: int) -> date:
        if self.unit in ("day", "week"):
            return _EPOCH + timedelta(7 * period - 3 if self.unit == "week" else period)
        year, month = divmod(period * 3 if self.unit == "quarter" else period, 12)
        return date(year, month + 1, 1)

    def label(self, period: int) -> str:
        if not self.is_dated:
            return str(period)
        day = self.first_day(period)
        forms = {"week": "%G-W%V", "month": "%Y-%m", "quarter": f"%Y-Q{period % 4 + 1}"}
        return day.strftime(forms.get(self.unit, "%Y-%m-%d"))


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def period_of(unit: str, year: int, number: int) -> int:
    """Of a year's week, month or quarter, counted from 1."""
    if unit == "week":
        return (day_number(date(year, 1, 4)) + 3) // 7 + number - 1
    return year * (12 if unit == "month" else 4) + number - 1
