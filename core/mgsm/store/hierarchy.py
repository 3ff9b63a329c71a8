"""Inherited types and ``mgsm:instanceOf``: views over the stored types, which cost no space."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import polars as pl

from mgsm.namespaces import MGSM, OWL, RDF, RDFS
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.relations import Relation, StoredRelation
from mgsm.store.runs import Mask, Rows, Run, concatenate, distinct, pack, unpack
from mgsm.store.segment import Segment


class Hierarchy:
    """The named classes' ancestry, as the sources state it."""

    def __init__(self, stated: Iterable[Segment], dictionary: Dictionary) -> None:
        self._stated = list(stated)
        self._dictionary = dictionary
        self._descendants: dict[str, frozenset[str]] = {}

    @cached_property
    def parents(self) -> Run:
        equivalent = self._stored(OWL.equivalentClass).all()
        edges = Run.union([self._stored(RDFS.subClassOf).all(), equivalent, equivalent.inverse])
        child, parent = (self._dictionary.decode(ids) for ids in unpack(edges.pairs))
        named = child.str.starts_with("<") & parent.str.starts_with("<")
        return Run(edges.pairs[(named & (parent != OWL.Thing)).to_numpy()])

    @cached_property
    def ancestors(self) -> Run:
        """Each class with every class above it."""
        known = newest = self.parents
        while len(newest):
            below, above = unpack(newest.pairs)
            rows, further = self.parents.lookup(above)
            newest = Run.of(below[rows], further).without(known)
            known = Run.union([known, newest])
        return known

    @cached_property
    def abstract_elements(self) -> Ids:
        """The classes whose members are ``mgsm:instanceOf`` them."""
        types = Types(self._stored(RDF.type), self)
        return distinct(types.subjects_of(self._dictionary.ids(MGSM.AbstractElement))[1])

    def descendants(self, class_: str) -> frozenset[str]:
        """A class and every class below it."""
        if class_ not in self._descendants:
            below = self.ancestors.inverse.lookup(self._dictionary.ids(class_))[1]
            names = self._dictionary.decode(below) if len(below) else ()
            self._descendants[class_] = frozenset([class_, *names])
        return self._descendants[class_]

    def path(self, class_: str, ancestor: str) -> list[str]:
        """A shortest chain of classes from one up to its ancestor."""
        chains = [[class_]]
        seen = {class_}
        for chain in chains:
            if chain[-1] == ancestor:
                return chain
            for parent in sorted(self._parent_names[chain[-1]] - seen):
                seen.add(parent)
                chains.append([*chain, parent])
        raise LookupError(f"{ancestor} is not above {class_}")

    @cached_property
    def fingerprint(self) -> str:
        """Text that differs between two hierarchies if their views can."""
        child, parent = (self._dictionary.decode(ids) for ids in unpack(self.parents.pairs))
        names = pl.concat([child + parent, self._dictionary.decode(self.abstract_elements)])
        return "".join(names.sort())

    @cached_property
    def _parent_names(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for child, parent in zip(
            *map(self._dictionary.decode, unpack(self.parents.pairs)), strict=True
        ):
            names[child].add(parent)
        return names

    def _stored(self, predicate: str) -> StoredRelation:
        segments = (segment for segment in self._stated if predicate in segment.summary.predicates)
        return StoredRelation(predicate, segments, self._dictionary)


class Types:
    """``rdf:type``: the stored types, and all that they inherit."""

    def __init__(self, stored: Relation, hierarchy: Hierarchy) -> None:
        self._stored = stored
        self._ancestors = hierarchy.ancestors

    def all(self) -> Run:
        stored = self._stored.all()
        members, classes = unpack(stored.pairs)
        rows, inherited = self._ancestors.lookup(classes)
        return Run.union([stored, Run(pack(members[rows], inherited))])

    def objects_of(self, subjects: Ids, limit: int | None = None) -> tuple[Rows, Ids]:
        rows, classes = self._stored.objects_of(subjects, limit)
        heirs, inherited = self._ancestors.lookup(classes, limit)
        return _without_repeats([(rows, classes), (rows[heirs], inherited)])

    def subjects_of(self, objects: Ids, limit: int | None = None) -> tuple[Rows, Ids]:
        own = (np.arange(len(objects)), objects)
        rows, classes = concatenate([own, self._ancestors.inverse.lookup(objects, limit)])
        matches, members = self._stored.subjects_of(classes, limit)
        return _without_repeats([(rows[matches], members)])

    def holds(self, subjects: Ids, objects: Ids) -> Mask:
        rows, classes = self._stored.objects_of(subjects)
        found = np.zeros(len(subjects), np.bool_)
        if len(objects) and (objects == objects[0]).all():
            fitting = np.append(self._ancestors.inverse.lookup(objects[:1])[1], objects[0])
            found[rows[np.isin(classes, fitting)]] = True
        else:
            wanted = objects[rows]
            found[rows[(classes == wanted) | self._ancestors.contains(pack(classes, wanted))]] = (
                True
            )
        return found


class Instances:
    """``mgsm:instanceOf``: what is stored, and each stored type that is an abstract element."""

    def __init__(self, stored: Relation, types: Relation, hierarchy: Hierarchy) -> None:
        self._stored = stored
        self._types = types
        self._abstract = hierarchy.abstract_elements

    def all(self) -> Run:
        rows, members = self._types.subjects_of(self._abstract)
        return Run.union([self._stored.all(), Run.of(members, self._abstract[rows])])

    def objects_of(self, subjects: Ids, limit: int | None = None) -> tuple[Rows, Ids]:
        rows, classes = self._types.objects_of(subjects, limit)
        kept = np.isin(classes, self._abstract)
        return _without_repeats(
            [(rows[kept], classes[kept]), self._stored.objects_of(subjects, limit)]
        )

    def subjects_of(self, objects: Ids, limit: int | None = None) -> tuple[Rows, Ids]:
        kept = np.flatnonzero(np.isin(objects, self._abstract))
        rows, members = self._types.subjects_of(objects[kept], limit)
        return _without_repeats([(kept[rows], members), self._stored.subjects_of(objects, limit)])

    def holds(self, subjects: Ids, objects: Ids) -> Mask:
        typed = np.isin(objects, self._abstract) & self._types.holds(subjects, objects)
        return typed | self._stored.holds(subjects, objects)


def _without_repeats(matches: list[tuple[Rows, Ids]]) -> tuple[Rows, Ids]:
    rows, ids = unpack(distinct(pack(*concatenate(matches))))
    return rows.astype(np.intp), ids
