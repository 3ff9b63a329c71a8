"""Phrases for the notes that a user reads."""

from collections.abc import Sequence

GRAPHICAL_PMI_ONLY = (
    "It has graphical PMI only, and no semantic PMI: its annotations are drawn, not data. "
    "Export it as AP242 with PMI representation."
)
NO_PMI = "It has no PMI: no semantic dimension, tolerance or datum, and no drawn one."


def some(names: Sequence[str], shown: int = 5) -> str:
    """The first few of a list that may be long."""
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more
