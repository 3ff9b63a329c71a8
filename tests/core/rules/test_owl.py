import pytest

import mgsm
from tests.graphs import EX, inferences


def on(property_, rest):
    return f"[ a owl:Restriction ; owl:onProperty {property_} ; {rest} ]"


SAME = {":m owl:sameAs :n", ":n owl:sameAs :m"}
MANY = " ".join(f":K{number}" for number in range(20))
SMALL = (
    "[ a rdfs:Datatype ; owl:onDatatype xsd:integer ; "
    "owl:withRestrictions ([ xsd:maxExclusive 3 ]) ]"
)


@pytest.mark.parametrize(
    ("axioms", "facts", "expected"),
    [
        (
            ":A owl:equivalentClass :B . :B rdfs:subClassOf :C",
            ":a a :A . :b a :B",
            {":a a :B", ":a a :C", ":b a :A", ":b a :C"},
        ),
        (":p a owl:AnnotationProperty ; rdfs:domain :A ; rdfs:range xsd:date", ":a :p 1", set()),
        (":p owl:equivalentProperty :q", ":a :q :b", {":a :p :b"}),
        (":p rdfs:subPropertyOf [ owl:inverseOf :q ]", ":a :p :b", {":b :q :a"}),
        (
            ":r owl:propertyChainAxiom (:p [ owl:inverseOf :q ])",
            ":a :p :b . :c :q :b",
            {":a :r :c"},
        ),
        (":p rdfs:domain [ owl:intersectionOf (:A :B) ]", ":a :p 1", {":a a :A", ":a a :B"}),
        (
            ":C owl:intersectionOf (:A :B)",
            ":a a :A, :B . :b a :A . :c a :C",
            {":a a :C", ":c a :A", ":c a :B"},
        ),
        (
            "[ owl:unionOf (:A [ owl:oneOf (:b) ]) ] rdfs:subClassOf :C",
            ":a a :A",
            {":a a :C", ":b a :C"},
        ),
        (
            f":A owl:equivalentClass {on(':p', 'owl:hasValue :v')}",
            ":a a :A . :b :p :v",
            {":a :p :v", ":b a :A"},
        ),
        (
            f":A rdfs:subClassOf {on(':p', 'owl:allValuesFrom :B')}",
            ":a a :A ; :p :b . :c :p :d",
            {":b a :B"},
        ),
        (f"{on(':p', 'owl:someValuesFrom owl:Thing')} rdfs:subClassOf :A", ":a :p :b", {":a a :A"}),
        (
            f"{on(':u', f'owl:someValuesFrom {SMALL}')} rdfs:subClassOf :A",
            ":a :u 2 . :b :u 3",
            {":a a :A"},
        ),
        (f":a a {on(':p', 'owl:allValuesFrom :B')}", ":a :p :b", {":b a :B"}),
        (":p a owl:FunctionalProperty", ":a :p :m, :n . :m :u 1", {*SAME, ":n :u 1"}),
        (":u a owl:FunctionalProperty", ":a :u 1, 1.0", set()),
        (":u a owl:InverseFunctionalProperty", ":m :u 1 . :n :u 1 . :o :u 2", SAME),
        (
            f":A rdfs:subClassOf {on(':p', 'owl:maxQualifiedCardinality 1 ; owl:onClass :B')}",
            ":a a :A ; :p :m, :n, :o . :m a :B . :n a :B",
            SAME,
        ),
        (":A owl:hasKey (:p)", ":m a :A ; :p :x . :n a :A ; :p :x . :o a :A ; :p :y", SAME),
        (
            ":A owl:hasKey (:u)",
            ":m a :A ; :u 3 . :n a :A ; :u 3.0",
            {*SAME, ":m :u 3.0", ":n :u 3"},
        ),
        (":p owl:sameAs :q", ":a :p :b", {":a :q :b", ":q owl:sameAs :p"}),
        (
            ":A owl:hasKey (:u :v)",
            ":m a :A ; :u 1 ; :v 2 . :n a :A ; :u 1 ; :v 2 . :o a :A ; :u 1 ; :v 3",
            SAME,
        ),
    ],
)
def test_owl_rl_is_covered_natively(kb, write, axioms, facts, expected):
    report = kb.add(write("o.ttl", f"{axioms} ."), write("a.ttl", f"{facts} ."))
    assert (inferences(kb), report.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("axioms", "causes"),
    [
        (":A owl:disjointWith :B . :C rdfs:subClassOf :B", [":a a :A", ":a a :C"]),
        (
            "[] a owl:AllDisjointClasses ; owl:members (:A :B :C) . :p rdfs:range :C",
            [":a a :A", ":b :p :a"],
        ),
        (":A rdfs:subClassOf [ owl:complementOf :B ]", [":a a :A", ":a a :B"]),
        (
            f"[] a owl:AllDisjointClasses ; owl:members ({MANY}) . :C rdfs:subClassOf :K7",
            [":a a :K0", ":a a :C"],
        ),
        (":A rdfs:subClassOf owl:Nothing", [":a a :A"]),
        (":p a owl:IrreflexiveProperty, owl:TransitiveProperty", [":a :p :b", ":b :p :a"]),
        (":p a owl:AsymmetricProperty", [":a :p :b", ":b :p :a"]),
        (":p owl:propertyDisjointWith :q", [":a :p :b", ":a :q :b"]),
        (":u a owl:FunctionalProperty", [":a :u 1", ":a :u 2"]),
        (":u rdfs:range xsd:integer", [':a :u "one"']),
        (f":u rdfs:range {SMALL}", [":a :u 3"]),
        (":p a owl:FunctionalProperty", [":a :p :m", ":a :p :n", ":m owl:differentFrom :n"]),
        ("[] a owl:AllDifferent ; owl:distinctMembers (:m :n)", [":m owl:sameAs :n"]),
        (
            "[] owl:sourceIndividual :a ; owl:assertionProperty :p ; owl:targetIndividual :b",
            [":a :p :b"],
        ),
        (f":A rdfs:subClassOf {on(':p', 'owl:maxCardinality 0')}", [":a a :A", ":a :p :b"]),
    ],
)
def test_an_inconsistency_is_reported_with_the_facts_that_cause_it(kb, write, axioms, causes):
    kb.add(write("o.ttl", f"{axioms} . :bystander :p :other ."))
    [warning] = kb.add(write("a.ttl", "".join(f"{fact} ." for fact in causes))).warnings
    assert all(f"{fact}   [stated in a.ttl]" in warning for fact in causes)
    assert "bystander" not in warning
    with pytest.raises(mgsm.InconsistencyError):
        kb.reason()
    kb.add(write("a.ttl", "".join(f"{fact} ." for fact in causes[1:])))
    assert kb.reason().warnings == []


def test_what_rl_cannot_cover_is_named_then_handed_to_pellet_and_withdrawn_when_stale(kb, write):
    axioms = (
        ":A rdfs:subClassOf [ owl:unionOf (:B :C) ] . "
        ":B rdfs:subClassOf :D . :C rdfs:subClassOf :D ."
    )
    later = (
        ':D(?x) ^ swrlb:addDayTimeDurationToDate(?d, "2027-01-01"^^xsd:date,'
        ' "P1D"^^xsd:dayTimeDuration) -> :due(?x, ?d)'
    )
    [warning] = kb.add(
        write("o.ttl", axioms), write("a.ttl", ":a a :A ."), write("r.swrl", later)
    ).warnings
    assert "Pellet" in warning
    assert ":A rdfs:subClassOf (:B or :C)" in warning
    assert inferences(kb) == set()
    assert "wait for `mgsm reason`" in kb.status()["notes"][-1]
    assert "only Pellet" in str(kb.why_not(":a", "a", ":D")[0])
    kb.reason()
    concluded = {":a a :D", ':a :due "2027-01-02"^^xsd:date'}
    assert inferences(kb) == concluded
    assert "concluded by Pellet" in str(kb.why(":a", "a", ":D"))
    with pytest.raises(mgsm.ReasoningError, match="did not finish"):
        kb.reason(time_limit=0.01)
    assert kb.add(write("b.ttl", ":b :unrelated 1 .")).warnings == []
    assert inferences(kb) == concluded
    assert "withdrawn" in kb.remove("a.ttl").warnings[0]
    assert inferences(kb) == set()


def test_pellets_arithmetic_adds_no_second_spelling_of_a_native_fact(kb, write):
    kb.add(
        write("a.ttl", ":a :u 4 ."),
        write("r.swrl", ":u(?x, ?a) ^ swrlb:subtract(?b, ?a, 2) -> :v(?x, ?b)"),
    )
    assert kb.reason("pellet").pellet.filter(predicate=EX.v).height == 1
    assert inferences(kb) == {":a :v 2"}


def test_pellet_and_the_rules_that_it_cannot_run_feed_each_other(kb, write):
    either = "rdfs:subClassOf [ owl:unionOf (:{0}1 :{0}2) ] ."
    either += ":{0}1 rdfs:subClassOf :{0} . :{0}2 rdfs:subClassOf :{0} ."
    axioms = f"owl:Thing {either.format('A')} :B {either.format('C')}"
    axioms += ":a a :Q . :Q a mgsm:AbstractElement ."
    kb.add(
        write("o.ttl", axioms),
        write("r.swrl", "native: :A(?x) ^ mgsm:instanceOf(?x, ?class) -> :B(?x)"),
    )
    assert kb.reason().rules.filter(rule="native")["facts"].item() == 1
    assert {":a a :A", ":a a :B", ":a a :C"} <= inferences(kb)
    assert [step.by for step in kb.why(":a", "a", ":B").steps.values()] == [
        "rule",
        "pellet",
        "instance",
        "stated",
    ]


def test_a_malformed_axiom_is_named_and_the_rest_goes_on(kb, write):
    axioms = (
        ":A rdfs:subClassOf [ owl:onProperty :p ], :B, _:c . _:c owl:complementOf _:c . :a a :A ."
    )
    assert [warning.count("malformed") for warning in kb.add(write("o.ttl", axioms)).warnings] == [
        2
    ]
    assert inferences(kb) == {":a a :B"}
