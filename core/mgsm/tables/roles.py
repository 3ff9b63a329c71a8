"""What a plugin wants of a table, and what a user may have to say about one."""

from dataclasses import dataclass
from typing import Literal

import polars as pl

_DTYPES = {"text": pl.String(), "number": pl.Float64(), "integer": pl.Int64()}


@dataclass(frozen=True)
class Role:
    """A column that a plugin wants."""

    name: str
    headers: tuple[str, ...] = ()
    """Its usual headers besides ``name``, the likeliest first."""
    kind: Literal["text", "number", "integer", "time"] = "text"
    required: bool = True
    """Whether the table must have the column. Its cells may be empty either way."""

    @property
    def dtype(self) -> pl.DataType:
        return _DTYPES.get(self.kind, pl.Datetime("us"))


@dataclass(frozen=True)
class Conventions:
    """What a table may be unable to say itself. Errors name each as its command-line option."""

    decimal_mark: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    sheet: str | None = None
