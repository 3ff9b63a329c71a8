"""``mgsm pmi``."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mgsm.cli
import mgsm_step
from mgsm.wording import counted, some
from mgsm_step.wording import GRAPHICAL_PMI_ONLY, NO_PMI

if TYPE_CHECKING:
    import polars as pl

    from mgsm_step.pmi.callouts import Unit

_FILE = click.Path(dir_okay=False, path_type=Path)
_files = click.argument("files", nargs=-1, type=click.Path(path_type=Path))


def _unit(default: Unit) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--unit",
        type=click.Choice(["mm", "in", "drawing"]),
        default=default,
        show_default=True,
        help="Of lengths. With drawing, inches where the file has them.",
    )


@click.group()
def pmi() -> None:
    """Dimensions, tolerances and datums of STEP models."""


@pmi.command("list")
@_files
@click.option(
    "--all",
    "all_kinds",
    is_flag=True,
    help="Also list datum targets, notes, surface textures, materials and densities.",
)
@_unit("mm")
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def list_items(
    kb: mgsm.KnowledgeBase, files: tuple[Path, ...], all_kinds: bool, unit: Unit
) -> pl.DataFrame:
    """List the PMI of FILES, which are added first, or of the whole knowledge base.

    Faces and other geometry go by their entity numbers. The table shortens long lists of them,
    and CSV and JSON give them whole.
    """
    if not files:
        for note in (GRAPHICAL_PMI_ONLY, NO_PMI):
            if labels := [source.label for source in kb.sources() if note in source.notes]:
                mgsm.cli.warn(f"{some(labels)}: {note}")
    table = mgsm_step.list_pmi(kb, _added(kb, files), all_kinds=all_kinds, unit=unit)
    return _shown(table, without=["fit", "modifiers", "text"])


@pmi.command()
@click.argument("files", metavar="[OLD NEW]", nargs=-1, type=_FILE)
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def diff(kb: mgsm.KnowledgeBase, files: tuple[Path, ...]) -> pl.DataFrame:
    """Show what changed from OLD to NEW: characteristics, features and components.

    The files are added first. Without any, each part's current revision is compared with the one
    before it. Lengths are in millimetres.
    """
    if len(files) not in (0, 2):
        raise click.UsageError("give two files, OLD and NEW, or none.")
    _add_all(kb, files)
    found = mgsm_step.diff(kb, *files)
    mgsm.cli.warn(*found.notes)
    click.echo(f"{counted(found.table.height, 'change')}.", err=True)
    is_one_part = bool(files) and found.table["part"].n_unique() <= 1
    return _shown(found.table, without=["affects", "part"] if is_one_part else ["affects"])


@pmi.command()
@_files
@click.option("--since", type=_FILE, help="The earlier revision, if it has another part number.")
@_unit("drawing")
@click.option("--format", type=click.Choice(["table", "csv", "json"]), help="[default: table]")
@click.option("-o", "--output", type=_FILE, help="Write to a file. An .xlsx file gets the forms.")
@mgsm.cli.with_knowledge_base
def report(
    kb: mgsm.KnowledgeBase,
    files: tuple[Path, ...],
    since: Path | None,
    unit: Unit,
    format: str | None,
    output: Path | None,
) -> None:
    """List the characteristics of FILES, or of every current revision, for AS9102 Form 3.

    Each keeps the number that it had in the part's earlier revisions.
    """
    is_workbook, inputs = mgsm.cli.table_format() == "xlsx", [*files, *filter(None, [since])]
    if output and output.resolve() in [file.resolve() for file in inputs]:
        raise click.UsageError(f"{output} is an input, and would be overwritten.")
    _add_all(kb, [since] if since else [])
    found = mgsm_step.report(kb, _added(kb, files), since=since, unit=unit)
    mgsm.cli.warn(*found.notes)
    if output and is_workbook:
        found.write(output)
    else:
        table = _shown(found.table, without=["kind", "nominal"])
        mgsm.cli.prints_table(lambda: table)(format=format, output=output)


@pmi.command()
@_files
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def check(kb: mgsm.KnowledgeBase, files: tuple[Path, ...]) -> pl.DataFrame:
    """Run the design checks on FILES, or on every STEP file. Exits with 1 on a violation.

    `mgsm validate` runs them too.
    """
    findings = mgsm_step.check(kb, _added(kb, files))
    violations = findings.filter(severity="violation").height
    warnings = findings.height - violations
    click.echo(f"{counted(violations, 'violation')}, {counted(warnings, 'warning')}.", err=True)
    if violations:
        mgsm.cli.fail()
    return findings


def _added(kb: mgsm.KnowledgeBase, files: Sequence[Path]) -> list[str] | None:
    """Those that could be added, or None for the whole graph."""
    return [source.name for source in mgsm.cli.add_files(kb, files)] if files else None


def _add_all(kb: mgsm.KnowledgeBase, files: Sequence[Path]) -> None:
    """If one is bad the command stops, since an older copy of it may still be in the graph."""
    if files:
        mgsm.cli.tell(kb.add(*files))


def _shown(table: pl.DataFrame, without: list[str]) -> pl.DataFrame:
    if not mgsm.cli.is_for_reading():
        return table
    from mgsm_step.terminal import narrowed

    return narrowed(table.drop(without, strict=False))
