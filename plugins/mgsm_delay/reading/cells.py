"""Columns that several of the shop's tables have."""

import re

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import Table, times_in
from mgsm_delay.reading import words

_UNITS = {
    r"\b(min|mins|minute[sn]?)\b|分": 1 / 60,
    r"\b(s|secs?|seconds?|sek)\b|秒": 1 / 3600,
    r"\b(d|days?|tagen?)\b|天": 24,
    r"\b(h|hrs?|hours?|std|stunden)\b|[小工][时時]": 1,
}


def part_number(document: Document) -> pl.Expr:
    return pl.coalesce(pl.lit(document.options.get("part"), pl.String), "part")


def deadline(table: Table, document: Document) -> pl.Series:
    """An order that is due on a day is on time until that day ends."""
    due = table.rows["due"]
    if not due.count() or "due" in table.offsets:
        return due
    is_day = due == due.dt.truncate("1d")
    if not is_day.all():
        is_day &= ~table.body.column(table.header.positions["due"][0]).str.contains(":")
    if is_day.any():
        document.notes.append(f"column {table.headers['due']!r}: a day counts until its end")
    return due.dt.offset_by("1d").zip_with(is_day.fill_null(False), due)


def status(table: Table, document: Document) -> pl.Expr:
    """Whether the order is finished; null if the table does not say."""
    if "finished" not in table.headers:
        return pl.lit(None, pl.Boolean)
    text = pl.col("finished")
    if closing_times(table, document) is not None:
        return text.is_not_null()
    table.refuse(
        words.is_finished(text).is_null() & text.is_not_null(),
        "{finished!r} does not say whether the order is finished",
        "Write finished or open, yes or no; or give the date of the finish.",
    )
    return words.is_finished(text).fill_null(False)


def closing_times(table: Table, document: Document) -> pl.Series | None:
    """The column ``finished``, if it holds dates."""
    if not table.rows["finished"].str.contains(r"\d\D*\d\D*\d").any():
        return None
    texts, lines = table.rows.select("finished", "line")
    return times_in(document, table, table.headers["finished"], texts, lines)


def in_hours(table: Table, role: str) -> pl.Expr:
    """A duration, in the unit that its header names."""
    if role not in table.headers:
        return pl.col(role)
    header = table.headers[role]
    table.refuse(pl.col(role) < 0, f"a duration of {{{role}:g}} is negative", "Correct it.")
    for pattern, hours in _UNITS.items():
        if re.search(pattern, header.replace("_", " "), re.IGNORECASE):
            return pl.col(role) * hours
    raise InputError(
        f"the header {header!r} does not say its unit",
        line=table.header.line,
        remedy=f"Write it as '{header} (h)', or with (min), (s) or (days).",
    )


def keep_offsets(table: Table, document: Document) -> None:
    """Records when the offset from UTC changed, if the table's times have one."""
    frames = [
        pl.DataFrame({"time": table.rows[role], "offset": offsets}).drop_nulls()
        for role, offsets in table.offsets.items()
    ]
    if frames:
        seen = pl.concat([*frames, document.records.get("offsets", frames[0].clear())])
        offset = pl.col("offset")
        document.records["offsets"] = seen.sort("time").filter(offset.ne_missing(offset.shift()))
