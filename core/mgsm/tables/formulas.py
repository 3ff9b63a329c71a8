"""Text in CSV stays text: a spreadsheet would run a cell that begins as a formula does."""

import polars as pl

# Text that has quotes there already gets one more, so that taking one off always restores it.
_FORMULA = r"'*(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])"
_NUMBER = r"^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def as_csv(table: pl.DataFrame, *, include_bom: bool = False) -> bytes:
    """With a quote before any text that a spreadsheet would run."""
    texts = table.select(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String))
    safe = table.with_columns(map(_quoted, texts))
    safe.columns = _quoted(pl.Series(table.columns, dtype=pl.String)).to_list()
    return safe.write_csv(include_bom=include_bom).encode()


def as_written(cells: pl.Series) -> pl.Series:
    """Undoes that, and the ``="00123"`` by which other systems keep their leading zeros."""
    is_marked = cells.str.starts_with("'") | cells.str.starts_with('="')
    if not is_marked.any():
        return cells
    return cells.str.replace(rf"^'({_FORMULA})|^=\"([^\"]*)\"$", "${1}${2}")


def _quoted(texts: pl.Series) -> pl.Series:
    is_formula = texts.str.contains(f"^{_FORMULA}") & ~texts.str.contains(_NUMBER)
    return ("'" + texts).zip_with(is_formula, texts).alias(texts.name)
