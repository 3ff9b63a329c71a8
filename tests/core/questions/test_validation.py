import pytest

import mgsm

SHAPE = ":S a sh:NodeShape ; sh:targetClass :Hole ; {} ."


@pytest.fixture
def holes(kb, write):
    kb.add(
        write(
            "good.ttl",
            ':Bore rdfs:subClassOf :Hole . :h1 a :Bore ; :radius "2"^^xsd:int ; :in :p .',
        ),
        write("bad.ttl", ':h2 a :Bore ; :radius "0.50"^^xsd:decimal ; :colour "red" .'),
        write("r.swrl", ":in(?h, ?p) -> :Plate(?p)"),
    )
    return kb


@pytest.mark.parametrize(
    ("constraint", "path", "value", "reason"),
    [
        (
            "sh:property [ sh:path :radius ; sh:datatype xsd:int ]",
            ":radius",
            "0.50",
            "datatype xsd:int",
        ),
        ("sh:property [ sh:path :radius ; sh:minInclusive 1 ]", ":radius", "0.50", "not >= 1"),
        (
            "sh:property [ sh:path :in ; sh:minCount 1 ; sh:class :Plate ]",
            ":in",
            None,
            "at least 1",
        ),
        (
            "sh:property [ sh:path (:in [ sh:inversePath :in ]) ; sh:minCount 1 ]",
            "(:in/^:in)",
            None,
            "at least 1",
        ),
        (
            "sh:closed true ; sh:ignoredProperties (rdf:type :radius :in)",
            ":colour",
            '"red"',
            "closed",
        ),
        (
            'sh:sparql [ sh:message "Bare." ; '
            'sh:select "SELECT $this { $this <http://example.org/colour> ?c }" ]',
            None,
            None,
            "Bare.",
        ),
    ],
)
def test_a_violation_names_its_node_its_file_and_the_reason(
    holes, write, constraint, path, value, reason
):
    [row] = holes.validate(write("shapes.ttl", SHAPE.format(constraint))).rows()
    assert row[:5] == ("violation", ":h2", "bad.ttl", path, value)
    assert reason in row[5]


def test_without_files_the_plugins_shapes_and_the_added_ones_apply(holes, write):
    assert holes.validate().is_empty()
    holes.add(
        write(
            "more.ttl",
            ":p a mgsm:Part . " + SHAPE.format("sh:property [ sh:path :in ; sh:minCount 1 ]"),
        )
    )
    assert holes.validate().select("node", "path").rows() == [
        (":h2", ":in"),
        (":p", "mgsm:partNumber"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (":a :p :b .", "no SHACL shapes"),
        (SHAPE.format("sh:property [ sh:path :in ; sh:mincount 1 ]"), "Did you mean sh:minCount"),
        (":S sh:targetClass mgsm:Prat .", "Did you mean mgsm:Part"),
        (SHAPE.format("sh:property [ sh:minCount 1 ]"), "cannot be used"),
    ],
)
def test_unusable_shapes_are_an_error(holes, write, text, message):
    with pytest.raises(mgsm.InputError, match=message):
        holes.validate(write("shapes.ttl", text))


def test_sparql_targets_run_and_an_ill_typed_literal_is_a_quiet_violation(kb, write, caplog):
    kb.add(write("a.ttl", ':h :radius "wide"^^xsd:int .'))
    target = (
        '[ a sh:SPARQLTarget ; sh:select "SELECT ?this { ?this <http://example.org/radius> ?r }" ]'
    )
    shape = f":S a sh:NodeShape ; sh:target {target} ;"
    shape += "sh:property [ sh:path :radius ; sh:datatype xsd:int ] ."
    assert kb.validate(write("shapes.ttl", shape))["node"].to_list() == [":h"]
    assert not [record for record in caplog.records if record.exc_info]


def test_a_shape_may_name_one_of_shacls_own_parameters(holes, write):
    shape = SHAPE.format("rdfs:seeAlso sh:MinCountConstraintComponent-minCount")
    assert holes.validate(write("shapes.ttl", shape)).is_empty()
