import pytest

import mgsm


@pytest.fixture
def holes(kb, write):
    rule = "small: :Hole(?h) ^ :radius(?h, ?r) ^ swrlb:lessThan(?r, 3.0) -> :SmallHole(?h)"
    kb.add(
        write("terms.ttl", ":Bore rdfs:subClassOf :Hole . :SmallHole rdfs:subClassOf :Tight ."),
        write(
            "part.ttl", ":h1 a :Bore ; :radius 2.50 . :h2 a :Hole ; :radius 4, 5 . :h3 a :Hole ."
        ),
        write("holes.swrl", rule),
    )
    return kb


def test_a_proof_reaches_down_to_the_files(holes):
    assert str(holes.why(":h1", "a", ":Tight")).splitlines() == [
        ":h1 a :Tight   [:SmallHole ⊑ :Tight, terms.ttl]",
        "└─ :h1 a :SmallHole   [rule small, holes.swrl:1]",
        "   ├─ :h1 a :Hole   [:Bore ⊑ :Hole, terms.ttl]",
        "   │  └─ :h1 a :Bore   [stated in part.ttl]",
        "   ├─ :h1 :radius 2.5   [stated in part.ttl]",
        "   └─ swrlb:lessThan(2.5, 3.0)",
    ]


def test_a_fact_is_found_however_its_terms_are_spelled(holes):
    [step] = holes.why("http://example.org/h1", "<http://example.org/radius>", "02.500").rows()
    assert step["by"] == "stated"
    assert holes.why(":h2", ":radius", "4.0").leaves()


def test_why_not_shows_the_first_atom_that_fails_with_the_values_reached(holes):
    [too_big] = holes.why_not(":h2", "a", ":Tight")
    assert too_big.holds == [":Hole(?h)", ":radius(?h, ?r)"]
    assert too_big.fails_at == "swrlb:lessThan(?r, 3.0)"
    assert sorted(row["?r"] for row in too_big.values) == ["4", "5"]
    assert [attempt.fails_at for attempt in holes.why_not(":h3", "a", ":SmallHole")] == [
        ":radius(?h, ?r)"
    ]
    assert holes.why_not(":h1", ":unknown", "1") == []


def test_each_question_points_to_the_other(holes):
    with pytest.raises(mgsm.InputError, match="why-not"):
        holes.why(":h2", "a", ":SmallHole")
    with pytest.raises(mgsm.InputError, match="does hold"):
        holes.why_not(":h1", "a", ":SmallHole")


def test_a_proof_may_be_deeper_than_pythons_stack(kb, write):
    chain = ":n0 a :Reached . " + "".join(f":n{i} :next :n{i + 1} ." for i in range(1200))
    kb.add(write("a.ttl", chain), write("r.swrl", ":Reached(?x) ^ :next(?x, ?y) -> :Reached(?y)"))
    assert len(str(kb.why(":n1200", "a", ":Reached")).splitlines()) == 2401
