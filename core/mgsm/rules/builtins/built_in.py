"""What a built-in is: the ways in which it can be solved, and the one loop that runs them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from types import EllipsisType
from typing import NamedTuple

import numpy as np
import polars as pl

from mgsm.errors import PluginError, ReasoningError
from mgsm.namespaces import PREFIXES, abbreviate
from mgsm.rules.builtins.column import Column, Rows, as_mask, groups, satisfying
from mgsm.rules.builtins.exact import DECIMAL_LIMIT, as_integers, beyond, only
from mgsm.rules.builtins.order import matches
from mgsm.rules.builtins.values import NUMBERS, Values, broadcast, convert

# From the given arguments, each of one kind, to the others. A solver yields nothing for kinds that
# do not fit, and more than once if its results differ in kind. A test yields a column of booleans.
Solver = Callable[..., Iterable[Sequence[Values]]]
# The kind of each argument. After the last, ``...`` allows any number more of it.
Signature = Sequence[str | EllipsisType]

FIRST, REST, ALL, NONE = slice(1), slice(1, None), slice(None), slice(0)
MANY = sys.maxsize

_PLAIN_KINDS = {"string": pl.String(), "anyURI": pl.String(), "boolean": pl.Boolean(), **NUMBERS}


class Mode(NamedTuple):
    """One way to solve a built-in: the arguments that it needs, and those that it then gives."""

    solve: Solver
    needs: slice = REST
    gives: slice = FIRST
    takes_oversized: bool = False


@dataclass(frozen=True, slots=True)
class BuiltIn:
    """A SWRL built-in. A plugin makes one with `function` or `test`."""

    iri: str
    arity: range
    modes: Sequence[Mode]

    @staticmethod
    def function(
        iri: str, expression: Callable[..., pl.Expr], *, takes: Signature, gives: str
    ) -> BuiltIn:
        """A built-in whose first argument is an expression of the others.

        It does not hold where the expression is null, and holds for each item if it is a list.
        """
        return BuiltIn.of_series(iri, _evaluator(iri, expression, takes, gives), takes, gives)

    @staticmethod
    def test(iri: str, expression: Callable[..., pl.Expr], *, takes: Signature) -> BuiltIn:
        """A built-in that holds where an expression of all its arguments is true."""
        return BuiltIn.of_series(iri, _evaluator(iri, expression, takes, "boolean"), takes, None)

    @staticmethod
    def of_series(
        iri: str,
        compute: Callable[..., pl.Series],
        takes: Signature,
        gives: str | None,
        optional: int = 0,
    ) -> BuiltIn:
        """A function, or a test if it gives nothing, whose last arguments may be left out."""
        count = sum(kind is not ... for kind in takes) + (gives is not None)
        arity = range(count - optional, MANY if ... in takes else count + 1)
        solve = solver(compute, takes, gives or "boolean")
        return BuiltIn(iri, arity, [Mode(solve) if gives else Mode(solve, ALL, NONE)])

    def accepts(self, count: int) -> bool:
        """Whether it takes this many arguments."""
        return count in self.arity

    def can_run(self, bound: Sequence[bool]) -> bool:
        """Whether enough of its arguments are bound."""
        return self._mode(bound) is not None

    def apply(
        self, arguments: Sequence[Column | None], height: int
    ) -> tuple[Rows, dict[int, Column]]:
        """The rows for which it holds and, aligned with them, each argument that was unbound."""
        name = abbreviate(self.iri, PREFIXES)
        mode = self._mode([argument is not None for argument in arguments])
        if mode is None:
            raise ReasoningError(f"{name} has too few of its arguments bound")
        try:
            return _apply(mode, arguments, height)
        except pl.exceptions.PolarsError as failure:
            raise _explained(failure, name) from failure
        except ReasoningError as error:
            raise ReasoningError(f"{name}: {error.problem}", remedy=error.remedy) from None

    def _mode(self, bound: Sequence[bool]) -> Mode | None:
        return next((mode for mode in self.modes if all(bound[mode.needs])), None)


def solver(compute: Callable[..., pl.Series], takes: Signature, gives: str) -> Solver:
    """A solver from a function of series, which receives its arguments in the stated kinds."""
    kinds = [kind for kind in takes if kind is not ...]

    def solve(*arguments: Values) -> Iterator[list[Values]]:
        wanted = [*kinds, *kinds[-1:] * len(arguments)][: len(arguments)]
        if inputs := convert(arguments, wanted):
            result = compute(*inputs)
            for series in inputs:
                if series.has_nulls():
                    result = only(result, series.is_not_null())
            yield [Values(gives, result)]

    return solve


def _apply(
    mode: Mode, arguments: Sequence[Column | None], height: int
) -> tuple[Rows, dict[int, Column]]:
    needed = [argument for argument in arguments[mode.needs] if argument is not None]
    positions = range(len(arguments))[mode.gives]
    held: list[Rows] = []
    solutions: list[Sequence[Values]] = []
    for group, inputs in groups(needed, height):
        for values in () if mode.takes_oversized else inputs:
            values.refuse_oversized()
        for results in mode.solve(*inputs):
            if positions:
                rows, results = _present(group, results[: len(positions)])
            else:
                rows = group[as_mask(broadcast(results[0].series, len(group)))]
            if len(rows):
                held.append(rows)
                solutions.append(results)
    rows = held[0] if len(held) == 1 else np.concatenate([np.arange(0), *held])
    columns = {
        position: Column.concatenate([results[n] for results in solutions])
        for n, position in enumerate(positions)
    }
    for position in positions:
        if (given := arguments[position]) is not None:
            pair = columns.pop(position), given.gather(rows) if len(given) > 1 else given
            kept = np.flatnonzero(satisfying(matches, pair, len(rows)))
            rows, columns = rows[kept], {n: column.gather(kept) for n, column in columns.items()}
    return rows, columns


def _present(rows: Rows, results: Sequence[Values]) -> tuple[Rows, list[Values]]:
    """A row for each result: none for a null, and several for a list."""
    columns = [broadcast(result.series, len(rows)) for result in results]
    if isinstance(columns[0].dtype, pl.List):
        rows = np.repeat(rows, columns[0].list.len().fill_null(0).to_numpy())
        columns = [columns[0].explode(empty_as_null=False, keep_nulls=False)]
    if columns[0].has_nulls():
        present = columns[0].is_not_null()
        rows, columns = rows[present.to_numpy()], [column.filter(present) for column in columns]
    return rows, [Values(r.kind, column) for r, column in zip(results, columns, strict=True)]


def _evaluator(
    iri: str, expression: Callable[..., pl.Expr], takes: Signature, gives: str
) -> Callable[..., pl.Series]:
    """A function of series from one of expressions, which is built once for each arity."""
    if not (iri.startswith("<") and iri.endswith(">")):
        raise PluginError(f"the built-in {iri} is not named by a term", remedy=f'Write "<{iri}>".')
    if not takes or takes[0] is ... or {*takes, gives} - {*_PLAIN_KINDS, ...}:
        raise PluginError(
            f"the built-in {iri} cannot take {takes!r} and give {gives!r}",
            remedy=f"Take one or more of these kinds, and give one: {', '.join(_PLAIN_KINDS)}.",
        )

    @cache
    def built(count: int) -> pl.Expr:
        return expression(*(pl.col(str(n)) for n in range(count))).alias("result")

    def evaluate(*inputs: pl.Series) -> pl.Series:
        # With twice the bits a product that is too large is noticed, where it would have wrapped.
        wide = (series.cast(pl.Int128) if series.dtype == pl.Int64 else series for series in inputs)
        frame = pl.DataFrame([series.alias(str(n)) for n, series in enumerate(wide)])
        result = frame.select(built(len(inputs))).to_series()
        if isinstance(result.dtype, pl.List):
            return result.cast(pl.List(_PLAIN_KINDS[gives]))
        return as_integers(result) if gives == "integer" else result.cast(_PLAIN_KINDS[gives])

    return evaluate


def _explained(failure: pl.exceptions.PolarsError, name: str) -> ReasoningError:
    message = str(failure).partition("\n\nThis error occurred")[0]
    if "regex" in message:
        return ReasoningError(
            f"{name}: a regular expression is invalid: {' '.join(message.split())}",
            remedy="Correct it. Look-around and back-references are not supported.",
        )
    if "overflow in decimal" in message or "to `decimal" in message:
        return beyond(DECIMAL_LIMIT, f"{name}: a result")
    return ReasoningError(f"{name} failed: {message}")
