"""Gives the parameters of records their EXPRESS names."""

import polars as pl

from mgsm_step.entities import schema
from mgsm_step.part21.records import Records


def named(records: Records) -> pl.DataFrame:
    """``entity``, ``attribute`` and ``text`` of every parameter that has a value.

    A parameter that the schema has no name for is ``attribute_<position>``, counted from 1.
    """
    heads = records.heads
    layouts = heads.select("type", "partial").unique().with_row_index("layout")
    names = pl.DataFrame(
        [
            (layout, position, name)
            for layout, entity, partial in layouts.iter_rows()
            for position, name in enumerate(
                schema.declaration(entity).attributes if partial else schema.attribute_names(entity)
            )
        ],
        {"layout": pl.UInt32, "position": pl.Int64, "attribute": pl.String},
        orient="row",
    )
    heads = heads.join(layouts, on=["type", "partial"], maintain_order="left")
    parameters = records.parameters.filter(pl.col("text") != "$", pl.col("text") != "*")
    values = parameters.hstack(heads[parameters["record"]]).join(
        names, on=["layout", "position"], how="left", maintain_order="left"
    )
    if values["attribute"].has_nulls():
        by_position = pl.format("attribute_{}", pl.col("position") + 1)
        values = values.with_columns(pl.col("attribute").fill_null(by_position))
    simple, partial = values.filter(~pl.col("partial")), values.filter("partial")
    return pl.concat([simple, _qualify_repeats(partial)]).select("entity", "attribute", "text")


def _qualify_repeats(partial: pl.DataFrame) -> pl.DataFrame:
    """Two records of a complex instance may each declare, say, a ``name``."""
    is_first = pl.struct("entity", "attribute").is_first_distinct()
    qualified = pl.format("{}.{}", "type", "attribute")
    return partial.with_columns(attribute=pl.when(is_first).then("attribute").otherwise(qualified))
