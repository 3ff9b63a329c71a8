import json
import random

import pytest
from click.testing import CliRunner

import mgsm
from mgsm_mining import commands
from mgsm_mining.suggestions.suggesting import Suggester, suggest
from tests.graphs import EX, exported

UNASSIGNED = range(3)
MISSING = {(f":part{part}", f":cell{part % 10}") for part in UNASSIGNED}
RULE = ":madeOn(?x, ?node) ^ :standsIn(?node, ?y) -> :madeIn(?x, ?y)"


def plant():
    """A part is made in the cell of its machine, bar two. Three parts lack the link."""
    draw = random.Random(0)
    facts = [f":machine{m} :standsIn :cell{m % 10} ." for m in range(20)]
    for part in range(60):
        facts.append(f":part{part} a :Part ; :madeOn :machine{part % 20} .")
        facts.append(f":part{part} :storedIn :cell{draw.randrange(10)} .")
        if part not in UNASSIGNED:
            facts.append(f":part{part} :madeIn :cell{(part + (part >= 58)) % 10} .")
    return "\n".join(facts)


@pytest.fixture
def kb(kb, write):
    kb.add(write("plant.ttl", plant()))
    return kb


def pairs(links):
    return set(links.select("subject", "object").rows())


def test_the_missing_links_come_first_with_their_rule(kb):
    links = suggest(kb, ":madeIn")
    assert pairs(links[:3]) == MISSING
    assert links[:3].select("rule", "confidence", "support").rows() == [(RULE, 55 / 57, 55)] * 3
    assert links.height == 20
    assert links["score"].is_sorted(descending=True)


def test_a_subject_that_has_its_one_object_is_unlikely_to_lack_another(kb):
    scores = suggest(kb, ":madeIn")["score"]
    assert scores[2] > 0.5
    assert scores[3] < 0.3


def test_a_known_link_is_never_suggested(kb):
    names = kb.names()
    known = {(names(s), names(o)) for s, _, o in kb.match(predicate=EX.madeIn).rows()}
    for ends in {}, {"object": [f":cell{cell}" for cell in range(10)]}:
        assert pairs(suggest(kb, ":madeIn", top=None, **ends)).isdisjoint(known)


def test_nothing_is_asserted(kb):
    before = exported(kb, "nquads")
    assert suggest(kb, ":madeIn").height
    assert exported(kb, "nquads") == before


def test_a_subject_an_object_or_both_narrow_the_links(kb):
    of_part, of_cell = suggest(kb, ":madeIn", ":part1"), suggest(kb, ":madeIn", object=":cell1")
    assert set(of_part["subject"]) == {":part1"}
    assert set(of_cell["object"]) == {":cell1"}
    for links in of_part, of_cell:
        assert links.select("subject", "object", "rule").row(0) == (":part1", ":cell1", RULE)
    assert suggest(kb, ":madeIn", ":part1", ":cell1").equals(of_part[:1])


@pytest.mark.parametrize("ends", [{"subject": ":part0"}, {"object": ":cell0"}])
def test_each_reason_as_a_rule_infers_its_link(kb, write, ends):
    links = suggest(kb, ":madeIn", top=8, **ends).with_row_index()
    rules = [rule.replace("-> :madeIn", f"-> :shown{n}") for n, rule in enumerate(links["rule"])]
    assert links["rule"].n_unique() > 1
    kb.add(write("reasons.swrl", "\n".join(rules)))
    for n, subject, object in links.select("index", "subject", "object").rows():
        assert kb.why(subject, f":shown{n}", object)


def test_a_seed_repeats(kb):
    first = suggest(kb, ":madeIn", top=None, seed=3)
    assert first.equals(suggest(kb, ":madeIn", top=None, seed=3))
    assert first.equals(Suggester(kb, [":madeOn", ":madeIn"]).suggest(":madeIn", top=None, seed=3))


def test_the_top_is_the_head_of_the_whole_list_however_it_is_batched(kb, monkeypatch):
    monkeypatch.setattr("mgsm_mining.suggestions.model.BATCH", 7)
    assert suggest(kb, ":madeIn", top=9).equals(suggest(kb, ":madeIn", top=None)[:9])


def test_an_inferred_inverse_does_not_give_hidden_links_away(kb, write):
    kb.add(write("axioms.ttl", ":makes owl:inverseOf :madeIn ."))
    links = suggest(kb, ":madeIn", top=3)
    assert pairs(links) == MISSING
    assert links["score"].min() > 0.5


def test_using_keeps_rules_to_some_prefixes(kb, write):
    shortcuts = "".join(f":part{n} <urn:erp:cell> :cell{n % 10} ." for n in range(60))
    kb.add(write("erp.ttl", shortcuts))
    assert suggest(kb, ":madeIn")["rule"][0].startswith("<urn:erp:cell>(?x, ?y)")
    assert suggest(kb, ":madeIn", using=str(EX))["rule"][0] == RULE


def test_a_value_can_be_suggested(kb, write):
    finishes = "".join(f':part{n} :finish "ra{n % 20}" .' for n in range(1, 60))
    kb.add(write("finishes.ttl", finishes))
    assert pairs(suggest(kb, ":finish", top=1)) == {(":part0", '"ra0"')}
    assert pairs(suggest(kb, ":finish", object="ra0", top=1)) == {(":part0", '"ra0"')}


@pytest.mark.parametrize("facts", [":a :p :b .", ":a :p :a .", ":a :p :b ; :q :c . :d :p :e ."])
def test_links_that_no_rule_explains_give_no_suggestions(kb, write, facts):
    kb.add(write("few.ttl", facts))
    links = suggest(kb, ":p")
    assert links.is_empty()
    assert links.columns == ["subject", "object", "score", "rule", "confidence", "support"]


def test_a_node_without_edges_gets_no_suggestions(kb, write):
    kb.add(write("new.ttl", ":new a :Part ."))
    assert suggest(kb, ":madeIn", ":new").is_empty()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"property": ":madeInn"}, "has no facts to learn from"),
        ({"property": "3"}, "cannot be a property"),
        ({"subject": ":part99"}, "unknown node :part99"),
        ({"object": "nowhere:cell"}, "unknown node nowhere:cell"),
        ({"using": ["nowhere"]}, "prefix nowhere: is not known"),
        ({"top": 0}, "top 0"),
    ],
)
def test_bad_input_is_named(kb, arguments, problem):
    with pytest.raises(mgsm.InputError, match=problem):
        suggest(kb, **{"property": ":madeIn", **arguments})


def test_the_command_prints_the_table_or_says_that_there_is_none(kb):
    def run(*arguments):
        arguments = [":madeIn", "--kb", str(kb.path), *arguments]
        return CliRunner().invoke(commands.suggest, arguments, catch_exceptions=False)

    rows = json.loads(run("--top", "3", "--format", "json").stdout)
    assert {(row["subject"], row["object"]) for row in rows} == MISSING
    assert f"{RULE}       0.965" in run("--subject", ":part2", "--top", "1").stdout
    assert "nothing to suggest" in run("--subject", ":part9", "--object", ":cell9").stderr
