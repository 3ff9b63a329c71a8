"""Mining on STEP files, where the shipped PMI rules know the answer and must not give it away."""

import pytest

import mgsm
import mgsm_mining
import mgsm_step
from benchmarks import mining_step
from mgsm_mining import example
from mgsm_step.namespaces import PMI

MEASURES = example.SHAFT.measures


@pytest.fixture
def shaft(kb, tmp_path):
    kb.add(*mgsm_step.write_shaft(tmp_path))
    example.commands(kb, tmp_path)
    return tmp_path / "shaft-examples.csv"


def pairs(facts):
    return set(facts.select("subject", "object").rows())


def test_three_dimensions_teach_the_others_in_step_terms_alone_and_pellet_agrees(kb, shaft):
    rules = mgsm_mining.mine(kb, MEASURES, shaft, using="step").rules
    assert not any("pmi:" in rule.text for rule in rules)
    assert all(step.startswith("<urn:mgsm:step#") for rule in rules for step in rule.steps)
    # A distance is a relationship between features too, and must not pass for a membership.
    assert any("instanceOf(?relationship, step:shape_aspect_relationship)" in r.text for r in rules)
    dimensions = kb.match(object=PMI.Dimension)["subject"].to_list()
    expected = pairs(kb.match(dimensions, PMI.appliesTo))
    assert pairs(kb.match(predicate=MEASURES)) == expected
    assert len(expected) > len(shaft.read_text().splitlines())

    concluded = kb.reason("pellet").pellet
    assert pairs(concluded.filter(predicate=MEASURES)) == expected


def test_without_a_prefix_the_shipped_rules_are_steps(kb, shaft):
    [rule] = mgsm_mining.mine(kb, MEASURES, shaft).rules
    assert rule.steps == [PMI.appliesTo]


def test_the_demo_has_nothing_to_mine_without_the_shaft(tmp_path, write):
    kb = mgsm.KnowledgeBase(tmp_path / "kb")
    kb.add(write("other.ttl", ":a :b :c ."))
    assert example.commands(kb, tmp_path) == []


def test_rules_from_the_ctc_files_are_right_on_the_others(shared, tmp_path):
    training, test = mining_step.prepare(tmp_path)
    for task in mining_step.TASKS:
        examples = mining_step.draw(training.truth[task], 20, seed=0)
        assert mining_step.trial(training, test, task, examples).f1 >= 0.95, task


def test_rules_apply_to_the_files_that_were_too_many_to_learn_from(kb, shaft, monkeypatch):
    text = shaft.with_name("drive-shaft.stp").read_text().replace("SHAFT-001", "SHAFT-009")
    (other := shaft.with_name("other.stp")).write_text(text)
    unread = kb.add(other).added
    monkeypatch.setattr("mgsm_mining.loading.ENOUGH_FACTS", 0)
    mined = mgsm_mining.mine(kb, MEASURES, shaft, using="step")
    assert any("1 older" in note for note in mined.notes)
    there, elsewhere = (kb.match(None, MEASURES, **{k: unread}) for k in ("within", "outside"))
    assert there.height == elsewhere.height == kb.match(None, MEASURES).height / 2 > 0
