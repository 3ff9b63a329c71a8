"""``mgsm status``."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mgsm.cli.options import with_knowledge_base
from mgsm.cli.reporting import warn
from mgsm.cli.tables import is_for_reading, prints_table
from mgsm.wording import some

if TYPE_CHECKING:
    import polars as pl

    from mgsm.knowledge_base import KnowledgeBase

_PARTS_SHOWN = 30
_RUNS_SHOWN = 3


@click.command()
@click.option("--parts", "only_parts", is_flag=True, help="List every part, and no sources.")
@prints_table
@with_knowledge_base
def status(kb: KnowledgeBase, only_parts: bool) -> pl.DataFrame | list[pl.DataFrame]:
    """List the sources, and which parts have CAD, orders, demand and packaging.

    As CSV, JSON or a workbook it gives one table: the sources or, with --parts, the parts.
    """
    parts = kb.parts()
    alike = parts.filter(parts["near_misses"].list.len() > 0).select("part", "near_misses")
    if groups := sorted({" / ".join(sorted([part, *others])) for part, others in alike.rows()}):
        warn(
            f"numbers that look alike are kept apart: {some(groups)}. "
            "To join them, add a table with the columns alias and part."
        )
    if not is_for_reading():
        return parts if only_parts else kb.status()
    if only_parts:
        return _parts(parts)
    tables = [_sources(kb.status())]
    if parts.height > _PARTS_SHOWN:
        tables.append(_tally(parts))
    return [*tables, _parts(parts)] if 0 < parts.height <= _PARTS_SHOWN else tables


def _sources(table: pl.DataFrame) -> pl.DataFrame:
    """Paths from here, and one row for all the runs of a predictor that has many."""
    import polars as pl

    source = pl.col("source")
    family = source.str.extract("^(run:[^:]+):")
    count = pl.len().over(family, "kind", "notes")
    name = pl.when(family.is_not_null(), count > _RUNS_SHOWN).then(
        pl.format("{} ({} runs)", family, count)
    )
    nearby = name.otherwise(source.str.strip_prefix(f"{Path.cwd()}{os.sep}"))
    added = pl.col("added").max().str.head(16).str.replace("T", " ") + " UTC"
    rows = table.group_by(nearby.alias("source"), "kind", "notes", maintain_order=True)
    facts = pl.when(pl.col("facts").count() > 0).then(pl.col("facts").sum())
    return rows.agg(facts, added).select("source", "kind", "facts", "added", "notes")


def _parts(parts: pl.DataFrame) -> pl.DataFrame:
    import polars.selectors as cs

    lists = cs.list().list.join(", ").replace("", None)
    parts = parts.with_columns(_marks(), lists)
    optional = ("scope", "aliases", "near_misses")
    return parts.drop(name for name in optional if not parts[name].count())


def _tally(parts: pl.DataFrame) -> pl.DataFrame:
    """A row for each combination of aspects."""
    import polars as pl
    import polars.selectors as cs

    groups = parts.group_by(cs.boolean()).agg(parts=pl.len(), such_as=pl.col("part").head(3))
    return (
        groups.sort(pl.sum_horizontal(cs.boolean()), "parts", cs.boolean(), descending=True)
        .with_columns(_marks(), pl.col("such_as").list.join(", "))
        .rename({"such_as": "such as (all: status --parts)"})
    )


def _marks() -> pl.Expr:
    import polars.selectors as cs

    return cs.boolean().replace_strict({True: "yes", False: "–"})
