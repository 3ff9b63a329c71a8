"""Makes segments: from a reader's frames, and from facts that are numbered already."""

import hashlib
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import cast

import numpy as np
import polars as pl

from mgsm.literals import canonical
from mgsm.namespaces import MGSM, RDF
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.runs import NO_PAIRS, distinct, factorize, pack, unpack
from mgsm.store.segment import BLANK_NODE_SCOPE, UNSET, Summary, namespaces_of
from mgsm.terms import POSITIONS

_MAX_NAMESPACES = 1024
# Every CAD file has these, so finding one part by its number would open them all.
_LISTED, _MOST_LISTED = (MGSM.partNumber, MGSM.hasRevision), 64

_IRI = r'<[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*>'
_TEXT = r'"(?:[^"\\\n\r]|\\[tbnrf"\\]|\\u[0-9A-F]{4})*"'
_TERM = rf"^(?:{_IRI}|_:\S+|{_TEXT}(?:@[a-z]+(?:--?[a-z0-9]+)*|\^\^{_IRI})?)$"


class MalformedFactsError(ValueError):
    """The frames are not facts. This is the fault of the code that made them."""


@dataclass(frozen=True)
class Draft:
    """A segment that is not on disk yet."""

    summary: Summary
    files: Mapping[str, bytes]
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    """What the files hold, if it is at hand."""
    ids: Ids | None = None
    """The dictionary's number for each term, where it is known."""

    def table(self, name: str) -> pl.DataFrame:
        return self.tables[name] if self.tables else pl.read_parquet(self.files[name])

    def packed(self) -> "Draft":
        """The files alone: a tenth of the memory, and good with any dictionary."""
        return Draft(self.summary, self.files)


def from_frames(
    frames: Iterable[pl.DataFrame | pl.LazyFrame], dictionary: Dictionary, scope: str | None
) -> Draft:
    """A segment of the frames' facts. Blank nodes are renamed into ``scope``, if there is one."""
    empty = pl.DataFrame(schema=dict.fromkeys(POSITIONS, pl.UInt32))
    facts = pl.concat([empty, *(_encode(frame, dictionary) for frame in frames)], how="diagonal")
    ids, facts = _renumbered(_distinct(facts))
    terms = dictionary.decode(ids)
    _check(terms, facts)
    if scope is not None and len(blank := terms.str.starts_with("_").arg_true()):
        prefix = f"_:b{hashlib.sha256(scope.encode()).hexdigest()}"[:BLANK_NODE_SCOPE]
        terms = terms.scatter(
            blank, prefix + "_" + pl.int_range(len(blank), eager=True).cast(pl.String)
        )
        ids[blank.to_numpy()] = UNSET
    forms = canonical(terms)
    respelled = forms != terms
    ids[respelled.to_numpy()] = UNSET
    return _draft(terms, forms.set(~respelled, None), ids, facts, ())


def from_inferences(facts: pl.DataFrame, dictionary: Dictionary, rules: tuple[str, ...]) -> Draft:
    """A segment of distinct facts, grouped by predicate, with their ``rule`` and ``step``."""
    used, numbers = factorize(facts["rule"].to_numpy())
    ids, facts = _renumbered(facts.with_columns(rule=numbers))
    terms, rules = dictionary.decode(ids), tuple(rules[number] for number in used.tolist())
    return _draft(terms, terms.clear(len(terms)), ids, facts, rules)


def _encode(frame: pl.DataFrame | pl.LazyFrame, dictionary: Dictionary) -> pl.DataFrame:
    columns = (
        frame.collect_schema().names() if isinstance(frame, pl.DataFrame | pl.LazyFrame) else []
    )
    if not set(POSITIONS) <= set(columns):
        raise MalformedFactsError("facts are frames with the columns subject, predicate and object")
    facts = dictionary.encode_frame(
        frame.select(name for name in (*POSITIONS, "graph") if name in columns)
    )
    if any(facts[name].has_nulls() for name in POSITIONS):
        raise MalformedFactsError("a fact has no subject, predicate or object")
    return facts


def _distinct(facts: pl.DataFrame) -> pl.DataFrame:
    """Each fact once, grouped by predicate. Sorting pairs is far quicker than hashing rows."""
    if "graph" in facts.columns:
        return facts.unique().sort(facts.select("predicate", pl.exclude("predicate")).columns)
    predicates, groups = factorize(facts["predicate"].to_numpy())
    order = groups.astype(np.min_scalar_type(len(predicates))).argsort(kind="stable")
    pairs = pack(facts["subject"].to_numpy(), facts["object"].to_numpy())[order]
    runs = [distinct(run) for run in np.split(pairs, np.bincount(groups).cumsum())[:-1]]
    subjects, objects = unpack(np.concatenate([NO_PAIRS, *runs]))
    columns = subjects, predicates.repeat([len(run) for run in runs]), objects
    return pl.DataFrame(dict(zip(POSITIONS, columns, strict=True)))


def _renumbered(facts: pl.DataFrame) -> tuple[Ids, pl.DataFrame]:
    """The numbers that the facts use, and the facts with each number's place among these."""
    columns = [column for column in facts if column.name in (*POSITIONS, "graph")]
    used = np.zeros(max(cast(int, column.max() or 0) for column in columns) + 1, np.bool_)
    for column in columns:
        used[column.drop_nulls().to_numpy()] = True
    ids = np.flatnonzero(used).astype(np.uint32)
    places = np.zeros(len(used), np.uint32)
    places[ids] = np.arange(len(ids), dtype=np.uint32)
    return ids, facts.with_columns(
        pl.Series(column.name, places).gather(column) for column in columns
    )


def _check(terms: pl.Series, facts: pl.DataFrame) -> None:
    malformed = terms.to_frame("term").lazy().filter(~pl.col("term").str.contains(_TERM))
    for term in malformed.head(1).collect(engine="streaming")["term"]:
        raise MalformedFactsError(f"{term[:200]!r} is not an N-Triples term")
    unfit = {"subject": terms.str.starts_with('"'), "predicate": ~terms.str.starts_with("<")}
    for position, is_unfit in unfit.items():
        for number in facts[position].filter(is_unfit.gather(facts[position])).head(1):
            raise MalformedFactsError(f"{terms[number][:200]} cannot be a {position}")


def _draft(
    terms: pl.Series, forms: pl.Series, ids: Ids, facts: pl.DataFrame, rules: tuple[str, ...]
) -> Draft:
    def counts(numbers: pl.Series, sizes: pl.Series) -> dict[str, int]:
        return dict(zip(terms.gather(numbers).to_list(), sizes.to_list(), strict=True))

    sizes, numbers = facts["predicate"].rle().struct.unnest()
    predicates = counts(numbers, sizes)
    number_of = dict(zip(predicates, numbers, strict=True))

    def rows(predicate: str) -> pl.DataFrame:
        return facts.filter(pl.col("predicate") == number_of.get(predicate, UNSET))

    def pairs(predicate: str) -> list[list[str]]:
        ends = rows(predicate).select("subject", "object").iter_rows()
        return [[forms[number] or terms[number] for number in pair] for pair in ends]

    def namespaces(column: pl.Series) -> frozenset[str] | None:
        is_used = np.zeros(len(terms), np.bool_)
        is_used[column.to_numpy()] = True
        found = namespaces_of(terms.filter(is_used))
        return found if len(found) <= _MAX_NAMESPACES else None

    types, is_type = rows(RDF.type), facts["predicate"] == number_of.get(RDF.type, UNSET)
    table = pl.DataFrame({"term": terms, "canonical": forms})
    files = {hashlib.sha256(data).hexdigest(): data for data in map(as_parquet, (table, facts))}
    terms_file, facts_file = files
    summary = Summary(
        terms_file,
        facts_file,
        predicates,
        classes=counts(*types["object"].value_counts().sort("object")),
        subjects=namespaces(facts["subject"]),
        objects=namespaces(facts["object"].filter(~is_type)),
        has_graphs="graph" in facts.columns,
        rules=rules,
        pairs={p: pairs(p) for p in _LISTED if 0 < predicates.get(p, 0) <= _MOST_LISTED},
    )
    return Draft(summary, files, {terms_file: table, facts_file: facts}, ids)


def as_parquet(table: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue()
