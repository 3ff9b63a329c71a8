import subprocess

import pyoxigraph as ox
import pytest

import mgsm
from mgsm import pellet
from mgsm.namespaces import OWL
from tests.core.pellet.spelling import parsed, rule, short, turtle

MESSY = turtle(
    "<urn:o> a owl:Ontology; owl:imports <file:///no/such/ontology.owl> .",
    ":Hole rdfs:subClassOf :Feature; skos:definition 'A void.' .",
    ":hole a :Hole; :Hole :other; :kind :Hole; rdfs:label 'bore' .",
    ":Hole a :Concept .",
    r":hole :value 1.50, _:measure . _:measure :name '孔 é\u0001\r\n😀' .",
    ":value rdfs:subPropertyOf :attribute; rdfs:domain :Valued .",
    "<urn:mgsm:step:0123abcd#43> <urn:attribute:1> 0.1234567890123456789012345 .",
    ":order :due '2026-03-04'^^xsd:date .",
    ":maker a owl:FunctionalProperty . :shaft :maker :acme, :acme_ltd .",
    ":Either owl:equivalentClass [owl:unionOf (:Left :Right)] . :thing a :Either .",
    ":Left rdfs:subClassOf :Sided . :Right rdfs:subClassOf :Sided .",
    rule(":value(?x, ?v) -> :copy(?x, ?v)"),
    rule(":value(?x, ?m) :name(?m, ?n) -> :named(?x, ?n) :Measure(?m) owl:differentFrom(?x, ?m)"),
    rule(":Hole(?x) :Hole(?x, ?y) -> :Reached(?y)"),
    rule("rdfs:label(?x, ?l) swrlb:upperCase(?u, ?l) -> :shout(?x, ?u)"),
    rule("<urn:attribute:1>(?x, ?v) swrlb:add(?w, ?v, 1) -> :more(?x, ?w)"),
    rule(":due(?x, ?d) swrlb:date(?d, ?year, ?month, ?day) -> :year(?x, ?year)"),
    # From here on, what Pellet cannot do.
    rule(":Hole(?x) swrlb:listConcat(?y, 1) -> :A(?x)", "[rdfs:label 'lists']"),
    rule(":kind(?x, ?k) :Hole(?x, ?y) swrlb:notEqual(?k, ?y) -> :A(?x)", ":unequal"),
    rule(":Hole(?x) swrlb:add(?a, ?b, 1) -> :A(?x)", "[rdfs:label 'unsafe']"),
    rule(":Hole(?x) -> :next(?x, ?y)"),
    rule("rdfs:subClassOf(?x, ?y) -> :A(?x)", ":meta"),
    ":broken a swrl:Imp; swrl:body ([a swrl:ClassAtom]); swrl:head () .",
    ":within a owl:TransitiveProperty, owl:FunctionalProperty .",
    ":One rdfs:subClassOf [owl:onProperty :value; owl:maxCardinality 1] .",
    ":code rdfs:range [owl:onDatatype xsd:string; owl:withRestrictions ([xsd:length 3])] .",
)


@pytest.fixture(scope="module")
def conclusions():
    return pellet.infer(MESSY, time_limit=60)


@pytest.mark.parametrize(
    "facts",
    [
        pytest.param({":hole a :Hole", ":hole a :Feature"}, id="every type"),
        pytest.param({":thing a :Sided"}, id="reasoning by cases"),
        pytest.param({":acme owl:sameAs :acme_ltd", ":acme_ltd owl:sameAs :acme"}, id="equality"),
        pytest.param({":hole owl:differentFrom _:measure"}, id="a concluded difference"),
        pytest.param({"_:measure a :Measure"}, id="a blank node"),
        pytest.param({":other a :Reached", ":Hole a :Concept"}, id="a name with three roles"),
        pytest.param(
            {':hole :copy "1.50"^^xsd:decimal', ":hole :copy _:measure"},
            id="a rule over literals and nodes",
        ),
        pytest.param(
            {':hole :attribute "1.50"^^xsd:decimal', ":hole :attribute _:measure"},
            id="an axiom over literals and nodes",
        ),
        pytest.param({r':hole :named "孔 é\u0001\r\n😀"'}, id="any character"),
        pytest.param({':hole :shout "BORE"'}, id="an annotation in a rule"),
        pytest.param({':order :year "2026"^^xsd:integer'}, id="a date"),
        pytest.param(
            {'<urn:mgsm:step:0123abcd#43> :more "1.1234567890123456789012345"^^xsd:decimal'},
            id="every digit",
        ),
    ],
)
def test_conclusions_come_back_whole(conclusions, facts):
    assert facts <= short(conclusions.facts)


def test_trivial_facts_and_the_vocabulary_are_left_out(conclusions):
    for subject, predicate, value in conclusions.facts.iter_rows():
        assert value not in OWL
        assert (predicate, subject) != (OWL.sameAs, value)
        assert "alias" not in subject + predicate + value
        assert "definition" not in predicate


@pytest.mark.parametrize(
    "words",
    [
        ("rule lists", "swrlb:listConcat"),
        ("/unequal>", "both an individual and a literal"),
        ("Ignoring the rule", "unsafe"),
        ("/next>(?var_x, ?var_y)", "does not bind ?var_y"),
        ("/meta>", "rdfs:subClassOf"),
        ("/broken>", "incomplete"),
        ("transitivity", "/within>"),
        ("/value>", "cardinalities"),
        ("facet xsd:length",),
    ],
    ids=" ".join,
)
def test_whatever_is_left_out_is_named(conclusions, words):
    assert any(all(word in warning for word in words) for warning in conclusions.warnings)


def test_an_inconsistency_names_its_reason_and_only_the_axioms_that_cause_it():
    facts = turtle(
        ":Hole owl:disjointWith :Boss . :bore a :Hole, :Raised . :bystander a :Hole .",
        rule(":Raised(?x) -> :Boss(?x)"),
    )
    with pytest.raises(mgsm.InconsistencyError) as caught:
        pellet.infer(facts, time_limit=60)
    assert "/bore> is forced to belong" in caught.value.problem
    assert "disjointWith" in caught.value.problem
    assert "bystander" not in caught.value.problem


@pytest.fixture
def started(monkeypatch):
    """The processes that the test starts."""
    processes = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            processes.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return processes


ENDLESS = turtle(":a :n 0 .", rule(":n(?x, ?n) swrlb:add(?m, ?n, 1) -> :n(?x, ?m)"))


def test_java_is_stopped_at_the_time_limit(started):
    with pytest.raises(mgsm.ReasoningError, match=r"(?s)within 1 seconds.*--time-limit"):
        pellet.infer(ENDLESS, time_limit=1)
    assert [java.poll() is None for java in started] == [False]


def test_java_is_stopped_by_an_interrupt(started, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess.Popen, "communicate", interrupt)
    with pytest.raises(KeyboardInterrupt):
        pellet.infer(ENDLESS, time_limit=60)
    assert started[0].wait(timeout=5) != 0


def test_running_out_of_memory_is_said_in_words(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xmx8m")
    facts = turtle(*(f":part{number} :mass {number} ." for number in range(20_000)))
    with pytest.raises(mgsm.ReasoningError, match=r"(?s)out of memory.*--engine native"):
        pellet.infer(facts, time_limit=60)


def case(shared, name):
    (path,) = shared.glob(f"swrl/cases/{name}.*")
    syntax = ox.RdfFormat.RDF_XML if path.suffix == ".rdf" else ox.RdfFormat.TURTLE
    return parsed(path.read_bytes(), syntax, base_iri=path.as_uri(), lenient=True)


@pytest.mark.parametrize("name", ["builtIns-date", "builtIns-008", "parsing-002"])
def test_pellets_own_awkward_cases_pass(shared, name):
    found = short(pellet.infer(case(shared, f"{name}-premise"), time_limit=60).facts)
    expected = {fact for fact in short(case(shared, f"{name}-conclusion")) if " a owl:" not in fact}
    assert expected
    assert expected <= found
    assert not [fact for fact in found if ":02d" in fact]
