"""Equality and order of values, across kinds where XSD allows it."""

import operator
from collections.abc import Callable

import polars as pl

from mgsm.namespaces import XSD
from mgsm.rules.builtins import timeline
from mgsm.rules.builtins.exact import DECIMAL, constant, only
from mgsm.rules.builtins.spelling import DURATIONS, MOMENTS, STRINGS
from mgsm.rules.builtins.values import Values, convert, promoted

Relation = Callable[[pl.Series, pl.Series], pl.Series]

# XSD orders two durations if they agree from the first of each of these months.
_REFERENCE_MONTHS = (1696 * 12 + 8, 1697 * 12 + 1, 1903 * 12 + 2, 1903 * 12 + 6)
_NUMBER = rf'^"([^"]*)"\^\^<{XSD}(?:integer|decimal|float|double)>$'
_NOT_NUMBERS = (*STRINGS, "node", "langString", "anyURI", "boolean", "other")
_WIDEST_ZONE = 14 * 3600


def compare(relation: Relation, a: Values, b: Values) -> pl.Series | bool:
    """Whether the relation holds. Where the values have no order it is null, or False for all."""
    keys = _keys(a, b, ordered=relation is not operator.eq)
    if keys is None:
        return False
    verdict = relation(*keys)
    # polars makes NaN the greatest number. In XSD it has no place.
    for key in keys:
        if key.dtype.is_float() and (unordered := key.is_nan()).any():
            verdict &= ~unordered
    return verdict


def matches(computed: Values, given: Values) -> pl.Series | bool:
    """Whether a result has the value that was asked for: equality, but NaN matches itself."""
    given.refuse_oversized()
    keys = _keys(computed, given, ordered=False)
    return keys is not None and keys[0] == keys[1]


def _keys(a: Values, b: Values, *, ordered: bool) -> list[pl.Series] | None:
    """Two plain series that compare as the values do."""
    if numbers := promoted([a, b]):
        return numbers[1]
    if "oversized" in (a.kind, b.kind):
        return _oversized_keys(a, b)
    if a.kind in STRINGS and b.kind in STRINGS:
        return [a.series, b.series]
    if a.kind != b.kind or a.kind == "duration":
        both = convert([a, b], ["duration"] * 2) if a.kind in DURATIONS else None
        return both and _duration_keys(*both)
    if a.kind in MOMENTS:
        gap, certain = timeline.elapsed(a.series, b.series)
        # A moment without a time zone could be in any.
        return [only(gap, certain | (gap.abs() > _WIDEST_ZONE)), constant(0, gap)]
    if ordered and a.kind == "langString":
        return convert([a, b], ["string"] * 2)
    return None if ordered and a.kind in ("node", "other") else [a.series, b.series]


def _oversized_keys(a: Values, b: Values) -> list[pl.Series] | None:
    """Numbers with too many digits to compute with still compare, unless they are very close."""
    terms = [values.to_terms() for values in (a, b)]
    keys = [series.str.extract(_NUMBER).cast(pl.Float64) for series in terms]
    if any(key.has_nulls() for key in keys) and not {a.kind, b.kind}.isdisjoint(_NOT_NUMBERS):
        return None
    if (
        any(key.has_nulls() for key in keys)
        or ((keys[0] == keys[1]) & (terms[0] != terms[1])).any()
    ):
        a.refuse_oversized()
        b.refuse_oversized()
    return keys


def _duration_keys(a: pl.Series, b: pl.Series) -> list[pl.Series]:
    (a_months, a_seconds), (b_months, b_seconds) = timeline.fields(a), timeline.fields(b)
    if (a_months == b_months).all():
        return [a_seconds, b_seconds]
    days = (
        timeline.first_day(a_months + start) - timeline.first_day(b_months + start)
        for start in _REFERENCE_MONTHS
    )
    gaps = pl.DataFrame(
        {
            str(n): a_seconds - b_seconds + day.cast(DECIMAL) * timeline.DAY
            for n, day in enumerate(days)
        }
    )
    least, most = gaps.min_horizontal(), gaps.max_horizontal()
    return [only(least, (least > 0) | (most < 0) | (a_months == b_months)), constant(0, least)]
