"""Orders and routings."""

from collections.abc import Sequence

import polars as pl

from mgsm import Document
from mgsm.tables import Role, Sheet, table_of
from mgsm_delay.reading import cells

_IF_A_LOG = "If this is a log, add it with --as log."


def read_orders(document: Document, roles: Sequence[Role], sheets: Sequence[Sheet]) -> str:
    table = table_of(document, roles, sheets)
    table.require_any("due", "part", "quantity", "planned", "finished")
    table.refuse(pl.col("order").is_null(), "the order is missing", "Fill it in.")
    table.refuse(pl.col("quantity") <= 0, "the quantity is {quantity:g}", "Correct it.")
    table.refuse(
        ~pl.struct("order", "part").is_first_distinct(),
        "order {order} is listed again, for the same part",
        f"Keep one row for each order and part. {_IF_A_LOG}",
    )
    closed = cells.closing_times(table, document)
    cells.keep_offsets(table, document)
    document.records["orders"] = table.rows.select(
        "order",
        cells.part_number(document).alias("part"),
        "quantity",
        "released",
        due=cells.deadline(table, document),
        planned=cells.in_hours(table, "planned"),
        finished=cells.status(table, document),
        closed=pl.lit(None, pl.Datetime("us")) if closed is None else closed,
    )
    is_dated = "due" in table.headers or "planned" in table.headers
    return f"{table.rows['order'].n_unique():,} orders" + " with no due dates" * (not is_dated)


def read_routings(document: Document, roles: Sequence[Role], sheets: Sequence[Sheet]) -> str:
    table = table_of(document, roles, sheets)
    table.require_any("activity", "station")
    activity = pl.coalesce("activity", "station")
    table.refuse(pl.col("part").is_null(), "the part is missing", "Write it on every step.")
    table.refuse(activity.is_null(), "the step has neither activity nor station", "Fill one in.")
    if "step" in table.headers:
        table.refuse(pl.col("step").is_null(), "the step's number is missing", "Fill it in.")
        table.refuse(
            ~pl.struct("part", "step").is_first_distinct(),
            "step {step:g} of part {part} is listed again",
            f"Keep one row for each step. {_IF_A_LOG}",
        )
    # Operations that are all numbered, as 0010 and 0020, give the order themselves.
    numbers = table.rows["activity"].cast(pl.Float64, strict=False)
    steps = table.rows["step"] if numbers.has_nulls() or "step" in table.headers else numbers
    rows = table.rows.with_columns(step=steps).sort("part", "step", "line")
    document.records["routings"] = rows.select(
        "part",
        activity,
        "station",
        hours=cells.in_hours(table, "hours"),
        setup_hours=cells.in_hours(table, "setup"),
    )
    return f"the routings of {table.rows['part'].n_unique():,} parts"
