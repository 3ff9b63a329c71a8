"""What a table says of its parts besides their demand: price, lead time, stock and so on."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import Table, numbers_in
from mgsm_stock.reading import roles

AMOUNTS = ("price", "on_order", "backorders", "minimum_order", "pack_size", "order_cost", "max")
TERMS = pl.Schema(
    {"part": pl.String, "group": pl.String, "lead_time_unit": pl.String, "critical": pl.Boolean}
    | dict.fromkeys([*AMOUNTS, "lead_time", "on_hand", "min"], pl.Float64)
)

_UNITS = {
    "hour": r"\b(h|hrs?|hours?|std|stunden)\b|小时",
    "day": r"\b(d|days?)\b|tag(en?)?\b|[天日]",
    "week": r"\b(w|wks?|weeks?|wochen?)\b|[周週]",
    "month": r"\b(m|mo|mths?|months?|monat(en?)?)\b|个?月",
    "quarter": r"\bquarters?\b|季度",
    "year": r"\b(y|years?|jahre?)\b",
}
_WORKING_DAYS = r"(?i)work|business|工作日|arbeitstag|werktag"
_UNIT_AFTER_NUMBER = r"[\p{L}][\p{L} .]*$"
_CRITICAL = "critical crit yes y true 1 x a high vital v ja 是 关键 高"
_ORDINARY = """no n false 0 2 3 b c low medium normal standard noncritical notcritical essential e
    desirable d nein 否 一般 普通 中 低"""


def read_terms(
    table: Table, document: Document, subheadings: Sequence[Sequence[str]] = ()
) -> pl.DataFrame:
    """``subheadings`` are further rows of the header, which may give the lead time's unit."""
    table.refuse(pl.col("part").is_null(), "the part is missing", "Fill it in, or drop the row.")
    for role in AMOUNTS:
        problem = f"part {{part}} has a negative {role.replace('_', ' ')}: {{{role}:g}}"
        table.refuse(pl.col(role) < 0, problem, "Correct it, or leave it empty.")
    table.refuse(
        pl.col("min") > pl.col("max"), "part {part} has a min above its max", "Correct one."
    )
    if named := [repr(table.headers[r.name]) for r in roles.TERMS if r.name in table.headers]:
        document.notes.append(f"of each part's terms it has {', '.join(named)}")
    rows = table.rows.with_columns(critical=_is_critical(table))
    if "lead_time" in table.headers:
        rows = rows.with_columns(_lead_times(table, document, subheadings))
    return rows.select(TERMS.names()).cast(TERMS)


def _is_critical(table: Table) -> pl.Expr:
    word = pl.col("criticality").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\W", "")
    table.refuse(
        ~word.is_in([*_CRITICAL.split(), *_ORDINARY.split()]),
        "{criticality!r} does not say whether part {part} is critical",
        "Write yes or no, high or low, or A, B or C.",
    )
    return word.is_in(_CRITICAL.split())


def _lead_times(
    table: Table, document: Document, subheadings: Sequence[Sequence[str]]
) -> list[pl.Series]:
    """Its unit stands in the cell, in a column of its own or in the header."""
    [position], header = table.header.positions["lead_time"], table.headers["lead_time"]
    headings = [header, *(row[position] for row in subheadings if position < len(row))]
    words = pl.coalesce(pl.col("lead_time").str.extract(_UNIT_AFTER_NUMBER, 0), "lead_time_unit")
    said = table.rows.select(
        pl.when(pl.col("lead_time").str.contains(r"\d")).then(words)
    ).to_series()
    units = {text: _unit_in(text) for text in said.drop_nulls().unique()}
    table.refuse(
        pl.lit(said).is_in([text for text, unit in units.items() if not unit]),
        "the lead time {lead_time!r} of part {part} is in no known unit",
        "Write days, weeks or months.",
    )
    ignoring = rf"\s*({'|'.join(map(pl.escape_regex, units))})$" if units else None
    numbers = pl.Series(numbers_in(document, table, {position: header}, ignoring)[:, 0]).fill_nan(
        None
    )
    table.refuse(
        pl.lit(numbers) < 0,
        "part {part} has a negative lead time: {lead_time}",
        "Correct it. A part that comes at once has a lead time of 0.",
    )
    usual = next(filter(None, map(_unit_in, headings)), None)
    if not usual and not units and re.search(r"[(\[](?!periods?\W)", header):
        problem = f"the header {header!r} has no known unit"
        raise InputError(problem, line=table.header.line, remedy="Write days, weeks or months.")
    unit = said.replace_strict(units, default=usual, return_dtype=pl.String)
    return [numbers.alias("lead_time"), unit.alias("lead_time_unit")]


def _unit_in(text: str) -> str | None:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", text).lower()
    unit = next((unit for unit, pattern in _UNITS.items() if re.search(pattern, words)), None)
    return "working day" if re.search(_WORKING_DAYS, words) else unit


def refuse_repeats(table: Table) -> None:
    part = pl.col("part")
    firsts = replace(table, rows=table.rows.with_columns(first=pl.col("line").min().over(part)))
    firsts.refuse(
        part.is_not_null() & ~part.is_first_distinct(),
        "part {part} is listed again, after line {first}",
        "Keep one row for each part.",
    )
