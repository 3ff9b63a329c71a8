"""Lists and numbers as messages spell them."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def some(names: Collection[str] | pl.Series, shown: int = 5) -> str:
    """The first few, and how many more there are."""
    more = len(names) - shown
    return ", ".join(islice(names, shown)) + (f" and {more:,} more" if more > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
