"""Shift calendars: rows of a day, a start and an end."""

import re
import unicodedata
from collections.abc import Sequence

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import Role, Sheet, table_of, times_in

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
_TIME = re.compile(r"(?i)(?:\d{4}-\d\d-\d\d )?(\d\d?)(?:[:.](\d\d))?(?::\d\d)? ?([ap]m)?")
_SHIFTS = {"weekday": pl.Int64, "date": pl.Date, "start": pl.Float64, "end": pl.Float64}


def read_calendar(document: Document, roles: Sequence[Role], sheets: Sequence[Sheet]) -> str:
    """``start`` and ``end`` are hours from the day's midnight, and null on a day off."""
    table = table_of(document, roles, sheets)
    table.refuse(pl.col("day").is_null(), "the day is missing", "Write it on every row.")
    dated = table.rows.filter(pl.col("day").str.contains(r"\d\d"))
    times = times_in(document, table.headers["day"], dated["day"], dated["line"])
    dates = dict(zip(dated["line"], times, strict=True))
    shifts: list[tuple[object, ...]] = []
    for day, start, end, line in table.rows.iter_rows():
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
    plain = re.sub(r"[周週]|星期|\.", "", unicodedata.normalize("NFKC", text).lower())
    weekdays = []
    for days in re.split(r"\s*[,;/、]\s*", _GROUPS.get(plain, plain)):
        ends = [
            next((n for n, names in enumerate(_WEEKDAYS) if re.fullmatch(names, name)), -1)
            for name in re.split(r"\s*(?:[-–~至到]|\bto\b)\s*", days)
        ]
        if -1 in ends or len(ends) > 2:
            raise InputError(f"{text!r} is not a day", remedy="Write Mon, Mon-Fri or a date.")
        weekdays += [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
    return weekdays


def _span(start: str | None, end: str | None) -> tuple[float, float] | tuple[None, None]:
    if not any(re.search(r"\d", text or "") for text in (start, end)):
        return None, None
    first, last = _hour(start or ""), _hour(end or "")
    if first == last == 0:
        problem = "00:00 to 00:00 may be the whole day or none of it"
        raise InputError(problem, remedy="Write 00:00 to 24:00, or leave both empty.")
    return first, last if last > first else last + 24


def _hour(text: str) -> float:
    # A workbook holds 24:00 as a duration.
    match = _TIME.fullmatch(text.replace("1 day, 0:", "24:"))
    if not match or int(match[1]) > 24 or int(match[2] or 0) > 59:
        raise InputError(f"{text!r} is not a time of day", remedy="Write it like 06:30.")
    hour = int(match[1]) % 12 + 12 * (match[3].lower() == "pm") if match[3] else int(match[1])
    return hour + int(match[2] or 0) / 60
