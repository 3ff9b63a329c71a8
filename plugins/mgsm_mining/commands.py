"""``mgsm mine`` and ``mgsm mined``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

import mgsm.cli
import mgsm_mining
from mgsm_mining.paper.schedules import SCHEDULES
from mgsm_mining.settings import DEFAULT_METHOD, DEFAULT_THRESHOLD, METHODS

if TYPE_CHECKING:
    import polars as pl

_using_option = click.option(
    "--using", metavar="PREFIX", multiple=True, help="Use only terms under this prefix. Repeatable."
)


@click.command()
@click.argument("property", required=False)
@click.option(
    "--examples",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A table with the columns subject and object, and every object of each subject in it.",
)
@_using_option
@click.option("--method", type=click.Choice(METHODS), help=f"[default: {DEFAULT_METHOD}]")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=DEFAULT_THRESHOLD,
    show_default=True,
    help="The confidence under which a rule is only a proposal.",
)
@mgsm.cli.seed_option
@mgsm.cli.column_option
@mgsm.cli.sheet_option
@click.option("--from", "start", metavar="NODE", help="Let the paper's DQN walk from this node…")
@click.option("--to", "target", metavar="NODE", help="…to this node or value, for one rule.")
@click.option(
    "--schedule",
    type=click.Choice(list(SCHEDULES)),
    help="With --from: how exploration falls.  [default: linear]",
)
@click.option("--episodes", type=click.IntRange(1), help="With --from: how long to train.")
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def mine(kb: mgsm.KnowledgeBase, **options: Any) -> pl.DataFrame:
    """Find SWRL rules for PROPERTY, from examples or from the facts that it has.

    PROPERTY is an IRI or a prefixed name, and may be new. Its rules take the place of those that
    were mined for it before. `mgsm mined` lists, accepts, rejects and exports them.

    With --from and --to, the path between two nodes becomes one more rule for PROPERTY.
    """
    from mgsm_mining.review import rule_table

    given = {name: value for name, value in options.items() if value is not None}
    if given.keys() & {"start", "target", "schedule", "episodes"}:
        if not given.keys() >= {"start", "target"} or "method" in given:
            raise click.UsageError("A walk needs both --from and --to, and takes no --method.")
        mined = mgsm_mining.mine_path(kb, **given)
    elif "property" in given:
        mined = mgsm_mining.mine(kb, **given)
    else:
        raise click.UsageError("Give a PROPERTY, or --from and --to.")
    mgsm.cli.warn(*mined.notes)
    if mined.report:
        mgsm.cli.tell(mined.report)
    if proposals := [rule.name for rule in mined.rules if rule.status() == "proposed"]:
        mgsm.cli.warn(f"a proposal infers nothing until: mgsm mined accept {' '.join(proposals)}")
    return _for_output(rule_table(kb, mined.rules))


@click.group()
def mined() -> None:
    """The rules that have been mined. A NAME is a rule's, or a property's for all its rules."""


@mined.command("list")
@click.argument("names", nargs=-1)
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def list_rules(kb: mgsm.KnowledgeBase, names: tuple[str, ...]) -> pl.DataFrame:
    """List mined rules, with their status, support and confidence."""
    return _for_output(mgsm_mining.list_rules(kb, *names))


@mined.command()
@click.argument("names", nargs=-1, required=True)
@mgsm.cli.with_knowledge_base
def accept(kb: mgsm.KnowledgeBase, names: tuple[str, ...]) -> None:
    """Make rules active, whatever their confidence."""
    mgsm.cli.tell(mgsm_mining.accept(kb, *names))


@mined.command()
@click.argument("names", nargs=-1, required=True)
@mgsm.cli.with_knowledge_base
def reject(kb: mgsm.KnowledgeBase, names: tuple[str, ...]) -> None:
    """Withdraw rules, and all that they inferred."""
    mgsm.cli.tell(mgsm_mining.reject(kb, *names))


@mined.command()
@click.argument("names", nargs=-1)
@click.option(
    "-o",
    "--output",
    type=click.File("w", "utf-8", atomic=True),
    default="-",
    help="Write to a file.",
)
@mgsm.cli.with_knowledge_base
def export(kb: mgsm.KnowledgeBase, names: tuple[str, ...], output: TextIO) -> None:
    """Write mined rules as a .swrl file, which `mgsm add` reads."""
    text = mgsm_mining.export_rules(kb, *names)
    output.write(text)


@click.command()
@click.argument("property")
@click.option("--subject", metavar="NODE", help="Only links from this node.")
@click.option("--object", metavar="NODE", help="Only links to this node.")
@click.option(
    "--top", type=click.IntRange(1), default=20, show_default=True, help="How many links to list."
)
@_using_option
@mgsm.cli.seed_option
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def suggest(kb: mgsm.KnowledgeBase, property: str, **options: Any) -> pl.DataFrame:
    """Rank the links that PROPERTY may lack, each with a rule as its reason.

    The rules are learned from the facts that PROPERTY has. Nothing is added to the knowledge base.
    """
    import polars as pl

    links = mgsm_mining.suggest(kb, property, **options)
    if links.is_empty():
        mgsm.cli.warn(f"nothing to suggest: no rule that fits {property} gives such a new link")
    if mgsm.cli.is_for_reading():
        return links.with_columns(pl.col("score", "confidence").round(3))
    return links


def _for_output(rules: pl.DataFrame) -> pl.DataFrame:
    """A rule's text ends in its property, and needs all the room that a terminal has."""
    return rules.drop("property", "answers") if mgsm.cli.is_for_reading() else rules
