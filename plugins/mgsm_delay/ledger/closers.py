"""Which activities finish an order: by the user's word, by routings, or as the log suggests."""

from collections.abc import Sequence

import polars as pl

from mgsm_delay.finishing import CLOSERS, UNIT, Finish
from mgsm_delay.history import History

_CLOSING_NAME = (
    r"(?i)\b(pack(ing|ed|aging)?|ship(ping|ped|ment)?|dispatch(ed)?|deliver(y|ed)?|closed?)\b"
    r"|verpack|versand|包[装裝]|入[库庫]|发货|發貨"
)
_FEWEST = 3
_SURE, _LIKELY, _PLAUSIBLE = 0.8, 0.5, 0.25
_RARE = 0.02
_AT_ONCE = 1 / 60
_NONE = ""
"""As a part's only closer, it keeps the general ones from applying."""


def define_finish(history: History, finished_by: Sequence[str], stated: Sequence[str]) -> Finish:
    """``stated`` are the orders of which a column says whether they are finished."""
    in_full = ", for the whole quantity less rejects"
    is_counted = history.events["quantity"].count() or history.events["piece"].count()
    in_full *= bool(is_counted and history.lines["quantity"].count())
    if finished_by:
        return Finish(_general(finished_by), f"by {' or '.join(finished_by)}{in_full}")

    ways = ["as a column says"] if stated else []
    rest = history.lines.filter(
        ~pl.col("order").is_in(pl.Series(stated, dtype=pl.String).implode())
    )
    closers = history.routings.unique("part", keep="last").select(CLOSERS.names())
    if rest.join(closers, "part", "semi").height:
        ways.append(f"by the last step of its routing{in_full}")
    if rest.join(closers, "part", "anti").height:
        inferred = _inferred(history).join(closers, "part", "anti")
        closers = pl.concat([closers, inferred])
        if (
            names := inferred["activity"]
            .filter(inferred["activity"] != _NONE)
            .unique()
            .sort()
            .to_list()
        ):
            named = (
                " or ".join(names) if len(names) < 4 else f"one of {len(names)} closing activities"
            )
            ways.append(f"by {named}{in_full} (inferred from the log; --finished-by sets it)")
    return Finish(closers, ", or else ".join(ways), stated)


def _general(activities: Sequence[str] | pl.Series) -> pl.DataFrame:
    return pl.DataFrame([(None, activity) for activity in activities], CLOSERS, orient="row")


def _inferred(history: History) -> pl.DataFrame:
    """An activity closes if little follows it, even after a long time; a telling name helps."""
    passages = _passages(history)
    share, dormant = pl.col("share"), pl.col("dormant")

    def evidence(*keys: str) -> pl.DataFrame:
        found = passages.group_by(keys).agg(dormant.sum(), share=pl.col("is_last").mean())
        return found.sort(share, *keys, descending=True)

    overall = evidence("activity")
    is_common = dormant >= max(_FEWEST, _RARE * passages.n_unique(UNIT))
    sure = overall.filter(is_common, share >= _SURE)["activity"]
    named = overall.filter(pl.col("activity").str.contains(_CLOSING_NAME), share >= _PLAUSIBLE)
    if named.height:
        # Packing comes before Shipping, but a second packing line is an alternative to the first.
        best = pl.col("activity") == named["activity"][0]
        shares = passages.with_columns(shared=best.any().over(UNIT))
        shares = shares.group_by("activity").agg(pl.col("shared").mean())
        chosen = named.join(
            shares.filter(best | (pl.col("shared") < _PLAUSIBLE)), "activity", "semi"
        )
        return _general(sure.append(chosen["activity"]).unique().sort())

    by_part = evidence("part", "activity").drop_nulls()
    is_general = pl.col("activity").is_in(sure.implode())
    closes = ((share >= _SURE) & (dormant >= _FEWEST)) | (is_general & (share >= _LIKELY))
    own = by_part.filter(closes | is_general).select(
        "part", pl.when(closes).then("activity").otherwise(pl.lit(_NONE))
    )
    if sure.is_empty() and own.is_empty():
        sure = overall.filter(is_common, share >= _LIKELY)["activity"].head(1)
    return pl.concat([_general(sure), own.unique(maintain_order=True)])


def _passages(history: History) -> pl.DataFrame:
    """For each unit and activity: whether it was the last, and the unit has long been silent."""
    time, last = pl.col("time"), pl.col("last")
    events = history.events.filter(pl.col("stage") != "left")
    units = events.group_by(UNIT).agg(last=time.last(), longest_gap=time.diff().max())
    patience = units["longest_gap"].quantile(0.9) or 0
    # Two closers that are booked together would count one quantity twice.
    is_last = last - time <= (0 if events["quantity"].count() else _AT_ONCE)
    return (
        events.filter(stage="ended", kind="work")
        .group_by(*UNIT, "activity")
        .agg(time.last())
        .join(units, UNIT, nulls_equal=True)
        .with_columns(is_last=is_last, dormant=is_last & (history.now - last > patience))
    )
