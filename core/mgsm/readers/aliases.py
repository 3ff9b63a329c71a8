"""A table of part numbers that differ, but name one part."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from mgsm import tables, terms
from mgsm.plugins.contributions import Document
from mgsm.tables import PART, Role
from mgsm.tables.columns import NO_VALUE

_ALIAS = """alias number, alias part number, also known as, aka, other number, alternative number,
    old part number, old number, old part, former number, alte teilenummer, alte nummer, 别名,
    旧零件号, 旧物料号"""
_NEW = "canonical", "new part number", "new number", "new part", "neue teilenummer", "新零件号"
_ROLES = (
    Role.of("alias", _ALIAS, "identifier").needed(),
    replace(PART, headers=(*_NEW, *PART.headers)).needed(),
    Role("alias_scope", required=False),
    Role("scope", ("part scope",), required=False),
)


def likeness(document: Document) -> float:
    return tables.strict_likeness(document, _ROLES)


def read(document: Document) -> Iterator[pl.DataFrame]:
    table = tables.table_of(document, _ROLES)
    alias = pl.col("alias")
    is_given = ~alias.str.to_lowercase().is_in(NO_VALUE)
    table = replace(table, rows=table.rows.with_columns(pl.when(is_given).then(alias)))
    is_orphan = pl.col("part").is_null() & alias.is_not_null()
    table.refuse(is_orphan, "the alias {alias} has no part", "Fill it in, or drop the row.")
    scope = pl.col("scope").fill_null(document.options.get("scope") or pl.lit(None))
    rows = table.rows.drop_nulls("alias").select(
        "alias", "part", scope, alias_scope=pl.coalesce("alias_scope", scope)
    )
    facts = []
    for other, number, scope, other_scope in rows.iter_rows():
        facts += terms.about_alias(terms.part(other, other_scope), terms.part(number, scope))
    yield terms.frame(facts)
