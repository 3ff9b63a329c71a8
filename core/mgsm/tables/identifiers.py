"""Part and order numbers, which are text, after a program has taken them for numbers."""

import polars as pl

from mgsm.tables.columns import Column

_ROUNDED = r"^\d([.,]\d+)?[Ee]\+\d\d$"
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
    # pandas writes whole numbers so as soon as their column has a gap.
    if texts.count() and texts.str.contains(r"^\d+\.0$").all():
        column.note(f"{texts.drop_nulls()[0]!r} and the others are read without their .0")
        return texts.str.strip_suffix(".0")
    return texts
