"""``mgsm pack`` and ``mgsm containers``."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import mgsm.cli
import mgsm_packing
from mgsm_packing.namespaces import PLUGIN
from mgsm_packing.settings import POSES

if TYPE_CHECKING:
    import polars as pl

    from mgsm_packing.geometry import Sides

Command = TypeVar("Command", bound=Callable[..., Any])


def _sides(_: click.Context, __: click.Parameter, text: str | None) -> Sides | None:
    from mgsm_packing.catalogue import parse_sides

    try:
        return None if text is None else parse_sides(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _length(name: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, type=click.FloatRange(0, 10_000), default=0, metavar="MM", help=help)


@click.command()
@click.option("--container", metavar="NAME", help="[default: the best in `mgsm containers`]")
@click.option("--inner", metavar="LxWxH", callback=_sides, help="Or a box's inside, in mm.")
@click.option("--max-load", type=float, metavar="KG", help="In place of the container's own.")
@_length("--clearance", "The least distance between parts.")
@_length("--wall-clearance", "The least distance to the walls, the floor and the top.")
@_length("--layer-pad", "Pack in flat layers, with pads of this thickness.")
@click.option(
    "--poses",
    type=click.Choice(POSES),
    default=POSES[0],
    show_default=True,
    help="stable: as a part rests on its own. upright: its file's Z stays up.",
)
@click.option(
    "--layouts",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each part's picture, and a GLB in loading order, into this folder.",
)
@mgsm.cli.seed_option
@mgsm.cli.prints_table
@mgsm.cli.unit_option
@mgsm.cli.adds_its_files(PLUGIN, independent=["mesh", "step"])
def pack(
    kb: mgsm.KnowledgeBase, files: tuple[Path, ...], layouts: Path | None, seed: int, **options: Any
) -> pl.DataFrame:
    """Give each part its container, the pieces in it and the cubic metres per piece.

    It adds its FILES first: meshes (STL, OBJ, 3MF, PLY, DAE), STEP files, and tables of weights
    and annual quantities, of containers and of past packagings. Without files it packs every part
    of the knowledge base that has a shape.
    """
    request = mgsm_packing.Request(**options)
    plan = mgsm_packing.plan(kb, files, request, seed=seed)
    mgsm.cli.warn(*plan.notes)
    for failure in plan.failures:
        mgsm.cli.fail(failure)
    if layouts:
        plan.write_layouts(layouts)
    if mgsm.cli.table_format() == "json":
        return plan.with_placements()
    return _for_reading(plan.table) if mgsm.cli.is_for_reading() else plan.table


@click.command()
@mgsm.cli.prints_table
@mgsm.cli.with_knowledge_base
def containers(kb: mgsm.KnowledgeBase) -> pl.DataFrame:
    """List the containers that `mgsm pack` chooses from.

    To change them, write the list with -o, edit it, and add it.
    """
    return mgsm_packing.list_containers(kb)


def _for_reading(table: pl.DataFrame) -> pl.DataFrame:
    import polars.selectors as cs

    table = table.select(c.name for c in table if c.count() or table.is_empty())
    hidden = ["method", "loading", *([] if table["part"].is_duplicated().any() else ["file"])]
    return table.drop(hidden, strict=False).with_columns(cs.float().round_sig_figs(3))
