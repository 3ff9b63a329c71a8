import math
import re
import warnings
from pathlib import Path

import pytest

import mgsm
from benchmarks import limits as files
from benchmarks.limits import TURTLE, ask, each, nested, rdf_xml, step, xes
from mgsm import limits
from mgsm.sparql.size import check_size
from mgsm_step.shape.reading import Geometry

LONG_PREFIX = f"@prefix : <urn:{'x' * 20_000}:> ."
RARER = Path(files.__file__).with_name("seeds") / "rarer.stp"

PAST = {
    "lists.stp": (step(files.MULTIPLYING), "references are followed"),
    "attributes.stp": (step(f"\n#7=A({'1,' * 1000}1);"), "line 2: #7 has more than 1,000 attrib"),
    "records.stp": (step(f"#7=({'A()' * 1001});"), "#7 has more than 1,000 records"),
    "atoms.swrl": (TURTLE + each(":A@(?x)", 301, "^") + "-> :B(?x)", "more than 300 atoms"),
    "prefix.swrl": (LONG_PREFIX + ":A(?x) -> :B(?x) ." * 200, "names are spelled out"),
    "colons.swrl": ("<" + "a:" * 200_000, "expected a name"),
    "prefix.ttl": (LONG_PREFIX + ":a :p :b ." * 200, "names are spelled out"),
    "terms.ttl": (f"{TURTLE}:a :p {nested('<<(:a :p ', '1', ')>>', 50_000)}.", "triple terms"),
    "string.ttl": (f'{TURTLE}:a :p "{"x" * 2**24}" .', "longer than 16 MB"),
    "deep.jsonld": (nested('{"urn:x:p":', "1", "}", 201), "nested more than 200"),
    "deep.rdf": (rdf_xml(nested("<A><p>", "", "</p></A>", 2500)), "nested more than 5,000"),
    "entities.rdf": (rdf_xml("<A/>", files.DOUBLING), "entities are expanded"),
    "default.xes": ('<!DOCTYPE log [<!ATTLIST a b CDATA "c">]><log/>', "entity or default"),
    "tag.xes": (xes(f'<id value="{"x" * 13_000_000}"/>'), "a tag is longer"),
    "values.xes": (xes(f'<id key="a" value="{"x" * 10**5}"/>{files.EVENT * 400}'), "as a table"),
    "spaces.xes.gz": (files.gzipped("<log>", 1), "when it is unpacked"),
    "spaces.xlsx": (files.workbook(" " * 5_000_000), "when it is unpacked"),
    "corner.xlsx": (files.workbook(files.LAST_CELL), "spans more than"),
    "spaces.3mf": (files.model_3mf(1, 1, [" " * 10**6]), "when it is unpacked"),
    "copies.3mf": (files.model_3mf(20_001, 1000), "triangles"),
}


@pytest.mark.parametrize("name", PAST)
def test_a_file_past_a_limit_is_refused_and_adds_nothing(kb, tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "_ALWAYS_ALLOWED", 10**6 if "copies" in name else 10_000)
    content, message = PAST[name]
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(mgsm.InputError, match=message):
        kb.add(tmp_path / name)
    assert not kb.sources()


@pytest.mark.parametrize("name", ["a.csv", "a.STP"])
def test_a_file_that_is_too_large_is_not_read(kb, tmp_path, monkeypatch, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(2**30)
    monkeypatch.setattr(type(tmp_path), "read_bytes", only_small(type(tmp_path).read_bytes))
    with pytest.raises(mgsm.InputError, match=f"{name}: it may have at most"):
        kb.add(tmp_path / name)


def only_small(read):
    return lambda path: read(path) if path.stat().st_size < 2**30 else pytest.fail("it was read")


def test_what_only_looks_like_a_triple_term_is_read(tmp_path, write):
    text = """:a :p "<<", '<<', '''it's
    <<''', "\\"<<", <urn:x#a'>, :b\\' . # <<"""
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    kb.add(write("a.ttl", text))
    assert kb.match(None, "<http://example.org/p>").height == 5


@pytest.mark.parametrize(
    ("levels", "gap"), [(9, "over 300 conditions"), (60, "over 100,000 parts")]
)
def test_an_axiom_that_doubles_with_every_level_is_named_as_incomplete(
    tmp_path, write, levels, gap
):
    doubling = each("_:c@ owl:intersectionOf (_:c@+ _:c@+) .", levels)
    text = f"_:c0 rdfs:subClassOf :B . {doubling} _:c{levels} owl:unionOf (:A) ."
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    kb.add(write("a.ttl", text))
    assert any(gap in status for status in kb.rules()["status"])


@pytest.mark.parametrize(
    "pattern",
    [
        "?s :p " + each("?o@", 1001, ","),
        f"?s :p ({each('?o@ ', 502)})",
        "{}" * 1001,
        f"FILTER (1{'-1' * 1001})",
        f"FILTER ({'!' * 1001}true)",
        f"FILTER (1<2{'&&1' * 1001}&&2>1)",
        f"SELECT {each('(1 AS ?v@)', 1001)} {{}}",
        f"FILTER ({nested('substr(', '1', ',1)', 19)})",
        "?s :p " + nested("<< :a :p ", ":a", " >>", 201),
    ],
    ids=lambda pattern: pattern[:14],
)
def test_every_kind_of_chain_counts_toward_a_query_s_limits(pattern):
    with pytest.raises(mgsm.QueryError, match=r"over (1,000 operators|\d+ deep)"):
        check_size(ask(pattern))


def test_a_pivot_over_a_year_and_a_long_filter_are_within_the_limits():
    check_size(f"SELECT {each('(SUM(IF(?n = @, 1, 0)) AS ?d@)', 366)} {{}}")
    check_size(ask(f"FILTER ({each('?n != @', 900, '&&')})"))
    with pytest.raises(mgsm.QueryError, match="operators"):
        check_size(ask(f"FILTER ({each('?n != @', 1002, '&&')})"))


def test_values_alternatives_and_texts_may_be_of_any_length():
    rows, members = each("(:a@ -1 'x'^^:t)", 1001), each("-@, 'x'^^:t", 1001, ",")
    text = "a, b.\n" * 1001
    check_size(ask(f"VALUES (?a ?b ?c) {{ {rows} }} FILTER (?a NOT IN ({members}, '''{text}'''))"))


@pytest.mark.parametrize("number", ["1.E999", "-1.E308", "1.E160", "1.E-320"])
@pytest.mark.parametrize("old", ["(1.,0.,0.)", "25.4", "#33,2.", "0.7", "1.,0.5"])
def test_a_shape_stays_finite_whatever_numbers_its_file_holds(old, number):
    new = re.sub(r"\d+\.\d*", number, old)
    with warnings.catch_warnings(action="error"):
        patches = Geometry(RARER.read_text().replace(old, new).encode()).shape(2).patches
    assert patches
    assert all(math.isfinite(n) for p in patches for n in (*p.centre, *p.surface.signature))


def test_a_point_that_is_defined_by_itself_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_ALLOWED", 10_000)
    with pytest.raises(mgsm.InputError, match="references are followed"):
        Geometry(step("#1=CARTESIAN_POINT('',(#1));").encode()).place((1,))
