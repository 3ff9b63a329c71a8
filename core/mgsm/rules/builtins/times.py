"""Dates, times and durations: putting them together, taking them apart, and their arithmetic."""

from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from mgsm.namespaces import SWRLB
from mgsm.rules.builtins import exact, timeline
from mgsm.rules.builtins.built_in import FIRST, REST, BuiltIn, Mode, Solver, solver
from mgsm.rules.builtins.exact import DECIMAL, as_integers, constant, only
from mgsm.rules.builtins.timeline import DAY
from mgsm.rules.builtins.values import Values

MONTHS, SECONDS = "yearMonthDuration", "dayTimeDuration"
_DATE, _CLOCK = ["integer"] * 3, ["integer", "integer", "number"]


def _date(year: pl.Series, month: pl.Series, day: pl.Series) -> pl.Series:
    """The seconds at which a day begins, or null if the calendar has no such day."""
    # Any year further out leaves the calendar too, and could wrap on the way.
    months = year.clip(-1, 10_000) * 12 + only(month, month.is_between(1, 12)) - 1
    day = only(day, (day >= 1) & (day <= timeline.days_in(months)))
    return ((timeline.first_day(months) + day - 1) * DAY).cast(DECIMAL)


def _clock(hour: pl.Series, minute: pl.Series, second: pl.Series) -> pl.Series:
    """The seconds into the day, or null if the clock has no such time."""
    exists = hour.is_between(0, 23) & minute.is_between(0, 59) & (second >= 0) & (second < 60)
    return only(second, exists) + ((hour * 60 + minute) * 60).cast(DECIMAL)


def _put_together(kind: str, *parts: pl.Series) -> pl.Series:
    if kind == "dateTime":
        seconds, zones = _date(*parts[:3]) + _clock(*parts[3:6]), parts[6:]
    else:
        seconds, zones = (_date if kind == "date" else _clock)(*parts[:3]), parts[3:]
    if not zones:
        return timeline.moments(seconds, parts[0].clear(len(seconds)))
    valid = zones[0].str.contains(f"^(?:{timeline.ZONE})?$")
    return timeline.moments(only(seconds, valid), timeline.read_zones(zones[0]))


def _take_apart(kind: str, moments: Values) -> Iterator[list[Values]]:
    if moments.kind not in (kind, "dateTime"):
        return
    seconds, zone = timeline.fields(moments.series)
    month, day, clock = timeline.month_and_day(seconds)
    date = [Values("integer", part) for part in (month // 12, month % 12 + 1, day + 1)]
    zones = Values("string", timeline.spell_zones(zone))
    if kind == "date":
        yield [*date, zones]
        return
    for minutes, second in _minutes_and_seconds(clock):
        time = [Values("integer", minutes // 60), Values("integer", minutes % 60), second]
        present = minutes.is_not_null()
        first, *others = time if kind == "time" else date + time
        yield [Values("integer", only(first.series, present)), *others, zones]


def _minutes_and_seconds(seconds: pl.Series) -> Iterator[tuple[pl.Series, Values]]:
    """The rows with whole seconds, which are integers as in Pellet, and then the others."""
    minutes, second = timeline.split(seconds, 60)
    whole = exact.whole(second)
    yield only(minutes, whole), Values("integer", second.cast(pl.Int64))
    yield only(minutes, ~whole), Values("decimal", second)


def _moment(kind: str, parts: list[str]) -> BuiltIn:
    put_together = solver(partial(_put_together, kind), [*parts, "string"], kind)
    modes = [Mode(partial(_take_apart, kind), FIRST, REST), Mode(put_together)]
    return BuiltIn(SWRLB[kind], range(len(parts) + 1, len(parts) + 3), modes)


def _months(years: pl.Series, months: pl.Series) -> pl.Series:
    return exact.add(exact.multiply(years, constant(12, years)), months)


def _seconds(*parts: pl.Series) -> pl.Series:
    days, hours, minutes, seconds = parts
    return days * DAY + hours * 3600 + minutes * 60 + seconds


def _months_apart(duration: Values) -> Iterator[list[Values]]:
    if (months := duration.to(MONTHS)) is not None:
        twelve = constant(12, months)
        yield [
            Values("integer", part(months, twelve)) for part in (exact.quotient, exact.remainder)
        ]


def _seconds_apart(duration: Values) -> Iterator[list[Values]]:
    if (seconds := duration.to(SECONDS)) is not None:
        sign = seconds.sign().cast(pl.Int64)
        for minutes, second in _minutes_and_seconds(seconds.abs()):
            counts = minutes // 1440, minutes // 60 % 24, minutes % 60
            parts = [*(Values("integer", count) for count in counts), second]
            yield [Values(part.kind, part.series * sign) for part in parts]


def _shift(kind: str, unit: str, sign: int, moments: pl.Series, duration: pl.Series) -> pl.Series:
    seconds, zone = timeline.fields(moments)
    duration = exact.multiply(duration, constant(sign, duration))
    seconds = timeline.add_months(seconds, duration) if unit == MONTHS else seconds + duration
    if kind != "dateTime":
        _, clock = timeline.split(seconds, DAY)
        seconds = clock if kind == "time" else seconds - clock
    return timeline.moments(seconds, zone)


def _seconds_between(later: pl.Series, earlier: pl.Series) -> pl.Series:
    return only(*timeline.elapsed(later, earlier))


def _months_between(later: pl.Series, earlier: pl.Series) -> pl.Series:
    """The most whole months that can be added to the second moment without passing the first."""
    start, _ = timeline.fields(earlier)
    end = start + _seconds_between(later, earlier)
    months = timeline.month_and_day(end)[0] - timeline.month_and_day(start)[0]
    overshoot = (timeline.add_months(start, months) - end) * months.sign() > 0
    return months - months.sign() * overshoot.cast(pl.Int64)


def _scaled(operation: exact.Operation, duration: pl.Series, factor: pl.Series) -> pl.Series:
    result = operation(duration.cast(DECIMAL), factor)
    return result if duration.dtype == DECIMAL else as_integers(exact.round_half_up(result))


def _duration_arithmetic(unit: str) -> Iterator[BuiltIn]:
    name = unit[0].upper() + unit[1:]
    by_number = solver(partial(_scaled, exact.divide), [unit, "number"], unit)
    by_duration = solver(exact.divide, [unit, unit], "decimal")
    divide = Mode(lambda *pair: [*by_number(*pair), *by_duration(*pair)])
    multiply = partial(_scaled, exact.multiply)
    # The specification is uneven about the plural, and tools follow either it or its logic.
    for noun in (name, name + "s"):
        yield BuiltIn.of_series(SWRLB["add" + noun], exact.total, [unit, ...], unit)
        yield BuiltIn.of_series(SWRLB["subtract" + noun], exact.subtract, [unit, unit], unit)
        yield BuiltIn.of_series(SWRLB["multiply" + noun], multiply, [unit, "number"], unit)
        yield BuiltIn(SWRLB["divide" + noun], range(3, 4), [divide])
    for kind in ("dateTime", "date", "time") if unit == SECONDS else ("dateTime", "date"):
        target = kind[0].upper() + kind[1:]
        for iri, sign in ((f"add{name}To{target}", 1), (f"subtract{name}From{target}", -1)):
            yield BuiltIn.of_series(
                SWRLB[iri], partial(_shift, kind, unit, sign), [kind, unit], kind
            )


def _duration(
    unit: str, put_together: Callable[..., pl.Series], parts: list[str], take_apart: Solver
) -> BuiltIn:
    modes = [Mode(solver(put_together, parts, unit)), Mode(take_apart, FIRST, REST)]
    return BuiltIn(SWRLB[unit], range(len(parts) + 1, len(parts) + 2), modes)


def _difference(name: str, kind: str, unit: str) -> BuiltIn:
    between = _months_between if unit == MONTHS else _seconds_between
    return BuiltIn.of_series(SWRLB[name], between, [kind, kind], unit)


BUILT_INS = [
    _moment("date", _DATE),
    _moment("time", _CLOCK),
    _moment("dateTime", _DATE + _CLOCK),
    _duration(MONTHS, _months, ["integer"] * 2, _months_apart),
    _duration(SECONDS, _seconds, ["number"] * 4, _seconds_apart),
    *_duration_arithmetic(MONTHS),
    *_duration_arithmetic(SECONDS),
    _difference("subtractDates", "date", SECONDS),
    _difference("subtractTimes", "time", SECONDS),
    _difference("subtractDateTimesYieldingDayTimeDuration", "dateTime", SECONDS),
    _difference("subtractDateTimesYieldingYearMonthDuration", "dateTime", MONTHS),
]
