"""Values of one kind: decoded from terms, converted to other kinds, and spelled again.

A *kind* is the local name of an XSD datatype in `SPELLINGS`, or one of four that keep their terms:
``node``, ``langString``, ``other`` (unknown datatypes and ill-typed literals) and ``oversized``
(well-typed, but beyond the column type).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from mgsm.literals import INTEGER_RANGES, as_literals
from mgsm.namespaces import PREFIXES, XSD, abbreviate
from mgsm.rules.builtins import timeline
from mgsm.rules.builtins.exact import DECIMAL, as_integers, beyond, constant, only, whole
from mgsm.rules.builtins.spelling import DURATIONS, SPELLINGS, STRINGS
from mgsm.terms import lexical_forms, texts

# In the order of promotion.
NUMBERS: dict[str, pl.DataType] = {
    "integer": pl.Int64(),
    "decimal": DECIMAL,
    "float": pl.Float32(),
    "double": pl.Float64(),
}
TEXTS = (*STRINGS, "anyURI")
KINDS = {XSD[name]: name for name in SPELLINGS} | {XSD[name]: "integer" for name in INTEGER_RANGES}


@dataclass(frozen=True, slots=True)
class Values:
    """A typed series and its kind. In the result of a built-in, null marks a row that has none."""

    kind: str
    series: pl.Series

    def to(self, kind: str) -> pl.Series | None:
        """The values as another kind, null where one has no such form; None if none can have.

        Every literal is a ``string``, by its lexical form. A ``number`` is any finite number, as a
        decimal.
        """
        series = self.series
        match self.kind, kind:
            case same, _ if same == kind:
                return series
            case "node", _:
                return None
            case _, "string":
                spelling = SPELLINGS.get(self.kind)
                return spelling.write(series) if spelling else _select(lexical_forms, series)
            case "decimal", "integer":
                return as_integers(only(series, whole(series)))
            case (("integer" | "decimal"), "number") | ("integer", "decimal"):
                return series.cast(DECIMAL)
            case (("float" | "double"), "number"):
                return only(series, series.is_finite()).cast(pl.String).cast(DECIMAL)
            case (("integer" | "decimal" | "float"), ("float" | "double")):
                return series.cast(NUMBERS[kind])
            case source, _ if source in DURATIONS and kind in DURATIONS:
                return self._to_duration(kind)
        return None

    def to_terms(self) -> pl.Series:
        """The values as canonical terms."""
        if self.kind not in SPELLINGS:
            return self.series
        if self.kind not in TEXTS:
            return as_literals(SPELLINGS[self.kind].write(self.series), XSD[self.kind])
        quoted = _select(texts, self.series)
        return quoted if self.kind == "string" else quoted + f"^^{XSD[self.kind]}"

    def refuse_oversized(self) -> None:
        """Raises if these are values that a built-in cannot compute with."""
        if self.kind == "oversized":
            term = self.series[0]
            limit = SPELLINGS[KINDS[datatype_of(term)]].limit
            raise beyond(limit, abbreviate(term, PREFIXES))

    def _to_duration(self, kind: str) -> pl.Series:
        if self.kind == "duration":
            months, seconds = timeline.fields(self.series)
        elif self.kind == "yearMonthDuration":
            months, seconds = self.series, constant(0, self.series).cast(DECIMAL)
        else:
            months, seconds = constant(0, self.series).cast(pl.Int64), self.series
        if kind == "duration":
            return timeline.durations(months, seconds)
        return (
            only(seconds, months == 0) if kind == "dayTimeDuration" else only(months, seconds == 0)
        )


def convert(arguments: Sequence[Values], kinds: Sequence[str]) -> list[pl.Series] | None:
    """The arguments as these kinds and of one length, or None if one does not fit."""
    height = max(len(argument.series) for argument in arguments)
    converted = []
    for argument, kind in zip(arguments, kinds, strict=True):
        if (series := argument.to(kind)) is None:
            return None
        converted.append(broadcast(series, height))
    return converted


def broadcast(series: pl.Series, height: int) -> pl.Series:
    """The series, repeated if it is a constant."""
    return series if len(series) == height else series.new_from_index(0, height)


def promoted(arguments: Sequence[Values]) -> tuple[str, list[pl.Series]] | None:
    """Numbers in the kind to which XSD promotes them all, or None if one is not a number."""
    kinds = {argument.kind for argument in arguments}
    if not kinds <= NUMBERS.keys():
        return None
    kind = next(kind for kind in reversed(NUMBERS) if kind in kinds)
    return kind, convert(arguments, [kind] * len(arguments)) or []


def datatype_of(term: str) -> str:
    """The datatype that a typed literal spells out."""
    return term.rpartition("^^")[2]


def decode(terms: pl.Series) -> Iterator[tuple[pl.Series, Values]]:
    """Canonical terms by kind, each with the rows that it came from."""
    rows = pl.int_range(len(terms), dtype=pl.UInt32, eager=True)
    # A column seldom holds more than one kind, so peel off whichever its first term has.
    while len(terms):
        kind, suffix, alike = _like_the_first(terms)
        yield from _read(kind, suffix, terms.filter(alike), rows.filter(alike))
        terms, rows = terms.filter(~alike), rows.filter(~alike)


def _like_the_first(terms: pl.Series) -> tuple[str, str, pl.Series]:
    first: str = terms[0]
    if not first.startswith('"'):
        return "node", "", ~terms.str.starts_with('"')
    suffix = first[first.rindex('"') :]
    kind = {'"': "string", '"@': "langString"}.get(suffix[:2]) or KINDS.get(suffix[3:], "other")
    return kind, suffix, terms.str.ends_with(suffix)


def _read(
    kind: str, suffix: str, terms: pl.Series, rows: pl.Series
) -> Iterator[tuple[pl.Series, Values]]:
    if kind not in SPELLINGS:
        yield rows, Values(kind, terms)
        return
    spelling = SPELLINGS[kind]
    text = _select(lambda term: term.str.strip_suffix(suffix).str.strip_prefix('"'), terms)
    if kind in TEXTS and text.str.contains("\\", literal=True).any():
        text = _select(lexical_forms, terms)
    series = spelling.read(text)
    if not series.has_nulls():
        yield rows, Values(kind, series)
        return
    read = series.is_not_null()
    oversized = ~read & text.str.contains(spelling.well_formed) & bool(spelling.limit)
    for name, source, chosen in (
        (kind, series, read),
        ("oversized", terms, oversized),
        ("other", terms, ~read & ~oversized),
    ):
        if chosen.any():
            yield rows.filter(chosen), Values(name, source.filter(chosen))


def _select(expression: Callable[[pl.Expr], pl.Expr], series: pl.Series) -> pl.Series:
    return series.to_frame("value").select(expression(pl.col("value"))).to_series()
