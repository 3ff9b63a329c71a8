"""Open orders against their due dates."""

from datetime import datetime
from pathlib import Path

import polars as pl

from mgsm.figures import drawing

_MOST_ORDERS = 50
_WIDTH = 48
_VERDICTS = {
    "likely late": ("#c0392b", pl.col("p_late") > 0.5),
    "at risk": ("#e69f00", pl.col("p_late").is_between(0.1, 0.5)),
    "on time": ("#2e7d6b", pl.col("p_late") < 0.1),
    "no due date": ("#56708f", pl.col("p_late").is_null()),
}


def plot(forecasts: pl.DataFrame, at: datetime, path: Path) -> None:
    """The first orders of the table, each as a bar from P10 to P90 with a dot at P50."""
    at = at.replace(tzinfo=None)
    shown = forecasts.head(_MOST_ORDERS).with_row_index("row")
    with drawing(path, 10, 1.8 + 0.22 * shown.height) as axes:
        for verdict, (colour, applies) in _VERDICTS.items():
            if (orders := shown.filter(applies)).height:
                early, late = (_after(at, orders[f"remaining_p{p}"]) for p in (10, 90))
                axes.hlines(orders["row"], early, late, colors=colour, linewidth=6, alpha=0.35)
                axes.plot(orders["finish"], orders["row"], "o", color=colour, ms=5, label=verdict)
        if (dated := shown.drop_nulls("due")).height:
            axes.plot(dated["due"], dated["row"], "k|", ms=10, mew=2, label="due")
        axes.plot(pl.Series([at, at]), [-1, shown.height], color="grey", linewidth=1, label="now")
        # Names are the user's text, in which a dollar sign starts no formula.
        labels = pl.concat_str("order", "part", separator="  ", ignore_nulls=True)
        axes.set_yticks(shown["row"], _shortened(shown, labels), parse_math=False)
        if "cause" in shown.columns:
            causes = pl.concat_str("station", "cause", separator=": ", ignore_nulls=True)
            right = axes.secondary_yaxis("right")
            right.set_yticks(shown["row"], _shortened(shown, causes), size=8, parse_math=False)
            right.tick_params(length=0)
        axes.set_ylim(shown.height - 0.3, -0.7)
        count = f"{shown.height} of " * (shown.height < forecasts.height) + f"{forecasts.height:,}"
        axes.set_title(
            f"{count} open orders at {at:%Y-%m-%d %H:%M}: finish from P10 to P90", loc="left"
        )
        axes.figure.legend(loc="outside lower center", ncols=6, frameon=False)


def _shortened(orders: pl.DataFrame, label: pl.Expr) -> list[str]:
    """A cut may fall within a number, so it is marked."""
    texts = orders.select(label).to_series()
    return [text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…" for text in texts]


def _after(moment: datetime, hours: pl.Series) -> pl.Series:
    return pl.select(moment + pl.duration(minutes=pl.lit(60 * hours).cast(pl.Int64))).to_series()
