"""Values as OWL 2 sees them: which are the same, and which lie in a datatype."""

from contextlib import suppress
from fractions import Fraction
from functools import partial

import polars as pl

from mgsm.literals import INTEGER_RANGES
from mgsm.namespaces import OWL, RDF, RDFS, XSD
from mgsm.rules.builtins import timeline
from mgsm.rules.builtins.column import Column, Mask, satisfying
from mgsm.rules.builtins.exact import whole
from mgsm.rules.builtins.order import matches
from mgsm.rules.builtins.spelling import DURATIONS, MOMENTS, STRINGS
from mgsm.rules.builtins.values import KINDS, Values, datatype_of
from mgsm.terms import lexical_form

_EXACT = ("integer", "decimal")
_REALS = {OWL.real, OWL.rational, XSD.decimal}
_INTEGERS = {XSD[name]: bounds for name, bounds in INTEGER_RANGES.items()}
_NAME_START, _NAME_PART = r"_\p{L}\p{Nl}", r"_\p{L}\p{N}\p{M}.·\-"
_STRING_PATTERNS = {
    XSD.string: "(?s).*",
    RDF.PlainLiteral: "(?s).*",
    XSD.normalizedString: r"[^\t\r\n]*",
    XSD.token: r"([^ \t\r\n]+( [^ \t\r\n]+)*)?",
    XSD.language: "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
    XSD.NMTOKEN: f"[:{_NAME_PART}]+",
    XSD.Name: f"[:{_NAME_START}][:{_NAME_PART}]*",
    XSD.NCName: f"[{_NAME_START}][{_NAME_PART}]*",
}


def same_value(a: Column, b: Column) -> Mask:
    """Which rows hold one value twice. Either column may be a constant.

    This is identity, not `swrlb:equal`: a double is never a decimal, −0 is not 0, NaN is itself,
    and one instant in two time zones is two values.
    """
    return satisfying(_same, [a, b], len(b) if len(a) == 1 else len(a))


def in_datatype(column: Column, datatype: str) -> Mask:
    """Which rows hold a value of the datatype, whichever datatype their literal names."""
    return satisfying(partial(_within, datatype), [column], len(column))


def _same(a: Values, b: Values) -> pl.Series | bool:
    kinds = {a.kind, b.kind}
    if "oversized" in kinds:
        left, right = (pl.Series(map(_identity, values.to_terms())) for values in (a, b))
        return left == right
    if any(kinds <= set(family) for family in (_EXACT, STRINGS, DURATIONS)):
        return matches(a, b)
    if len(kinds) > 1:
        return False
    if a.series.dtype.is_float():
        return (a.series == b.series) & (a.series.pow(-1) == b.series.pow(-1))
    if a.kind in MOMENTS:
        (a_seconds, a_zone), (b_seconds, b_zone) = map(timeline.fields, (a.series, b.series))
        return (a_seconds == b_seconds) & a_zone.eq_missing(b_zone)
    return a.series == b.series


def _within(datatype: str, values: Values) -> pl.Series | bool:
    kind, series = values.kind, values.series
    if datatype == RDFS.Literal or kind == "node":
        return kind != "node"
    if kind == "oversized":
        return pl.Series(_oversized_within(datatype, term) for term in series)
    if kind == "other":
        # Of a datatype that is known here, these are the ill-typed literals.
        known = datatype in KINDS or datatype == XSD.dateTimeStamp
        return not known and series.str.ends_with(f'"^^{datatype}')
    if kind == "langString":
        return datatype in (RDF.langString, RDF.PlainLiteral)
    if kind in STRINGS:
        pattern = _STRING_PATTERNS.get(datatype)
        return pattern is not None and series.str.contains(f"^{pattern}$")
    if kind in _EXACT and datatype in _INTEGERS:
        least, most = _INTEGERS[datatype]
        verdict, wide = whole(series), series.cast(pl.Int128)
        if least is not None:
            verdict &= wide >= pl.Series([least], dtype=pl.Int128)
        if most is not None:
            verdict &= wide <= pl.Series([most], dtype=pl.Int128)
        return verdict
    if kind in _EXACT:
        return datatype in _REALS
    if kind in DURATIONS and KINDS.get(datatype) in DURATIONS:
        converted = values.to(KINDS[datatype])
        return converted is not None and converted.is_not_null()
    if kind == "dateTime" and datatype == XSD.dateTimeStamp:
        return timeline.fields(series)[1].is_not_null()
    return datatype == XSD[kind]


# Literals that no column type holds are rare enough to be judged one by one.


def _number(term: str) -> Fraction | None:
    exact = KINDS.get(datatype_of(term)) in _EXACT
    with suppress(ValueError):
        return Fraction(lexical_form(term)) if exact else None
    return None


def _identity(term: str) -> str:
    number = _number(term)
    return term if number is None else str(number)


def _oversized_within(datatype: str, term: str) -> bool:
    if (number := _number(term)) is None:
        return datatype == datatype_of(term)
    if datatype not in _INTEGERS:
        return datatype in _REALS
    least, most = _INTEGERS[datatype]
    inside = (least is None or number >= least) and (most is None or number <= most)
    return inside and number.denominator == 1
