"""A slice never changes an answer: random queries, against Oxigraph on the whole export."""

import os
import random
from collections import Counter

import pyoxigraph as ox
import pytest

import mgsm
from mgsm.sparql.outline import UnfamiliarError, outline
from tests.graphs import exported

NODES = [":a", ":b", ":c", ":d", ":e", ":A", ":B"]
VALUES = ["1", "01", "1.0", "1.50", "1.5", "-1.5", "1e0", '"1"^^xsd:int', '"x"', '"x"@en', "true"]
PREDICATES = [":p", ":q", ":r", "a"]
VARIABLES = ["?x", "?y", "?z", "?w"]


class Queries:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def node(self, constants=NODES):
        return self.pick(VARIABLES if self.random.random() < 0.75 else [*constants, ":absent"])

    def path(self, depth):
        if depth == 0:
            return self.pick(PREDICATES)
        a, b = self.path(self.random.randrange(depth)), self.path(self.random.randrange(depth))
        p = self.pick(PREDICATES)
        return self.pick(
            [
                f"({a}/{b})",
                f"({a}|{b})",
                f"(^{a})",
                f"({a}*)",
                f"({a}+)",
                f"({a}?)",
                f"!{p}",
                f"!(^{p})",
            ]
        )

    def triple(self):
        verb = self.pick(
            [self.path(0), self.path(0), self.path(0), self.path(2), self.pick(VARIABLES)]
        )
        object = self.pick([self.node(NODES + VALUES)] * 6 + [f"[ {self.path(0)} {self.node()} ]"])
        return f"{self.node()} {verb} {object} ."

    def element(self, depth):
        if depth == 0 or self.random.random() < 0.5:
            return self.triple()
        group, x, y = self.group(depth - 1), self.pick(VARIABLES), self.pick(VARIABLES)
        cells = " ".join(self.random.sample([*NODES, *VALUES, "UNDEF", ":absent"], 3))
        return self.pick(
            [
                f"OPTIONAL {group}",
                f"MINUS {group}",
                f"{group} UNION {self.group(depth - 1)}",
                group,
                f"FILTER EXISTS {group}",
                f"FILTER NOT EXISTS {group}",
                f"FILTER({x}<2||({y}>1)||!EXISTS{group})",
                f"FILTER (!BOUND({x}) || {x} != {y})",
                f"GRAPH {self.pick([x, ':g', ':h', 'mgsm:inferences'])} {group}",
                f"VALUES {x} {{ {cells} }}",
                f"{{ SELECT {x} {group} }}",
                f"{{ SELECT {x} (COUNT(*) AS ?n) {group} GROUP BY {x} }}",
            ]
        )

    def group(self, depth):
        return f"{{ {' '.join(self.element(depth) for _ in range(self.random.randint(1, 3)))} }}"

    def query(self):
        x, one = self.pick(VARIABLES), f"{{ {self.triple()} }}"
        return self.pick(
            [f"SELECT * {self.group(2)}"] * 8
            + [
                f"ASK {self.group(2)}",
                f"SELECT * FROM :g FROM NAMED :h {self.group(2)}",
                f"CONSTRUCT {{ ?x :made ?y }} {self.group(1)}",
                f"DESCRIBE {x} :a {self.group(1)}",
                f"SELECT (COUNT(*) AS ?n) {one}",
                f"SELECT (COUNT(DISTINCT {x}) AS ?n) {one}",
                f"SELECT {x} (COUNT(*) AS ?n) {one} GROUP BY {x} ORDER BY DESC(?n)",
                f"SELECT DISTINCT {x} {one}",
            ]
        )

    def facts(self, count):
        nodes = [*NODES, "_:k"]
        return " ".join(
            f"{self.pick(nodes)} {p} {self.pick(nodes + VALUES if p == ':r' else nodes)} ."
            for p in self.random.choices(PREDICATES, k=count)
        )


def bag(result):
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    if isinstance(result, ox.QuerySolutions):
        return Counter(frozenset((v, row[v]) for v in result.variables) for row in result)
    return {(fact.subject, fact.predicate, fact.object) for fact in result}


@pytest.mark.parametrize("seed", range(int(os.environ.get("MGSM_TEST_SEEDS", 8))))
def test_a_slice_gives_the_whole_graphs_answer(seed, tmp_path, write):
    queries = Queries(seed)
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    kb.add(
        write("one.trig", f":g {{ {queries.facts(9)} }} :h {{ {queries.facts(9)} }}"),
        write("two.ttl", f":A rdfs:subClassOf :B . :p rdfs:subPropertyOf :q . {queries.facts(7)}"),
    )
    whole = ox.Store()
    for format in ("ntriples", "nquads"):
        whole.extend(ox.parse(exported(kb, format), ox.RdfFormat.N_QUADS))
    for _ in range(100):
        query = queries.query()
        expected = whole.query(query, prefixes=kb.names().prefixes)
        result = kb.query(query)
        if result.form == "triples":
            actual = ox.parse(result.serialize("ntriples"), ox.RdfFormat.N_TRIPLES)
        else:
            actual = ox.parse_query_results(result.serialize("json"), ox.QueryResultsFormat.JSON)
        assert bag(actual) == bag(expected), query


def test_the_outline_is_sure_of_the_random_queries():
    queries = Queries(0)
    for _ in range(500):
        assert outline(queries.query(), {"": "", "xsd": "", "mgsm": ""}).where


@pytest.mark.parametrize("query", ["SELECT * { ?s :p+1 }", "SELECT * { GRAPH:g { ?s ?p ?o } }"])
def test_the_outline_gives_up_where_the_grammar_is_subtle(query):
    with pytest.raises(UnfamiliarError):
        outline(query, {"": ""})


@pytest.fixture
def tight(tmp_path, write):
    """A chain of 1,000 links, of which a query may load 20."""
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[], limits=mgsm.Limits(slice=20))
    kb.add(write("chain.ttl", "".join(f":n{i} a :Link ; :next :n{i + 1} ." for i in range(1000))))
    return kb


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT ?c { :n5 :next ?b . ?b a :Link ; :next ?c }", 1),
        ("SELECT ?c { :n995 :next+ ?c }", 5),
        ("SELECT ?c { ?c :next* :n3 }", 4),
        ("SELECT * { VALUES ?a { :n1 :n2 } ?a ?p ?b OPTIONAL { ?b :next ?c } }", 4),
        ("SELECT * { :n1 :next ?b FILTER NOT EXISTS { ?b :next ?c } }", 0),
        ("SELECT * { ?s ?p ?o } LIMIT 10 OFFSET 5", 10),
        ("SELECT ?p (COUNT(*) AS ?n) { ?s ?p :Link } GROUP BY ?p", 1),
        ("DESCRIBE :n7", 2),
    ],
)
def test_anchored_queries_and_first_looks_load_little(tight, query, rows):
    assert len(tight.query(query)) == rows


def test_pages_of_one_pattern_hold_each_fact_once(tight):
    pages = (
        tight.query(f"SELECT ?a {{ ?a :next ?b }} OFFSET {n} LIMIT 15") for n in range(0, 1020, 15)
    )
    nodes = [row["a"] for page in pages for row in page]
    assert len(nodes) == len(set(nodes)) == 1000


def test_a_slice_over_the_budget_is_refused_with_advice(tight):
    with pytest.raises(mgsm.QueryError, match=r"(?s)1,000 facts.*MGSM_MAX_SLICE"):
        tight.query("SELECT * { ?a :next ?b }")
