"""``mgsm delay``."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import mgsm.cli
import mgsm_delay
from mgsm_delay.namespaces import PLUGIN

if TYPE_CHECKING:
    import polars as pl


_plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the orders against their due dates, as .png, .svg or .pdf.",
)


@click.group()
def delay() -> None:
    """When each open order will finish, how late, and why.

    Each command adds its FILES first: event logs (CSV, Excel, XES), RFID reads, orders, routings
    and shift calendars. Without files it answers for the whole knowledge base.
    """


def _answers(command: Callable[..., mgsm_delay.Outlook]) -> Callable[..., None]:
    """The arguments that the commands share, the adding of their files and their output."""

    @click.option("--at", metavar="TIME", help="Use nothing later.  [default: the last event]")
    @click.option(
        "--finished-by",
        metavar="ACTIVITY",
        multiple=True,
        help="The activity that finishes an order. Repeatable.  [default: inferred]",
    )
    @mgsm.cli.seed_option
    @mgsm.cli.prints_table
    @mgsm.cli.adds_its_files(PLUGIN)
    @wraps(command)
    def run(
        kb: mgsm.KnowledgeBase, files: tuple[Path, ...], plot: Path | None = None, **options: Any
    ) -> pl.DataFrame:
        outlook = command(kb, files, **options)
        mgsm.cli.warn(*outlook.notes)
        if plot:
            outlook.plot(plot)
        return _for_reading(outlook.table) if mgsm.cli.is_for_reading() else outlook.table

    return run


@delay.command()
@_plot_option
@click.option("--model", metavar="NAME", help="One model, such as roll-out, in place of the blend.")
@_answers
def predict(kb: mgsm.KnowledgeBase, files: tuple[Path, ...], **options: Any) -> mgsm_delay.Outlook:
    """Forecast every open order, the most delayed first, and put the forecasts into the graph.

    Remaining times are elapsed hours from --at. The delay is the hours from the due date to the
    finish.
    """
    return mgsm_delay.predict(kb, files, **options)


@delay.command()
@_answers
def backtest(kb: mgsm.KnowledgeBase, files: tuple[Path, ...], **options: Any) -> mgsm_delay.Outlook:
    """Show how each model would have done on this log, beside a naive baseline.

    Errors are in hours. The coverage is the share of finishes between P10 and P90.
    """
    return mgsm_delay.backtest(kb, files, **options)


def _downtimes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(hours) for name, hours in (text.rsplit("=", 1) for text in given)}
    except ValueError:
        raise click.BadParameter("write STATION=HOURS, such as Furnace=16") from None


@delay.command("what-if")
@click.option(
    "--down",
    metavar="STATION=HOURS",
    multiple=True,
    callback=_downtimes,
    help="The station stops now, for so many hours. Repeatable.",
)
@click.option(
    "--expedite", metavar="ORDER", multiple=True, help="The order goes first. Repeatable."
)
@_plot_option
@_answers
def what_if(kb: mgsm.KnowledgeBase, files: tuple[Path, ...], **options: Any) -> mgsm_delay.Outlook:
    """Forecast with a station down or an order expedited. Nothing lands in the graph."""
    if not options["down"] and not options["expedite"]:
        raise click.UsageError("Give --down STATION=HOURS or --expedite ORDER.")
    return mgsm_delay.what_if(kb, files, **options)


def _for_reading(table: pl.DataFrame) -> pl.DataFrame:
    """Whole hours, times to the minute, and no empty columns."""
    import polars as pl
    import polars.selectors as cs

    hours = cs.matches("^(remaining_.*|delay|change|mae|bias)$")
    is_fast = table.select(pl.max_horizontal(hours.abs().max()) < 24).item()
    table = table.select(c.name for c in table if c.count() or table.is_empty())
    return table.with_columns(
        hours.round(1 if is_fast else 0) + 0,
        (cs.float() - hours).round(2),
        cs.datetime().dt.to_string("%F %R"),
    )
