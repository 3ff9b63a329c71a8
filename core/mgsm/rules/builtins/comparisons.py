"""The six comparisons, and booleanNot."""

import operator
from collections.abc import Iterator
from functools import partial

import polars as pl

from mgsm.namespaces import SWRLB
from mgsm.rules.builtins.built_in import ALL, FIRST, NONE, REST, BuiltIn, Mode, solver
from mgsm.rules.builtins.exact import only
from mgsm.rules.builtins.order import Relation, compare
from mgsm.rules.builtins.values import Values


def _holds(relation: Relation, a: Values, b: Values) -> Iterator[list[Values]]:
    if not isinstance(verdict := compare(relation, a, b), bool):
        yield [Values("boolean", verdict)]


def _differ(a: Values, b: Values) -> Iterator[list[Values]]:
    equal = compare(operator.eq, a, b)
    verdict = pl.Series([not equal]) if isinstance(equal, bool) else equal.ne_missing(True)
    yield [Values("boolean", verdict)]


def _itself(values: Values) -> Iterator[list[Values]]:
    series = values.series
    yield [
        Values(values.kind, only(series, series.is_not_nan()))
        if series.dtype.is_float()
        else values
    ]


def _comparison(name: str, relation: Relation, *other_modes: Mode) -> BuiltIn:
    return BuiltIn(
        SWRLB[name], _TWO, [Mode(partial(_holds, relation), ALL, NONE, True), *other_modes]
    )


_TWO = range(2, 3)
_negation = solver(operator.invert, ["boolean"], "boolean")

BUILT_INS = [
    _comparison(
        "equal", operator.eq, Mode(_itself, REST, FIRST, True), Mode(_itself, FIRST, REST, True)
    ),
    _comparison("lessThan", operator.lt),
    _comparison("lessThanOrEqual", operator.le),
    _comparison("greaterThan", operator.gt),
    _comparison("greaterThanOrEqual", operator.ge),
    BuiltIn(SWRLB.notEqual, _TWO, [Mode(_differ, ALL, NONE, True)]),
    BuiltIn(SWRLB.booleanNot, _TWO, [Mode(_negation), Mode(_negation, FIRST, REST)]),
]
