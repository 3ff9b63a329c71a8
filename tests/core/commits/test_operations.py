import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mgsm
from tests.graphs import column, inferences

RULE = "big: :size(?x, ?s) ^ swrlb:greaterThan(?s, 5) -> :Big(?x)"


def files_of(kb):
    return {path: path.read_bytes() for path in kb.path.rglob("*") if path.is_file()}


def test_answers_follow_every_add_replacement_and_removal(kb, write):
    kb.add(write("a.ttl", ":a :size 9 ."))
    assert inferences(kb) == set()
    kb.add(write("rules.swrl", RULE))
    assert inferences(kb) == {":a a :Big"}
    kb.add(write("a.ttl", ":a :size 1 . :b :size 7 ."))
    assert inferences(kb) == {":b a :Big"}
    kb.remove("rules.swrl")
    assert inferences(kb) == set()


def test_a_fact_of_two_sources_is_one_row_and_outlives_either(kb, write):
    kb.add(write("a.ttl", ":a :size 9 ."), write("b.ttl", ":a :size 09 ."), write("r.swrl", RULE))
    assert column(kb, "SELECT ?s { :a :size ?s }") == [9]
    kb.remove("a.ttl")
    assert inferences(kb) == {":a a :Big"}


def test_a_fact_that_was_stated_is_inferred_once_its_source_is_gone(kb, write):
    kb.add(write("a.ttl", ":a :size 9 ."), write("b.ttl", ":a a :Big ."), write("r.swrl", RULE))
    assert inferences(kb) == set()
    kb.remove("b.ttl")
    assert inferences(kb) == {":a a :Big"}


def test_blank_nodes_of_two_files_never_merge(kb, write):
    kb.add(write("a.ttl", "_:x :size 1 ."), write("b.ttl", "_:x :size 1 ."))
    assert column(kb, "SELECT (COUNT(DISTINCT ?x) AS ?n) { ?x :size 1 }") == [2]


def test_each_source_is_a_named_graph_with_its_provenance(kb, write):
    file = write("my part.ttl", ":a :size 9 .")
    kb.add(file)
    [row] = kb.query("""SELECT * { GRAPH ?g { :a :size 9 } ?g a prov:Entity ; mgsm:path ?path ;
        mgsm:sha256 ?hash ; prov:generatedAtTime ?time ;
        prov:wasGeneratedBy/mgsm:plugin ?plugin }""")
    assert (row["g"], row["path"], row["plugin"]) == (file.as_uri(), str(file), "mgsm")
    assert len(row["hash"]) == 64
    assert row["time"].tzinfo


def test_an_unchanged_file_is_not_read_again(kb, write):
    [first] = kb.add(write("a.ttl", ":a :size 9 .")).added
    report = kb.add(write("a.ttl", ":a :size 9 ."))
    assert (report.added, report.unchanged) == ([], [first])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ttl", ":a :size 1 .\n:b :size", r"a.ttl, line 2: not valid Turtle"),
        (
            "r.swrl",
            "\nr: :A(?x) -> :p(?x, ?y)",
            r"r.swrl, line 2: rule r: nothing .* gives \?y a value",
        ),
        ("r.swrl", ":p(?x, ?y) ^ swrlb:lesThan(?y, 1) -> :A(?x)", r"Did you mean swrlb:lessThan\?"),
        ("r.swrl", "mgsm:partNumbr(?x, ?y) -> :A(?x)", r"Did you mean mgsm:partNumber\?"),
        ("r.swrl", ":p(?x, ?y) ^ swrlb:abs(?y) -> :A(?x)", "wrong number of arguments"),
        ("r.swrl", ":p(?x, ?y) -> swrlb:add(?z, ?y, 1)", "is in the head"),
        ("r.swrl", ":A(?x) ^ swrlb:lessThan(?y, 1) -> :B(?x)", r"gives \?y a value"),
        ("notes.doc", "hello", "no reader takes this suffix"),
    ],
)
def test_a_bad_file_is_explained_and_changes_nothing(kb, write, name, text, message):
    kb.add(write("a.ttl", ":a :size 9 ."))
    before = files_of(kb)
    with pytest.raises(mgsm.InputError, match=message):
        kb.add(write(name, text))
    assert files_of(kb) == before


def test_in_a_folder_the_good_files_land_and_the_bad_are_listed(kb, write):
    write("in/deep/a.ttl", ":a :size 9 .")
    write("in/good.swrl", RULE)
    write("in/cut.ttl", ":b :size")
    write("in/unsafe.swrl", ":A(?x) -> :B(?y)")
    with pytest.raises(mgsm.PartlyAddedError) as raised:
        kb.add(write("in/readme.txt", "").parent)
    report = raised.value.report
    assert sorted(Path(error.file).name for error in report.failures) == [
        "cut.ttl",
        "unsafe.swrl",
    ]
    assert any("readme.txt" in warning for warning in report.warnings)
    assert inferences(kb) == {":a a :Big"}


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("r.swrl", ":raduis(?x, ?r) -> :Round(?x)", "no fact has :raduis. Did you mean :radius?"),
        ("r.swrl", ":radius(?x) -> :Round(?x)", "It is a property"),
        ("r.swrl", ':radius(?x, ?r) ^ startsWith(?r, "1") -> :A(?x)', "mean swrlb:startsWith?"),
        ("r.swrl", ":radius(?x, ?r) -> mgsm:Prat(?x)", "Did you mean mgsm:Part?"),
        ("r.swrl", ":radius(?x, 1) ^ :radius(?xx, 1) -> :A(?x)", "nothing that links ?x to ?xx"),
        ("o.ttl", ":A rdfs:subclassOf :B .", "Did you mean rdfs:subClassOf?"),
        ("o.ttl", "@prefix unit: <urn:mine#> . :a :p unit:mm .", "unit: stays"),
    ],
)
def test_a_likely_mistake_is_pointed_out(kb, write, name, text, note):
    [warning] = kb.add(write("a.ttl", ":a :radius 1 ."), write(name, text)).warnings
    assert note in warning


def test_a_file_whose_facts_stop_a_rule_is_listed_and_the_others_land(kb, write):
    kb.add(write("r.swrl", "area: :size(?x, ?s) ^ swrlb:multiply(?a, ?s, ?s) -> :area(?x, ?a)"))
    sizes = {"a": 2, "huge": 5_000_000_000, "c": 3}
    with pytest.raises(mgsm.PartlyAddedError, match=r"huge.ttl: with its facts, rule area"):
        kb.add(*(write(f"{name}.ttl", f":{name} :size {size} .") for name, size in sizes.items()))
    assert inferences(kb) == {":a :area 4", ":c :area 9"}


def test_adding_a_folder_again_names_the_files_that_have_left_it(kb, write):
    kb.add(old := write("in/old.ttl", ":a :size 1 ."))
    old.rename(old.with_name("new.ttl"))
    [warning] = kb.add(old.parent).warnings
    assert "no longer has old.ttl" in warning


def test_replacing_a_source_reports_facts_that_now_point_at_nothing(kb, write):
    kb.add(
        write("cad.ttl", ":h1 a :Hole . :h2 a :Hole ."), write("qa.ttl", ":c1 :checks :h1, :h2 .")
    )
    [warning] = kb.add(write("cad.ttl", ":h1 a :Hole .")).warnings
    assert ":c1 :checks :h2  (qa.ttl)" in warning
    assert ":h1" not in warning


def test_a_source_is_removed_by_name_unless_that_is_ambiguous_or_by_folder(kb, write):
    first = write("one/a.ttl", ":a :size 1 .")
    kb.add(first, write("two/a.ttl", ":a :size 2 ."), write("two/b.ttl", ":a :size 3 ."))
    with pytest.raises(mgsm.InputError, match="may be"):
        kb.remove("a.ttl")
    with pytest.raises(mgsm.InputError, match="cannot be removed"):
        kb.remove("vocabulary:ontology")
    kb.remove(first.parent.with_name("two"))
    assert column(kb, "SELECT ?s { :a :size ?s }") == [1]
    first.unlink()
    kb.remove("a.ttl")
    assert not kb.query("ASK { ?x <http://example.org/size> ?s }")


def test_an_open_knowledge_base_sees_another_processs_commit(kb, write):
    kb.add(write("r.swrl", RULE))
    assert inferences(kb) == set()
    subprocess.run(
        [sys.executable, "-m", "mgsm", "add", "--kb", kb.path, write("a.ttl", ":a :size 9 .")],
        check=True,
    )
    assert inferences(kb) == {":a a :Big"}


def test_writers_at_once_lose_nothing(kb, write):
    files = [write("r.swrl", RULE), *(write(f"{n}.ttl", f":n{n} :size 9 .") for n in range(5))]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda file: mgsm.KnowledgeBase(kb.path).add(file), files))
    assert inferences(kb) == {f":n{n} a :Big" for n in range(5)}


def revision(name, more):
    return f"<urn:mgsm:part:P> mgsm:hasRevision :{name} . :{name} {more} ."


def current(kb):
    return column(kb, "SELECT ?r { ?part mgsm:currentRevision ?r }")


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ('mgsm:version "10"', 'mgsm:version "9" ; mgsm:issued "2030-01-01T00:00:00"^^xsd:dateTime'),
        ('mgsm:version "AA"', 'mgsm:version "z"'),
        (
            'mgsm:issued "2024-01-01T09:00:00Z"^^xsd:dateTime',
            'mgsm:version "B" ; mgsm:issued "2024-01-01T10:00:00+02:00"^^xsd:dateTime',
        ),
    ],
)
def test_the_current_revision_goes_by_version_then_date_unless_the_user_says(
    kb, write, newer, older
):
    kb.add(write("new.ttl", revision("a", newer)))
    kb.add(old := write("old.ttl", revision("b", older)))
    assert current(kb) == ["http://example.org/a"]
    kb.add(old, current=True)
    kb.add(old)
    assert current(kb) == ["http://example.org/b"]
    kb.remove(old)
    assert current(kb) == ["http://example.org/a"]


def test_imports_are_met_by_the_catalog_or_named_as_missing(kb, write):
    write("lib/base one.ttl", "<http://example.org/base> a owl:Ontology . :A rdfs:subClassOf :B .")
    write(
        "catalog-v001.xml",
        """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group xml:base="lib/">
        <uri name="http://example.org/base" uri="base%20one.ttl"/></group></catalog>""",
    )
    report = kb.add(
        write("top.ttl", "[] owl:imports <http://example.org/base#>, :gone . :a a :A .")
    )
    assert inferences(kb) == {":a a :B"}
    [warning] = report.warnings
    assert "top.ttl imports <http://example.org/gone>, which is missing" in warning

    write("lib/base one.ttl", "<http://example.org/base> a owl:Ontology . :A rdfs:subClassOf :C .")
    kb.add(top := report.added[0].name)
    assert inferences(kb) == {":a a :C"}
    write("catalog-v001.xml", "<catalog")
    assert "catalog-v001.xml: not well-formed" in kb.add(top).warnings[0]


def test_excel_s_lock_files_are_passed_over_and_its_text_files_are_tables(kb, write):
    lock = write("in/~$aliases.xlsx", "\x05Li")
    table = write("in/aliases.TXT", "alias\tpart\nA-1\tA\n")
    write("in/facts.nt", "<urn:a> <urn:b> <urn:c> .")
    assert [source.kind for source in kb.add(lock.parent).added] == ["ntriples"]
    assert [source.kind for source in kb.add(lock, table).added] == ["aliases"]
