"""A segment: the immutable facts of one source, or the inferences of one commit.

It is two Parquet files, each named by its SHA-256. One lists the distinct terms as spelled, with
their canonical form where that differs. The other holds the facts as row numbers of the first,
grouped by predicate.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np
import polars as pl

from mgsm.namespaces import RDF
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.runs import Pairs, Rows, Run, distinct, pack
from mgsm.terms import POSITIONS

BLANK_NODE_SCOPE = len("_:b0123456789ab")
_SCHEME, _HOST, _LONGEST_VOCABULARY, _WHOLE = 5, 16, 24, 1024
"""Lengths at which `namespace` cuts or tells terms. They are part of the stored format."""
UNSET = np.uint32(0xFFFFFFFF)


@dataclass(frozen=True)
class Summary:
    """What the manifest says of a segment: enough to know whether it can match a lookup."""

    terms_file: str
    facts_file: str
    predicates: Mapping[str, int]
    """Each predicate's number of rows, in the order of the rows."""
    classes: Mapping[str, int]
    subjects: frozenset[str] | None
    """Their namespaces, or None where there are too many to list."""
    objects: frozenset[str] | None
    """Likewise, but for the classes."""
    has_graphs: bool = False
    rules: tuple[str, ...] = ()
    """For inferences, the keys of the rules that the ``rule`` column counts through."""
    pairs: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    """For a few predicates that name parts, all their subjects and canonical objects."""

    @property
    def size(self) -> int:
        return sum(self.predicates.values())

    @property
    def files(self) -> tuple[str, str]:
        return self.terms_file, self.facts_file

    @cached_property
    def signatures(self) -> frozenset[str]:
        return frozenset([*self.predicates, *map(class_signature, self.classes)]) - {RDF.type}

    def may_hold(self, namespaces: frozenset[str], position: str | None = None) -> bool:
        """Whether such terms may be among its subjects, its objects or, by default, either."""
        if position is None:
            return self.may_hold(namespaces, "subject") or self.may_hold(namespaces, "object")
        own = self.subjects if position == "subject" else self.objects
        return own is None or not own.isdisjoint(namespaces)


def class_signature(class_: str) -> str:
    """A *signature* names a kind of fact: a predicate or, for ``rdf:type``, a class."""
    return f"a {class_}"


def namespaces_of(terms: pl.Series) -> frozenset[str]:
    """Coarse groups of terms, such that a CAD file's entities or a file's blank nodes are one."""
    return _namespaces_of_few(tuple(terms)) if len(terms) <= 16 else _namespaces_of(terms)


@lru_cache(256)
def _namespaces_of_few(terms: tuple[str, ...]) -> frozenset[str]:
    """Looking up a node asks this again for each of its predicates."""
    return _namespaces_of(pl.Series(terms, dtype=pl.String))


def namespace(term: pl.Expr) -> pl.Expr:
    """Our parts and our vocabularies' terms are each their own: every CAD file mentions some."""
    fragment = term.str.find("#", literal=True)
    length = (
        pl.when(term.str.starts_with('"'))
        .then(1)
        .when(term.str.starts_with("_"))
        .then(BLANK_NODE_SCOPE)
        .when(term.str.starts_with("<urn:mgsm:"))
        .then(pl.when(fragment > _LONGEST_VOCABULARY).then(fragment).otherwise(_WHOLE))
        .otherwise(fragment)
        .fill_null(pl.when(term.str.starts_with("<http")).then(_HOST).otherwise(_SCHEME))
    )
    return term.str.head(length)


_NAMESPACES = namespace(pl.col("term")).unique()


def _namespaces_of(terms: pl.Series) -> frozenset[str]:
    groups = terms.to_frame("term").lazy().select(_NAMESPACES)
    return frozenset(
        groups.collect(engine="streaming" if len(terms) > 50_000 else "in-memory").to_series()
    )


class Segment:
    """A segment as one process reads it. Only the terms of rows that are asked for get encoded."""

    def __init__(
        self,
        summary: Summary,
        dictionary: Dictionary,
        read: Callable[[str], pl.DataFrame],
        ids: Ids | None = None,
    ) -> None:
        self.summary = summary
        self.dictionary = dictionary
        self._read = read
        self._known = ids
        self._runs: dict[str, Run] = {}
        self._orders: dict[str, Rows] = {}
        self._predicates_by_node: dict[str, Run] = {}

    @property
    def is_open(self) -> bool:
        return "_facts" in vars(self)

    def run(self, predicate: str) -> Run:
        if predicate not in self._runs:
            rows = self.rows(predicate)
            self._runs[predicate] = Run.of(self.ids(rows["subject"]), self.ids(rows["object"]))
        return self._runs[predicate]

    def predicates_of(self, nodes: Ids, position: str) -> list[str]:
        """The predicates that have some nodes as their ``subject``, or ``object``."""
        counts = self.summary.predicates
        if position not in self._predicates_by_node:
            numbers = np.arange(len(counts), dtype=np.uint32).repeat(list(counts.values()))
            self._predicates_by_node[position] = Run.of(self.ids(self._facts[position]), numbers)
        names = list(counts)
        return [names[n] for n in distinct(self._predicates_by_node[position].lookup(nodes)[1])]

    def derivations(self, predicate: str, pairs: Pairs) -> tuple[Rows, Ids, Ids]:
        """Which of some pairs are inferences of this segment, with the step and rule of each."""
        rows = self.rows(predicate)
        if predicate not in self._orders:
            self._orders[predicate] = np.argsort(
                pack(self.ids(rows["subject"]), self.ids(rows["object"]))
            )
        run = self.run(predicate)
        found = np.flatnonzero(run.contains(pairs))
        places = self._orders[predicate][run.pairs.searchsorted(pairs[found])]
        return found, rows["step"].to_numpy()[places], rows["rule"].to_numpy()[places]

    def rows(self, predicate: str) -> pl.DataFrame:
        """The stored rows of one predicate. `ids` and `spelled` make sense of their columns."""
        return self._facts.slice(self._starts[predicate], self.summary.predicates[predicate])

    def span(self, predicate: str) -> slice:
        """Where its rows are among all."""
        start = self._starts[predicate]
        return slice(start, start + self.summary.predicates[predicate])

    def ids(self, column: pl.Series) -> Ids:
        """The dictionary's numbers for a stored column, with literals in canonical form."""
        rows = column.to_numpy()
        ids: Ids = self._ids[rows]
        if len(missing := distinct(rows[ids == UNSET])):
            self._ids[missing] = self.dictionary.encode(self.canonical(pl.Series(missing)))
            ids = self._ids[rows]
        return ids

    def spelled(self, column: pl.Series) -> pl.Series:
        return self._terms["term"].gather(column).alias(column.name)

    def triples(self, predicate: str) -> pl.DataFrame:
        """The facts of one predicate, as spelled."""
        return pl.DataFrame(
            [self.spelled(column) for column in self.rows(predicate).select(POSITIONS)]
        )

    def mentions(self, term: str, position: str) -> bool:
        number = self._terms["term"].index_of(term)
        return number is not None and bool((self._facts[position] == number).any())

    def uses_namespace(self, iri: str) -> bool:
        return bool(self._terms["term"].str.starts_with(f"<{iri}").any())

    def canonical(self, column: pl.Series) -> pl.Series:
        terms, forms = self.spelled(column), self._terms["canonical"]
        if forms.null_count() == len(forms) or (forms := forms.gather(column)).count() == 0:
            return terms
        return forms.fill_null(terms)

    def graphs(self) -> list[str]:
        """The names of the graphs that the source's file declared."""
        if not self.summary.has_graphs:
            return []
        return self.spelled(self._facts["graph"].drop_nulls().unique()).to_list()

    @cached_property
    def _terms(self) -> pl.DataFrame:
        return self._read(self.summary.terms_file).rechunk()

    @cached_property
    def _facts(self) -> pl.DataFrame:
        return self._read(self.summary.facts_file).rechunk()

    @cached_property
    def _ids(self) -> Ids:
        return np.full(self._terms.height, UNSET) if self._known is None else self._known

    @cached_property
    def _starts(self) -> dict[str, int]:
        counts = self.summary.predicates
        return dict(zip(counts, accumulate(counts.values(), initial=0), strict=False))
