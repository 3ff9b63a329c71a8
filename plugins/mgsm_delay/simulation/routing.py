"""Where jobs go: along the given routings, and otherwise as a Markov chain learned from the log."""

from collections import defaultdict

import polars as pl

from mgsm_delay.simulation.shop import ANY_PART, ENTRY, NEXT, NODE, moves_along, nodes
from mgsm_delay.simulation.visits import MOST_REPEATS, Visits

Node = tuple[str, str, int] | tuple[None, None, None]
_FINISH = (None, None, None)


def given_nodes(visits: Visits) -> pl.DataFrame:
    """The routings up to their finishing activity. Runs of one activity are joined."""
    routings = visits.history.routings.with_columns(pl.col("part").fill_null(ANY_PART))
    closers = visits.history.finish.closes
    is_needed = (closers.cum_sum(reverse=True) > 0) | ~closers.any()
    times = pl.col("hours", "setup_hours")
    steps = (
        routings.filter(is_needed.over("part"))
        .group_by("part", run=pl.col("activity").rle_id().over("part"), maintain_order=True)
        .agg(pl.col("activity", "station").first(), pl.when(times.count() > 0).then(times.sum()))
    )
    return nodes(steps.drop("run"), "part").with_columns(pl.col("repeat").clip(0, MOST_REPEATS))


def with_pooled(frame: pl.DataFrame) -> pl.DataFrame:
    """Adds a copy of each row for the routing that pools all parts."""
    pooled = frame.filter(pl.col("part") != ANY_PART).with_columns(
        pl.when(pl.col(name).is_not_null()).then(pl.lit(value, frame.schema[name])).alias(name)
        for node in (NODE, NEXT)
        for name, value in ((node[0], ANY_PART), (node[2], 0))
        if name in frame.columns
    )
    return pl.concat([frame, pooled])


def learn_steps(visits: Visits, given: pl.DataFrame) -> pl.DataFrame:
    """Each node with the stations that serve it, and each part's entry."""
    seen = (
        with_pooled(visits.frame.select(*NODE, "station")).group_by(*NODE, "station").len("share")
    )
    usual = seen.filter(part=ANY_PART, repeat=0).select("activity", usual="station", share="share")
    planned = (
        with_pooled(given)
        .join(seen, NODE, "anti")
        .with_columns(unnamed=pl.when(pl.col("station").is_null()).then("activity"))
        .join(usual, left_on="unnamed", right_on="activity", how="left")
        .select(*NODE, pl.coalesce("station", "usual", "activity"), pl.col("share").fill_null(1))
    )
    parts = pl.concat([visits.lines["part"], given["part"]]).to_frame()
    entries = with_pooled(parts).unique().with_columns(activity=pl.lit(ENTRY), repeat=0, share=1)
    share = pl.col("share")
    return (
        pl.concat([seen, planned, entries], how="diagonal_relaxed")
        .group_by(*NODE, "station")
        .agg(share.sum())
        .with_columns(share / share.sum().over(NODE))
        .sort(*NODE, "station")
    )


def learn_moves(visits: Visits, given: pl.DataFrame, steps: pl.DataFrame) -> pl.DataFrame:
    frame = visits.frame
    following = {after: pl.col(name) for name, after in zip(NODE, NEXT, strict=True)}
    entering = frame.filter("is_first").select(
        "part", activity=pl.lit(ENTRY), repeat=pl.lit(0, pl.Int64), **following
    )
    onward = frame.with_columns(
        **{name: pl.when(~pl.col("is_last")).then(c.shift(-1)) for name, c in following.items()}
    ).filter(~pl.col("is_last") | pl.col("is_final"))
    planned = moves_along(given).drop("weight")
    seen = with_pooled(pl.concat([entering, onward.select(*NODE, *NEXT)]))
    planned_pool = with_pooled(planned).slice(planned.height)
    unplanned = pl.concat([seen, planned_pool]).join(planned, NODE, "anti")
    counts = pl.concat([planned, unplanned]).group_by(*NODE, *NEXT).len()

    moves: dict[Node, dict[Node, float]] = {node: {} for node in steps.select(NODE).rows()}
    for row in counts.rows():
        moves[row[:3]][row[3:6]] = row[6]
    _lead_to_the_finish(moves)
    rows = [(*a, *b, float(weight)) for a, onto in moves.items() for b, weight in onto.items()]
    return pl.DataFrame(rows, moves_along(given).schema, orient="row")


def _lead_to_the_finish(moves: dict[Node, dict[Node, float]]) -> None:
    """Where no job has been seen to finish from a node, it borrows the moves of a similar one."""
    sound = _finishing(moves)
    for node, onto in moves.items():
        if node not in sound and node[0] is not None:
            similar = [(node[0], node[1], 0), (ANY_PART, node[1], 0)]
            lender = next((moves[other] for other in similar if other in sound), None)
            if lender is not None:
                onto.update({to: count / sum(lender.values()) for to, count in lender.items()})
            elif not onto or node[1] != ENTRY:
                onto[_FINISH] = 1


def _finishing(moves: dict[Node, dict[Node, float]]) -> set[Node]:
    sources = defaultdict(list)
    for node, onto in moves.items():
        for target in onto:
            sources[target].append(node)
    reached: set[Node] = set()
    frontier: set[Node] = {_FINISH}
    while frontier:
        reached |= frontier
        frontier = {source for node in frontier for source in sources[node]} - reached
    return reached
