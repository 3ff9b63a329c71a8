"""Rows of totals and subtotals."""

from collections.abc import Sequence

import polars as pl

from mgsm.tables.numbers import MARKS, values_under
from mgsm.tables.sheets import Sheet

_SUM = r"subtotals?|(?:gesamt|zwischen|end)?summe"
_RESULT = r"(?:gesamt|teil)?ergebnis"
_CHINESE = r"[合总總小共累]\s*[计計]|汇总"
_MEAN = "average|mittelwert|durchschnitt|平均值?"
_ALONE = rf"{_SUM}|{_RESULT}|(?:grand |sub[ -])?totals?|sum|(?:ins)?gesamt|\*+|{_MEAN}"
_OF_A_GROUP = rf".+ (?:{_SUM}|{_RESULT})|(?:{_SUM}) .+|.*(?:{_CHINESE})"
TOTAL = rf"(?i)^(?:{_ALONE}|{_OF_A_GROUP})\s*(?:[(\uff08].*[)\uff09])?\s*[:\uff1a]?$"
"""The label of a total."""
_PERHAPS = r"(?i)^(?:total|gesamt) | (?:total|gesamt)$"
"""``Total Seals`` is a subtotal, and ``Total 5W-30`` an oil."""


def are_totals(rows: Sheet, key: int, filled: Sequence[int], times: Sequence[int]) -> pl.Series:
    """A total says so in the column ``key``, or leaves that empty and says so in another.

    One that does not say so plainly must add up. It has nothing in the columns ``filled``, and no
    total has ``times``.
    """
    keys = rows.column(key)
    said = keys.str.contains(TOTAL).fill_null(False)
    unnamed = keys.is_null()
    for position in times if unnamed.any() else ():
        unnamed &= ~rows.column(position).str.contains(r"\d[-/.:年]\d").fill_null(False)
    doubtful = keys.str.contains(_PERHAPS).fill_null(False)
    if unnamed.any():
        said |= rows.lines.is_in(rows.where(unnamed).lines_with(TOTAL).implode())
        doubtful |= rows.lines.is_in(rows.where(unnamed).lines_with(_PERHAPS).implode())
        for position in filled:
            unnamed &= rows.column(position).is_null()
    if said.any():  # "Average" is a rating too.
        texts = [rows.column(position) for position in filled]
        is_mean = pl.any_horizontal(text.str.contains(f"(?i)^(?:{_MEAN})$") for text in texts)
        has_more = pl.sum_horizontal(text.is_not_null() for text in texts) > 1
        said &= ~pl.select(is_mean & has_more).to_series().fill_null(False) if texts else True
    doubtful = (doubtful | unnamed) & ~said
    return said | (doubtful & _add_up(rows, said | doubtful, doubtful)) if doubtful.any() else said


def _add_up(rows: Sheet, is_apart: pl.Series, doubtful: pl.Series) -> pl.Series:
    """Whether most figures of a row are the sums of all rows above, or of those since a total."""
    suspects = rows.where(doubtful)
    columns = [
        rows.column(position)
        for position in range(max(suspects.places["filled"]))
        if suspects.column(position).str.contains(r"^[\W\d]*[1-9][\W\d]*$").any()
    ]
    figure, apart = pl.all(), pl.lit(is_apart)
    above = pl.when(~apart).then(figure).fill_null(0).cum_sum()
    since = above - pl.when(apart).then(above).shift().forward_fill().fill_null(0)
    agrees = figure.is_close(above, rel_tol=1e-6) | figure.is_close(since, rel_tol=1e-6)
    votes = pl.sum_horizontal(pl.when(figure != 0).then(2 * agrees.cast(pl.Int64) - 1))
    found = pl.repeat(False, len(rows), eager=True)
    for mark in MARKS if columns else ():
        figures = pl.DataFrame({str(n): values_under(c, mark) for n, c in enumerate(columns)})
        found |= figures.select(votes > 0).to_series()
    return found
