"""Stock against fill."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from mgsm.figures import drawing

_COLOURS = ("#c0392b", "#56708f", "#2e7d6b", "#e69f00", "black")


def plot(points: pl.DataFrame, curves: Callable[[], pl.DataFrame], path: Path) -> None:
    """A line for each policy as shortage gets dearer, and a dot where it stood in the backtest."""
    with drawing(path, 8, 5) as axes:
        lines = curves().filter(pl.col("stock_value") > 0)
        for point, colour in zip(points.iter_rows(named=True), _COLOURS, strict=False):
            line = lines.filter(policy=point["policy"])
            axes.plot(line["stock_value"], 100 * line["fill"], color=colour)
            axes.plot(
                point["stock_value"], 100 * point["fill"], "o", color=colour, label=point["policy"]
            )
        axes.set(
            xscale="log",
            xlabel="Mean value of the stock on hand",
            ylabel="Units filled at once (%)",
        )
        axes.set_title("Stock against fill, in the held-out periods", loc="left")
        axes.legend(frameon=False)
