"""Answers a query: cuts its slice, loads that into Oxigraph, and lets Oxigraph evaluate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pyoxigraph as ox

from mgsm.errors import QueryError
from mgsm.limits import Limits
from mgsm.namespaces import MGSM
from mgsm.naming import Names, undefined_terms
from mgsm.sparql import shortcuts, syntax
from mgsm.sparql.outline import Outline, UnfamiliarError, is_variable, outline, resolve
from mgsm.sparql.results import Result
from mgsm.sparql.slicing import Facts, Slicer
from mgsm.store.graph import Graph
from mgsm.store.runs import NO_IDS
from mgsm.store.snapshot import Snapshot
from mgsm.terms import POSITIONS, as_ntriples


@dataclass(frozen=True)
class Dataset:
    """The graphs that a query sees, as terms, if it or its asker names any."""

    default: Sequence[str]
    named: Sequence[str]


@dataclass(frozen=True)
class _Plan:
    query: str
    facts: Facts
    needs_graphs: bool
    dataset: Dataset | None
    constants: Sequence[str] = ()
    columns: Sequence[str] = ()
    """For ``SELECT *``, the variables as first written. Oxigraph would sort them."""


def answer(
    query: str,
    snapshot: Snapshot,
    names: Names,
    limits: Limits,
    base: str | None,
    dataset: Dataset | None,
) -> Result:
    query = syntax.with_entities_spelled_out(query, names)
    syntax.check(query, names.prefixes, base)
    try:
        plan = _plan(query, snapshot, names.prefixes, base, dataset)
    except UnfamiliarError:
        plan = _Plan(query, list(snapshot.graph.scan()), True, dataset)
    if (size := sum(len(run) for _, run in plan.facts)) > limits.slice:
        remedy = (
            "Name a class, a predicate or a node in its patterns, "
            "use `mgsm export`, or raise MGSM_MAX_SLICE."
        )
        raise QueryError(
            f"this query needs {size:,} facts in memory, over the limit of {limits.slice:,}",
            remedy=remedy,
        )
    store = _load(plan, snapshot)
    default = ox.DefaultGraph() if plan.dataset else None
    named = list(map(_graph_name, plan.dataset.named)) if plan.dataset else None
    try:
        found = store.query(
            plan.query,
            base_iri=base,
            prefixes=names.prefixes,
            default_graph=default,
            named_graphs=named,
        )
        result = Result.of(found, names, plan.columns)
    except (RuntimeError, OSError) as error:
        raise QueryError(f"the query cannot be evaluated: {error}") from None
    unused = (term for term in plan.constants if not snapshot.uses(term))
    unknown = undefined_terms(unused, snapshot, names)
    return replace(
        result,
        warnings=tuple(f"{term} is not a known term. {hint}".strip() for term, hint in unknown),
    )


def _plan(
    query: str,
    snapshot: Snapshot,
    prefixes: Mapping[str, str],
    base: str | None,
    dataset: Dataset | None,
) -> _Plan:
    shape = outline(query, prefixes)
    terms = resolve(shape, prefixes, base)
    if dataset is None and (shape.default_graphs or shape.named_graphs):
        dataset = Dataset(
            *(
                list(dict.fromkeys(terms[name] for name in names))
                for names in (shape.default_graphs, shape.named_graphs)
            )
        )
    needs_graphs = dataset is not None or any(group.graph for group in shape.where.walk())
    graph = _visible(snapshot, shape, terms, dataset)
    columns = shape.variables if shape.head[-1:] == ["*"] else ()
    plan = _Plan(query, [], needs_graphs, dataset, list(terms.values()), columns)

    if not needs_graphs and (link := shortcuts.sole_link(shape)):
        subjects, objects = (
            None if is_variable(n) else graph.dictionary.ids(terms[n])
            for n in (link.subject, link.object)
        )
        predicates = None if is_variable(str(link.path)) else [terms[str(link.path)]]
        if (rows := shortcuts.page(shape)) is not None:
            facts = list(shortcuts.take(graph.scan(subjects, predicates, objects), rows))
            return replace(plan, query=query[: shape.tail_start], facts=facts)
        if counts := shortcuts.counted(
            shape, link, graph.scan(subjects, predicates, objects), graph.dictionary
        ):
            return replace(plan, query=counts)

    slicer = Slicer(graph, terms)
    domains = slicer.cut(shape.where, {})
    if shape.form == "DESCRIBE":
        described = [
            domains.get(node) if node[0] in "?*" else graph.dictionary.ids(terms[node])
            for node in shape.head
        ]
        known = [ids for ids in described if ids is not None]
        if len(known) < len(described):
            return replace(plan, facts=list(graph.scan()))
        slicer.describe(np.concatenate([NO_IDS, *known]))
    return replace(plan, facts=slicer.facts(per_graph=needs_graphs))


def _visible(
    snapshot: Snapshot, shape: Outline, terms: Mapping[str, str], dataset: Dataset | None
) -> Graph:
    """The default graph or, where a query keeps to some sources, just their segments."""
    if dataset:
        wanted = {*dataset.default, *dataset.named}
    elif shape.where.links or shape.form == "DESCRIBE":
        return snapshot.graph
    else:
        # GRAPH inside GRAPH names another graph, so all of them count.
        outermost = [child.graph for child, _ in shape.where.children]
        graphs = [group.graph for group in shape.where.walk() if group.graph]
        if not all(outermost) or any(map(is_variable, graphs)):
            return snapshot.graph
        wanted = {terms[name] for name in graphs}
    if MGSM.inferences in wanted:
        return snapshot.graph
    holders = snapshot.graph_names()
    return snapshot.graph_of(
        {segment: None for name in wanted for segment in holders.get(name, ())}
    )


def _load(plan: _Plan, snapshot: Snapshot) -> ox.Store:
    store = ox.Store()
    if not plan.needs_graphs:
        _fill(store, snapshot.graph.frame(plan.facts))
        return store
    quads = snapshot.quads(plan.facts)
    names = [*snapshot.graph_names(), MGSM.inferences]
    if plan.dataset:
        # Merged here, as Oxigraph's own union would repeat a fact that two graphs share.
        _fill(
            store, quads.filter(pl.col("graph").is_in(list(plan.dataset.default))).select(POSITIONS)
        )
        quads = quads.filter(pl.col("graph").is_in(list(plan.dataset.named)))
    else:
        _fill(store, quads.select(POSITIONS))
    _fill(store, quads)
    for name in names:
        store.add_graph(_graph_name(name))
    return store


def _graph_name(term: str) -> ox.NamedNode | ox.BlankNode:
    return ox.BlankNode(term[2:]) if term.startswith("_") else ox.NamedNode(term[1:-1])


def _fill(store: ox.Store, facts: pl.DataFrame) -> None:
    text = as_ntriples(facts)
    if b"_:" in text:
        # Loading text would give blank nodes new labels each time.
        store.bulk_extend(ox.parse(text, ox.RdfFormat.N_QUADS, lenient=True))
    else:
        store.bulk_load(text, ox.RdfFormat.N_QUADS, lenient=True)
