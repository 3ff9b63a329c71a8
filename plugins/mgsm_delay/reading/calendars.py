"""Shift calendars: rows of a day, a start and an end."""

import re
import unicodedata
from collections.abc import Sequence

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import Role, Sheet, Table, hours_of_day, table_of, times_in

_WEEKDAYS = (
    "mo|mon|monday|montag|一|1",
    "tu|tues?|tuesday|di|dienstag|二|2",
    "we|wed|wednesday|mi|mittwoch|三|3",
    "th|thu|thurs?|thursday|do|donnerstag|四|4",
    "fr|fri|friday|freitag|五|5",
    "sa|sat|saturday|samstag|六|6",
    "su|sun|sunday|so|sonntag|日|天|7",
)
_GROUPS = {"daily": "1-7", "weekdays": "1-5", "weekend": "6-7", "每天": "1-7", "工作日": "1-5"}
_GROUPS |= {"täglich": "1-7", "wochenende": "6-7", "周末": "6-7"}
# A workbook holds 24:00 and 30:00 as durations, and may put a date before any time.
_NEXT_DAY = r"^1 day, |^次日\s*"
_DATE_BEFORE = r"^\d{4}-\d\d-\d\d "
_SHIFTS = {"weekday": pl.Int64, "date": pl.Date, "start": pl.Float64, "end": pl.Float64}


def read_calendar(document: Document, roles: Sequence[Role], sheets: Sequence[Sheet]) -> str:
    """``start`` and ``end`` are hours from the day's midnight, and null on a day off."""
    table = table_of(document, roles, sheets)
    table.refuse(pl.col("day").is_null(), "the day is missing", "Write it on every row.")
    dated = table.rows.filter(pl.col("day").str.contains(r"\d\d"))
    times = times_in(document, table, table.headers["day"], dated["day"], dated["line"])
    dates = dict(zip(dated["line"], times, strict=True))
    shifts: list[tuple[object, ...]] = []
    rows = table.rows.with_columns(_hours(table, "start"), _hours(table, "end"))
    for day, start, end, line in rows.iter_rows():
        try:
            hours = _span(start, end)
            if line in dates:
                shifts.append((None, dates[line].date(), *hours))
            else:
                shifts += [(weekday, None, *hours) for weekday in _weekdays(day)]
        except InputError as error:
            error.line = line
            raise
    if not shifts:
        raise InputError("it has no shifts", remedy="Add rows such as Mon-Fri, 06:00, 22:00.")
    if sum(weekday is not None and start is None for weekday, _, start, _ in shifts) >= 7:
        raise InputError("it has no working hours", remedy="Give some day a start and an end.")
    document.records["shifts"] = pl.DataFrame(shifts, _SHIFTS, orient="row")
    return "a shift calendar, for all stations"


def _weekdays(text: str) -> list[int]:
    """From ``Mon-Fri, Sun`` and the like, counting from Monday as 0."""
    plain = unicodedata.normalize("NFKC", text).lower()
    plain = _GROUPS.get(plain) or re.sub(r"[周週]|星期|\.", "", plain)
    weekdays = []
    for days in re.split(r"\s*[,;/、]\s*", plain):
        ends = [
            next((n for n, names in enumerate(_WEEKDAYS) if re.fullmatch(names, name)), -1)
            for name in re.split(r"\s*(?:[-–~至到]|\bto\b|\bbis\b)\s*", days)
        ]
        if -1 in ends or len(ends) > 2:
            raise InputError(f"{text!r} is not a day", remedy="Write Mon, Mon-Fri or a date.")
        weekdays += [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
    return weekdays


def _hours(table: Table, role: str) -> pl.Series:
    """Null where a cell has no digit, as on a day off."""
    texts = table.rows[role].str.normalize("NFKC")
    clocks = texts.str.replace(f"{_NEXT_DAY}|{_DATE_BEFORE}", "").str.replace(r"^\d\d?$", "${0}:00")
    hours = hours_of_day(clocks) + 24 * texts.str.contains(_NEXT_DAY).cast(pl.Int64)
    has_digits = pl.any_horizontal(pl.col("start", "end").str.contains(r"\d"))
    table.refuse(has_digits & texts.is_null(), f"the {role} is missing", "Fill it in.")
    problem = f"{{{role}!r}} is not a time of day"
    table.refuse(has_digits & hours.is_null(), problem, "Write it like 06:30.")
    return hours.alias(role)


def _span(start: float | None, end: float | None) -> tuple[float, float] | tuple[None, None]:
    if start is None or end is None:
        return None, None
    if start == end == 0:
        problem = "00:00 to 00:00 may be the whole day or none of it"
        raise InputError(problem, remedy="Write 00:00 to 24:00, or leave both empty.")
    return start, end if end > start else end + 24
