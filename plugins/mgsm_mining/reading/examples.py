"""What to mine, and from what: the property's name, and its examples from a table or the graph."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

import polars as pl

import mgsm
from mgsm.namespaces import OWL, RDF, RDFS, SWRL, XSD
from mgsm.tables import Conventions, Role, read_table
from mgsm.terms import lexical_form, literal

_ROLES = (
    Role("subject", ("source", "from", "head", "主语", "主体", "头实体")),
    Role("object", ("target", "to", "tail", "value", "宾语", "客体", "尾实体")),
)
_SCHEMA = {"subject": pl.String, "object": pl.String, "line": pl.Int64}


@dataclass(frozen=True)
class Examples:
    pairs: pl.DataFrame
    """The terms ``subject`` and ``object``, and the ``line`` that they are on, if any."""
    notes: list[str] = field(default_factory=list)


def parse_property(kb: mgsm.KnowledgeBase, text: str) -> str:
    """The term of a property, which need not be in the knowledge base yet."""
    remedy = "Give its full IRI, or a name under a prefix that an added file declares."
    try:
        term = kb.names().parse(text)
    except mgsm.InputError as error:
        raise mgsm.InputError(error.problem, remedy=remedy) from None
    if not re.fullmatch(r"<.*>", term):
        raise mgsm.InputError(f"{text} cannot be a property", remedy=remedy)
    if any(term in namespace for namespace in (RDF, RDFS, OWL, SWRL)) and term != RDFS.label:
        raise mgsm.InputError(f"{text} cannot be mined", remedy="Name a property of your own.")
    return term


def read_examples(
    kb: mgsm.KnowledgeBase,
    path: str | os.PathLike[str],
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Examples:
    """The examples in a table. A name that is not in the knowledge base is an error."""
    table = read_table(path, _ROLES, columns or {}, Conventions(sheet=sheet))
    rows = table.rows.select(*_SCHEMA).rows()
    if not rows:
        raise mgsm.InputError("there are no examples in it", file=path)
    terms = _terms(kb, {cell for *cells, _ in rows for cell in cells if cell is not None})
    bad = [row for row in rows if not terms.keys() >= set(row[:2]) or terms[row[0]][0] == '"']
    if bad:
        error = _complaint(kb, bad[0][0], bad[0][1], terms)
        error.file, error.line = path, bad[0][2]
        if others := [str(line) for *_, line in bad[1:]]:
            error.remedy += (
                f" Look also at line {', '.join(others[:10])}{' …' * (len(others) > 10)}."
            )
        raise error
    pairs = [(terms[subject], terms[object], line) for subject, object, line in rows]
    return Examples(pl.DataFrame(pairs, _SCHEMA, orient="row"), list(table.notes))


def find_node(kb: mgsm.KnowledgeBase, text: str) -> str:
    """The term of a node or a value that is in the graph."""
    if not (terms := _terms(kb, {text})):
        raise _complaint(kb, text, text, terms)
    return terms[text]


def facts_as_examples(kb: mgsm.KnowledgeBase, property: str) -> Examples:
    """A property's stated facts or, if it has none, those that rules give it."""
    for stated in True, False:
        if (facts := kb.match(predicate=property, stated=stated)).height:
            return Examples(facts.select("subject", "object", line=pl.lit(None, pl.Int64)))
    raise mgsm.InputError(
        f"{kb.names()(property)} has no facts to learn from",
        remedy="Give some with --examples FILE, in the columns subject and object.",
    )


def _terms(kb: mgsm.KnowledgeBase, cells: set[str]) -> dict[str, str]:
    """The term of each cell that names something in the graph, as the graph spells it."""
    parse, named = kb.names().parse, {}
    for cell in cells:
        with suppress(mgsm.InputError):
            named[cell] = parse(cell)
    nodes = {term for term in named.values() if not term.startswith('"')}
    present = set(kb.match(subject=list(nodes), stated=True)["subject"])
    if missing := nodes - present:
        present |= set(kb.match(object=list(missing))["object"])
    terms = {cell: term for cell, term in named.items() if term in present}

    # A table does not say whether 35 is an integer, a decimal, a double or text.
    readings = {cell: _literals(cell, named.get(cell)) for cell in cells - terms.keys()}
    every_reading = [term for options in readings.values() for term in options]
    values = set(kb.match(object=every_reading)["object"]) if readings else set()
    by_value = {_value(term): term for term in values}
    for cell, options in readings.items():
        if found := [by_value[v] for v in map(_value, options) if v in by_value]:
            terms[cell] = found[0]
    return terms


def _literals(cell: str, parsed: str | None) -> list[str]:
    literals = [parsed] if parsed and parsed.startswith('"') else []
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", cell):
        literals += [literal(float(cell)), literal(Decimal(cell))]
    return [*literals, literal(cell)]


def _value(term: str) -> tuple[str | float, str]:
    """Equal for two spellings of one literal."""
    text, datatype = lexical_form(term), term.rpartition('"')[2].removeprefix("^^")
    with suppress(ValueError):
        if datatype in (XSD.double, XSD.decimal):
            return float(text), datatype
    return text, datatype


def _complaint(
    kb: mgsm.KnowledgeBase, subject: str | None, object: str | None, terms: Mapping[str, str]
) -> mgsm.InputError:
    if subject is None or object is None:
        role = "subject" if subject is None else "object"
        return mgsm.InputError(f"the {role} is missing", remedy="Fill it in, or drop the line.")
    cell = object if subject in terms and object not in terms else subject
    try:
        kb.names().parse(cell)
    except mgsm.InputError as error:
        return mgsm.InputError(f"unknown node {cell}: {error.problem}", remedy=error.remedy)
    return mgsm.InputError(
        f"unknown node {cell}: no fact in the knowledge base is about it",
        remedy="Correct the name, or add the file that has the node.",
    )
