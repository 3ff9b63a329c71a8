import pytest

import mgsm
from tests.graphs import column, exported, inferences


@pytest.mark.parametrize(
    ("rules", "facts", "expected"),
    [
        (
            ":u(?x, ?a) ^ :v(?x, ?b) ^ swrlb:add(?c, ?a, ?b) -> :w(?x, ?c)",
            ":a :u 0.1 ; :v 0.2 .",
            {":a :w 0.3"},
        ),
        (
            ":u(?x, ?a) ^ swrlb:lessThan(?a, 3.0) -> :A(?x)",
            ':a :u 2 . :b :u 2.5e0 . :c :u 3 . :d :u "1" .',
            {":a a :A", ":b a :A"},
        ),
        (
            ":u(?x, 3) -> :A(?x)",
            ':a :u "03"^^xsd:int . :b :u 3.0 . :c :u 4 .',
            {":a a :A", ":b a :A"},
        ),
        (
            ":u(?x, ?a) ^ swrlb:add(?b, ?a, 1) ^ :v(?y, ?b) -> :p(?x, ?y)",
            ":a :u 1 . :b :v 2.0 . :c :v 2e0 . :d :v 3 .",
            {":a :p :b", ":a :p :c"},
        ),
        (
            "(:p some (:A or :B))(?x) -> (:p only :C)(?x)",
            ":a :p :b, :c . :b a :B . :d :p :e .",
            {":b a :C", ":c a :C"},
        ),
        (
            ":u(?x, ?a) ^ xsd:integer[>= 2, < 4](?a) -> :A(?x)",
            ":a :u 1 . :b :u 2 . :c :u 4 . :d :u 2.5 .",
            {":b a :A"},
        ),
        (
            ":p(?x, ?y) ^ :p(?x, ?z) ^ differentFrom(?y, ?z) -> :A(?x)",
            ":a :p :m, :n . :b :p :m, :o . [] a owl:AllDifferent ; owl:members (:m :n) .",
            {":a a :A", ":m owl:differentFrom :n", ":n owl:differentFrom :m"},
        ),
        (":p(?x, ?y) ^ sameAs(?x, ?y) -> :A(?x)", ":a :p :a . :b :p :c .", {":a a :A"}),
        (":p(?x, ?y) -> :q(?y, ?x)", ':a :p :b, "text" .', {":b :q :a"}),
        (
            ':at(?x, ?t) ^ swrlb:addDayTimeDurationToDateTime(?u, ?t, "PT1H"^^xsd:dayTimeDuration)'
            " ^ :at(?y, ?u) -> :p(?x, ?y)",
            ':a :at "2027-01-02T10:00:00Z"^^xsd:dateTime .'
            ':b :at "2027-01-02T12:00:00+01:00"^^xsd:dateTime .',
            {":a :p :b"},
        ),
        (
            ":p(?x, ?y) ^ differentFrom(?x, ?y) -> :A(?x)",
            ":B owl:disjointWith :C . :u a owl:FunctionalProperty . :a a :C ; :p :b . :b a :B ."
            ":c :u 1 ; :p :d . :d :u 2 . :e :u 1 ; :p :c . :far a :B .",
            {":a a :A", ":c a :A"}
            | {f":{x} owl:differentFrom :{y}" for x, y in ("ab", "ba", "cd", "dc")},
        ),
        (":u(?x, 0.3) -> :A(?x)", ":a :u 3e-1 . :b :u 0.30 . :c :u 3 .", {":a a :A", ":b a :A"}),
        (
            ":u(?x, ?n) ^ swrlb:lessThan(?n, 3) -> :A(?x)",
            f":a :u 0.{'1' * 30} . :b :u {'9' * 30} .",
            {":a a :A"},
        ),
        ("-> :A(:a)", "", {":a a :A"}),
        ("owl:Thing(?x) -> :A(?x)", ":a a :B . :B a owl:Class .", {":a a :A", ":a a owl:Thing"}),
        (
            "mgsm:instanceOf(?x, ?c) -> :p(?x, ?c)",
            ":A a mgsm:AbstractElement . :a a :A, :B .",
            {":a :p :A", ":a mgsm:instanceOf :A"},
        ),
    ],
)
def test_rules_give_exactly_their_consequences(tmp_path, write, rules, facts, expected):
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    kb.add(write("r.swrl", rules), write("a.ttl", facts))
    assert inferences(kb) == expected


def test_a_long_closure_is_complete_and_grows_with_one_more_link(kb, write):
    chain = "".join(f":n{i} :p :n{i + 1} ." for i in range(300) if i != 150)
    kb.add(write("a.ttl", chain), write("r.swrl", ":p(?y, ?z) ^ :p(?x, ?y) -> :p(?x, ?z)"))
    count = "SELECT (COUNT(*) AS ?n) { ?x :p ?y }"
    assert column(kb, count) == [151 * 150 // 2 + 150 * 149 // 2]
    kb.add(write("b.ttl", ":n150 :p :n151 ."))
    assert column(kb, count) == [301 * 300 // 2]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            "count: :u(?x, ?a) ^ swrlb:add(?b, ?a, 1) -> :u(?x, ?b)",
            "rule count was stopped: .* 50 rounds",
        ),
        (
            "pairs: :u(?x, ?a) ^ :u(?y, ?b) -> :p(?x, ?y)",
            "rule pairs was stopped: .* 9,000 matches",
        ),
        (
            "square: :u(?x, ?a) ^ swrlb:multiply(?b, ?a, ?a) -> :u(?x, ?b)",
            "rule square was stopped",
        ),
    ],
)
@pytest.mark.parametrize("rule_first", [True, False])
def test_a_runaway_rule_is_stopped_and_named_and_changes_nothing(
    tmp_path, write, rule, message, rule_first
):
    kb = mgsm.KnowledgeBase(tmp_path / "kb", limits=mgsm.Limits(rounds=50, matches=9000))
    files = [write("r.swrl", rule), write("a.ttl", "".join(f":n{i} :u 2 ." for i in range(100)))]
    first, second = files if rule_first else files[::-1]
    kb.add(first)
    before = sorted(exported(kb, "nquads").splitlines())
    with pytest.raises(mgsm.ReasoningError, match=message):
        kb.add(second)
    assert sorted(exported(kb, "nquads").splitlines()) == before


def test_disabled_rules_and_sqwrl_queries_are_listed_and_the_rest_runs(kb, write):
    atom = "([ a swrl:ClassAtom ; swrl:classPredicate :{} ; swrl:argument1 :x ])".format
    switch = "<http://swrl.stanford.edu/ontologies/3.3/swrla.owl#isRuleEnabled>"
    off = (
        f":x a swrl:Variable . :off a swrl:Imp ; {switch} false ; "
        f"swrl:body {atom('A')} ; swrl:head {atom('B')} ."
    )
    report = kb.add(
        write("a.ttl", f":a a :A . {off}"),
        write(
            "r.swrl",
            "ask: :A(?x) . sqwrl:makeSet(?s, ?x) -> sqwrl:select(?x)\non: :A(?x) -> :C(?x)",
        ),
    )
    assert inferences(kb) == {":a a :C"}
    assert ["ask is a SQWRL query" in warning for warning in report.warnings] == [True]
    assert kb.rules().select("rule", "origin", "status", "facts").rows() == [
        ("off", "a.ttl", "disabled", 0),
        ("ask", "r.swrl:1", "SQWRL query, not run", 0),
        ("on", "r.swrl:2", "active", 1),
    ]
    assert [attempt.fails_at for attempt in kb.why_not(":a", "a", ":B")] == ["the rule is disabled"]


@pytest.mark.parametrize("removed", ["defect0.ttl", "lot0.ttl"])
def test_a_removal_needs_no_more_matches_than_the_addition_did(tmp_path, write, removed):
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[], limits=mgsm.Limits(matches=5000))
    rule = ":Defective(?z) ^ :lot(?z, ?l) ^ :lot(?x, ?l) -> :Suspect(?x)"
    files = [write("r.swrl", rule)]
    for lot in range(4):
        pieces = "".join(f":p{lot}_{n} :lot :L{lot} .\n" for n in range(200))
        files += (
            write(f"lot{lot}.ttl", pieces),
            write(f"defect{lot}.ttl", f":p{lot}_0 a :Defective ."),
        )
    assert kb.add(*files).inferred == 800
    assert kb.remove(removed).inferred == -200
