import json

import pytest
from click.testing import CliRunner

import mgsm
import mgsm_mining
from mgsm.cli.application import application
from tests.graphs import EX

GRAPH = "".join(f":x{n} :p :y{n} . :y{n} :q :z{n} ." for n in range(20))


@pytest.fixture
def run(kb, write):
    kb.add(write("graph.ttl", GRAPH))
    return lambda *arguments: CliRunner().invoke(
        application, ["--kb", str(kb.path), *map(str, arguments)], catch_exceptions=False
    )


@pytest.fixture
def examples(write):
    """The path gives the object of half of these subjects."""
    rows = (f":x{n},:z{n + n % 2 * 10}\n" for n in range(10))
    return write("examples.csv", "Item,Goal\n" + "".join(rows))


@pytest.fixture
def mine(run, examples):
    columns = "--column", "subject=Item", "--column", "object=Goal"
    return lambda *options: run("mine", ":r", "--examples", examples, *columns, *options)


def inferred(kb):
    return kb.match(predicate=EX.r).height


def test_a_rule_under_the_threshold_infers_nothing_until_it_is_accepted(kb, run, mine, examples):
    result = mine("--format", "json")
    [rule] = json.loads(result.stdout)
    assert (rule["status"], rule["support"], rule["confidence"]) == ("proposed", 5, 0.5)
    assert "mgsm mined accept r_1" in result.stderr
    assert inferred(kb) == 0

    examples.unlink()
    run("mined", "accept", "r_1")
    assert inferred(kb) == 20
    [source] = [source for source in kb.sources() if source.name.startswith("run:")]
    assert (source.options["method"], list(source.inputs)) == ("search", [str(examples)])


def test_a_rejected_rule_is_withdrawn_and_stays_so_when_it_is_mined_again(kb, run, mine):
    mine("--threshold", 0.5)
    assert inferred(kb) == 20
    run("mined", "reject", ":r")
    assert inferred(kb) == 0
    mine("--threshold", 0.5)
    assert "rejected" in run("mined", "list").stdout
    assert inferred(kb) == 0


def test_a_rule_can_be_accepted_after_its_prefix_has_become_ambiguous(kb, run, mine, tmp_path):
    mine()
    (other := tmp_path / "other.ttl").write_text("@prefix : <urn:other#> . :a :b :c .")
    kb.add(other)
    mgsm_mining.accept(kb, "r_1")
    assert inferred(kb) == 20


@pytest.mark.parametrize(("threshold", "count"), [(0.5, 20), (0.9, 0)])
def test_an_export_infers_the_same_elsewhere(run, mine, write, tmp_path, threshold, count):
    mine("--threshold", threshold)
    run("mined", "export", "-o", rules := tmp_path / "mined.swrl")
    assert "confidence 0.5" in rules.read_text()
    elsewhere = mgsm.KnowledgeBase(tmp_path / "elsewhere")
    elsewhere.add(write("graph.ttl", GRAPH), rules)
    assert inferred(elsewhere) == count


def test_the_command_says_when_no_rule_explains_the_examples(run, write):
    result = run("mine", ":r", "--examples", write("e.csv", "subject,object\n:x1,:z2\n:x3,:z7\n"))
    assert "no rule explains the examples" in result.stderr
    assert json.loads(run("mined", "list", "--format", "json").stdout) == []


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("mine", 2, "Give a PROPERTY"),
        ("mine --from :x1", 2, "both --from and --to"),
        ("mine :r --column subject", 2, "ROLE=HEADER"),
        ("mine :r --examples absent.csv", 1, "absent.csv"),
        ("mined accept r_9", 1, "no mined rule or property is named r_9"),
    ],
)
def test_mistakes_get_a_message(run, arguments, status, message):
    result = run(*arguments.split())
    assert (result.exit_code, message in result.stderr) == (status, True)
