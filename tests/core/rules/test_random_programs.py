"""The native engine against a naive evaluator, through any sequence of changes."""

import os

import pytest

import mgsm
from tests.graphs import inferences
from tests.programs import (
    Programs,
    as_text,
    by_equality,
    conclusions,
    fixpoint,
    from_text,
    rules_of,
    turtle,
)

SEEDS = range(int(os.environ.get("MGSM_TEST_SEEDS", 25)))


@pytest.mark.parametrize("seed", SEEDS)
def test_inferences_equal_those_from_scratch_after_every_change(seed, tmp_path, write, monkeypatch):
    if seed % 3:  # Graphs this small would mostly be derived anew, and never be split.
        monkeypatch.setattr("mgsm.rules.engine.MOST", float("inf"))
        monkeypatch.setattr("mgsm.rules.maintenance._SOURCES_PER_SEGMENT", 1)
        monkeypatch.setattr("mgsm.rules.maintenance._FACTS_PER_SEGMENT", 2)
    programs, held = Programs(seed), {}
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    for _ in range(12):
        name = programs.pick(["a.ttl", "b.ttl", "c.ttl", "axioms.ttl", "x.swrl", "y.swrl"])
        if name in held and programs.random.random() < 0.4:
            del held[name]
            kb.remove(name)
        elif name.endswith(".swrl"):
            held[name] = [*held.get(name, [])[:1], *(programs.rule() for _ in range(3))]
            kb.add(write(name, "".join(rule.swrl() for rule in held[name])))
        else:
            kept = set(sorted(held.get(name, ()), key=str)[programs.pick([0, 3]) :])
            new = (
                {programs.axiom() for _ in range(3)}
                if "axioms" in name
                else programs.facts(programs.pick([1, 9]))
            )
            held[name] = kept | new
            kb.add(write(name, turtle(held[name])))
        if programs.random.random() < 0.3:
            kb = mgsm.KnowledgeBase(kb.path, plugins=[])
        facts = set().union(*(content for name, content in held.items() if name.endswith(".ttl")))
        rules = [
            rule for name, content in held.items() if name.endswith(".swrl") for rule in content
        ]
        expected = fixpoint(facts, rules) - facts
        assert inferences(kb) == as_text(expected) or not facts, held
        assert kb.rules()["facts"].sum() == kb.status()["facts"][-1]
    for fact in programs.random.sample(sorted(expected, key=str), min(len(expected), 10)):
        check_proof(kb, fact, facts, rules)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 8])
def test_closures_and_their_proofs_survive_the_loss_of_single_facts(
    seed, tmp_path, write, monkeypatch
):
    monkeypatch.setattr("mgsm.rules.engine.MOST", float("inf"))
    programs, kb = Programs(seed), mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    axioms = {(":p", "a", "owl:TransitiveProperty"), (":q", "rdfs:subPropertyOf", ":p")}
    axioms.add(programs.axiom())
    rules, facts = [programs.rule() for _ in range(3)], set()
    kb.add(write("axioms.ttl", turtle(axioms)), write("x.swrl", "".join(r.swrl() for r in rules)))
    for _ in range(10):
        facts -= set(programs.random.sample(sorted(facts, key=str), min(len(facts), 3)))
        facts |= programs.facts(4 if facts else 24)
        kb.add(write("facts.ttl", turtle(facts)))
        expected = fixpoint(facts | axioms, rules) - facts - axioms
        assert inferences(kb) == as_text(expected)
    for fact in programs.random.sample(sorted(expected, key=str), min(len(expected), 15)):
        check_proof(kb, fact, facts | axioms, rules)


def check_proof(kb, fact, stated, rules):
    """Each step follows from its premises alone, and no fact rests on itself."""
    names, by_name = kb.names(), {rule.name: rule for rule in rules}
    steps = kb.why(*map(str, fact)).steps
    plain = {terms: from_text(names.fact(terms)) for terms in steps}
    assert next(iter(plain.values())) == fact
    for terms, step in steps.items():
        premises = {plain[premise] for premise in step.premises}
        if step.by == "stated":
            assert plain[terms] in stated
        elif step.by == "rule":
            assert plain[terms] in conclusions(by_name[step.rule], premises)
        elif step.by == "subclass":
            assert plain[terms] in fixpoint(
                premises | {f for f in stated if f[1] == "rdfs:subClassOf"}, []
            )
        else:
            assert plain[terms] in by_equality(premises).union(
                *(conclusions(r, premises) for r in rules_of(stated))
            )
    proven = set()
    while (
        more := {terms for terms, step in steps.items() if proven.issuperset(step.premises)}
        - proven
    ):
        proven |= more
    assert proven == set(steps)
