"""Any table as facts, by a mapping: Turtle with ``{Header}`` where a row's cells go."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import quote

import polars as pl
import pyoxigraph as ox

from mgsm import terms
from mgsm.errors import InputError
from mgsm.files import decode
from mgsm.namespaces import MGSM, RDF, XSD
from mgsm.plugins.contributions import MAPPING_FILE_OPTION, MAPPING_OPTION, Document
from mgsm.tables import Role, table_of
from mgsm.tables.columns import Column
from mgsm.tables.roles import Kind
from mgsm.tables.times import read_times
from mgsm.terms import Triple
from mgsm.wording import some

_READ_AS: dict[str, Kind] = {
    "text": "text",
    "number": "number",
    "integer": "integer",
    "date": "time",
    "time": "time",
    "boolean": "text",
    "part": "identifier",
}
_TRUTH = dict.fromkeys(["true", "yes", "y", "1", "x", "ja", "wahr", "是"], True)
_TRUTH |= dict.fromkeys(["false", "no", "n", "0", "nein", "falsch", "否"], False)

_SLOT = r"\{[^{}\n]+\}"
# A slot in a text, an IRI or a name becomes part of it. Any other is a term of its own.
_TOKEN = re.compile(
    rf'(?P<comment>#[^\r\n]*)|"(?:{_SLOT}|\\.|[^"\\\n])*"|<(?:{_SLOT}|[^<>\s])*>'
    rf"|(?<![\w-])[\w-]*:(?:{_SLOT}|[\w.%-])*|(?P<alone>{_SLOT})"
)
_MARK, _ALONE = "SLOTxBEGIN{}xEND", "<urn:mgsm:slot:{}>"
_MARKS = re.compile(_MARK.format(r"(\d+)"))


@dataclass(frozen=True)
class Slot:
    header: str
    kind: str | None


@dataclass(frozen=True)
class Template:
    triples: list[Triple]
    slots: list[Slot]
    prefixes: dict[str, str]
    """Those that it declares."""


def parse(text: str, prefixes: Mapping[str, str]) -> Template:
    slots: list[Slot] = []

    def number(written: str) -> int:
        header, _, kind = written[1:-1].rpartition(":")
        is_typed = header and kind.strip() in _READ_AS
        if header and not is_typed and (near := get_close_matches(kind.strip(), _READ_AS, 1)):
            raise InputError(f"{written} has no known kind", remedy=f"Did you mean {near[0]}?")
        slots.append(
            Slot(header.strip(), kind.strip()) if is_typed else Slot(written[1:-1].strip(), None)
        )
        return len(slots) - 1

    def marked(token: re.Match[str]) -> str:
        if token["alone"]:
            return _ALONE.format(number(token[0]))
        return (
            ""
            if token["comment"]
            else re.sub(_SLOT, lambda s: _MARK.format(number(s[0])), token[0])
        )

    known = "".join(f"@prefix {prefix}: <{iri}> . " for prefix, iri in prefixes.items())
    parser = ox.parse(known + _TOKEN.sub(marked, text), ox.RdfFormat.TURTLE)
    try:
        triples = [(str(q.subject), str(q.predicate), str(q.object)) for q in parser]
    except SyntaxError as error:
        problem = re.sub(r"^Parser error .*?: ", "", error.msg)
        remedy = "A mapping is Turtle, with {Header} where a cell goes."
        raise InputError(problem, line=error.lineno, remedy=remedy) from None
    if not slots:
        raise InputError("the mapping names no column", remedy="Write {Header} where a cell goes.")
    alone = {_ALONE.format(n): slot for n, slot in enumerate(slots)}
    for subject, predicate, _ in triples:
        for slot in filter(None, map(alone.get, (subject, predicate))):
            if slot.kind != "part" or predicate in alone:
                raise InputError(
                    f"{{{slot.header}}} is a value, and can only be an object",
                    remedy=f"Make a name of it: ex:{{{slot.header}}} or {{{slot.header}:part}}.",
                )
    declared = {p: iri for p, iri in parser.prefixes.items() if prefixes.get(p) != iri}
    return Template(triples, slots, declared)


def options_for(file: Path, prefixes: Mapping[str, str]) -> dict[str, str]:
    """A table keeps the text of its mapping, so that it is read again when that changes."""
    try:
        parse(text := decode(file.expanduser().read_bytes()), prefixes)
    except OSError as error:
        raise InputError(str(error.strerror).lower(), file=file) from None
    except InputError as error:
        error.file = file
        raise
    return {MAPPING_OPTION: text, MAPPING_FILE_OPTION: str(file.expanduser().resolve())}


def read(document: Document) -> Iterator[pl.LazyFrame]:
    if MAPPING_OPTION not in document.options:
        raise InputError("a mapped table needs its mapping", remedy="Give it with --mapping.")
    template = parse(document.options[MAPPING_OPTION], document.prefixes)
    document.declared_prefixes.update(template.prefixes)
    columns: dict[Slot, pl.DataFrame] = {}
    # A column can have one role at a time, and 007 may be wanted both as a name and as a number.
    while wanted := {s.header: s for s in reversed(template.slots) if s not in columns}:
        # The column "line" is the reader's own, and a production line is a likely header.
        roles = {
            slot: Role(f"{h} " if h == "line" else h, kind=_READ_AS[slot.kind or "text"])
            for h, slot in reversed(wanted.items())
        }
        table = table_of(document, list(roles.values()))
        for slot, role in roles.items():
            cells = table.rows[role.name].alias("cell")
            cells = cells.dt.replace_time_zone("UTC") if role.name in table.offsets else cells
            columns[slot] = pl.DataFrame([table.rows["line"], cells])
    document.notes[:] = dict.fromkeys(document.notes)
    lines = columns[template.slots[0]].select("line")
    found = (lines.join(columns[s], "line", "left", maintain_order="left") for s in template.slots)
    scope = document.options.get("scope")
    yield from _facts(
        template, [each["cell"] for each in found], lines["line"], scope, document.notes
    )


def facts(template: Template, rows: pl.DataFrame, notes: list[str]) -> Iterator[pl.LazyFrame]:
    """Of a DataFrame."""
    for slot in template.slots:
        if slot.header not in rows.columns:
            raise InputError(
                f"there is no column {slot.header!r}", remedy=f"It has {rows.columns}."
            )
    lines = pl.int_range(1, rows.height + 1, eager=True)
    return _facts(template, [rows[slot.header] for slot in template.slots], lines, None, notes)


def _facts(
    template: Template,
    cells: list[pl.Series],
    lines: pl.Series,
    scope: str | None,
    notes: list[str],
) -> Iterator[pl.LazyFrame]:
    """A fact that needs an empty cell is left out. Each row has blank nodes of its own."""
    values = [_values(*pair, lines) for pair in zip(cells, template.slots, strict=True)]
    alone = {_ALONE.format(number): number for number in range(len(values))}

    def column(term: str) -> pl.Expr:
        if term.startswith("_:"):
            return pl.format("{}x{}", pl.lit(term), lines)
        if term in alone:
            return _literals(values[alone[term]], template.slots[alone[term]].kind, scope)
        pieces = _MARKS.split(term)
        spell = _in_iri if term.startswith("<") else _in_text
        return pl.concat_str(
            spell(values[int(piece)]) if place % 2 else pl.lit(piece)
            for place, piece in enumerate(pieces)
        )

    frame = lines.to_frame()
    for triple in template.triples:
        named = zip(terms.POSITIONS, map(column, triple), strict=True)
        yield frame.lazy().with_columns(**dict(named)).select(terms.POSITIONS).drop_nulls()
    for term, number in alone.items():
        if template.slots[number].kind == "part":
            about: terms.Objects = {
                RDF.type: MGSM.Part,
                MGSM.partNumber: terms.texts(pl.lit(values[number])),
            }
            yield from terms.facts(frame, column(term), about)
    is_blank = pl.any_horizontal(column(subject).is_null() for subject, _, _ in template.triples)
    if len(blank := frame.filter(is_blank).to_series()):
        notes.append(f"rows with an empty cell in a subject: {some(blank.cast(pl.String))}")


def _values(cells: pl.Series, slot: Slot, lines: pl.Series) -> pl.Series:
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().replace("", None)
    values, kind = cells, slot.kind
    if kind == "boolean" and cells.dtype != pl.Boolean:
        values = cells.cast(pl.String).str.to_lowercase().replace_strict(_TRUTH, default=None)
    elif kind in ("date", "time") and cells.dtype == pl.String:
        values = read_times(Column(slot.header, lines, cells, []), None)[0]
        values = values.dt.date() if kind == "date" else values
    elif kind in ("text", "part"):
        values = _as_text(cells)
    elif kind and not (kind == "time" and cells.dtype == pl.Datetime):
        dtypes = {"number": pl.Float64, "integer": pl.Int64, "date": pl.Date, "time": pl.Datetime}
        values = cells.cast((dtypes | {"boolean": pl.Boolean}).get(kind, pl.String), strict=False)
    is_lost = values.is_null() & cells.is_not_null()
    if kind == "integer" and cells.dtype.is_float():
        is_lost |= (values != cells).fill_null(False)
    for row in is_lost.arg_true().head(1):
        raise InputError(f"{cells[row]!r} in column {slot.header!r} is no {kind}", line=lines[row])
    return values


def _literals(values: pl.Series, kind: str | None, scope: str | None) -> pl.Expr:
    dtype = values.dtype
    if kind == "part":
        return _each(values, lambda number: terms.part(number, scope))
    if dtype.is_float():
        return terms.typed(_spelled(values).str.replace("inf", "INF"), XSD.double)
    datatypes = {pl.Boolean: XSD.boolean, pl.Date: XSD.date, pl.Datetime: XSD.dateTime}
    datatypes |= {pl.Decimal: XSD.decimal}
    datatype = XSD.integer if dtype.is_integer() else datatypes.get(dtype.base_type())
    return terms.typed(_spelled(values), datatype) if datatype else terms.texts(_spelled(values))


def _spelled(values: pl.Series) -> pl.Expr:
    if isinstance(values.dtype, pl.Datetime):
        return pl.lit(values.dt.to_string("%FT%T%.f" + "%:z" * bool(values.dtype.time_zone)))
    return pl.lit(values.cast(pl.String))


def _as_text(values: pl.Series) -> pl.Series:
    """pandas makes 1001.0 of the number 1001 as soon as its column has a gap."""
    texts = pl.select(_spelled(values)).to_series()
    return texts.str.strip_suffix(".0") if values.dtype.is_float() else texts


def _in_iri(values: pl.Series) -> pl.Expr:
    return _each(_as_text(values), lambda text: quote(text, safe=""))


def _in_text(values: pl.Series) -> pl.Expr:
    return terms.texts(_spelled(values)).str.slice(1).str.head(-1)


def _each(texts: pl.Series, spell: Callable[[str], str]) -> pl.Expr:
    spellings = {text: spell(text) for text in texts.drop_nulls().unique()}
    return pl.lit(texts.replace_strict(spellings, default=None, return_dtype=pl.String))
