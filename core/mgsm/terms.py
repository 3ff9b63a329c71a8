"""RDF terms as N-Triples text, one at a time or a column at a time.

A *frame of facts* has the text columns ``subject``, ``predicate`` and ``object``, and each cell is
a term: ``<urn:a>``, ``_:b``, ``"text"`` or ``"1.5"^^<…#double>``. The functions here make terms
from values and values from terms, so that a user's text always stays text.
"""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import BinaryIO
from urllib.parse import quote, unquote

import polars as pl
import pyoxigraph as ox

from mgsm.namespaces import MGSM, RDF, XSD

Triple = tuple[str, str, str]
Objects = Mapping[str, pl.Expr | str]
"""By predicate: a term, or an expression that gives one for each row."""
POSITIONS = ("subject", "predicate", "object")

# The escapes of canonical N-Triples, which Oxigraph writes too: equal text is one term.
_ESCAPES = {chr(code): f"\\u{code:04X}" for code in (*range(32), 0x7F, 0xFFFE, 0xFFFF)} | {
    "\b": r"\b",
    "\t": r"\t",
    "\n": r"\n",
    "\f": r"\f",
    "\r": r"\r",
    '"': r"\"",
    "\\": r"\\",
}


def frame(triples: Iterable[Triple]) -> pl.DataFrame:
    """A frame of facts from triples of terms."""
    return pl.DataFrame(list(triples), dict.fromkeys(POSITIONS, pl.String), orient="row")


def literal(value: str | bool | int | float | Decimal | date) -> str:
    """The literal of a Python value."""
    match value:
        case datetime():
            return f'"{value.isoformat()}"^^{XSD.dateTime}'
        case date():
            return f'"{value.isoformat()}"^^{XSD.date}'
        case Decimal():
            return f'"{value:f}"^^{XSD.decimal}'
        case int() if not isinstance(value, bool):
            return f'"{value}"^^{XSD.integer}'
        case _:
            return str(ox.Literal(value))


def lexical_form(term: str) -> str:
    """The text of a literal, the address of an IRI, or a blank node as it stands."""
    if term.startswith('"'):
        return str(json.loads(term[: term.rindex('"') + 1], strict=False))
    return term[1:-1] if term.startswith("<") else term


def part(number: str, scope: str | None = None) -> str:
    """The one ``mgsm:Part`` with this part number, whichever file or plugin names it."""
    names = [number] if scope is None else [scope, number]
    return f"<urn:mgsm:part:{':'.join(quote(name, safe='') for name in names)}>"


def about_part(part: str, number: str) -> list[Triple]:
    """The facts that every source states of a part that it names."""
    return [(part, RDF.type, MGSM.Part), (part, MGSM.partNumber, literal(number))]


def about_alias(alias: str, part: str) -> list[Triple]:
    """The facts by which a reader says that two numbers are one part."""
    links = [(alias, MGSM.aliasOf, part), (part, MGSM.alias, literal(part_number(alias)))]
    return [*about_part(part, part_number(part)), *(links if alias != part else ())]


def part_name(part: str) -> str:
    """What tells a part's term from all others: its scope and number, percent-encoded."""
    return lexical_form(part).removeprefix("urn:mgsm:part:")


def part_names(parts: pl.Expr) -> pl.Expr:
    """`part_name` of a column of parts."""
    return parts.str.strip_prefix("<urn:mgsm:part:").str.strip_suffix(">")


def part_number(part: str) -> str:
    """The number in a term that `part` made."""
    return unquote(part[:-1].rpartition(":")[2])


def source(name: str) -> str:
    """The graph of a source that is not a file."""
    return f"<urn:mgsm:source:{quote(name, safe=':')}>"


def run(name: str) -> str:
    """The graph of a plugin's run."""
    return source(f"run:{name}")


def texts(values: pl.Expr | str) -> pl.Expr:
    """String literals from a column of text."""
    values = pl.col(values) if isinstance(values, str) else values
    escaped = values.str.replace_many(list(_ESCAPES), list(_ESCAPES.values()))
    return pl.concat_str(pl.lit('"'), escaped, pl.lit('"'))


def typed(lexical_forms: pl.Expr, datatype: str) -> pl.Expr:
    """Literals of one datatype from a column of numbers, booleans or dates."""
    return pl.concat_str(pl.lit('"'), lexical_forms.cast(pl.String), pl.lit(f'"^^{datatype}'))


def doubles(values: pl.Expr | str) -> pl.Expr:
    return typed(pl.col(values) if isinstance(values, str) else values, XSD.double)


def facts(rows: pl.DataFrame, subject: pl.Expr, objects: Objects) -> Iterator[pl.LazyFrame]:
    """For each row and predicate a fact, unless a term is null. A text is one term for all rows."""
    for predicate, object in objects.items():
        value = pl.lit(object) if isinstance(object, str) else object
        named = rows.lazy().select(subject=subject, predicate=pl.lit(predicate), object=value)
        yield named.drop_nulls()


def lexical_forms(terms: pl.Expr) -> pl.Expr:
    """`lexical_form` of a column of terms."""
    quoted = terms.str.extract(r'^"(.*)"[^"]*$')
    return (
        pl.when(terms.str.starts_with('"'))
        .then(quoted.str.replace_many(list(_ESCAPES.values()), list(_ESCAPES)))
        .otherwise(terms.str.strip_prefix("<").str.strip_suffix(">"))
    )


def write_ntriples(rows: pl.DataFrame, file: BinaryIO) -> None:
    """A frame of facts as N-Triples, or as N-Quads if it has a ``graph`` column."""
    rows.write_csv(
        file, include_header=False, separator=" ", line_terminator=" .\n", quote_style="never"
    )


def as_ntriples(rows: pl.DataFrame) -> bytes:
    write_ntriples(rows, buffer := io.BytesIO())
    return buffer.getvalue()


def split_lines(lines: pl.LazyFrame) -> pl.LazyFrame:
    """A frame of facts from the column ``line``: N-Triples with single spaces and no comments."""
    terms = pl.col("line").str.strip_suffix(" .").str.splitn(" ", 3).struct.rename_fields(POSITIONS)
    plain_text = pl.col("object").str.strip_suffix(f"^^{XSD.string}")
    return lines.select(terms.struct.unnest()).with_columns(plain_text)
