"""The facts that a query can match, cut down by semi-joins.

A variable's *domain* holds every value that it can have in a solution that matters. Each pattern
is looked up through the domains of its variables, and narrows them in turn. Any graph between the
slice and the whole gives the query the same answer.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from mgsm.namespaces import RDF
from mgsm.sparql.outline import Group, Link, Node, Path, is_variable
from mgsm.store.dictionary import Ids
from mgsm.store.graph import Graph
from mgsm.store.runs import NO_IDS, Run, distinct, unpack

Domains = dict[Node, Ids]
Facts = list[tuple[str, Run]]


class Slicer:
    def __init__(self, graph: Graph, terms: Mapping[str, str]) -> None:
        self._graph = graph
        self._terms = terms
        self._found: dict[str, list[Run]] = defaultdict(list)
        self._anchors: list[Ids] = []

    def facts(self, *, per_graph: bool) -> Facts:
        """All that `cut` and `describe` have collected.

        A path of length zero matches a node only if it is in the graph, so each node that such a
        path starts from needs a fact there: in every graph that has one, if ``per_graph``.
        """
        anchors = distinct(np.concatenate([NO_IDS, *self._anchors]))
        if not per_graph and len(anchors):
            nodes = (
                ids for runs in self._found.values() for run in runs for ids in unpack(run.pairs)
            )
            anchors = anchors[~np.isin(anchors, np.concatenate([NO_IDS, *nodes]))]
        if len(anchors):
            self._follow(Path("!"), anchors, forward=True)
        return [(predicate, Run.union(runs)) for predicate, runs in self._found.items()]

    def cut(self, group: Group, outer: Domains) -> Domains:
        """Collect what a group can match, within the outer domains, and return its own."""
        domains = {name: ids for name, ids in outer.items() if name in group.bound()}
        for name, column in group.values:
            _narrow(
                domains, name, self._graph.dictionary.ids(*(self._terms[cell] for cell in column))
            )
        matched: list[tuple[Link, Facts]] = []
        remaining = list(group.links)
        while remaining:
            remaining.remove(link := min(remaining, key=lambda link: self._cost(link, domains)))
            if isinstance(link.path, Path):
                self._cut_path(link, link.path, domains)
            else:
                matched.append(
                    (link, self._narrowed(link, self._look_up(link, link.path, domains), domains))
                )
        for link, facts in reversed(matched):
            self._keep(self._narrowed(link, facts, domains))
        for child, shared in group.children:
            self.cut(child, {name: ids for name, ids in domains.items() if name in shared})
        return domains

    def describe(self, nodes: Ids) -> None:
        """Collect the facts about some nodes, and about the blank nodes that these lead to."""
        seen = nodes = distinct(nodes)
        while len(nodes):
            self._keep(facts := list(self._graph.scan(subjects=nodes)))
            reached = _ends(facts, 1)
            blank = self._graph.dictionary.decode(reached).str.starts_with("_").to_numpy()
            nodes = np.setdiff1d(reached[blank], seen, assume_unique=True)
            seen = np.concatenate([seen, nodes])

    def _domain(self, node: Node, domains: Domains) -> Ids | None:
        return (
            domains.get(node)
            if is_variable(node)
            else self._graph.dictionary.ids(self._terms[node])
        )

    def _cost(self, link: Link, domains: Domains) -> float:
        """Roughly how many facts a link would fetch now."""
        subjects, objects = (self._domain(node, domains) for node in (link.subject, link.object))
        predicate = self._terms.get(link.path) if isinstance(link.path, str) else None
        size = self._graph.size(predicate, self._terms.get(link.object)) if predicate else np.inf
        # Many facts may share an object, and all of a class's members do.
        by_object = np.inf if objects is None or predicate == RDF.type else 4 * len(objects)
        if predicate and isinstance(link.object, str) and not is_variable(link.object):
            by_object = size if predicate == RDF.type else size / 100
        return min(size, np.inf if subjects is None else len(subjects), by_object) + (
            predicate is None
        )

    def _look_up(self, link: Link, predicate: Node, domains: Domains) -> Facts:
        subjects, predicates, objects = (
            self._domain(n, domains) for n in (link.subject, predicate, link.object)
        )
        names = None
        if predicates is not None:
            names = (
                self._graph.dictionary.decode(predicates).to_list()
                if is_variable(predicate)
                else [self._terms[predicate]]
            )
        return list(self._graph.scan(subjects, names, objects))

    def _narrowed(self, link: Link, facts: Facts, domains: Domains) -> Facts:
        """The facts that fit the domains, which then shrink to fit the facts."""
        for end, node in enumerate((link.subject, link.object)):
            if node in domains:
                fitting = (
                    (p, run.pairs[np.isin(unpack(run.pairs)[end], domains[node])])
                    for p, run in facts
                )
                facts = [(predicate, Run(pairs)) for predicate, pairs in fitting if len(pairs)]
        for end, node in enumerate((link.subject, link.object)):
            _narrow(domains, node, _ends(facts, end))
        if isinstance(link.path, str):
            _narrow(domains, link.path, self._graph.dictionary.ids(*(p for p, _ in facts)))
        return facts

    def _cut_path(self, link: Link, path: Path, domains: Domains) -> None:
        subjects, objects = (self._domain(node, domains) for node in (link.subject, link.object))
        # Forwards if possible: backwards from a root class, a path reaches most of the graph.
        forward = subjects is not None or objects is None
        start, end = (subjects, link.object) if forward else (objects, link.subject)
        if _can_be_empty(path):
            if start is None:
                self._keep(list(self._graph.scan()))
                return
            self._anchors.append(start)
        if (reached := self._follow(path, start, forward=forward)) is not None:
            _narrow(domains, end, reached)

    def _follow(self, path: Path | Node, start: Ids | None, *, forward: bool) -> Ids | None:
        """Collect the facts along a path, and return the nodes reached. None is any node."""
        match path:
            case str():
                ends = (start, None) if forward else (None, start)
                self._keep(facts := list(self._graph.scan(ends[0], [self._terms[path]], ends[1])))
                return _ends(facts, int(forward))
            case Path("!"):
                out, into = (
                    list(self._graph.scan(subjects=start)),
                    list(self._graph.scan(objects=start)),
                )
                self._keep(out + into)
                return _union(_ends(out, 1), _ends(into, 0))
            case Path("^", (inner,)):
                return self._follow(inner, start, forward=not forward)
            case Path("/", steps):
                for step in steps if forward else reversed(steps):
                    start = self._follow(step, start, forward=forward)
                return start
            case Path("|", choices):
                return _union(*(self._follow(choice, start, forward=forward) for choice in choices))
        reached = newest = self._follow(path.operands[0], start, forward=forward)
        while path.operator != "?" and start is not None and newest is not None and len(newest):
            further = self._follow(path.operands[0], newest, forward=forward)
            assert further is not None and reached is not None  # noqa: PT018
            newest = np.setdiff1d(further, reached, assume_unique=True)
            reached = np.concatenate([reached, newest])
        return reached if path.operator == "+" else _union(start, reached)

    def _keep(self, facts: Facts) -> None:
        for predicate, run in facts:
            self._found[predicate].append(run)


def _narrow(domains: Domains, node: Node, ids: Ids) -> None:
    if is_variable(node):
        ids = distinct(ids)
        domains[node] = ids[np.isin(ids, domains[node])] if node in domains else ids


def _ends(facts: Facts, end: int) -> Ids:
    return distinct(np.concatenate([NO_IDS, *(unpack(run.pairs)[end] for _, run in facts)]))


def _union(*sets: Ids | None) -> Ids | None:
    known = [ids for ids in sets if ids is not None]
    return distinct(np.concatenate(known)) if len(known) == len(sets) else None


def _can_be_empty(path: Path | Node) -> bool:
    match path:
        case Path("*" | "?"):
            return True
        case Path("/", steps):
            return all(map(_can_be_empty, steps))
        case Path("|" | "^" | "+", operands):
            return any(map(_can_be_empty, operands))
    return False
