"""The SPARQL editor, its results and their downloads."""

import io

import polars as pl
from starlette.responses import Response

from mgsm.errors import QueryError
from mgsm.files import decode
from mgsm.knowledge_base import KnowledgeBase
from mgsm.namespaces import MGSM
from mgsm.sparql.locating import Verbatim
from mgsm.sparql.results import Result
from mgsm.tables.formulas import as_csv
from mgsm.web.workbench.asking import Ask
from mgsm.web.workbench.labels import Labels
from mgsm.web.workbench.rendering import render
from mgsm.writers.workbooks import write_workbook

_FIRST = "SELECT ?part ?name\nWHERE { ?part a mgsm:Part OPTIONAL { ?part rdfs:label ?name } }\n"
_SUFFIXES = {"turtle": "ttl", "ntriples": "nt"}


def query(kb: KnowledgeBase, ask: Ask) -> str:
    text = _text(kb, ask)
    page = {"ask": ask, "text": text or _FIRST, "named": kb.named_queries().rows()}
    try:
        result = kb.query(Verbatim(text)) if text else None
    except QueryError as error:
        return render("query", **page, error=error, result=None)
    if result is None:
        return render("query", **page, error=None, result=None)
    pager = ask.pager(len(result))
    rows = pl.DataFrame([_as_parts(kb, column) for column in result.terms[pager.rows]]).rows()
    return render(
        "query",
        **page,
        error=None,
        result=result,
        rows=rows,
        numeric=[dtype.is_numeric() for dtype in result.to_polars().dtypes],
        pager=pager,
        formats=_formats(result),
        labels=Labels(kb, (term for row in rows for term in row)),
    )


def download(kb: KnowledgeBase, ask: Ask) -> Response:
    result, format = kb.query(Verbatim(_text(kb, ask))), ask["format"]
    if format not in _formats(result):
        remedy = f"Choose from {', '.join(_formats(result))}."
        raise QueryError(f"this result cannot be downloaded as {format!r}", remedy=remedy)
    if format == "xlsx":
        write_workbook(result.to_polars(), workbook := io.BytesIO())
        content = workbook.getvalue()
    elif format == "csv":
        content = as_csv(result.texts(), include_bom=True)
    else:
        content = result.serialize(format)
    disposition = f'attachment; filename="result.{_SUFFIXES.get(format, format)}"'
    return Response(content, 200, {"Content-Disposition": disposition}, "application/octet-stream")


def _text(kb: KnowledgeBase, ask: Ask) -> str:
    if not ask["name"]:
        return ask["query"].replace("\r\n", "\n") if ask["query"].strip() else ""
    if not (file := kb.plugins.queries().get(ask["name"])):
        raise QueryError(f"no query is named {ask['name']!r}")
    return decode(file.read_bytes())


def _as_parts(kb: KnowledgeBase, column: pl.Series) -> pl.Series:
    """A column of nothing but part numbers leads to the parts."""
    if not column.str.starts_with('"').all():
        return column
    parts = kb.match(None, MGSM.partNumber, column.drop_nulls().to_list())
    is_one_each = parts.height == parts["object"].n_unique() == column.drop_nulls().n_unique()
    return column.replace(parts["object"], parts["subject"]) if is_one_each else column


def _formats(result: Result) -> list[str]:
    return ["csv", "xlsx", "json", *(_SUFFIXES if result.form == "triples" else ())]
