from dataclasses import replace

import pytest

import mgsm
from mgsm import terms
from mgsm.namespaces import MGSM
from tests.graphs import EX, column, inferences

RULE = mgsm.Rule(EX.rule, "guess: :p(?x, ?y) -> :q(?x, ?y)")
CONFIDENCE = terms.frame([(EX.rule, MGSM.confidence, terms.literal(0.975))])


@pytest.fixture
def run(kb, write):
    kb.add(file := write("a.ttl", ":a :p :b ."))
    return mgsm.Run("a/b", "mine", [CONFIDENCE], [RULE], {"seed": "7"}, {"model": b"123"}, [file])


def test_a_run_lands_with_its_rules_files_and_provenance(kb, run):
    kb.record(run)
    assert inferences(kb) == {":a :q :b"}
    assert "[rule guess, confidence 0.975, run:a/b]" in str(kb.why(":a", ":q", ":b"))
    assert mgsm.KnowledgeBase(kb.path).run_file("a/b", "model") == b"123"
    assert kb.run_file("a/b", "other") is None
    about = f"{terms.run('a/b')} prov:wasGeneratedBy"
    assert column(kb, f"SELECT ?p {{ {about}/mgsm:parameter ?p }}") == ["seed=7"]
    assert column(kb, f"SELECT ?p {{ {about}/prov:used/mgsm:path ?p }}") == [str(run.inputs[0])]


def test_a_run_replaces_its_namesake_and_can_be_removed(kb, run):
    kb.record(run)
    kb.record(replace(run, rules=[replace(RULE, enabled=False)]))
    assert inferences(kb) == set()
    assert kb.rules().filter(rule="guess")["status"].to_list() == ["disabled"]
    kb.remove("run:a/b")
    assert kb.run_file("a/b", "model") is None


def test_runs_land_together_or_not_at_all(kb, run):
    unsafe = mgsm.Run("bad", "mine", rules=[mgsm.Rule(EX.bad, ":p(?x, ?y) -> :q(?x, ?z)")])
    with pytest.raises(mgsm.InputError, match=r"gives \?z a value"):
        kb.record(run, unsafe)
    assert inferences(kb) == set()


def test_match_can_keep_to_what_is_stated(kb, run, write):
    kb.record(run)
    kb.add(write("b.ttl", ":a a :A . :A rdfs:subClassOf :B ."))
    assert (kb.match(EX.a).height, kb.match(EX.a, stated=True).height) == (4, 2)
    assert EX.q in kb.predicates()
