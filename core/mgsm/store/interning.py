"""From a reader's frames to a segment: checked, deduplicated and with its own blank nodes."""

import hashlib
from collections.abc import Iterable

import numpy as np
import polars as pl

from mgsm.store.dictionary import Dictionary
from mgsm.store.segment import BLANK_NODE_SCOPE, Draft, draft
from mgsm.terms import POSITIONS

_IRI = r'<[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*>'
_TEXT = r'"(?:[^"\\\n\r]|\\[tbnrf"\\]|\\u[0-9A-F]{4})*"'
_TERM = rf"^(?:{_IRI}|_:\S+|{_TEXT}(?:@[a-z]+(?:--?[a-z0-9]+)*|\^\^{_IRI})?)$"


class MalformedFactsError(ValueError):
    """The frames are not facts. This is the fault of the code that made them."""


def intern(frames: Iterable[pl.DataFrame], scope: str | None) -> Draft:
    """A segment of the frames. Its blank nodes are renamed into ``scope``, if there is one."""
    dictionary = Dictionary()
    empty = pl.DataFrame(schema=dict.fromkeys(POSITIONS, pl.UInt32))
    facts = pl.concat([empty, *(_encode(frame, dictionary) for frame in frames)], how="diagonal")
    terms = dictionary.terms()
    _check(terms, facts)
    if scope is not None and (blank := terms.str.starts_with("_")).any():
        prefix = f"_:b{hashlib.sha256(scope.encode()).hexdigest()}"[:BLANK_NODE_SCOPE]
        labels = prefix + "_" + pl.int_range(int(blank.sum()), eager=True).cast(pl.String)
        terms = terms.scatter(blank.arg_true(), labels)
    return draft(terms, facts.unique(maintain_order=True))


def _encode(frame: pl.DataFrame, dictionary: Dictionary) -> pl.DataFrame:
    if not isinstance(frame, pl.DataFrame) or not set(POSITIONS) <= set(frame.columns):
        raise MalformedFactsError("facts are frames with the columns subject, predicate and object")
    if any(frame[name].has_nulls() for name in POSITIONS):
        raise MalformedFactsError("a fact has no subject, predicate or object")
    columns = {name: pl.Series(dictionary.encode(frame[name])) for name in POSITIONS}
    if "graph" in frame.columns and (named := frame["graph"].is_not_null()).any():
        graphs = dictionary.encode(frame["graph"].drop_nulls())
        unnamed = pl.repeat(None, frame.height, dtype=pl.UInt32, eager=True)
        columns["graph"] = unnamed.scatter(named.arg_true(), graphs)
    return pl.DataFrame(columns)


def _check(terms: pl.Series, facts: pl.DataFrame) -> None:
    if len(malformed := terms.filter(~terms.str.contains(_TERM))):
        raise MalformedFactsError(f"{malformed[0][:200]!r} is not an N-Triples term")
    for position, unfit in (
        ("subject", terms.str.starts_with('"')),
        ("predicate", ~terms.str.starts_with("<")),
    ):
        ids = facts[position].to_numpy()
        if len(wrong := np.flatnonzero(unfit.to_numpy()[ids])):
            raise MalformedFactsError(f"{terms[int(ids[wrong[0]])][:200]} cannot be a {position}")
