"""The PMI list, made narrow enough to read in a terminal."""

import polars as pl

_SYMBOLS = {
    "cylindrical_or_circular": "⌀",
    "within_a_cylinder": "⌀",
    "maximum_material_requirement": "Ⓜ",
    "least_material_requirement": "Ⓛ",
    "free_state": "Ⓕ",
    "tangent_plane": "Ⓣ",
    "envelope_requirement": "Ⓔ",
}
_NUMBERS_SHOWN = 4


def narrowed(table: pl.DataFrame) -> pl.DataFrame:
    """Modifiers as their symbols, long lists cut short, and no ``fit`` column without a fit."""
    symbols = pl.element().str.replace_many(list(_SYMBOLS), list(_SYMBOLS.values()))
    table = table.with_columns(
        pl.col("modifiers").list.eval(symbols), *map(_shortened, ("faces", "geometry"))
    )
    return table.drop("fit") if table["fit"].is_null().all() else table


def _shortened(column: str) -> pl.Expr:
    numbers = pl.col(column).cast(pl.List(pl.String))
    shown = numbers.list.head(_NUMBERS_SHOWN).list.join(" ")
    more = numbers.list.len().cast(pl.Int64) - _NUMBERS_SHOWN
    return (
        pl.when(more > 0).then(pl.format("{} +{} more", shown, more)).otherwise(shown).alias(column)
    )
