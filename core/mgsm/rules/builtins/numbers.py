"""Arithmetic. Arguments are promoted from integer through decimal and float to double."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm.namespaces import SWRLB
from mgsm.rules.builtins import exact
from mgsm.rules.builtins.built_in import MANY, BuiltIn, Mode, Solver
from mgsm.rules.builtins.exact import DECIMAL, PLACES, as_integers, constant, only
from mgsm.rules.builtins.values import NUMBERS, Values, convert, promoted

Floats = NDArray[np.floating[Any]]
Kernel = Callable[..., pl.Series]


def _ieee(function: Callable[..., Floats]) -> Kernel:
    """numpy for floats: polars divides by multiplying with a reciprocal, which can be a bit off."""

    def compute(*columns: pl.Series) -> pl.Series:
        with np.errstate(all="ignore"):
            return pl.Series(function(*(column.to_numpy() for column in columns)))

    return compute


def _promoting(of_exact: Kernel, of_floats: Kernel | None = None) -> Solver:
    """A solver whose result has the kind to which its arguments are promoted."""

    def solve(*arguments: Values) -> Iterator[list[Values]]:
        if numbers := promoted(arguments):
            kind, columns = numbers
            compute = of_floats if of_floats and NUMBERS[kind].is_float() else of_exact
            yield [Values(kind, compute(*columns))]

    return solve


def _rounding(of_decimals: Kernel, of_floats: Callable[[Floats], Floats]) -> Solver:
    return _promoting(lambda x: of_decimals(x) if x.dtype == DECIMAL else x, _ieee(of_floats))


def _negate(x: pl.Series) -> pl.Series:
    return exact.subtract(constant(0, x), x)


def _absolute(x: pl.Series) -> pl.Series:
    return _negate(x).zip_with(x < constant(0, x), x)


def _divide(a: Values, b: Values) -> Iterator[Sequence[Values]]:
    if a.kind == b.kind == "integer" and (integers := convert([a, b], ["integer"] * 2)):
        # To OWL 6 / 3 is the integer 2, and it should meet the other 2s in a join.
        dividend, divisor = integers
        even = dividend % divisor == 0
        if even.any():
            yield [Values("integer", exact.quotient(dividend, only(divisor, even)))]
        if not even.all():
            yield [Values("decimal", exact.divide(dividend, only(divisor, ~even)))]
    else:
        yield from _promoting(exact.divide, _ieee(np.divide))(a, b)


def _integer_divide(a: Values, b: Values) -> Iterator[list[Values]]:
    def of_floats(dividend: pl.Series, divisor: pl.Series) -> pl.Series:
        ratio = _ieee(lambda x, y: np.trunc(x / y))(dividend, divisor)
        return as_integers(only(ratio, dividend.is_finite() & (divisor != 0) & ratio.is_not_nan()))

    for (result,) in _promoting(exact.quotient, of_floats)(a, b):
        yield [Values("integer", result.series)]


def _power(a: Values, b: Values) -> Iterator[list[Values]]:
    if not (numbers := promoted([a, b])):
        return
    kind, (base, exponent) = numbers
    if NUMBERS[kind].is_float():
        yield [Values(kind, _ieee(np.power)(base, exponent))]
        return
    natural = exact.whole(exponent) & (exponent >= constant(0, exponent))
    yield [Values(kind, exact.power(base, as_integers(only(exponent, natural))))]
    if not natural.all():
        inexact = _ieee(np.power)(base.cast(pl.Float64), exponent.cast(pl.Float64))
        yield [Values("double", only(inexact, ~natural))]


def round_half_up(x: Floats) -> Floats:
    """XPath's round. Adding a half first would round the last number below a half up."""
    below: Floats = np.floor(x)
    return below + (x - below >= 0.5)


def _round_half_to_even(x: Values, places: Values | None = None) -> Iterator[list[Values]]:
    places = places or Values("integer", pl.Series([0]))
    if x.kind not in NUMBERS or not (inputs := convert([x, places], [x.kind, "integer"])):
        return
    numbers, digits = inputs
    if numbers.dtype.is_float():
        rounded = only(_ieee(_round_floats)(numbers, digits.clip(-308, 308)), digits.is_not_null())
    else:
        rounded = _round_decimals(numbers.cast(DECIMAL), digits.clip(None, PLACES))
    yield [Values(x.kind, as_integers(rounded) if x.kind == "integer" else rounded)]


def _round_decimals(x: pl.Series, places: pl.Series) -> pl.Series:
    if places.n_unique() == 1 and places[0] in range(PLACES + 1):
        return x.round(places[0], mode="half_to_even")
    unit = ("1e" + (-places).cast(pl.String)).cast(DECIMAL)
    excess = x % unit
    below = x - excess
    odd = below % (unit + unit) != 0
    upward = (excess > unit - excess) | ((excess == unit - excess) & odd)
    return below + unit.zip_with(upward, constant(0, unit))


def _round_floats(x: Floats, places: Floats) -> Floats:
    """Rounds a float as it is spelled: 2.675 is a tie, although its bits are slightly less."""
    # One of the two is 1. Powers of ten are exact, and their reciprocals are not.
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    below = np.floor(x * up / down)
    tie = ((below + 0.5) * down / up).astype(x.dtype)
    nearest = below + ((x > tie) | ((x == tie) & (below % 2 == 1)))
    spelled_in_full = ~(np.abs(below) < 2.0 ** np.finfo(x.dtype).nmant)
    return np.where(spelled_in_full, x, (nearest * down / up).astype(x.dtype))


def _function(name: str, solve: Solver, least: int, most: int | None = None) -> BuiltIn:
    return BuiltIn(SWRLB[name], range(least + 1, (most or least) + 2), [Mode(solve)])


BUILT_INS = [
    _function("add", _promoting(exact.total), 1, MANY),
    _function("multiply", _promoting(lambda *factors: reduce(exact.multiply, factors)), 1, MANY),
    _function("subtract", _promoting(exact.subtract), 2),
    _function("divide", _divide, 2),
    _function("integerDivide", _integer_divide, 2),
    _function("mod", _promoting(exact.remainder, _ieee(np.fmod)), 2),
    _function("pow", _power, 2),
    _function("unaryPlus", _promoting(lambda x: x), 1),
    _function("unaryMinus", _promoting(_negate, operator.neg), 1),
    _function("abs", _promoting(_absolute, pl.Series.abs), 1),
    _function("ceiling", _rounding(pl.Series.ceil, np.ceil), 1),
    _function("floor", _rounding(pl.Series.floor, np.floor), 1),
    _function("round", _rounding(exact.round_half_up, round_half_up), 1),
    _function("roundHalfToEven", _round_half_to_even, 1, 2),
    BuiltIn.function(SWRLB.sin, pl.Expr.sin, takes=["double"], gives="double"),
    BuiltIn.function(SWRLB.cos, pl.Expr.cos, takes=["double"], gives="double"),
    BuiltIn.function(SWRLB.tan, pl.Expr.tan, takes=["double"], gives="double"),
]
