"""Exports of a log that overlap. The newest wins for each event, and repeats in one file stay."""

from collections.abc import Sequence

import polars as pl

from mgsm_delay.history import STAGES

FIRST, LAST = pl.min_horizontal(STAGES), pl.max_horizontal(STAGES)

_MINUTE = 1 / 60
_WHAT = ["order", "piece", "activity"]


def combined(exports: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Each row once. ``exports`` run from the oldest to the newest."""
    *older, rows = (export.with_columns(first=FIRST) for export in exports)
    for export in reversed(older):
        since, until = export.select(since=FIRST.min() - _MINUTE, until=LAST.max() + _MINUTE).row(0)
        rivals = rows.filter(pl.col("first") <= until, since <= LAST)
        rows = pl.concat([_unmatched(export, rivals, rows), rows])
    return rows.drop("first")


def _unmatched(old: pl.DataFrame, new: pl.DataFrame, all_new: pl.DataFrame) -> pl.DataFrame:
    """The old rows that no new one repeats or corrects, matching the most alike first.

    Two reports may share a start or an end. So a row counts as corrected only if the newer exports
    reach back far enough to have held it as it was.
    """
    first, ended = pl.col("first"), pl.col("ended")
    earliest_first, earliest_end = all_new.select(first.min(), ended.min()).row(0)
    anyhow = pl.lit(True)
    tiers = [
        (["station", *STAGES, "kind", "quantity", "rejected"], anyhow),
        (["station", *STAGES], anyhow),
        # A spreadsheet drops the seconds when it saves a CSV file.
        (["station", "minutes"], anyhow),
        (["first", "stage"], ended.is_null() | (ended >= pl.lit(earliest_end)).fill_null(False)),
        (["ended"], ended.is_not_null() & ((first >= earliest_first) | (first == ended))),
    ]
    # A start and its completion are two rows of a lifecycle log, even if they have one time.
    stage = pl.coalesce(pl.when(pl.col(s).is_not_null()).then(pl.lit(s)) for s in STAGES)
    minutes = pl.struct((pl.col(STAGES) * 60 + 1e-4).floor()).hash()
    old, new = (rows.with_columns(stage=stage, minutes=minutes) for rows in (old, new))
    for values, is_eligible in tiers:
        if new.is_empty():
            break
        keys = [*_WHAT, *values]
        turn = pl.int_range(pl.len()).over(*keys, is_eligible)
        old = old.with_columns(turn=pl.when(is_eligible).then(turn).otherwise(-1))
        new = new.with_columns(turn=pl.int_range(pl.len()).over(keys))
        old, new = (
            one.join(other, [*keys, "turn"], "anti", nulls_equal=True, maintain_order="left")
            for one, other in ((old, new), (new, old))
        )
    return old.drop("stage", "minutes", "turn", strict=False)
