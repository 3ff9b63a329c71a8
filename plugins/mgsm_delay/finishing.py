"""When an order is finished. Forecasts, backtests and the graph share this one definition."""

from dataclasses import dataclass

import polars as pl

CLOSERS = pl.Schema({"part": pl.String, "activity": pl.String})


@dataclass(frozen=True, eq=False)
class Finish:
    closers: pl.DataFrame
    """The activities that finish a part's pieces; or any part's, where ``part`` is null."""
    how: str = ""
    """The definition, in words."""

    def times(self, events: pl.DataFrame, lines: pl.DataFrame) -> pl.DataFrame:
        """The columns ``order`` and ``finished``, for the orders that are."""
        own = self.closers.drop_nulls()
        activity, stage = pl.col("activity"), pl.col("stage")
        is_closing = pl.when(pl.col("part").is_in(own["part"].implode()))
        is_closing = is_closing.then(pl.col("own").is_not_null()).otherwise(
            activity.is_in(self.closers.filter(pl.col("part").is_null())["activity"].implode())
        )
        is_done = is_closing & (stage == "ended") & (pl.col("kind") == "work")
        time = pl.col("time")
        pieces = (
            events.lazy()
            .filter(stage != "left")
            .join(
                own.lazy().with_columns(own=True), CLOSERS.names(), "left", maintain_order="left"
            )
            .with_columns(
                done=pl.when(is_done).then(time), closing=pl.when(is_done).then("quantity")
            )
            .group_by("order", "part", "piece")
            .agg(
                pl.col("done").max(),
                last=time.last(),
                is_idle=stage.last() == "ended",
                closing=pl.when(pl.col("closing").count() > 0).then(pl.col("closing").sum()),
                rejected=pl.col("rejected").sum(),
            )
        )
        is_through = pl.col("done") == pl.col("last")
        # A tracked piece counts as one, whatever the quantities say.
        count = pl.when(pl.col("piece").is_null()).then("closing").otherwise(is_through)
        progress = (
            pieces.with_columns(count=count)
            .group_by("order", "part")
            .agg(
                pl.col("last").max(),
                pl.col("rejected").sum(),
                pl.when(pl.col("count").count() > 0).then(pl.col("count").sum()),
                is_idle=pl.col("is_idle").all(),
                is_through=is_through.fill_null(False).all(),
            )
        )
        has_enough = pl.col("count") >= pl.col("quantity") - pl.col("rejected")
        is_finished = pl.coalesce(has_enough & pl.col("is_idle"), "is_through")
        return (
            lines.lazy()
            .join(progress, ["order", "part"], "left", nulls_equal=True)
            .with_columns(finished=pl.coalesce("closed", pl.when(is_finished).then("last")))
            .group_by("order")
            .agg(pl.when(pl.col("finished").null_count() == 0).then(pl.col("finished").max()))
            .drop_nulls()
            .collect()
        )
