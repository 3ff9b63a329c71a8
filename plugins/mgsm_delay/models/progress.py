"""Features of an order itself: what its events so far say, and what is left of its route."""

from dataclasses import dataclass

import polars as pl

from mgsm_delay.history import History
from mgsm_delay.models.moments import Moments
from mgsm_delay.models.outcomes import is_closing, lessons, outcomes

CATEGORIES = ("part", "activity", "previous", "station")
_MOST_NAMES, _FEWEST_ORDERS = 64, 10
_MOST_MILESTONES = 24


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What the features take from the history that a model learned from."""

    names: dict[str, list[str]]
    """The common parts, activities and stations, the commonest first."""
    places: pl.DataFrame
    """For each ``activity``, the share of an order's activities that usually come before it."""


def vocabulary(history: History) -> Vocabulary:
    def common(column: str) -> list[str]:
        counts = history.events.drop_nulls(column).group_by(column).agg(pl.col("order").n_unique())
        counts = counts.filter(pl.col("order") >= _FEWEST_ORDERS)
        return counts.sort("order", column, descending=True)[column].head(_MOST_NAMES).to_list()

    finished = lessons(history).drop_nulls("finished")
    routes = history.events.select("order", "activity").unique(maintain_order=True)
    place = (pl.int_range(1, pl.len() + 1) / pl.len()).over("order")
    routes = routes.join(finished, "order", "semi", maintain_order="left").with_columns(place=place)
    names = {column: common(column) for column in ("part", "activity", "station")}
    return Vocabulary(
        names | {"previous": names["activity"]},
        routes.group_by("activity").agg(pl.col("place").median()),
    )


def progress(history: History, moments: Moments, known: Vocabulary) -> pl.DataFrame:
    """A row for each moment. The `CATEGORIES` are still names."""
    time, quantity = pl.col("time"), pl.col("quantity")
    milestones = known.names["activity"][:_MOST_MILESTONES]
    orders = outcomes(history).select("order", "part", "quantity", "released", "due")
    states = (
        moments.join(orders, "order", "left", maintain_order="left")
        .join(_plans(history), "order", "left", maintain_order="left")
        .join(
            _trails(history, moments, known.places, milestones),
            ["order", "seen"],
            "left",
            maintain_order="left",
        )
    )
    last = pl.coalesce("last", "released")
    steps_done, hours_done = pl.col("steps_done").fill_null(0), pl.col("hours_done").fill_null(0)
    hours_left = pl.col("planned_hours") - hours_done
    left_here = quantity - pl.col("done_here")
    return states.select(
        *CATEGORIES,
        *("stage", "kind", "seen", "activities", "repeats", "running", "place", "furthest"),
        *("pause", "longest_pause", "quantity", "planned_hours"),
        age=time - pl.col("released"),
        idle=time - last,
        stay=time - pl.col("entered"),
        to_due=pl.col("due") - time,
        slack=pl.col("due") - time - hours_left,
        hours_left=hours_left,
        steps_left=pl.col("planned_steps") - steps_done,
        share_here=pl.col("done_here") / quantity,
        hours_left_here=left_here * (time - pl.col("begun_here")) / (pl.col("done_here") + 1),
        share_closed=pl.col("closed") / quantity,
        share_rejected=pl.col("rejected") / quantity,
        lots_done=pl.col("done") / quantity,
        **{f"since_{number}": time - pl.col(f"at_{number}") for number in range(len(milestones))},
    )


def _steps(history: History) -> pl.DataFrame:
    """Each part's activities, with the ``hours`` that a piece needs at each."""
    steps = history.routings.group_by("part", "activity", maintain_order=True)
    return steps.agg(pl.col("hours").median(), is_planned=True)


def _plans(history: History) -> pl.DataFrame:
    steps = history.lines.join(_steps(history), "part", maintain_order="left_right")
    hours = pl.col("hours") * pl.col("quantity").fill_null(1)
    return steps.group_by("order").agg(planned_hours=hours.cum_sum().max(), planned_steps=pl.len())


def _trails(
    history: History, moments: Moments, places: pl.DataFrame, milestones: list[str]
) -> pl.DataFrame:
    """The state of the orders after each of their events, from that event and earlier ones."""
    time, activity, stage = pl.col("time"), pl.col("activity"), pl.col("stage")
    has_ended = (stage == "ended") & (pl.col("kind") != "setup")
    # A tracked piece counts as one, whatever the quantities say.
    pieces = pl.when(pl.col("piece").is_null()).then("quantity").otherwise(has_ended)
    is_new = activity.ne_missing(activity.shift())
    here = ("order", "activity")
    events = (
        history.events.join(moments, "order", "semi", maintain_order="left")
        .join(places, "activity", "left", maintain_order="left")
        .join(_steps(history), ["part", "activity"], "left", maintain_order="left")
        .with_columns(pieces=pieces.fill_null(0), has_ended=has_ended)
        .with_columns(
            done_here=pl.col("pieces").cum_sum().over(here),
            begun_here=time.first().over(here),
            repeats=pl.int_range(pl.len()).over(here),
            is_step=(pl.col("has_ended").cum_sum() == 1).over(*here, "part") & has_ended,
        )
    )

    def latest(value: pl.Expr, condition: pl.Expr) -> pl.Expr:
        return pl.when(condition).then(value).forward_fill()

    def total(value: pl.Expr) -> pl.Expr:
        return value.fill_null(0).cum_sum()

    running = {
        "seen": pl.int_range(1, pl.len() + 1),
        "previous": latest(activity.shift(), is_new),
        "entered": latest(time, is_new),
        "pause": time.diff(),
        "longest_pause": time.diff().cum_max(),
        "activities": total(pl.col("repeats") == 0),
        "running": total((stage == "started").cast(pl.Int32) - (stage == "ended")),
        "furthest": pl.col("place").fill_null(0).cum_max(),
        "done": total(pl.col("pieces")),
        "closed": total(pl.col("pieces") * is_closing(history)),
        "rejected": total(pl.col("rejected")),
        "steps_done": total(pl.col("is_step") & pl.col("is_planned")),
        "hours_done": total(pl.col("pieces") * pl.col("hours")),
    } | {f"at_{number}": latest(time, activity == name) for number, name in enumerate(milestones)}
    return events.select(
        *("order", "activity", "station", "place", "done_here", "begun_here", "repeats"),
        pl.col("stage", "kind").to_physical(),
        last=time,
        **{name: each.over("order") for name, each in running.items()},
    )
