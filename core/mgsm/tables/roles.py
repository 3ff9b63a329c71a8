"""What a plugin wants of a table, and what a user may have to say about one."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Role:
    """A column that a plugin wants."""

    name: str
    headers: tuple[str, ...] = ()
    """Its usual headers besides ``name``, the likeliest first."""
    kind: Literal["text", "number", "integer", "time"] = "text"
    required: bool = True
    """Whether the table must have the column. Its cells may be empty either way."""


@dataclass(frozen=True)
class Conventions:
    """What a table may be unable to say itself. Errors name each as its command-line option."""

    decimal_mark: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    sheet: str | None = None
