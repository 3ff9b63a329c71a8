"""Random columns through the built-ins, against Python's own numbers, calendar and URLs."""

import calendar
import math
import operator
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from urllib.parse import urljoin

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mgsm import ReasoningError
from mgsm.literals import canonical
from mgsm.namespaces import SWRLB, XSD
from mgsm.rules.builtins import STANDARD, Column
from mgsm.terms import lexical_form, literal

INTEGERS = st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9)
DECIMALS = st.builds(
    lambda digits, places: Decimal(f"{digits}e-{places}"), INTEGERS, st.integers(0, 18)
)
ZONES = st.integers(-840, 840).map(lambda minutes: timezone(timedelta(minutes=minutes)))
MOMENTS = st.datetimes(datetime(200, 1, 1), datetime(9800, 1, 1), timezones=ZONES)
EXACT = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "integerDivide": lambda a, b: math.trunc(a / b),
    "mod": lambda a, b: a - b * math.trunc(a / b),
}
some = settings(max_examples=40)


def columns(*strategies):
    return st.lists(st.tuples(*strategies), min_size=1, max_size=6)


def terms(values):
    def term(value):
        if not isinstance(value, timedelta):
            return literal(value)
        seconds = Decimal(abs(value) // timedelta(microseconds=1)).scaleb(-6)
        return f'"{"-" * (value.days < 0)}PT{seconds:f}S"^^{XSD.dayTimeDuration}'

    return canonical(pl.Series([term(value) for value in values])).to_list()


def results(name, *arguments):
    """The term that a function gives for each row, or None. An argument may be a column."""
    inputs = [
        a if isinstance(a, Column) else Column.from_terms(pl.Series(terms(a))) for a in arguments
    ]
    rows, found = STANDARD[SWRLB[name]].apply([None, *inputs], len(inputs[0]))
    by_row = dict(zip(rows, found[0].to_terms(), strict=True))
    return [by_row.get(row) for row in range(len(inputs[0]))]


@pytest.mark.parametrize("name", EXACT)
@given(a=INTEGERS | DECIMALS, b=INTEGERS | DECIMALS)
def test_exact_arithmetic_is_right_to_the_last_place_or_refused(name, a, b):
    if b == 0 and name in ("divide", "integerDivide", "mod"):
        assert results(name, [a], [b]) == [None]
        return
    true = Fraction(EXACT[name](Fraction(a), Fraction(b)))
    integer = name == "integerDivide" or (type(a) is type(b) is int and true.denominator == 1)
    rounded = round(true, 18)
    if (-(2**63) <= true < 2**63) if integer else (abs(true) < 10**20 and (rounded or not true)):
        (term,) = results(name, [a], [b])
        assert Fraction(lexical_form(term)) == rounded
        assert term.endswith(XSD.integer if integer else XSD.decimal)
    else:
        with pytest.raises(ReasoningError, match="beyond the limit"):
            results(name, [a], [b])


@pytest.mark.parametrize("name", ["add", "subtract", "multiply", "divide", "mod"])
def test_doubles_are_right_to_the_last_bit_with_a_promoted_constant(name):
    values = (np.random.default_rng(0).normal(size=500) * 1e6).tolist()
    operation = math.fmod if name == "mod" else EXACT[name]
    assert results(name, values, [Decimal("0.3")]) == terms(operation(x, 0.3) for x in values)


@some
@given(columns(DECIMALS))
def test_a_decimal_is_promoted_to_the_nearest_double(rows):
    values = [value for (value,) in rows]
    assert results("multiply", values, [1.0]) == terms(map(float, values))


@some
@given(columns(st.decimals(-(10**6), 10**6, places=4), st.integers(-4, 5)))
def test_decimals_and_doubles_round_half_to_even_as_they_are_spelled(rows):
    values, places = zip(*rows, strict=True)
    rounded = [round(value, digits) for value, digits in rows]
    assert results("roundHalfToEven", values, places) == terms(rounded)
    doubles = results("roundHalfToEven", list(map(float, values)), places)
    assert [float(lexical_form(term)) for term in doubles] == list(map(float, rounded))


@some
@given(columns(st.integers(-9, 9), st.integers(0, 19)))
def test_integer_powers_are_exact(rows):
    assert results("pow", *zip(*rows, strict=True)) == terms(a**b for a, b in rows)


@some
@given(columns(MOMENTS, st.timedeltas(timedelta(days=-50_000), timedelta(days=50_000))))
def test_a_duration_moves_a_moment(rows):
    moved = results("addDayTimeDurationToDateTime", *zip(*rows, strict=True))
    assert moved == terms(moment + duration for moment, duration in rows)


@some
@given(columns(MOMENTS, MOMENTS))
def test_moments_in_any_zones_are_subtracted_and_ordered(rows):
    later, earlier = (Column.from_terms(pl.Series(terms(side))) for side in zip(*rows, strict=True))
    gaps = results("subtractDateTimesYieldingDayTimeDuration", later, earlier)
    assert gaps == terms(a - b for a, b in rows)
    held, _ = STANDARD[SWRLB.lessThan].apply([later, earlier], len(rows))
    assert list(held) == [row for row, (a, b) in enumerate(rows) if a < b]


@some
@given(columns(MOMENTS, st.integers(-1200, 1200)))
def test_months_move_a_moment_at_most_to_the_end_of_the_month(rows):
    def moved(moment, months):
        year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
        day = min(moment.day, calendar.monthrange(year, month + 1)[1])
        return moment.replace(year, month + 1, day)

    moments, counts = zip(*rows, strict=True)
    durations = Column.from_terms(pl.Series(results("yearMonthDuration", [0] * len(rows), counts)))
    found = results("addYearMonthDurationToDateTime", moments, durations)
    assert found == terms(moved(*row) for row in rows)


@some
@given(columns(st.text(), st.text("ab\n", min_size=1, max_size=2)))
def test_any_text_survives_decoding_and_spelling(rows):
    texts, marks = zip(*rows, strict=True)
    assert results("stringConcat", texts, marks) == terms(map("".join, rows))
    assert results("substringAfter", texts, marks) == terms(a.partition(b)[2] for a, b in rows)


def test_references_resolve_as_in_rfc_3986():
    paths = [
        "",
        "g",
        "./g",
        "g/",
        "/g",
        ".",
        "..",
        "../g",
        "../../../g",
        "/./g",
        "g.",
        "..g",
        "g/../h",
    ]
    references = [
        path + tail for path in [*paths, "//g", "ftp://g/h"] for tail in ("", "?y/../x", "#s")
    ]
    for base in ("http://a/b/c/d;p?q", "http://a"):
        resolved = terms(urljoin(base, reference) for reference in references)
        assert results("resolveURI", references, [base]) == resolved
