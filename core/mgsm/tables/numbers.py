"""Numbers as people and their spreadsheets write them."""

import re
from collections.abc import Callable

import polars as pl

from mgsm.tables.columns import Clue, Column

MARKS = {"point": (".", ","), "comma": (",", ".")}
_CURRENCY = r"\p{Sc}|\b(?:EUR|USD|CNY|RMB|CHF|GBP)\b|元$"
_PIECES = r"(?i)\s*(?:pcs?|ea|stk?|stück|[件个只台套])\.?$"
_LARGEST_EXACT = 2**53


def read_numbers(
    column: Column,
    decimal_mark: str | None,
    clue: Callable[[], Clue | None],
    *,
    are_whole: bool = False,
) -> pl.Series:
    texts = _without_units(column)
    readings = {mark: values_under(texts, mark) for mark in MARKS if decimal_mark in (None, mark)}

    def counted() -> Clue | None:
        marks = [mark for mark, values in readings.items() if (values == values.floor()).all()]
        return Clue(marks[0], "as these are whole numbers") if len(marks) == 1 else None

    mark, reason = column.settle(
        readings,
        "--decimal-mark",
        lambda: (counted() if are_whole else None) or clue(),
        kind="a number",
        example="1234.5",
    )
    if not decimal_mark and (reason or mark == "comma" or texts.str.contains(",").any()):
        column.note(f"the decimal mark is a {mark}", reason)
    return readings[mark]


def possible_marks(texts: pl.Series) -> list[str]:
    bare = texts.str.replace(rf"\s*(?:{_CURRENCY})\s*", "")
    return [mark for mark in MARKS if values_under(bare, mark).count() == texts.count()]


def whole(column: Column, numbers: pl.Series) -> pl.Series:
    column.refuse(numbers != numbers.floor(), "is not a whole number", "Correct the cell.")
    column.refuse(numbers.abs() >= _LARGEST_EXACT, "is too large", "Correct the cell.")
    return numbers.cast(pl.Int64)


def _without_units(column: Column) -> pl.Series:
    """Those that change nothing: pieces, the one that the header names, and a single currency."""
    if not column.texts.str.contains(r"[^0-9.,-]").any():
        return column.texts
    texts = column.texts.str.replace(rf"(\d){_PIECES}", "${1}")
    if unit := re.search(r"[(\[\uff08]([^\W\d]+)[)\]\uff09]", column.header):
        texts = texts.str.replace(rf"(\d)\s*{unit[1]}$", "${1}")
    signs = texts.str.extract(_CURRENCY, 0)
    if not (sign := signs.drop_nulls().first()):
        return texts
    column.refuse(signs != sign, f"is not in {sign!s}, as the cells above are", "Use one currency.")
    column.note(f"the amounts are in {sign!s}")
    return texts.str.replace(rf"\s*(?:{_CURRENCY})\s*", "")


def values_under(texts: pl.Series, mark: str) -> pl.Series:
    """Null for what is no number under that decimal mark."""
    # A German price of 3,- is 3,00. Accountants write -4 as (4), and SAP as 4-.
    texts = texts.str.replace("−", "-").str.replace(r",(?:--?|–)$", ",00")
    texts = texts.str.replace(r"^\((.+)\)$|^(.+)-$", "-${1}${2}")
    decimal, thousands = MARKS[mark]
    grouping = f"[{thousands} '\u2019]"
    fraction = rf"([{decimal}]\d*)?"
    grouped = rf"[1-9]\d{{0,2}}({grouping}\d{{3}})+{fraction}"
    pattern = rf"^[+-]?({grouped}|(\d+{fraction}|[{decimal}]\d+)([eE][+-]?\d+)?)$"
    plain = texts.str.replace_all(grouping, "").str.replace(decimal, ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)
    return pl.select(
        pl.when(texts.str.contains(pattern) & values.is_finite()).then(values)
    ).to_series()
