"""Frames of facts as the graphs of other libraries."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from mgsm.terms import POSITIONS, lexical_form, literal

if TYPE_CHECKING:
    import networkx
    import rdflib


def to_rdflib(facts: pl.DataFrame, prefixes: Mapping[str, str]) -> "rdflib.Graph":
    """Literals keep their spelling, which rdflib's parsers would change."""
    import rdflib

    @cache
    def node(term: str) -> rdflib.term.Identifier:
        if term.startswith("<"):
            return rdflib.URIRef(term[1:-1])
        if term.startswith("_"):
            return rdflib.BNode(term[2:])
        suffix = term.rpartition('"')[2]
        language = suffix[1:].partition("--")[0] if suffix.startswith("@") else None
        datatype = suffix[3:-1] if suffix.startswith("^") else None
        return rdflib.Literal(lexical_form(term), language, datatype, normalize=False)

    graph = rdflib.Graph(bind_namespaces="core")
    for prefix, iri in prefixes.items():
        graph.bind(prefix, iri)
    with quiet_rdflib():
        graph.addN(
            (node(s), node(p), node(o), graph) for s, p, o in facts.select(POSITIONS).iter_rows()
        )
    return graph


@contextmanager
def quiet_rdflib() -> Iterator[None]:
    """rdflib logs a traceback for each ill-typed literal, and real data has those."""
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.disabled = was_disabled


def from_rdflib(node: "rdflib.term.Node") -> str:
    import rdflib

    if isinstance(node, rdflib.Literal):
        suffix = (
            f"@{node.language}"
            if node.language
            else f"^^<{node.datatype}>"
            if node.datatype
            else ""
        )
        return literal(str(node)) + suffix
    return f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"


def to_networkx(facts: pl.DataFrame) -> "networkx.MultiDiGraph":
    """An edge for each fact between nodes, keyed by its predicate. Literals become attributes.

    A node's attribute is named by the predicate, and is the list of its values.
    """
    import networkx

    from mgsm.sparql.results import value

    graph = networkx.MultiDiGraph()
    for subject, predicate, object in facts.select(POSITIONS).iter_rows():
        node, name = lexical_form(subject), lexical_form(predicate)
        if object.startswith('"'):
            graph.add_node(node)
            graph.nodes[node].setdefault(name, []).append(value(object))
        else:
            graph.add_edge(node, lexical_form(object), key=name)
    return graph
