"""The ontology's competency questions and hygiene checks, asked of the example shaft.

A competency question lists its answer in ``# →`` lines. A hygiene check must find nothing.
"""

from pathlib import Path

import pytest

import mgsm
import mgsm_step

HERE = Path(__file__).parent

# Breaks every hygiene check, to show that each can fail.
UNTIDY = """
@prefix mgsm: <urn:mgsm:core#> . @prefix pmi: <urn:mgsm:pmi#> . @prefix step: <urn:mgsm:step#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
mgsm:Nameless a owl:Class .
step:radius rdfs:domain step:circle .
step:circle a mgsm:KnowledgeLayerElement ; mgsm:kindOf step:plane .
<urn:mgsm:step:0#1> step:name "no type" ; mgsm:undeclared 1 .
<urn:mgsm:step:0#2> a pmi:Tolerance, mgsm:Undeclared .
"""


def questions(folder):
    return pytest.mark.parametrize(
        "path", sorted((HERE / folder).glob("*.rq")), ids=lambda p: p.stem
    )


def with_shaft(folder):
    kb = mgsm.KnowledgeBase(folder / "kb")
    kb.add(*mgsm_step.write_shaft(folder))
    return kb


@pytest.fixture(scope="module")
def shaft(tmp_path_factory):
    return with_shaft(tmp_path_factory.mktemp("shaft"))


@pytest.fixture(scope="module")
def untidy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("untidy")
    kb = with_shaft(folder)
    (folder / "untidy.ttl").write_text(UNTIDY)
    kb.add(folder / "untidy.ttl")
    return kb


def spelled(value):
    return f"{value:g}" if isinstance(value, float) else str(value)


@questions("competency")
def test_a_competency_question_has_its_answer(shaft, path):
    text = path.read_text(encoding="utf-8")
    expected = [line.removeprefix("# → ") for line in text.splitlines() if line.startswith("# →")]
    assert [" | ".join(map(spelled, row.values())) for row in shaft.query(text).rows()] == expected


@questions("hygiene")
def test_a_hygiene_check_finds_nothing(shaft, path):
    assert shaft.query(path).rows() == []


@questions("hygiene")
def test_a_hygiene_check_finds_what_it_looks_for(untidy, path):
    assert untidy.query(path).rows()


def test_the_shaft_conforms_to_the_shapes(shaft):
    assert shaft.validate().to_dicts() == []


def test_the_shapes_catch_an_item_without_intent_or_revision(untidy):
    reasons = " ".join(untidy.validate()["reason"])
    assert "must state a design intent" in reasons
    assert "must belong to a revision" in reasons
