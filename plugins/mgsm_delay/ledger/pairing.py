"""From a log's rows to events, with the start and the end of one operation under one number."""

from collections import defaultdict

import polars as pl

from mgsm_delay.history import KINDS, STAGES

_ENDED = STAGES.index("ended")


def as_events(rows: pl.DataFrame) -> pl.DataFrame:
    """In order of time. Each has the ``row`` that it came from."""
    has_ended = pl.col("stage") == "ended"
    events = (
        rows.with_row_index("row")
        .unpivot(STAGES, index="row", variable_name="stage", value_name="time")
        .drop_nulls()
        .cast({"stage": pl.Enum(STAGES)})
    )
    described = ["kind", "order", "part", "piece", "activity", "station", "quantity", "rejected"]
    ties = ["order", "export", "sequence"]
    events = (
        events.hstack(rows.select(*described, "is_partial", *ties[1:])[events["row"]])
        .sort("time", *ties, "stage")
        .with_columns(pl.col("kind").cast(pl.Enum(KINDS)))
    )
    operations = events["row"]
    if (is_partial := events["is_partial"]).any():
        operations = operations.clone().scatter(
            is_partial.arg_true(), _first_rows(events.filter(is_partial))
        )
    events = events.with_columns(operation=operations).drop_nulls("operation")
    number = pl.col("operation").is_first_distinct().cum_sum() - 1
    return events.with_columns(number=number).select(
        "time",
        pl.col("number").first().over("operation").alias("operation"),
        "stage",
        *described[:-2],
        pl.when(has_ended).then("quantity"),
        pl.when(has_ended).then("rejected"),
        "row",
    )


def _first_rows(events: pl.DataFrame) -> pl.Series:
    """For each event, the row that began its operation; null for a tag that was read twice.

    An event continues the oldest operation on the same work that has not got as far, at its own
    station if there is one.
    """
    work = pl.struct(
        "order", "piece", "activity", pl.when(pl.col("order").is_null()).then("station")
    )
    columns = events.select(
        "row", work.hash().alias("work"), pl.col("stage").to_physical(), "station", "piece"
    )
    under_way: dict[int, list[tuple[int, int, str | None]]] = defaultdict(list)
    firsts: list[int | None] = []
    for row, key, stage, station, piece in columns.iter_rows():
        others = under_way[key]
        if piece and others and others[-1][1:] == (stage, station):
            firsts.append(None)
            continue
        # What has ended can only leave, and that at once: an older one would wait for ever.
        others[:] = [o for o in others[:-1] if o[1] < _ENDED] + others[-1:]
        behind = [other for other in others if other[1] < stage]
        if behind:
            best = max(behind, key=lambda other: (other[1], other[2] == station))
            others.remove(best)
            row = best[0]
        others.append((row, stage, station))
        firsts.append(row)
    return pl.Series(firsts, dtype=pl.UInt32)
