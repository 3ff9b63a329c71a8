import owlready2
import polars as pl
import pytest

from mgsm import pellet
from tests.core.pellet.spelling import rule, short, turtle
from tests.graphs import EX

FACTS = turtle(
    "<urn:o> a owl:Ontology; owl:imports <file:///no/such/ontology.owl> .",
    ":Hole rdfs:subClassOf :Feature; skos:definition 'A void.' .",
    ":hole a :Hole; :radius 2.5; :Hole :face; :value 1, [a :Measure] .",
    rule(":radius(?h, ?r) swrlb:lessThan(?r, 3) :Hole(?h, ?f) -> :Small(?h) :on(?h, ?f)"),
)


def test_a_world_holds_undeclared_names_and_pellet_runs_on_it():
    world = pellet.to_world(FACTS)
    hole = world[f"{EX}hole"]
    assert {kind.name for kind in world.classes()} == {"Hole", "Feature", "Small", "Measure"}
    assert {hole, world[f"{EX}face"]} <= set(world.individuals())
    assert world[f"{EX}Hole"].definition == ["A void."]
    assert (hole.radius, hole.value_data_property) == ([2.5], [1])
    assert hole.value[0].is_a == [world[f"{EX}Measure"]]
    assert len(list(world.rules())) == 1

    owlready2.sync_reasoner_pellet(world, infer_property_values=True, debug=0)
    assert world[f"{EX}Small"] in hole.is_a
    assert hole.on == hole.Hole_object_property == [world[f"{EX}face"]]


def test_a_rule_that_pellet_cannot_run_is_still_in_the_world():
    facts = turtle(":a :near :b .", rule(":near(?x, ?y) swrlb:notEqual(?x, ?y) -> :Paired(?x)"))
    assert len(list(pellet.to_world(facts).rules())) == 1


def test_declarations_are_those_missing_and_one_for_each_name():
    missing = pellet.declarations(pl.concat([FACTS, turtle(":Feature a owl:Class .")]))
    assert short(missing) == {
        *(f":{name} a owl:Class" for name in ("Hole", "Small", "Measure")),
        *(f":{name} a owl:ObjectProperty" for name in ("value", "on")),
        *(f":{name} a owl:NamedIndividual" for name in ("hole", "face")),
        ":radius a owl:DatatypeProperty",
        "skos:definition a owl:AnnotationProperty",
    }
    assert pellet.declarations(pl.concat([FACTS, pellet.declarations(FACTS)])).is_empty()


@pytest.mark.parametrize(
    ("use", "kind"),
    [
        (":p rdfs:range xsd:date .", "Datatype"),
        (":p rdfs:range [owl:oneOf (1 2)] .", "Datatype"),
        (":p rdfs:range [owl:oneOf (:a :b)] .", "Object"),
        (":C rdfs:subClassOf [owl:onProperty :p; owl:hasValue 1] .", "Datatype"),
        (":C rdfs:subClassOf [owl:onProperty :p; owl:someValuesFrom :D] .", "Object"),
        (":q rdfs:subPropertyOf :p . :a :q 1 .", "Datatype"),
        (":p rdfs:subPropertyOf :q . :a :q 1 .", "Datatype"),
        (":q owl:propertyChainAxiom (:p :r) .", "Object"),
        (":a :q 1 ." + rule(":q(?x, ?v) -> :p(?x, ?v)"), "Datatype"),
        (rule(":p(?x, ?v) swrlb:lessThan(?v, 1) -> :C(?x)"), "Datatype"),
        (rule(":p(?x, ?v) -> :C(?v)"), "Object"),
        (rule(":C(?x) -> :p(?x, true)"), "Datatype"),
    ],
)
def test_the_kind_of_a_property_follows_from_its_use(use, kind):
    assert f":p a owl:{kind}Property" in short(pellet.declarations(turtle(use)))
