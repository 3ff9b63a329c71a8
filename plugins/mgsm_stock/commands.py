"""``mgsm stock``."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mgsm.cli
import mgsm_stock
from mgsm_stock.namespaces import PLUGIN
from mgsm_stock.settings import DEFAULT_HOLDING_RATE, DEFAULT_RATIO, PERIODS, POLICIES

if TYPE_CHECKING:
    import polars as pl

_GOAL = ("shortage_ratio", "fill", "budget", "lost_sales", "holding_rate")
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group()
def stock() -> None:
    """The levels to hold of each spare part, and what to order today.

    Each command adds its FILES first: demand by period or as transactions, tables of stock, prices
    and lead times, and open orders. Without files it answers for the whole knowledge base.
    """


def _plans(command: Callable[..., pl.DataFrame]) -> Callable[..., None]:
    """The options that the commands share."""

    @click.option(
        "--lead-time",
        type=click.FloatRange(0, 10_000),
        metavar="PERIODS",
        help="Only for the parts that the tables give none.",
    )
    @click.option(
        "--shortage-ratio",
        type=float,
        metavar="R",
        help=f"A unit short costs R times a unit held.  [default: {DEFAULT_RATIO:g}]",
    )
    @click.option(
        "--fill", type=float, help="Or fill this share of all units, with the least value."
    )
    @click.option("--budget", type=float, help="Or fill the most units, with levels of this value.")
    @click.option("--lost-sales", is_flag=True, help="Unmet demand is lost, and does not wait.")
    @click.option(
        "--holding-rate",
        default=DEFAULT_HOLDING_RATE,
        show_default=True,
        help="A year's holding cost as a share of the price, to weigh order costs.",
    )
    @click.option(
        "--period", type=click.Choice(PERIODS), help="For transactions.  [default: month]"
    )
    @click.option("--policy", type=click.Choice(POLICIES), help="[default: as validation chooses]")
    @mgsm.cli.seed_option
    @mgsm.cli.prints_table
    @mgsm.cli.adds_its_files(PLUGIN)
    @wraps(command)
    def run(kb: mgsm.KnowledgeBase, files: tuple[Path, ...], **options: Any) -> pl.DataFrame:
        goal = mgsm_stock.Goal(**{name: options.pop(name) for name in _GOAL})
        return command(kb, files, goal=goal, **options)

    return run


@stock.command()
@_plans
def plan(kb: mgsm.KnowledgeBase, files: tuple[Path, ...], **options: Any) -> pl.DataFrame:
    """Give every part its levels and today's order, and put them into the graph.

    When a part's position is below its reorder point, order up to its level, in its lot size.
    """
    made = mgsm_stock.plan(kb, files, **options)
    mgsm.cli.warn(*made.notes)
    if mgsm.cli.is_for_reading():
        return made.table.drop("lot_size", "position", "shortage_risk", "demand_class", "lead_time")
    return made.table


@stock.command()
@click.option(
    "--holdout",
    type=click.IntRange(1),
    required=True,
    metavar="PERIODS",
    help="How many of the last periods to test on.",
)
@click.option("--levels", type=_FILE, help="Write the chosen policy's levels for those periods.")
@click.option("--plot", type=_FILE, help="Draw stock against fill, as .png, .svg or .pdf.")
@_plans
def backtest(
    kb: mgsm.KnowledgeBase,
    files: tuple[Path, ...],
    levels: Path | None,
    plot: Path | None,
    **options: Any,
) -> pl.DataFrame:
    """Replay the last periods under the plan's policy, the ERP's and your present min and max.

    The cost is that of one period: price × (on hand + R × backlog). A fill or a budget has none.
    """
    made = mgsm_stock.backtest(kb, files, **options)
    mgsm.cli.warn(*made.notes)
    if levels:
        mgsm.cli.write_table(made.levels, levels)
    if plot:
        made.plot(plot)
    return made.table
