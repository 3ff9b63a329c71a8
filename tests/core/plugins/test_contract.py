import random
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import mgsm
from mgsm import terms
from mgsm.cli.application import application
from mgsm.plugins import hooks
from mgsm.plugins.contract import check_plugin
from tests.graphs import EX, HEADER

ROOT = Path(__file__).parents[3]
TERMS = "".join(f':{name} rdfs:label "x" ; rdfs:comment "x" . ' for name in ("mass", "double"))
SHAPES = ":S sh:targetSubjectsOf :double ; sh:property [ sh:path :double ; sh:minInclusive 0 ] ."


class Doubler:
    """It keeps the contract, but for the one ``fault`` that it is given."""

    def __init__(self, write, fault=None):
        self.fault = fault
        self.terms = write("terms.ttl", TERMS.replace(":double", ":other", fault == "terms"))
        self.shapes = write("shapes.ttl", SHAPES)

    def predict(self, job):
        factor = {"seed": random.SystemRandom().random(), "shapes": -2}.get(self.fault, 2)
        peek = "OPTIONAL { ?x rdfs:seeAlso ?y }" * (self.fault == "reads")
        for row in job.kb.query(f"SELECT * {{ ?x ex:mass ?m {peek} }}"):
            yield terms.frame([(f"<{row['x']}>", EX.double, terms.literal(row["m"] * factor))])
        if self.fault == "writes":
            yield terms.frame([(EX.a, mgsm.namespaces.MGSM.partOf, EX.b)])
        if self.fault == "loads":
            raise ZeroDivisionError

    def write_example(self, folder):
        (file := folder / "a.ttl").write_text(HEADER + ":a :mass 1 .")
        return [file]

    @mgsm.hookimpl
    def mgsm_vocabularies(self):
        return [mgsm.Vocabulary("doubler", {"ex": str(EX)}, [self.terms], [self.shapes])]

    @mgsm.hookimpl
    def mgsm_predictors(self):
        return [mgsm.Predictor("doubler", self.predict, [EX.mass], [EX.double])]

    @mgsm.hookimpl
    def mgsm_examples(self):
        return [mgsm.Example("One mass", self.write_example)]


def test_a_sound_plugin_passes(write, mgsm_check):
    mgsm_check(Doubler(write))


@pytest.mark.parametrize("fault", ["loads", "terms", "shapes", "seed", "reads", "writes"])
def test_each_breach_is_found_and_no_other(write, fault):
    [breach] = check_plugin(Doubler(write, fault))
    assert fault in breach.check


def test_a_single_file_is_a_plugin_only_by_the_option(tmp_path, write, monkeypatch):
    plugin = """
import click, mgsm, pathlib
@mgsm.hookimpl
def mgsm_commands():
    return [click.Command("greet", callback=lambda: print("hello"))]
@mgsm.hookimpl
def mgsm_queries():
    return [pathlib.Path(__file__).with_name("one.rq")]
"""
    write("kb/one.rq", "SELECT (1 AS ?one) {}")
    file = str(write("kb/mine.py", plugin))
    monkeypatch.setenv("MGSM_KB", str(tmp_path / "kb"))

    def run(*arguments):
        return CliRunner().invoke(application, arguments)

    run("add", str(write("a.ttl", ":a :p 1 .")))
    assert (run("greet").exit_code, run("query", "one").exit_code) == (2, 1)
    assert run("--plugin", file, "greet").stdout == "hello\n"
    assert run("query", "one", "--plugin", file).exit_code == 0
    assert run("plugins", "check", file).exit_code == 0
    broken = run("--plugin", str(write("broken.py", "1 / 0")), "status")
    assert "broken.py: this plugin does not load: ZeroDivisionError" in broken.stderr


@pytest.mark.parametrize("name", ["json", "stock", "1st", "a b"])
def test_a_new_plugin_cannot_take_a_name_that_would_not_work(tmp_path, name):
    result = CliRunner().invoke(application, ["plugins", "new", str(tmp_path / name)])
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize("hook", [name for name in vars(hooks) if name.startswith("mgsm_")])
def test_every_hook_is_documented_and_tested(hook):
    assert f"| `{hook}` |" in (ROOT / "docs/plugins.md").read_text("utf-8")
    tests = (file.read_text("utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    assert any(re.search(rf"def {hook}\(|{hook}=", text) for text in tests)
