"""A graph as integer arrays: typed nodes, and edges that can be followed either way.

A *step* is a predicate with a direction: ``2 * predicate``, plus one if it is followed backwards.
A *kind* is a set of stated types. Nodes have few kinds between them, so classes go by kind.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]

ANY = 0
"""The class of all nodes, which a rule need not mention."""


class HubError(Exception):
    """A path fans out to more pairs than are worth holding."""


class Class(NamedTuple):
    """An ``exact`` class holds only the nodes that are stated to be of it, and no subclass's."""

    term: str
    exact: bool = False


def inverse(step: int) -> int:
    return step ^ 1


@dataclass(frozen=True, eq=False)
class Graph:
    terms: pl.Series
    """The term of each node, sorted."""
    predicates: Sequence[str]
    classes: Sequence[Class]
    kinds: Ids
    """The kind of each node."""
    membership: Mask
    """By class and kind, whether the class holds the nodes of the kind."""
    edges: Ids
    """For each edge, in both directions, ``source * step_count + step``, sorted."""
    targets: Ids

    @property
    def step_count(self) -> int:
        return 2 * len(self.predicates)

    def step(self, predicate: str, backwards: bool = False) -> int:
        return 2 * self.predicates.index(predicate) + backwards

    def predicate(self, step: int) -> tuple[str, bool]:
        """A step's predicate, and whether it is followed backwards."""
        return self.predicates[step // 2], bool(step % 2)

    def nodes(self, terms: Iterable[str]) -> Ids:
        """The node of each term, or -1."""
        return _positions(pl.Series(list(terms), dtype=pl.String), self.terms)

    def follow(self, nodes: Ids, step: int | Ids, limit: int | None = None) -> tuple[Ids, Ids]:
        """For each edge of a step from some nodes: its source's index, and its target."""
        rows, edges = ranges(*self._span(nodes, step), limit)
        return rows, self.targets[edges]

    def fan_out(self, nodes: Ids, steps: int | Ids) -> Ids:
        """How many edges of a step leave each node."""
        start, stop = self._span(nodes, steps)
        return stop - start

    def degree(self, nodes: Ids) -> Ids:
        """How many edges each node has, in either direction."""
        return self._span(nodes, self.step_count - 1)[1] - self._span(nodes, 0)[0]

    def choices(self, nodes: Ids) -> tuple[Ids, Ids]:
        """For each step that can be taken from some nodes: the node's index, and the step."""
        keys = self._choices
        rows, found = ranges(*np.searchsorted(keys, np.stack([nodes, nodes + 1]) * self.step_count))
        return rows, keys[found] % max(self.step_count, 1)

    def is_a(self, nodes: Ids, class_: int) -> Mask:
        members: Mask = self.membership[class_, self.kinds[nodes]]
        return members

    def shared_classes(self, nodes: Ids) -> list[int]:
        """The classes that hold all these nodes, from `ANY` to the most specific."""
        shared = self.membership[:, np.unique(self.kinds[nodes])].all(axis=1)
        return [int(class_) for class_ in np.flatnonzero(shared)]

    def widest_class(self, nodes: Ids) -> int:
        """The most general class that holds all these nodes. It is `ANY` only if no other does."""
        return self.shared_classes(nodes)[:2][-1]

    def narrowest_class(self, nodes: Ids) -> int:
        """The most specific class that holds all these nodes, and its subclasses' too."""
        return max(c for c in self.shared_classes(nodes) if not self.classes[c].exact)

    def includes(self, class_: int, other: int) -> bool:
        """Whether one class holds every node of another."""
        return bool((self.membership[class_] >= self.membership[other]).all())

    def sources(self, step: int) -> Ids:
        """The nodes from which a step can be taken."""
        return self._sources[step]

    @cached_property
    def _sources(self) -> list[Ids]:
        nodes, steps = np.divmod(self._choices, self.step_count)
        ends = np.bincount(steps, minlength=self.step_count).cumsum()
        return np.split(nodes[np.argsort(steps.astype(np.int32), kind="stable")], ends[:-1])

    @cached_property
    def _choices(self) -> Ids:
        return self.edges[np.diff(self.edges, prepend=-1) > 0]

    def _span(self, nodes: Ids, steps: int | Ids) -> tuple[Ids, Ids]:
        keys = nodes * self.step_count + steps
        return np.searchsorted(self.edges, keys), np.searchsorted(self.edges, keys, "right")


def ranges(start: Ids, stop: Ids, limit: int | None = None) -> tuple[Ids, Ids]:
    """Every number of every range, with the index of its range. Past ``limit``, `HubError`."""
    sizes = stop - start
    if limit is not None and sizes.sum() > limit:
        raise HubError
    rows = np.repeat(np.arange(len(sizes)), sizes)
    return rows, np.arange(len(rows)) + (stop - sizes.cumsum())[rows]


def index(
    facts: pl.DataFrame,
    types: pl.DataFrame | None = None,
    classes_of: Mapping[str, Collection[Class]] | None = None,
    nodes: Iterable[str] = (),
) -> Graph:
    """The graph of some distinct facts, with ``nodes`` in it even if they have no edge.

    ``types`` are ``rdf:type`` facts. ``classes_of`` gives, for each type, every class that holds
    its nodes; by default that is the type alone. Classes are numbered from general to specific.
    """
    ends = pl.concat([facts["subject"], facts["object"]])
    terms = pl.concat([ends, pl.Series(list(nodes), dtype=pl.String)]).unique().sort()
    predicates = facts["predicate"].unique().sort()
    sources = _positions(ends, terms)
    forward = 2 * _positions(facts["predicate"], predicates)
    edges = sources * 2 * len(predicates) + np.concatenate([forward, forward + 1])
    targets = np.roll(sources, facts.height)
    order = np.lexsort((targets, edges))

    kinds, kind_types = _kinds(facts.clear() if types is None else types, terms)
    classes, membership = _classes(kinds, kind_types, classes_of)
    return Graph(
        terms, predicates.to_list(), classes, kinds, membership, edges[order], targets[order]
    )


def _positions(terms: pl.Series, among: pl.Series) -> Ids:
    known = among.rename("term").to_frame().with_row_index()
    found = terms.rename("term").to_frame().join(known, "term", "left", maintain_order="left")
    return found["index"].cast(pl.Int64).fill_null(-1).to_numpy()


def _kinds(types: pl.DataFrame, terms: pl.Series) -> tuple[Ids, list[list[str]]]:
    """The kind of each node, and the types of each kind. Kind 0 has none."""
    typed = pl.DataFrame({"node": _positions(types["subject"], terms), "type": types["object"]})
    typed = typed.filter(pl.col("node") >= 0).sort("type").group_by("node").agg("type")
    spelled = typed["type"].list.join(" ")
    distinct = spelled.unique().sort()
    kinds = np.zeros(len(terms), np.int64)
    kinds[typed["node"].to_numpy()] = 1 + _positions(spelled, distinct)
    return kinds, [[], *(text.split(" ") for text in distinct)]


def _classes(
    kinds: Ids, kind_types: list[list[str]], classes_of: Mapping[str, Collection[Class]] | None
) -> tuple[list[Class], Mask]:
    members: dict[Class, set[int]] = {}
    for kind, types in enumerate(kind_types):
        for type_ in types:
            for class_ in [Class(type_)] if classes_of is None else classes_of[type_]:
                members.setdefault(class_, set()).add(kind)
    sizes = np.bincount(kinds, minlength=len(kind_types))

    def generality(class_: Class) -> tuple[int, bool, int, str]:
        # A superclass may hold no more nodes than its subclass. It has fewer ancestors, though.
        depth = len((classes_of or {}).get(class_.term, ()))
        return -sizes[list(members[class_])].sum(), class_.exact, depth, class_.term

    classes = sorted(members, key=generality)
    membership = np.zeros((1 + len(classes), len(kind_types)), np.bool_)
    membership[ANY] = True
    for row, class_ in zip(membership[1:], classes, strict=True):
        row[list(members[class_])] = True
    return [Class(""), *classes], membership
