import csv
import io
import json
import zipfile

import polars as pl
import pytest
from click.testing import CliRunner

from mgsm.cli.application import application
from mgsm.cli.tables import as_text

NAMES = "SELECT ?x ?name { ?x :name ?name } ORDER BY ?x"


@pytest.fixture
def run(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MGSM_KB", raising=False)

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(
            application, list(map(str, arguments)), catch_exceptions=False, **options
        )
        assert result.exit_code == status, result.output
        return result

    run(
        "add",
        write("a.ttl", ':a :name "=1+1" ; :size -2 . :b :name "{=2}" .'),
        write("r.swrl", "neg: :size(?x, ?s) ^ swrlb:lessThan(?s, 0) -> :Odd(?x)"),
    )
    return run


def test_the_knowledge_base_is_named_by_option_or_variable_and_has_a_default(run, write, tmp_path):
    file = write("b.ttl", ":c :p 1 .")
    run("--kb", "one", "add", file)
    run("add", file, "--kb", "two")
    run("add", file, env={"MGSM_KB": "three"})
    assert {path.parent.name for path in tmp_path.glob("*/manifest.json")} == {
        "mgsm-kb",
        "one",
        "two",
        "three",
    }


@pytest.mark.parametrize("group", [[], ["delay"]])
def test_the_help_cuts_no_commands_summary_short(group):
    commands = CliRunner().invoke(application, [*group, "--help"]).output.split("Commands:")[1]
    assert "..." not in commands


def test_a_query_prints_short_names_or_a_w3c_format(run):
    assert run("query", NAMES).stdout.splitlines() == [
        "x   name",
        "──  ────",
        ":a  =1+1",
        ":b  {=2}",
    ]
    assert list(csv.reader(io.StringIO(run("query", NAMES, "--format", "csv").stdout)))[1] == [
        "http://example.org/a",
        "=1+1",
    ]
    answer = json.loads(run("query", "-", "--format", "json", input=NAMES).stdout)
    assert answer["results"]["bindings"][0]["name"] == {"type": "literal", "value": "=1+1"}
    assert run("query", "ASK { :a a :Odd }").stdout == "true\n"
    assert ":a :size -2 ." in run("query", "CONSTRUCT WHERE { ?x :size ?s }").stdout
    assert "dimensions" in run("query").stdout


def test_text_stays_text_in_csv(run, write, tmp_path):
    run("query", "SELECT ?name ?size { :a :name ?name ; :size ?size }", "-o", "a.csv")
    assert (tmp_path / "a.csv").read_text() == "name,size\n'=1+1,-2\n"
    run("add", write("b.csv", "alias,part\nB,=2+2"))
    assert "\n'=2+2," in run("status", "--parts", "--format", "csv").stdout


def test_text_stays_text_in_a_workbook(run):
    run("query", NAMES, "-o", "names.xlsx")
    assert pl.read_excel("names.xlsx")["name"].to_list() == ["=1+1", "{=2}"]
    assert b"<f" not in zipfile.ZipFile("names.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    ("command", "column", "value"),
    [
        ("status", "kind", "swrl"),
        ("rules", "rule", "neg"),
        ("reason", "facts", 1),
        ("plugins", "plugin", "step"),
    ],
)
def test_tables_come_as_text_json_and_csv(run, command, column, value):
    assert value in [row[column] for row in json.loads(run(command, "--format", "json").stdout)]
    run(command, "-o", "table.csv")
    assert value in pl.read_csv("table.csv")[column]
    assert str(value) in run(command).stdout


def test_why_and_why_not_come_as_text_and_json(run):
    assert "[rule neg, r.swrl:1]" in run("why", ":a", "a", ":Odd").stdout
    assert "stated in a.ttl" in run("why", ":a", ":size", "-2").stdout
    steps = json.loads(run("why", ":a", "a", ":Odd", "--format", "json").stdout)
    assert [(step["by"], step["premises"]) for step in steps] == [("rule", [2]), ("stated", [])]
    assert len(run("why", ":a", "a", ":Odd", "--format", "csv").stdout.splitlines()) == 3
    assert "fails  :size(?x, ?s)" in run("why-not", ":b", "a", ":Odd").stdout
    assert (
        json.loads(run("why-not", ":b", "a", ":Odd", "--format", "json").stdout)[0]["rule"]
        == "rule neg"
    )


def test_export_and_remove(run, tmp_path):
    assert "<http://example.org/Odd>" in run("export", "--inferred").stdout
    run("export", "-o", "rules.swrl")
    assert "neg: :size(?x, ?s)" in (tmp_path / "rules.swrl").read_text()
    assert "withdrew 1 inference" in run("remove", "r.swrl").stderr


def test_an_error_is_a_few_lines_with_status_1_and_a_usage_error_has_2(run, write):
    result = run("add", write("bad.ttl", "\n:a :p"), write("good.ttl", ":a :p 1 ."), status=1)
    assert "bad.ttl, line 2" in result.stderr
    assert "Added 1 source" in result.stderr
    assert result.stdout == ""
    assert "missing.ttl: no such file" in run("add", "missing.ttl", status=1).stderr
    assert "cannot write it" in run("export", "-o", "no/folder.nt", status=1).stderr
    assert "no format goes by" in run("export", "-o", "all.xlsx", status=2).stderr
    run("query", "--format", "yaml", NAMES, status=2)


def test_validate_exits_with_1_on_a_violation(run, write):
    run("validate")
    shapes = write(
        "s.ttl", ":S sh:targetSubjectsOf :name ; sh:property [ sh:path :size ; sh:minCount 1 ] ."
    )
    assert ":b    a.ttl" in run("validate", shapes, status=1).stdout


def test_an_answer_names_the_files_that_have_changed_since_they_were_read(run, write):
    assert "changed" not in run("query", NAMES).stderr
    write("a.ttl", ':a :name "new" .')
    assert "`mgsm run`: a.ttl" in run("query", NAMES).stderr


def test_a_control_character_in_an_answer_is_text(run):
    assert "a b" in run("query", 'SELECT ("a\\u0001b" AS ?x) {}').stdout


def test_a_table_wraps_to_the_terminal_and_loses_nothing():
    text = as_text(
        pl.DataFrame({"n": [1], "note": ["a rather long note \x1b[31m that must wrap"]}), width=24
    )
    assert max(map(len, text.splitlines())) <= 24
    assert " ".join(text.split()[4:]) == "1 a rather long note [31m that must wrap"
