"""The values that a rule's variables have reached, a column for each."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import polars as pl

from mgsm.rules.builtins import Column
from mgsm.rules.swrl import Argument, Variable
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.runs import Rows, distinct, factorize, pack, unpack

_WORTH_DEDUPLICATING = 64


@dataclass(frozen=True)
class Bindings:
    """A variable is held as term numbers, as decoded values, or as both.

    Each form is made from the other when it is first needed, so that a chain of built-ins never
    goes through text.
    """

    dictionary: Dictionary
    height: int = 1
    encoded: dict[Variable, Ids] = field(default_factory=dict)
    decoded: dict[Variable, Column] = field(default_factory=dict)

    @property
    def variables(self) -> set[Variable]:
        return {*self.encoded, *self.decoded}

    def binds(self, argument: Argument) -> bool:
        return isinstance(argument, str) or argument in self.encoded or argument in self.decoded

    def ids(self, argument: Argument) -> Ids:
        if isinstance(argument, str):
            return np.full(self.height, self.dictionary.id(argument), np.uint32)
        if argument not in self.encoded:
            self.encoded[argument] = self.dictionary.encode(self.decoded[argument].to_terms())
        return self.encoded[argument]

    def values(self, argument: Argument) -> Column:
        if isinstance(argument, str):
            return _constant(argument)
        if argument not in self.decoded:
            ids, rows = factorize(self.encoded[argument])
            self.decoded[argument] = Column.from_terms(self.dictionary.decode(ids)).gather(rows)
        return self.decoded[argument]

    def extend(
        self,
        rows: Rows,
        needed: Collection[Variable],
        encoded: Mapping[Variable, Ids] = {},
        decoded: Mapping[Variable, Column] = {},
    ) -> "Bindings":
        """Some of the rows, with new columns, and only the variables that are still needed."""
        result = Bindings(self.dictionary, len(rows))
        whole = len(rows) == self.height and bool((rows[1:] > rows[:-1]).all())
        for variable in needed:
            if variable in encoded:
                result.encoded[variable] = encoded[variable]
            elif variable in decoded:
                result.decoded[variable] = decoded[variable]
            else:
                if (ids := self.encoded.get(variable)) is not None:
                    result.encoded[variable] = ids if whole else ids[rows]
                if (values := self.decoded.get(variable)) is not None:
                    result.decoded[variable] = values if whole else values.gather(rows)
        return result

    def distinct(self) -> "Bindings":
        """Without repeated rows, which dropping a variable leaves and later joins multiply."""
        if self.decoded or (self.encoded and self.height < _WORTH_DEDUPLICATING):
            return self
        match list(self.encoded.values()):
            case []:
                return Bindings(self.dictionary, min(self.height, 1))
            case [only]:
                columns = [distinct(only)]
            case [first, second]:
                columns = list(unpack(distinct(pack(first, second))))
            case many:
                columns = [
                    column.to_numpy() for column in pl.DataFrame(many, orient="col").unique()
                ]
        return Bindings(
            self.dictionary, len(columns[0]), dict(zip(self.encoded, columns, strict=True))
        )


@lru_cache(maxsize=4096)
def _constant(term: str) -> Column:
    return Column.from_terms(pl.Series([term]))
