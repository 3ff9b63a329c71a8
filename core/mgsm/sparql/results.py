"""The answer to a query, as Python values, as a DataFrame and in the W3C formats."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import Any

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InputError, QueryError
from mgsm.namespaces import XSD
from mgsm.naming import Names
from mgsm.terms import lexical_form, lexical_forms, split_lines
from mgsm.writers.serialization import RDF_FORMATS, write_rdf

SOLUTION_FORMATS = {
    "csv": ox.QueryResultsFormat.CSV,
    "tsv": ox.QueryResultsFormat.TSV,
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
}

_PARSERS: dict[str, Callable[[str], object]] = {
    XSD.integer: int,
    XSD.decimal: Decimal,
    XSD.double: float,
    XSD.float: float,
    XSD.boolean: {"true": True, "false": False}.__getitem__,
    XSD.date: date.fromisoformat,
    XSD.dateTime: datetime.fromisoformat,
    XSD.time: time.fromisoformat,
}
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_NUMBERS = {XSD.integer, XSD.decimal, XSD.double, XSD.float}
# The TSV format writes these literals bare, as Turtle does.
_BARE = {
    r"^[+-]?\d+$": XSD.integer,
    r"^[+-]?\d*\.\d+$": XSD.decimal,
    r"^[+-]?[\d.]+[eE]": XSD.double,
    "^(true|false)$": XSD.boolean,
}


@dataclass(frozen=True)
class Result:
    """Solutions of a SELECT, the verdict of an ASK, or the triples of a CONSTRUCT or DESCRIBE.

    It iterates as rows, and is true if it has any, or if an ASK holds.
    """

    form: str
    """``solutions``, ``boolean`` or ``triples``."""
    text: bytes = field(repr=False)
    """As Oxigraph wrote it: TSV, or N-Triples."""
    names: Names = field(repr=False)
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        found: ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples,
        names: Names,
        order: Sequence[str],
    ) -> "Result":
        if isinstance(found, ox.QueryTriples):
            return cls("triples", found.serialize(format=ox.RdfFormat.N_TRIPLES) or b"", names)
        text = found.serialize(format=ox.QueryResultsFormat.TSV) or b""
        if isinstance(found, ox.QueryBoolean):
            return cls("boolean", text, names)
        if order and (cells := _cells(text)).width > 1:
            text = _tsv(cells.select(name for name in order if name in cells.columns))
        return cls("solutions", text, names)

    @cached_property
    def terms(self) -> pl.DataFrame:
        """A column of N-Triples terms for each variable. Null is unbound."""
        if self.form == "boolean":
            return pl.DataFrame({"boolean": [f'"{self.text.decode().strip()}"^^{XSD.boolean}']})
        if self.form == "triples":
            return (
                split_lines(pl.read_lines(self.text).lazy()).unique(maintain_order=True).collect()
            )
        cells = _cells(self.text)
        return (
            cells.select(_full_term(pl.col(name)).alias(name[1:]) for name in cells.columns)
            if cells.width
            else cells
        )

    def rows(self) -> list[dict[str, Any]]:
        """Each row by variable: numbers, booleans and dates as such, and the rest as text."""
        return [
            {name: term and value(term) for name, term in row.items()}
            for row in self.terms.iter_rows(named=True)
        ]

    def to_polars(self) -> pl.DataFrame:
        """A column of only numbers, booleans or dates has that type. Others are text."""
        return pl.DataFrame([_typed(column) for column in self.terms])

    def texts(self) -> pl.DataFrame:
        """Each value as the W3C's CSV spells it."""
        return self.terms.select(
            lexical_forms(pl.col(name)).alias(name) for name in self.terms.columns
        )

    def serialize(self, format: str) -> bytes:
        """Solutions as ``csv``, ``tsv``, ``json`` or ``xml``; triples also in an RDF syntax."""
        if format in SOLUTION_FORMATS:
            text = _tsv(self.terms.rename("?{}".format)) if self.form == "triples" else self.text
            parsed = ox.parse_query_results(text, ox.QueryResultsFormat.TSV)
            written = parsed.serialize(format=SOLUTION_FORMATS[format]) or b""
            return _faithful_xml(written) if format == "xml" else written
        if self.form != "triples" or format not in RDF_FORMATS:
            fitting = [*SOLUTION_FORMATS, *(RDF_FORMATS if self.form == "triples" else ())]
            raise QueryError(
                f"this result cannot be written as {format}",
                remedy=f"Choose from {', '.join(fitting)}.",
            )
        write_rdf([self.terms], format, self.names.prefixes, buffer := io.BytesIO())
        return _faithful_xml(buffer.getvalue()) if format == "rdfxml" else buffer.getvalue()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows())

    def _repr_html_(self) -> str:
        """In a notebook: the first rows, with short names."""
        from mgsm.sparql.notebooks import as_html

        return as_html(self)

    def __len__(self) -> int:
        return self.terms.height

    def __bool__(self) -> bool:
        return self.text.strip() == b"true" if self.form == "boolean" else len(self) > 0


def _faithful_xml(written: bytes) -> bytes:
    """Oxigraph writes control characters as they are. A parser then fails, or drops a return."""
    if _NOT_IN_XML.search(written):
        problem = "XML cannot hold a control character that is in this result"
        raise InputError(problem, remedy="Choose json, csv or tsv.")
    return written.replace(b"\r", b"&#13;")


def _cells(tsv: bytes) -> pl.DataFrame:
    header, _, body = tsv.partition(b"\n")
    lines = pl.read_lines(body).to_series() if body else pl.Series(dtype=pl.String)
    if not (columns := header.decode().split()):
        return pl.DataFrame(height=len(lines))
    return lines.str.splitn("\t", len(columns)).struct.rename_fields(columns).struct.unnest()


def _tsv(cells: pl.DataFrame) -> bytes:
    return cells.write_csv(separator="\t", quote_style="never").encode()


def value(term: str) -> object:
    """The Python value of a term. A literal that Python has no exact value for stays text."""
    text = lexical_form(term)
    try:
        return _PARSERS[term.rpartition('"^^')[2]](text) if term.startswith('"') else text
    except (LookupError, ValueError, ArithmeticError):
        return text


def _full_term(cell: pl.Expr) -> pl.Expr:
    datatype = pl.coalesce(
        pl.when(cell.str.contains(bare)).then(pl.lit(name)) for bare, name in _BARE.items()
    )
    return pl.when(cell != "").then(pl.coalesce('"' + cell + '"^^' + datatype, cell))


def _typed(terms: pl.Series) -> pl.Series:
    text = (
        terms.to_frame("term").select(lexical_forms(pl.col("term")).alias(terms.name)).to_series()
    )
    datatypes = set(terms.drop_nulls().str.extract(r'"\^\^(<[^"]*>)$').unique())
    typed = text
    if datatypes == {XSD.integer}:
        typed = text.cast(pl.Int64, strict=False)
    elif datatypes and datatypes <= _NUMBERS:
        typed = text.cast(pl.Float64, strict=False)
    elif datatypes == {XSD.boolean}:
        typed = text.replace_strict({"true": True, "false": False}, default=None)
    elif datatypes == {XSD.date}:
        typed = text.str.to_date("%F", strict=False)
    elif datatypes == {XSD.dateTime}:
        zone = "%#z" if text.str.contains(r"(Z|[+-]\d\d:\d\d)$").any() else ""
        typed = text.str.to_datetime(f"%FT%T%.f{zone}", strict=False)
    return typed if typed.null_count() == text.null_count() else text
