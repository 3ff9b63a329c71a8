"""``mgsm suggest``."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import mgsm.cli

if TYPE_CHECKING:
    import polars as pl


@click.command()
@click.argument("property")
@click.option("--subject", metavar="NODE", help="Only links from this node.")
@click.option("--object", metavar="NODE", help="Only links to this node.")
@click.option(
    "--top", type=click.IntRange(1), default=20, show_default=True, help="How many links to list."
)
@click.option(
    "--using", metavar="PREFIX", multiple=True, help="Use only terms under this prefix. Repeatable."
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def suggest(kb: mgsm.KnowledgeBase, property: str, **options: Any) -> pl.DataFrame:
    """Rank the links that PROPERTY may lack, each with a rule as its reason.

    The rules are learned from the facts that PROPERTY has. Nothing is added to the knowledge base.
    """
    import polars as pl

    from mgsm_mining.suggestions import suggesting

    links = suggesting.suggest(kb, property, **options)
    if links.is_empty():
        mgsm.cli.warn(f"nothing to suggest: no rule that fits {property} gives such a new link")
    if mgsm.cli.is_for_reading():
        return links.with_columns(pl.col("score", "confidence").round(3))
    return links
