"""Commands that ask: queries, reasoning, proofs and validation."""

from __future__ import annotations

import json
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mgsm.cli.options import with_knowledge_base
from mgsm.cli.reporting import fail, say, warn
from mgsm.cli.tables import (
    FORMATS,
    as_json,
    emit,
    format_of,
    is_for_reading,
    output_option,
    prints_table,
    show,
)
from mgsm.wording import counted

if TYPE_CHECKING:
    import polars as pl

    from mgsm.knowledge_base import KnowledgeBase
    from mgsm.sparql.results import Result

_QUERY_FORMATS = ("table", "csv", "tsv", "json", "xml", "turtle", "ntriples", "rdfxml", "jsonld")

# Exact numbers with more digits than a float has, and moments with a time zone.
_EXACT_ONLY_AS_TEXT = r'^"-?[\d.]{16,}".*#(?:integer|decimal)>$|[+-]\d\d:\d\d".*#dateTime>$'

_fact_arguments = click.argument("fact", nargs=3, metavar="SUBJECT PREDICATE OBJECT")
_format_option = click.option(
    "--format", type=click.Choice(["text", "csv", "json"]), help="[default: text]"
)
# So that the object may be a negative number.
_TAKES_TERMS = {"ignore_unknown_options": True}


@click.command()
@click.argument("query", metavar="TEXT|FILE|NAME", required=False)
@click.option(
    "--format", type=click.Choice(_QUERY_FORMATS), help="[default: table; turtle for a graph]"
)
@output_option
@with_knowledge_base
def query(kb: KnowledgeBase, query: str | None, format: str | None, output: Path | None) -> None:
    """Answer a SPARQL query. With none, list the named queries.

    Our prefixes, the W3C's and those of added files need no declaration. "-" reads standard input.
    """
    format = format_of(format, output, _QUERY_FORMATS)
    if query is None:
        return show(kb.named_queries(), format or "table", output)
    result = kb.query(sys.stdin.read() if query == "-" else query)
    for warning in result.warnings:
        warn(warning)
    format = format or ("turtle" if result.form == "triples" else "table")
    if format == "table" and result.form == "boolean":
        return emit(result.text.strip() + b"\n", output)
    if format in ("table", "xlsx"):
        return show(_readable(result), format, output)
    if format == "csv" and output:
        return show(result.texts(), format, output)
    data = result.serialize(format)
    return emit(data if data.endswith(b"\n") else data + b"\n", output)


def _readable(result: Result) -> pl.DataFrame:
    """A result with short names in place of IRIs, and text where a typed column would mislead."""
    import polars as pl

    from mgsm.terms import lexical_forms

    table = result.to_polars()
    for terms in result.terms:
        if terms.str.contains(_EXACT_ONLY_AS_TEXT).any():
            table = table.with_columns(
                terms.to_frame().select(lexical_forms(pl.first()).alias(terms.name))
            )
        if len(nodes := terms.filter(terms.str.starts_with("<")).unique()):
            short = terms.replace_strict(
                nodes, [result.names(node) for node in nodes], default=None
            )
            table = table.with_columns(pl.coalesce(short, terms.name))
    return table


@click.command()
@click.option(
    "--engine",
    type=click.Choice(["auto", "native", "pellet"]),
    default="auto",
    show_default=True,
    help="auto calls Pellet for what the native engine covers incompletely.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="When to stop Pellet.",
)
@prints_table
@with_knowledge_base
def reason(kb: KnowledgeBase, engine: str, time_limit: float) -> pl.DataFrame:
    """Derive everything anew, and show what each rule gave.

    Exits with 1 if the knowledge base is inconsistent.
    """
    import polars as pl

    # Unlike other commands, this one has to stop Java and remove its files on the way out.
    for interruption in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interruption, signal.default_int_handler)
    reasoning = kb.reason(engine, time_limit=time_limit)
    for warning in reasoning.warnings:
        warn(warning)
    if not is_for_reading():
        return reasoning.rules
    return _for_reading(reasoning.rules.filter((pl.col("kind") != "axiom") | (pl.col("facts") > 0)))


@click.command()
@prints_table
@with_knowledge_base
def rules(kb: KnowledgeBase) -> pl.DataFrame:
    """List the rules and axioms, with what each derived."""
    return _for_reading(kb.rules()) if is_for_reading() else kb.rules()


def _for_reading(rules: pl.DataFrame) -> pl.DataFrame:
    mined = ["confidence"] if rules["confidence"].count() else []
    return rules.select("facts", "seconds", *mined, "origin", "status", "rule")


@click.command(context_settings=_TAKES_TERMS)
@_fact_arguments
@_format_option
@output_option
@with_knowledge_base
def why(
    kb: KnowledgeBase, fact: tuple[str, str, str], format: str | None, output: Path | None
) -> None:
    """Prove a fact, down to its sources.

    Each term is a prefixed name, an IRI, FILE#NUMBER for a STEP entity, a number or '"text"'.
    The predicate may be "a".
    """
    proof = kb.why(*fact)
    _explain(str(proof), proof.rows(), format, output)


@click.command("why-not", context_settings=_TAKES_TERMS)
@_fact_arguments
@_format_option
@output_option
@with_knowledge_base
def why_not(
    kb: KnowledgeBase, fact: tuple[str, str, str], format: str | None, output: Path | None
) -> None:
    """Show how far each rule gets towards a fact.

    The terms are written as for `mgsm why`.
    """
    attempts = kb.why_not(*fact)
    text = "\n\n".join(map(str, attempts)) or "No source states it, and no rule could give it."
    _explain(text, [asdict(attempt) for attempt in attempts], format, output)


def _explain(
    text: str, rows: list[dict[str, Any]], format: str | None, output: Path | None
) -> None:
    import polars as pl

    match format_of(format, output, FORMATS):
        case None | "table" | "text":
            emit(f"{text}\n".encode(), output)
        case "json":
            emit(as_json(rows), output)
        case other:
            cells = [
                {k: json.dumps(v) if isinstance(v, list) else v for k, v in r.items()} for r in rows
            ]
            show(pl.DataFrame(cells, infer_schema_length=None), other, output)


@click.command()
@click.argument("shapes", nargs=-1, type=click.Path(path_type=Path))
@prints_table
@with_knowledge_base
def validate(kb: KnowledgeBase, shapes: tuple[Path, ...]) -> pl.DataFrame:
    """Check the graph against SHACL shapes.

    With no SHAPES, those of the plugins and of added files. Exits with 1 on a violation.
    """
    results = kb.validate(*shapes)
    violations = results.filter(severity="violation").height
    say(f"{counted(violations, 'violation')}, {counted(results.height - violations, 'warning')}.")
    if violations:
        fail()
    return results


COMMANDS = [query, reason, rules, why, why_not, validate]
