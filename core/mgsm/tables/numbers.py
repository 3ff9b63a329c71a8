"""Numbers as people and their spreadsheets write them."""

import polars as pl

from mgsm.tables.columns import Column

_MARKS = {"point": (".", ","), "comma": (",", ".")}
_CURRENCY = r"\p{Sc}"
_LARGEST_EXACT = 2**53


def read_numbers(column: Column, decimal_mark: str | None) -> pl.Series:
    texts = _signs_in_front(_without_currency(column))
    readings = {
        mark: _values(texts, *_MARKS[mark]) for mark in _MARKS if decimal_mark in (None, mark)
    }
    mark = column.settle(readings, "--decimal-mark", kind="a number", example="1234.5")
    if not decimal_mark and (mark == "comma" or texts.str.contains(",").any()):
        column.note(f"the decimal mark is a {mark}")
    return readings[mark]


def whole(column: Column, numbers: pl.Series) -> pl.Series:
    column.refuse(numbers != numbers.floor(), "is not a whole number", "Correct the cell.")
    column.refuse(numbers.abs() >= _LARGEST_EXACT, "is too large", "Correct the cell.")
    return numbers.cast(pl.Int64)


def _without_currency(column: Column) -> pl.Series:
    signs = column.texts.str.extract(_CURRENCY, 0)
    if not (sign := signs.drop_nulls().first()):
        return column.texts
    column.refuse(signs != sign, f"is not in {sign!s}, as the cells above are", "Use one currency.")
    column.note(f"the amounts are in {sign!s}")
    return column.texts.str.replace(rf"\s*{_CURRENCY}\s*", "")


def _signs_in_front(texts: pl.Series) -> pl.Series:
    """Accountants write -4 as (4), and SAP as 4-."""
    return texts.str.replace("−", "-").str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")


def _values(texts: pl.Series, decimal: str, thousands: str) -> pl.Series:
    grouping = f"[{thousands} '\u2019]"
    fraction = rf"([{decimal}]\d*)?"
    grouped = rf"[1-9]\d{{0,2}}({grouping}\d{{3}})+{fraction}"
    pattern = rf"^[+-]?({grouped}|(\d+{fraction}|[{decimal}]\d+)([eE][+-]?\d+)?)$"
    plain = texts.str.replace_all(grouping, "").str.replace(decimal, ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)
    return pl.select(
        pl.when(texts.str.contains(pattern) & values.is_finite()).then(values)
    ).to_series()
