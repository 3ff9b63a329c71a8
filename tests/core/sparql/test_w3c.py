"""The W3C SPARQL 1.1 query tests, through the product and through plain pyoxigraph."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pyoxigraph as ox
import pytest

import mgsm
from tests.conftest import SHARED_DATA

MANIFEST = """
PREFIX mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#>
PREFIX qt: <http://www.w3.org/2001/sw/DataAccess/tests/test-query#>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
SELECT ?test ?kind ?query ?result (GROUP_CONCAT(DISTINCT STR(?d)) AS ?data)
    (GROUP_CONCAT(DISTINCT STR(?g)) AS ?graphs) {
  [] mf:entries/rdf:rest*/rdf:first ?test . ?test a ?kind ; mf:action ?action .
  OPTIONAL { ?test mf:result ?result } OPTIONAL { ?action qt:query ?file }
  OPTIONAL { ?action qt:data ?d } OPTIONAL { ?action qt:graphData ?g }
  BIND (COALESCE(?file, ?action) AS ?query)
} GROUP BY ?test ?kind ?query ?result ORDER BY ?test"""

ABSENT_NODE = "Oxigraph gives no path of length zero from a node that is not in the graph"
GRAPH_SCOPE = "Oxigraph pushes GRAPH ?g down to the triple patterns, not round the whole group"
EXCLUDED = {
    "aggregates/agg-empty-group-count-graph": GRAPH_SCOPE,
    "aggregates/agg-groupconcat-04": "Oxigraph's GROUP_CONCAT keeps a shared language tag",
    "aggregates/agg-groupconcat-06": "Oxigraph's GROUP_CONCAT keeps a shared language tag",
    "bindings/graph": GRAPH_SCOPE,
    "csv-tsv-res/csv03": "queries give literals in canonical form: 1.0E6 is 1000000",
    "functions/bnode01": "Oxigraph's BNODE(text) gives one node for the whole query",
    "negation/graph-minus": GRAPH_SCOPE,
    "property-path/zero_or_more_set_end": ABSENT_NODE,
    "property-path/zero_or_more_set_start": ABSENT_NODE,
    "property-path/zero_or_one_set_end": ABSENT_NODE,
    "property-path/zero_or_one_set_start": ABSENT_NODE,
}


def cases():
    for manifest in sorted(SHARED_DATA.glob("sparql11/*/manifest.ttl")):
        store = ox.Store()
        store.load(path=manifest, base_iri=manifest.as_uri())
        for row in store.query(MANIFEST):
            name = f"{manifest.parent.name}/{row['test'].value.rpartition('#')[2]}"
            yield pytest.param(name, row, id=name)


def path_of(iri):
    return Path(url2pathname(urlsplit(iri).path))


def iris(literal):
    return literal.value.split() if literal else []


def through_mgsm(case, folder):
    kb = mgsm.KnowledgeBase(folder / "kb", plugins=[])
    (folder / "empty.nt").touch()
    data, graphs = iris(case["data"]), iris(case["graphs"])
    kb.add(folder / "empty.nt", *map(path_of, data + graphs))
    query = path_of(case["query"].value)
    # The tests know nothing of inferences and provenance, so they name their dataset.
    has_dataset = re.search(r"(?i)\bFROM\s+(NAMED|<)", query.read_text())
    dataset = {} if has_dataset else {"default_graphs": data, "named_graphs": graphs}
    result = kb.query(query, **dataset)
    if result.form == "triples":
        return ox.parse(result.serialize("ntriples"), ox.RdfFormat.N_TRIPLES)
    return ox.parse_query_results(result.serialize("json"), ox.QueryResultsFormat.JSON)


def through_oxigraph(case, _):
    store = ox.Store()
    for iri in iris(case["data"]):
        store.load(path=path_of(iri), base_iri=iri)
    for iri in iris(case["graphs"]):
        store.load(path=path_of(iri), base_iri=iri, to_graph=ox.NamedNode(iri))
    return store.query(path_of(case["query"].value).read_text(), base_iri=case["query"].value)


def comparable(result, *, ordered):
    """A result as a graph with canonical literals and canonical blank nodes."""
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    store = ox.Store()
    if isinstance(result, ox.QuerySolutions):
        for number, row in enumerate(result):
            node = ox.BlankNode()
            store.add(ox.Quad(node, ox.NamedNode("urn:row"), ox.Literal(number * ordered)))
            for variable in (v for v in result.variables if row[v] is not None):
                store.add(ox.Quad(node, ox.NamedNode(f"urn:{variable.value}"), row[variable]))
    else:
        store.extend(ox.Quad(fact.subject, fact.predicate, fact.object) for fact in result)
    if not any(isinstance(quad.object, ox.BlankNode) for quad in store):
        about = {}
        for quad in store:
            about.setdefault(quad.subject, set()).add((quad.predicate, quad.object))
        return Counter(
            (isinstance(s, ox.BlankNode) or s, frozenset(facts)) for s, facts in about.items()
        )
    dataset = ox.Dataset(store)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def passes(engine, case, folder):
    kind = case["kind"].value
    try:
        actual = engine(case, folder)
    except (SyntaxError, RuntimeError, mgsm.QueryError) as error:
        is_valid = isinstance(error, RuntimeError) or "cannot be evaluated" in str(error)
        return ("PositiveSyntax" if is_valid else "NegativeSyntax") in kind
    if "Syntax" in kind:
        return "Positive" in kind
    expected = path_of(case["result"].value)
    if expected.suffix == ".csv":
        lines = actual.serialize(format=ox.QueryResultsFormat.CSV).decode(), expected.read_text()
        return len({tuple(re.sub(r"_:\w+", "_:", text).splitlines()) for text in lines}) == 1
    if expected.suffix == ".ttl":
        wanted = ox.parse(path=expected, base_iri=expected.as_uri())
    else:
        wanted = ox.parse_query_results(path=expected)
    ordered = bool(re.search(r"(?is)ORDER BY[^}]*$", path_of(case["query"].value).read_text()))
    return comparable(actual, ordered=ordered) == comparable(wanted, ordered=ordered)


@pytest.mark.parametrize(("name", "case"), list(cases()))
def test_passes_unless_excluded_for_what_oxigraph_fails_too(name, case, tmp_path):
    if name in EXCLUDED:
        assert not passes(through_oxigraph, case, tmp_path)
        pytest.skip(EXCLUDED[name])
    assert passes(through_mgsm, case, tmp_path)


def test_the_whole_suite_is_found(shared):
    assert len(list(cases())) > 300
