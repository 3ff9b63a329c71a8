"""Event logs and RFID reads. Every form becomes rows with a time for each stage that is known."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import polars as pl

from mgsm import Document, InputError
from mgsm.tables import Role, Sheet, Table, table_of
from mgsm_delay.history import STAGES
from mgsm_delay.reading import words
from mgsm_delay.reading.cells import deadline, keep_offsets, part_number, status

_TIMES = dict(zip(("arrived", "start", "end", "left"), STAGES, strict=True))
_PLAINLY = {"arrived": "arrival", "start": "start", "end": "end", "left": "departure"}


def read_log(document: Document, roles: Sequence[Role], sheets: Sequence[Sheet]) -> str:
    table = _with_meanings(table_of(document, roles, sheets), document)
    _check(table)
    rows = table.rows.with_columns(
        due=deadline(table, document), finished=_status(table, document), part=part_number(document)
    )
    times = list(_TIMES)
    if len(dtypes := {rows.schema[role] for role in times if rows[role].count()}) > 1:
        problem = "some of its times have an offset from UTC, and others have none"
        raise InputError(problem, line=table.header.line, remedy="Give all an offset, or none.")
    rows = rows.cast(dict.fromkeys(times, min(dtypes, key=str, default=pl.Datetime("us"))))
    is_timed = pl.any_horizontal(pl.col(times).is_not_null())
    if len(untimed := rows.filter(~is_timed)["line"]):
        document.notes.append(
            f"{len(untimed):,} rows have no time, and are taken as not begun: line {untimed[0]}"
            + " and on" * (len(untimed) > 1)
        )
    rows = _without_bookends(rows.filter(is_timed), document)
    if rows.is_empty():
        raise InputError("it has no events", remedy="Export the rows as well as the header.")

    stage = pl.col("stage")
    keep_offsets(table, document)
    document.records["rows"] = rows.select(
        # All of an XES file may stand on one line.
        pl.when(pl.col("line").is_unique().all())
        .then("line")
        .otherwise(pl.int_range(1, pl.len() + 1)),
        _sequence(rows),
        *("order", "part", "piece", "activity", "station", "kind"),
        *(_time_of(role).alias(name) for role, name in _TIMES.items()),
        is_partial=stage.is_not_null(),
        quantity="done",
        rejected="rejected",
        order_quantity="order_quantity",
        due="due",
        finished="finished",
    )
    return f"{rows.height:,} rows of {rows['order'].drop_nulls().n_unique():,} orders"


def _with_meanings(table: Table, document: Document) -> Table:
    """Settles each row's ``stage``, which is null if it has its own columns, and its ``kind``."""
    rows = table.rows
    if "activity" not in rows.columns:
        rows = rows.with_columns(activity=pl.lit(None, pl.String))
        document.notes.append("it names no activities, so its stations stand for them")
    elif rows["station"].count() and rows.select(_are_stages("activity")).item():
        rows = rows.with_columns(stage="activity", activity=pl.lit(None, pl.String))
    stage = words.stage(pl.col("stage"))
    if not rows.select(stage.count()).item() and rows.select(_are_stages("status", 0.6)).item():
        rows = rows.with_columns(stage="status")
    has_stages = not rows["start"].count() and rows.select(stage.count()).item()
    if has_stages or "column:stage" in document.options:
        replace(table, rows=rows).refuse(
            stage.is_null() & pl.col("stage").is_not_null(),
            "{stage!r} is not a stage",
            "Write start or complete; or in-buffer, machine, out-buffer or transfer.",
        )
    elif rows["stage"].count() and not rows["start"].count():
        document.notes.append(
            f"column {table.headers['stage']!r} names no stage, so each row is a completion"
        )
    kind = pl.coalesce(
        words.kind(pl.col("stage")),
        words.kind(pl.col("report"), is_report_type=True),
        words.kind(pl.col("activity")),
        pl.lit("work"),
    )
    rows = rows.with_columns(
        kind=kind, stage=stage.fill_null("ended") if has_stages else pl.lit(None, pl.String)
    )
    is_down = pl.col("kind") == "breakdown"
    activity = pl.coalesce("activity", pl.when(is_down).then("kind"), "station")
    return replace(table, rows=rows.with_columns(activity=activity))


def _are_stages(role: str, share: float = 1) -> pl.Expr:
    """A column with a vague header, such as "event", may hold stages."""
    stages = words.stage(pl.col(role).drop_nulls().unique())
    return (stages.count() >= share * stages.len()) & (stages.drop_nulls().n_unique() > 1)


def _status(table: Table, document: Document) -> pl.Expr:
    """A flag that every order has, or that orders lose again, is about their operations."""
    flag = status(table, document)
    if "finished" in table.headers and "column:finished" not in document.options:
        orders = table.rows.sort("end", nulls_last=True).drop_nulls("order").group_by("order")
        flags = orders.agg(ever=flag.any(), now=flag.last())
        if flags["ever"].all() or 10 * (flags["ever"] & ~flags["now"]).sum() > flags["ever"].sum():
            header = table.headers["finished"]
            document.notes.append(f"column {header!r} does not tell finished orders from open ones")
            return pl.lit(None, pl.Boolean)
    return flag


def _check(table: Table) -> None:
    table.refuse(
        pl.col("order").is_null() & ((pl.col("kind") != "breakdown") | pl.col("station").is_null()),
        "the order is missing",
        "Fill it in. Only the breakdown of a station needs none.",
    )
    table.refuse(pl.col("activity").is_null(), "the activity is missing", "Fill it in.")
    table.refuse(
        pl.col("order_quantity") < 0, "the order's quantity is {order_quantity:g}", "Correct it."
    )
    table.refuse_strays(pl.col("end").dt.epoch("d"))
    table.refuse_strays(pl.col("start").dt.epoch("d"))
    for before, after in combinations(_TIMES, 2):
        if table.rows.schema[before] == table.rows.schema[after]:
            table.refuse(
                pl.col(after) < pl.col(before),
                f"the {_PLAINLY[after]}, {{{after}}}, "
                f"is before the {_PLAINLY[before]}, {{{before}}}",
                "Correct the row. If day and month were mistaken, give --date-order.",
            )


def _without_bookends(rows: pl.DataFrame, document: Document) -> pl.DataFrame:
    """A Start or End that every order has says nothing, least of all that the order is finished."""
    names = rows["activity"].unique().to_frame().filter(words.is_bookend(pl.col("activity")))
    orders = rows["order"].drop_nulls().n_unique()
    counts = (
        rows.join(names, "activity", "semi").group_by("activity").agg(pl.col("order").n_unique())
    )
    artificial = counts.filter(order=orders)["activity"].sort(descending=True).to_list()
    real = rows.filter(~pl.col("activity").is_in(artificial))
    if not artificial or real.is_empty():
        return rows
    document.notes.append(f"left out {' and '.join(artificial)}, which every order has")
    return real


def _time_of(role: str) -> pl.Expr:
    """A row that names its stage has that stage's time in the column ``end``."""
    return pl.when(pl.col("stage").is_null()).then(role).when(stage=_TIMES[role]).then("end")


def _sequence(rows: pl.DataFrame) -> pl.Expr:
    """Settles the order of events at one time. Some exports list the newest first."""
    steps = rows.select(pl.coalesce(*_TIMES).dt.epoch().diff().over("order").sign().sum()).item()
    return (pl.int_range(pl.len()) * (-1 if steps < 0 else 1)).alias("sequence")
