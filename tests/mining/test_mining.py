import random

import pytest

import mgsm
import mgsm_mining
from mgsm_mining.mining import NO_RULE
from tests.graphs import EX, column

ORDERS = range(30)


def facts(kb, property):
    name = kb.names()
    return {(name(s), name(o)) for s, _, o in kb.match(predicate=EX[property]).rows()}


@pytest.fixture
def table(write):
    def table(pairs, header="subject,object"):
        return write("examples.csv", "\n".join([header, *map(",".join, sorted(pairs))]))

    return table


@pytest.fixture
def plant(kb, write):
    """Orders are for parts, which machines make. One site, a hub, holds all three."""
    kb.add(
        write(
            "plant.ttl",
            "".join(
                f":o{n} a :Order ; :for :p{n} ; :at :site . :p{n} a :Part ; :at :site ."
                f":m{n % 15} a :Machine ; :makes :p{n} ; :at :site ; :operator :w{n % 15} ."
                for n in ORDERS
            ),
        )
    )
    return kb


def runs_on(orders):
    return {(f":o{n}", f":m{n % 15}") for n in orders}


def test_a_rule_from_a_few_examples_answers_the_rest_and_not_via_the_hub(plant, table):
    [rule] = mgsm_mining.mine(plant, ":runsOn", table(runs_on(range(4)))).rules
    assert rule.text == (
        ":Order(?x) ^ :for(?x, ?part) ^ :Part(?part) ^ :makes(?y, ?part) ^ :Machine(?y)"
        " -> :runsOn(?x, ?y)"
    )
    assert (rule.support, rule.confidence) == (4, 1)
    assert facts(plant, "runsOn") == runs_on(ORDERS)


def test_a_rule_lands_with_its_scores_its_examples_and_its_run(plant, table):
    mgsm_mining.mine(plant, ":runsOn", table(runs_on(range(4))), seed=7)
    rule = "?rule a swrl:Imp ; mining:property :runsOn"
    assert column(plant, f"SELECT ?n {{ {rule} ; mining:support ?n }}") == [4]
    assert len(column(plant, f"SELECT ?o {{ {rule} ; mining:example/mining:object ?o }}")) == 4
    parameters = "prov:wasDerivedFrom/prov:wasGeneratedBy/mgsm:parameter"
    assert "seed=7" in column(plant, f"SELECT ?p {{ {rule} ; {parameters} ?p }}")
    assert "rule runsOn_1, confidence 1," in str(plant.why(":o9", ":runsOn", ":m9"))


def test_the_facts_of_a_property_serve_as_examples(plant, write):
    plant.add(write("known.ttl", "".join(f"{s} :runsOn {o} ." for s, o in runs_on(range(6)))))
    first = mgsm_mining.mine(plant, ":runsOn").rules
    assert facts(plant, "runsOn") == runs_on(ORDERS)
    assert mgsm_mining.mine(plant, ":runsOn").rules == first


def test_mined_facts_are_no_examples_for_their_own_rules(plant, table):
    mgsm_mining.mine(plant, ":runsOn", table(runs_on(range(4))))
    with pytest.raises(mgsm.InputError, match="cannot test themselves"):
        mgsm_mining.mine(plant, ":runsOn")


def test_a_few_wrong_examples_are_outvoted_and_named(plant, table):
    mined = mgsm_mining.mine(plant, ":runsOn", table(runs_on(range(1, 9)) | {(":o0", ":m7")}))
    assert [rule.confidence for rule in mined.rules] == [pytest.approx(8 / 9, abs=1e-4)]
    assert mined.notes == ["the rules leave 1 of 9 examples unexplained: line 2"]
    assert facts(plant, "runsOn") == runs_on(ORDERS)


@pytest.mark.parametrize("seed", range(5))
def test_random_examples_add_nothing(plant, table, seed):
    chance, before = random.Random(seed), plant.sources()
    pairs = {(f":o{n}", f":m{chance.randrange(15)}") for n in range(12)}
    mined = mgsm_mining.mine(plant, ":runsOn", table(pairs))
    assert (mined.rules, mined.notes, plant.sources()) == ([], [NO_RULE], before)


def test_an_accepted_rule_is_a_step_for_later_ones_but_never_for_its_own_premise(plant, table):
    mgsm_mining.mine(plant, ":runsOn", table(runs_on(range(4))))
    workers = {(f":o{n}", f":w{n}") for n in range(4)}
    [rule] = mgsm_mining.mine(plant, ":handledBy", table(workers)).rules
    assert rule.steps == [EX.runsOn, EX.operator]
    [again] = mgsm_mining.mine(plant, ":runsOn", table(runs_on(range(4)))).rules
    assert again.steps == [EX["for"], EX.makes]


def test_a_path_of_eight_steps_in_both_directions_is_found_among_noise(kb, write, table):
    chance, lines = random.Random(0), []
    for chain in range(40):
        for step in range(8):
            ends = f":n{chain}_{step}", f":n{chain}_{step + 1}"
            lines.append(f" :p{step} ".join(ends[:: 1 if step % 3 else -1]))
            lines.append(f"{ends[0]} :noise :n{chance.randrange(40)}_{chance.randrange(9)}")
    kb.add(write("chains.ttl", " .\n".join(lines) + " ."))
    truth = [(f":n{chain}_0", f":n{chain}_8") for chain in range(40)]
    [rule] = mgsm_mining.mine(kb, ":far", table(truth[:10])).rules
    assert len(rule.steps) == 8
    assert facts(kb, "far") == set(truth)


def test_shallow_examples_give_a_recursive_rule(kb, write, table):
    lines = [(f":a{n}", f":a{n + 1}") for n in range(9)] + [(":b0", ":b1"), (":b1", ":b2")]
    kb.add(write("tree.ttl", "".join(f"{part} :in {whole} ." for part, whole in lines)))
    examples = {(":b0", ":b1"), (":b0", ":b2"), (":a7", ":a8"), (":a7", ":a9"), (":a8", ":a9")}
    assert [rule.text for rule in mgsm_mining.mine(kb, ":within", table(examples)).rules] == [
        ":in(?x, ?y) -> :within(?x, ?y)",
        ":within(?x, ?node) ^ :in(?node, ?y) -> :within(?x, ?y)",
    ]
    assert (":a0", ":a9") in facts(kb, "within")


def test_there_is_no_recursion_where_the_examples_deny_it(kb, write, table):
    kb.add(write("line.ttl", "".join(f":a{n} :next :a{n + 1} ." for n in range(12))))
    mgsm_mining.mine(kb, ":third", table((f":a{n}", f":a{n + 3}") for n in range(3)))
    assert facts(kb, "third") == {(f":a{n}", f":a{n + 3}") for n in range(10)}


def test_a_class_keeps_a_path_from_the_wrong_branch(kb, write, table):
    lines = (
        f":x{n} :has :d{n}, :c{n} . :d{n} a :Drawing ; :by :e{n} . :c{n} a :Check ; :by :f{n} ."
        for n in range(12)
    )
    kb.add(write("documents.ttl", "".join(lines)))
    mgsm_mining.mine(kb, ":designer", table((f":x{n}", f":e{n}") for n in range(4)))
    assert facts(kb, "designer") == {(f":x{n}", f":e{n}") for n in range(12)}


@pytest.fixture
def features(kb, write):
    """Sizes and tolerances of features, which are plain, groups, or groups of groups."""
    lines = [":Plain rdfs:subClassOf :Feature . :Group rdfs:subClassOf :Feature ."]
    for n in range(12):
        lines.append(f":f{n}_0 a :Plain ; :face :face{n} .")
        lines += [f":f{n}_{d + 1} a :Group ; :member :f{n}_{d} ." for d in range(n % 3)]
        lines.append(f":size{n} :sizes :f{n}_{n % 3} . :tolerance{n} :bounds :f{n}_{n % 3} .")
    kb.add(write("features.ttl", "\n".join(lines)))
    return kb


def test_paths_merge_at_a_supertype_into_alternatives_and_recursion(features, table):
    examples = {(":size0", ":face0"), (":size3", ":face3"), (":tolerance1", ":face1")}
    mgsm_mining.mine(features, ":on", table(examples))
    items = ("size", "tolerance")
    assert facts(features, "on") == {(f":{i}{n}", f":face{n}") for i in items for n in range(12)}


PLAIN_SIZES = [(f":size{n}", f":face{n}") for n in (0, 3, 6)]


def test_a_loop_that_no_example_shows_is_scored_by_the_dead_ends_that_it_opens(features, table):
    mined = mgsm_mining.mine(features, ":on", table(PLAIN_SIZES))
    loop = mined.rules[-1]
    assert (loop.steps, loop.support, loop.confidence) == ([EX.member], 0, 0.8)
    assert f"no example shows {loop.name}" in mined.notes[-1]
    assert len(facts(features, "on")) == 12


def test_a_loop_under_the_threshold_is_only_proposed(features, table):
    loop = mgsm_mining.mine(features, ":on", table(PLAIN_SIZES), threshold=0.9).rules[-1]
    assert loop.status() == "proposed"
    assert len(facts(features, "on")) == 4
    mgsm_mining.accept(features, loop.name)
    assert len(facts(features, "on")) == 12


def test_a_way_that_every_node_has_is_no_way_out_of_a_dead_end(features, write, table):
    lines = [":Point rdfs:subClassOf :Feature .", *(f":f{n}_0 :of :part ." for n in range(12))]
    lines += [f":spot{n} :sizes :point{n} . :point{n} a :Point ; :of :part ." for n in range(6)]
    features.add(write("points.ttl", "\n".join(lines)))
    mined = mgsm_mining.mine(features, ":on", table((f":size{n}", f":face{n}") for n in range(4)))
    assert not any(EX.of in rule.steps for rule in mined.rules)
    assert facts(features, "on") == {(f":size{n}", f":face{n}") for n in range(12)}


def test_loops_of_one_junction_keep_their_order_on_a_graph_that_comes_later(kb, write, table):
    lines = [f":{name} rdfs:subClassOf :Aspect ." for name in ("Datum", "Group", "Plain")]
    for n in range(12):
        lines.append(f":t{n} :cites :{'d' if n % 2 else 'f'}{n} . :d{n} a :Datum .")
        lines.append(f":f{n} :sets :d{n} ." if n % 2 else "")
        lines.append(f":p{n} a :Plain ; :face :face{n} ." if n % 3 else f":f{n} :face :face{n} .")
        lines.append(f":f{n} a :Group ; :member :p{n} ." if n % 3 else f":f{n} a :Plain .")
    kb.add(write("datums.ttl", "\n".join(lines)))
    mgsm_mining.mine(kb, ":on", table((f":t{n}", f":face{n}") for n in range(8)))
    kb.add(write("later.ttl", ":other a :Plain ; :sets :f0 ; :face :wrong ."))
    assert facts(kb, "on") == {(f":t{n}", f":face{n}") for n in range(12)}


def test_a_rule_may_end_on_a_value_however_the_table_spells_it(kb, write, table):
    lines = (f':x{n} :has [ :mass {n}.50e0 ; :grade "C{n}" ] .' for n in range(6))
    kb.add(write("values.ttl", "".join(lines)))
    mgsm_mining.mine(kb, ":weighs", table((f":x{n}", f"{n}.5") for n in range(3)))
    mgsm_mining.mine(kb, ":madeOf", table((f":x{n}", f"C{n}") for n in range(3)))
    assert kb.query("SELECT * { :x5 :weighs ?kg ; :madeOf ?grade }").rows() == [
        {"kg": 5.5, "grade": "C5"}
    ]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (":o1,:nowhere", "unknown node :nowhere"),
        ("other:o1,:m1", "unknown node other:o1"),
        ("missing.stp#4,:m1", "no source is named missing.stp"),
        (":o1,", "the object is missing"),
    ],
)
def test_a_bad_example_gets_its_line_number(plant, write, row, problem):
    file = write("bad.csv", f"subject,object\n:o0,:m0\n{row}\n")
    with pytest.raises(mgsm.InputError, match=f"bad.csv, line 3: .*{problem}"):
        mgsm_mining.mine(plant, ":runsOn", file)


@pytest.mark.parametrize(
    ("property", "options", "problem"),
    [
        (":runsOn", {}, "has no facts to learn from"),
        ('"text"', {}, "cannot be a property"),
        ("rdf:type", {}, "cannot be mined"),
        (":for", {"using": "nowhere"}, "the prefix nowhere: is not known"),
        (":for", {"method": "guess"}, "there is no method 'guess'"),
        (":for", {"threshold": 2}, "from 0 to 1"),
    ],
)
def test_bad_arguments_are_refused(plant, property, options, problem):
    with pytest.raises(mgsm.InputError, match=problem):
        mgsm_mining.mine(plant, property, **options)


def test_a_prefix_that_no_fact_uses_explains_nothing(plant):
    assert mgsm_mining.mine(plant, ":for", using="skos").notes == [NO_RULE]
