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
def test_inferences_equal_those_from_scratch_after_every_change(seed, tmp_path, write):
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
    for fact in programs.random.sample(sorted(expected, key=str), min(len(expected), 10)):
        check_proof(kb, fact, facts, rules)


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
