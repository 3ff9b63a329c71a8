"""Part and order numbers, which are text, after a program has taken them for numbers."""

import polars as pl

from mgsm.tables.columns import Column

_ROUNDED = r"^\d([.,]\d+)?[Ee]\+\d\d$"
# pandas adds .0 as soon as a column has a gap. Points and spaces may be a part number's own.
_AS_NUMBERS = {r"^\d+\.0$": r"\.0$", r"^[1-9]\d{0,2}(,\d{3})*$": ","}
_FULL_WIDTH_CODE = r"^[ -~\uff0d-\uff19\uff21-\uff3a\uff41-\uff5a]+$"


def read_identifiers(column: Column) -> pl.Series:
    texts = column.texts
    column.refuse(
        texts.str.contains(_ROUNDED),
        "is a long number that a spreadsheet has rounded, so its last digits may be lost",
        "Export the table again, and give that column the format Text before saving it.",
    )
    if texts.str.len_bytes().sum() > texts.str.len_chars().sum():
        is_code = texts.str.contains(_FULL_WIDTH_CODE)
        texts = texts.str.normalize("NFKC").zip_with(is_code, texts)
    for shape, added in _AS_NUMBERS.items():
        if texts.str.contains(shape).all() and (has_it := texts.str.contains(added)).any():
            bare = texts.str.replace_all(added, "")
            column.note(f"{texts.filter(has_it)[0]!r} is read as {bare.filter(has_it)[0]}")
            return bare
    return texts
