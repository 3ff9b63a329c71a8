"""When an order is finished. Forecasts, backtests and the graph share this one definition."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    from mgsm_delay.history import History

CLOSERS = pl.Schema({"part": pl.String, "activity": pl.String})
UNIT = ["order", "part", "piece"]
"""What moves through the shop as one: a tracked piece, or else an order's whole lot of a part."""

_AFTERMATH = 24
_SILENCE = 14 * 24
"""Reports in the day after a closing activity keep an order open, but only for so many hours."""


@dataclass(frozen=True, eq=False)
class Finish:
    closers: pl.DataFrame
    """The activities that finish a part's pieces; or any other part's, where ``part`` is null."""
    how: str = ""
    """The definition, in words."""
    stated: Sequence[str] = ()
    """The orders that only ``closed`` can finish, since a column says whether they are open."""

    @property
    def closes(self) -> pl.Expr:
        """Whether a row's ``activity`` is one that finishes its ``part``."""
        part, pair = pl.col("part"), pl.concat_str("part", "activity", separator="\n")
        own, general = self.closers.drop_nulls(), self.closers.filter(part.is_null())
        return (
            pl.when(part.is_in(own["part"].implode()))
            .then(pair.is_in(own.select(pair).to_series().implode()))
            .otherwise(pl.col("activity").is_in(general["activity"].implode()))
        )

    def times(self, history: History) -> pl.DataFrame:
        """The columns ``order`` and ``finished``, for the orders that are."""
        done, last = pl.col("done"), pl.col("last")
        has_settled = (last - done <= _AFTERMATH) & (history.now - last > _SILENCE)
        is_through = ((done == last) | has_settled).fill_null(False)
        # A tracked piece counts as one, whatever the quantities say.
        count = pl.when(pl.col("piece").is_null()).then("closing").otherwise(is_through)
        progress = (
            self.units(history)
            .with_columns(count=count)
            .group_by("order", "part")
            .agg(
                last.max(),
                pl.col("rejected").sum(),
                _total("count"),
                is_idle=pl.col("is_idle").all(),
                is_through=is_through.all(),
            )
        )
        has_enough = pl.col("count") >= pl.col("quantity") - pl.col("rejected")
        is_finished = pl.when(has_enough.is_null()).then("is_through").otherwise(has_enough)
        is_finished &= pl.col("is_idle") | pl.col("is_through")
        is_finished &= ~pl.col("order").is_in(pl.Series(self.stated, dtype=pl.String).implode())
        return (
            history.lines.lazy()
            .join(progress, ["order", "part"], "left", nulls_equal=True)
            .with_columns(finished=pl.coalesce("closed", pl.when(is_finished).then(last)))
            .group_by("order")
            .agg(pl.when(pl.col("finished").null_count() == 0).then(pl.col("finished").max()))
            .drop_nulls()
            .collect()
        )

    def units(self, history: History) -> pl.LazyFrame:
        """When each was last ``done`` with a closing activity, and what quantity that reported."""
        events = history.events.lazy().filter(pl.col("stage") != "left")
        events, is_closing = events.with_columns(closes=self.closes), pl.col("closes")
        # Where a routing passes its last activity more than once, only the last pass closes.
        is_new, step = pl.col("activity").ne_missing(pl.col("activity").shift()), CLOSERS.names()
        passes = history.routings.filter(is_new.over("part")).group_by(step).len("passes")
        if (passes := passes.filter(pl.col("passes") > 1)).height:
            events = events.join(passes.lazy(), step, "left", maintain_order="left")
            passed = (is_closing & is_new).cum_sum().over(UNIT)
            is_closing &= passed >= pl.col("passes").fill_null(1)
        is_done = is_closing & (pl.col("stage") == "ended") & (pl.col("kind") == "work")
        return (
            events.with_columns(
                done=pl.when(is_done).then("time"), closing=pl.when(is_done).then("quantity")
            )
            .group_by(UNIT)
            .agg(
                pl.col("done").max(),
                pl.col("rejected").sum(),
                _total("closing"),
                last=pl.col("time").last(),
                is_idle=pl.col("stage").last() == "ended",
            )
        )


def _total(name: str) -> pl.Expr:
    """Null, and not 0, if nothing was reported."""
    return pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()).alias(name)
