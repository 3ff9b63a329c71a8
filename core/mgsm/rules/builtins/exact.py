"""Integers and decimals: their column types, their limits, and arithmetic that keeps to them."""

import operator
from collections.abc import Callable
from functools import reduce

import polars as pl

from mgsm.errors import ReasoningError

# Eighteen places, as in Oxigraph, so that a query reads every result as a number.
PLACES = 18
DECIMAL = pl.Decimal(38, PLACES)
INTEGER_LIMIT = "integers have 64 bits (up to 9.2e18)"
DECIMAL_LIMIT = f"decimals have 20 digits before the point and {PLACES} after it"

Operation = Callable[[pl.Series, pl.Series], pl.Series]


def beyond(limit: str, what: str = "a result") -> ReasoningError:
    """The error for a value that cannot be held."""
    remedy = (
        "Use xsd:double for such numbers, or bound the rule with a comparison."
        if limit in (INTEGER_LIMIT, DECIMAL_LIMIT)
        else "If the rule feeds itself, bound it with a comparison."
    )
    return ReasoningError(f"{what} is beyond the limit: {limit}", remedy=remedy)


def only(values: pl.Series, where: pl.Series) -> pl.Series:
    """The values, with a null in each row for which the condition is not true."""
    if where.all() and not where.has_nulls():
        return values
    return values.zip_with(where, values.clear(len(values)))


def constant(value: int, like: pl.Series) -> pl.Series:
    """A column of one number, with the type and length of another."""
    return pl.Series([value], dtype=pl.Int64).cast(like.dtype).new_from_index(0, len(like))


def as_integers(whole_numbers: pl.Series) -> pl.Series:
    """Int64 from a wider type."""
    integers = whole_numbers.cast(pl.Int64, strict=False)
    if integers.null_count() > whole_numbers.null_count():
        raise beyond(INTEGER_LIMIT)
    return integers


def whole(decimals: pl.Series) -> pl.Series:
    """Which decimals have no fraction."""
    return decimals.floor() == decimals


def add(a: pl.Series, b: pl.Series) -> pl.Series:
    """The sum of two columns of one type."""
    return _without_wrapping(operator.add, a, b, bound=operator.add)


def subtract(a: pl.Series, b: pl.Series) -> pl.Series:
    """The difference of two columns of one type."""
    return _without_wrapping(operator.sub, a, b, bound=operator.add)


def multiply(a: pl.Series, b: pl.Series) -> pl.Series:
    """The product of two columns of one type."""
    product = _without_wrapping(operator.mul, a, b, bound=operator.mul)
    return _without_vanishing(product, a, b) if a.dtype == DECIMAL else product


def total(*columns: pl.Series) -> pl.Series:
    """The sum of any number of columns."""
    return reduce(add, columns)


def divide(a: pl.Series, b: pl.Series) -> pl.Series:
    """The decimal quotient, or null for a division by zero."""
    return _without_vanishing(a.cast(DECIMAL) / _divisor(b).cast(DECIMAL), a, b)


def quotient(a: pl.Series, b: pl.Series) -> pl.Series:
    """The integer quotient, rounded towards zero."""
    exact_multiple = a - remainder(a, b)
    return as_integers(_without_wrapping(operator.floordiv, exact_multiple, _divisor(b), bound=max))


def remainder(a: pl.Series, b: pl.Series) -> pl.Series:
    """The remainder with the sign of the dividend, where polars gives that of the divisor."""
    zero = constant(0, a)
    floored = a % _divisor(b)
    return floored - b.zip_with((floored != zero) & ((a < zero) != (b < zero)), zero)


def power(base: pl.Series, exponent: pl.Series) -> pl.Series:
    """The power for integer exponents that are not negative, by repeated squaring."""
    one = constant(1, base)
    result = only(one, exponent.is_not_null())
    while (exponent > 0).any():
        result = multiply(result, base.zip_with(exponent % 2 == 1, one))
        exponent //= 2
        # A square that no row needs must not overflow.
        base = base.zip_with(exponent > 0, one)
        base = multiply(base, base)
    return result


def round_half_up(decimals: pl.Series) -> pl.Series:
    """The nearest whole decimals, with halves rounded towards positive infinity."""
    return (decimals + pl.Series(["0.5"]).cast(DECIMAL)).floor()


def _divisor(values: pl.Series) -> pl.Series:
    return only(values, values != constant(0, values))


def _without_wrapping(
    operation: Operation, a: pl.Series, b: pl.Series, *, bound: Callable[[int, int], int]
) -> pl.Series:
    """polars checks decimals but lets integers wrap. Wide ones are slow, so only where it might."""
    if a.dtype != pl.Int64 or bound(_magnitude(a), _magnitude(b)) < 2**63:
        return operation(a, b)
    return as_integers(operation(a.cast(pl.Int128), b.cast(pl.Int128)))


def _magnitude(integers: pl.Series) -> int:
    return max(abs(end) if isinstance(end, int) else 0 for end in (integers.min(), integers.max()))


def _without_vanishing(result: pl.Series, a: pl.Series, b: pl.Series) -> pl.Series:
    """Rounding may cost a product or a quotient its last digits, but not all of them."""
    zero = result == constant(0, result)
    if zero.any() and (zero & (a != constant(0, a)) & (b != constant(0, b))).any():
        raise beyond(DECIMAL_LIMIT)
    return result
