"""Periods as planners write them: ``JAN96``, ``2024-01``, ``week 1``, ``Q1 2024``, or a date."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from mgsm import Document, InputError
from mgsm.tables import MONTHS, Table, times_in
from mgsm_stock.periods import UNNAMED, Grain, period_of

DATE = "date"

_YEAR, _GAP = r"(?P<year>(?:19|20)\d\d)", r"[\s'./,_-]*"
_WORDS = {
    "week": "week|wk|w|kw|cw|woche",
    "month": "month|m|monat",
    "quarter": "quarter|q",
    UNNAMED: "period|p|t",
}
_FORMS = [
    (unit, re.compile(form))
    for unit, form in (
        ("month", rf"{_YEAR}[ ./_-]?(?P<number>0[1-9]|1[0-2])"),
        ("month", rf"{_YEAR}[ ./_-](?P<number>[1-9])"),
        ("month", rf"0?(?P<number>0?[1-9]|1[0-2])[ ./_-]{_YEAR}"),
        ("month", rf"(?:{_YEAR}{_GAP})?(?P<name>{'|'.join(MONTHS)})\.?"),
        ("month", rf"(?P<year>\d\d)-(?P<name>{'|'.join(MONTHS)})"),
        ("month", r"(?P<year>\d\d)年(?P<number>\d\d?)月份?"),
        ("month", rf"(?P<name>{'|'.join(MONTHS)}){_GAP}(?P<year>\d\d|\d{{4}})"),
        *(
            (unit, rf"(?:{_YEAR}年)?第?(?P<number>\d\d?){sign}")
            for unit, sign in (("month", "月份?"), ("week", "[周週]"), ("quarter", "季度?"))
        ),
        *(
            (unit, form)
            for unit, words in _WORDS.items()
            for form in (
                rf"(?:{_YEAR}{_GAP})?(?:{words}){_GAP}(?P<number>\d{{1,4}})",
                rf"(?:{words}){_GAP}(?P<number>\d\d?)[\s'./,_-]+(?P<year>\d\d|\d{{4}})",
            )
        ),
        (UNNAMED, r"(?P<number>\d{1,3})"),
        (DATE, r"(?:\d{1,4}[./ 年-]+\w+[./ 月-]+\d{1,4}|\w+ \d\d?,? \d{4}|\d{8}|[2-6]\d{4}\b).*"),
    )
]
_MEASURES = "demand|sales|usage|qty|verbrauch|bedarf|absatz|menge|需求量?|销量|用量|出库量?|数量"
_MEASURE = re.compile(rf"^({_MEASURES})[\s_:-]*|[\s_:-]*({_MEASURES}|\(\D+\))$")
_NUMERALS = "一 二 三 四 五 六 七 八 九 十 十一 十二"
_TELLING = 8
_MOST = {"week": 53, "month": 12, "quarter": 4}


class Label(NamedTuple):
    text: str
    unit: str
    year: int | None = None
    number: int = 0


def parse(text: str) -> Label | None:
    plain = _MEASURE.sub("", unicodedata.normalize("NFKC", text).lower())
    plain = re.sub(
        "[一二三四五六七八九十]+", _in_digits, re.sub(r" ?([年月第周週]) ?", r"\1", plain)
    )
    for unit, form in _FORMS:
        if match := form.fullmatch(plain):
            found = match.groupdict()
            if name := found.get("name"):
                number = next(n for n, month in enumerate(MONTHS, 1) if re.fullmatch(month, name))
            else:
                number = int(found.get("number") or 0)
            year = int(found["year"]) if found.get("year") else None
            if year is not None and year < 100:
                year += 1900 if year >= 70 else 2000
            if year is None or (unit != UNNAMED and 1 <= number <= _MOST[unit]):
                return Label(plain if unit == DATE else text, unit, year, number)
    return None


def _in_digits(numeral: re.Match[str]) -> str:
    numerals = _NUMERALS.split()
    return str(numerals.index(numeral[0]) + 1) if numeral[0] in numerals else numeral[0]


def parse_all(texts: Sequence[str], are_weeks: bool = False) -> list[Label | None]:
    """Some forms take their meaning from the others: 202510 is a week beside 202552."""
    texts = _with_centuries(_with_last_zeros(texts))
    plain = [re.fullmatch(rf"{_YEAR}[ ./_-]?(\d\d?)", text) for text in texts]
    if are_weeks or any(match and 12 < int(match[2]) <= _MOST["week"] for match in plain):
        texts = [f"{m[1]}-W{m[2]}" if m else text for m, text in zip(plain, texts, strict=True)]
    ago = [re.fullmatch(r"(?i)([mwt])-(\d\d?)", text) for text in texts]
    longest = max((int(match[2]) for match in ago if match), default=0)
    return [
        parse(f"{match[1]}{longest + 1 - int(match[2])}" if match else text)
        for match, text in zip(ago, texts, strict=True)
    ]


def _with_last_zeros(texts: Sequence[str]) -> list[str]:
    """A spreadsheet takes 2025.10 for a number, and makes 2025.1 of it."""
    written = set(texts)
    are_padded = any(re.fullmatch(rf"{_YEAR}\.0\d", text) for text in written)

    def is_cut(text: str) -> bool:
        beside = {other[5:] for other in written if other[:5] == text[:5]}
        is_october = text[5:] == "1" and beside & {"9", "11"} and not beside & {"2", "10"}
        return are_padded or bool(is_october)

    cut = {text for text in written if re.fullmatch(rf"{_YEAR}\.\d", text) and is_cut(text)}
    return [text + "0" * (text in cut) for text in texts]


def _with_centuries(texts: Sequence[str]) -> Sequence[str]:
    """12/25 and 01/26 are months if they follow one another as such. Otherwise they may be days."""
    short = [re.fullmatch(r"(0?[1-9]|1[0-2])[./-](\d\d)", text) for text in texts]
    months = sorted({12 * int(match[2]) + int(match[1]) for match in short if match})
    if len(months) < 3 or months[-1] - months[0] >= len(months):
        return texts
    return [f"{m[1]}/20{m[2]}" if m else text for m, text in zip(short, texts, strict=True)]


def year_in(text: str) -> int | None:
    match = re.fullmatch(rf"(?i)(?:fy ?)?{_YEAR}年?", text)
    return int(match["year"]) if match else None


def numbered(
    labels: Sequence[Label], lines: Sequence[int], header: str, document: Document, table: Table
) -> tuple[Grain, list[int]]:
    """The period of each label. Those with no year run on from their neighbours."""
    first = labels[0]
    for label, line in zip(labels, lines, strict=True):
        if label.unit != first.unit:
            problem = f"{label.text!r} is not the same kind of period as {first.text!r}"
            raise InputError(problem, line=line, remedy="Write all periods in one way.")
    if first.unit == DATE:
        texts = pl.Series([label.text.upper() for label in labels])
        times = times_in(document, table, header, texts, pl.Series(lines))
        return _of_days(times.dt.date().cast(pl.Int64), header)
    if all(label.year for label in labels):
        return Grain(first.unit), [period_of(e.unit, e.year or 0, e.number) for e in labels]
    laps, counts = _unrolled([label.number for label in labels], first.unit)
    anchors = [label.year - lap for label, lap in zip(labels, laps, strict=True) if label.year]
    if not anchors or max(label.number for label in labels) > _MOST.get(first.unit, 0):
        return Grain(first.unit, is_dated=False), counts
    periods = zip(laps, labels, strict=True)
    return Grain(first.unit), [
        period_of(first.unit, anchors[0] + lap, e.number) for lap, e in periods
    ]


def _unrolled(numbers: Sequence[int], unit: str) -> tuple[list[int], list[int]]:
    """Each number's year from the earliest, as they begin again; and its count across years."""
    steps = np.diff(numbers)
    direction = -1 if (steps == -1).sum() > (steps == 1).sum() else 1
    laps, counts, passed = [0], [numbers[::direction][0]], 0
    for before, number in pairwise(numbers[::direction]):
        is_new_year = before - number > _MOST.get(unit, before) / 2
        passed += before * is_new_year
        laps.append(laps[-1] + is_new_year)
        counts.append(passed + number)
    return laps[::direction], counts[::direction]


def _of_days(days: pl.Series, header: str) -> tuple[Grain, list[int]]:
    """Dates that are one to a month or a week stand for these, and others for transactions."""

    def periods(unit: str, days: pl.Series) -> pl.Series:
        return pl.select(Grain(unit).containing(pl.lit(days))).to_series()

    distinct, unit = days.unique().sort(), "day"
    dates, months = distinct.cast(pl.Date), periods("month", distinct)
    is_monthly = dates.dt.day().n_unique() == 1 or (dates == dates.dt.month_end()).all()
    # A few transactions may well fall on one day of the week or of the month.
    is_plain = len(distinct) >= _TELLING or re.search("(?i)month|week|period|monat|[月周]", header)
    if is_monthly and (is_plain or (len(distinct) > 2 and (dates.dt.day() == 1).all())):
        unit = "quarter" if len(months) > 3 and (months.diff() == 3).all() else "month"
    elif is_plain and (distinct % 7).n_unique() == 1:
        unit = "week"
    return Grain(unit), periods(unit, days).to_list()
