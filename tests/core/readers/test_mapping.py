from datetime import UTC, date, datetime

import polars as pl
import pytest
import rdflib
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mgsm
from mgsm.readers import mapping
from mgsm.terms import lexical_form
from tests.graphs import EX, column

HEAD = f"@prefix : <{EX}> .\n"
SUPPLIERS = """\
# A comment with a {brace}.
:supplier-{Code} a :Supplier ; rdfs:label {Name}, "{Name} ({Code})"@en ;
    :rating {Rating:number} ; :since {Since:date} ; :line {Line:integer} ;
    :audited {Audit:boolean} ; :supplies {Part No:part} ;
    :offer [ :rating {Rating} ; :code {Code:integer} ] .
"""
TABLE = """\
Suppliers

code;Name;Rating;Since;Line;Audit;Part no.
007;Müller & Söhne;4,5;13.04.2026;3;ja;A/1
08;Ying;;;;;
"""


def add(kb, write, table=TABLE, text=SUPPLIERS):
    return kb.add(write("table.csv", table), mapping=write("table.map", HEAD + text))


def test_each_cell_becomes_a_fact_of_its_kind_and_an_empty_one_none(kb, write):
    add(kb, write)
    query = """SELECT * { :supplier-007 :rating ?rating ; :since ?since ; :line ?line ;
        :audited ?audited ; :supplies [ a mgsm:Part ; mgsm:partNumber ?part ] ;
        :offer/:rating ?again }"""
    assert list(kb.query(query).rows()[0].values()) == [
        4.5,
        date(2026, 4, 13),
        3,
        True,
        "A/1",
        "4,5",
    ]
    assert column(kb, "SELECT ?name { :supplier-08 rdfs:label ?name }") == ["Ying", "Ying (08)"]
    assert column(kb, "SELECT (COUNT(DISTINCT ?offer) AS ?n) { [] :offer ?offer }") == [2]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8"), min_size=1).map("a{}a".format))
def test_any_text_stays_text(text):
    template = mapping.parse(HEAD + ':n{a} :p {a}, "<{a}>" .', {})
    frames = mapping.facts(template, pl.DataFrame({"a": [text]}), [])
    facts = pl.concat(frames).collect()
    graph = rdflib.Graph().parse(data=mgsm.terms.as_ntriples(facts), format="nt")
    assert len(graph) == 2
    assert [lexical_form(term) for term in facts["object"]] == [text, f"<{text}>"]


def test_a_changed_table_or_mapping_is_read_again_by_run(kb, write):
    add(kb, write, "a\nx", ":s :p {a} .")
    write("table.csv", "a\ny")
    write("table.map", HEAD + ":s :q {a} .")
    kb.run()
    assert kb.match(EX.s).rows() == [(EX.s, EX.q, '"y"')]


def test_a_changed_mapping_is_named_until_it_is_read_again(kb, write):
    add(kb, write, "a\nx", ":s :p {a} .")
    assert kb.changed_files() == []
    changed = write("table.map", HEAD + ":s :q {a} .")
    assert kb.changed_files() == [changed]
    assert "table.map has changed" in kb.status().filter(kind="mapped")["notes"].item()
    kb.run()
    assert kb.changed_files() == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (":s :p {Name} ;; ;. x", r"table.map, line 2: "),
        (":s :p {Nome} .", "table.csv.*no column is headed 'Nome"),
        (":s :p {Name:number} .", "line 4: 'Müller & Söhne' in column 'Name' is not"),
        (":s :p {Name:boolean} .", "line 4: .* is no boolean"),
        (":s :p {Name:nmber} .", "Did you mean number"),
        ("{Name} :p 1 .", "can only be an object"),
        (":s :p 1 .", "names no column"),
    ],
)
def test_a_fault_is_named_with_its_place(kb, write, text, problem):
    with pytest.raises(mgsm.InputError, match=problem):
        add(kb, write, text=text)


def test_a_dataframe_keeps_its_types_and_replaces_its_namesake(kb):
    moment = datetime(2026, 4, 13, 8, 30, tzinfo=UTC)
    rows = pl.DataFrame({"id": [1, 2], "at": [moment, None], "mm": [0.5, float("nan")]})
    for _ in range(2):
        kb.add_facts("checks", rows, HEAD + "[] :id {id} ; :at {at} ; :mm {mm} .")
    assert kb.query("SELECT ?id ?at ?mm { [] :id ?id ; :at ?at ; :mm ?mm }").rows() == [
        {"id": 1, "at": moment, "mm": 0.5}
    ]
    kb.remove("data:checks")
    assert kb.match(predicate=EX.id).is_empty()


def test_a_dataframes_gaps_and_spaces_make_no_other_parts(kb):
    rows = {"a": [1001.0, None], "b": [" B ", ""], "on": ["2026-04-13", None]}
    kb.add_facts("parts", rows, HEAD + "{a:part} :with {b:part} ; :on {on:date} .")
    assert kb.parts()["part"].to_list() == ["1001", "B"]
    assert column(kb, "SELECT ?day { [] :on ?day }") == [date(2026, 4, 13)]


def test_an_rdflib_graph_is_added_with_its_prefixes_and_reasoned_over(kb, write):
    kb.add(write("a.swrl", ":p(?x, ?y) -> :q(?x, ?y)"))
    graph = rdflib.Graph().parse(data=f'@prefix ex: <{EX}> . ex:a ex:p "b"@en, [] .')
    kb.add_facts("graph", graph)
    assert len(kb.query("SELECT ?y { ex:a ex:q ?y }")) == 2


def test_a_frame_that_is_no_facts_is_refused(kb):
    with pytest.raises(mgsm.InputError, match="Give a mapping"):
        kb.add_facts("bad", pl.DataFrame({"a": [1]}))


def test_a_notebook_shows_a_result_as_a_table_in_which_text_stays_text(kb):
    kb.add_facts("names", {"name": ["<script>"]}, HEAD + ":a :name {name} .")
    html = kb.query("SELECT * { ?x :name ?name }")._repr_html_()
    assert "<td>:a</td><td>&lt;script&gt;</td>" in html
