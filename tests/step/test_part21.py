import gzip
import io
import zipfile

import pytest

import mgsm
from mgsm.namespaces import XSD
from tests.step.crafted import FIRST_DATA_LINE, FOOTER, HEADER, Reading, exchange

CIRCLE = "#1=CIRCLE('rim',#2,2.5);\n#2=CARTESIAN_POINT('',(0.,1.5,-2.E-3));"


def read(data):
    return Reading(exchange(data))


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.stp", text)
    return buffer.getvalue()


def test_attributes_go_by_their_express_names():
    reading = read(CIRCLE)
    assert reading[1, "a"] == ["circle"]
    assert [reading[1, name] for name in ("name", "position", "radius")] == [
        ["rim"],
        ["#2"],
        ["2.5"],
    ]


def test_a_list_of_numbers_is_one_literal():
    reading = read(CIRCLE + "#3=COORDINATES_LIST('',2,((1.,2.,3.),\n (4., 5., 6.)));")
    assert reading[2, "coordinates"] == ["(0.,1.5,-2.E-3)"]
    assert reading[3, "position_coords"] == ["((1.,2.,3.),(4.,5.,6.))"]


def test_a_list_of_entities_gives_its_members_and_keeps_their_order():
    reading = read("#1=EDGE_LOOP('',(#9,#7,#9));")
    assert reading[1, "edge_list"] == ["#7", "#9"]
    assert reading[1, "edge_list.order"] == ["(#9,#7,#9)"]


def test_literals_have_their_datatypes():
    objects = {value for _, _, value in read("#1=UNHEARD_OF(3,3.,.T.,.U.,.MILLI.,$,*,());").facts}
    expected = {f'"3"^^{XSD.integer}', f'"3."^^{XSD.double}', f'"true"^^{XSD.boolean}'}
    assert expected | {'"unknown"', '"milli"'} <= objects


def test_a_typed_value_keeps_its_type():
    reading = read("#1=MEASURE_WITH_UNIT(LENGTH_MEASURE(2.5),$);")
    assert reading[1, "value_component"] == ["2.5"]
    assert reading[1, "value_component.type"] == ["length_measure"]


def test_a_complex_instance_has_all_its_types():
    reading = read("#1=( LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) );")
    assert reading[1, "a"] == ["length_unit", "named_unit", "si_unit"]
    assert (reading[1, "prefix"], reading[1, "name"]) == (["milli"], ["metre"])


def test_a_name_inherited_twice_is_qualified_the_second_time():
    reading = read("#1=DIMENSIONAL_SIZE_WITH_DATUM_FEATURE('bore','',$,.T.,#1,'diameter');")
    assert (reading[1, "name"], reading[1, "dimensional_size.name"]) == (["bore"], ["diameter"])


def test_unknown_entities_and_missing_attributes_are_kept():
    reading = read("#1=!VENDOR_TAG('x',#2);#2=CIRCLE('short');")
    assert (reading[1, "attribute_2"], reading[2, "name"]) == (["#2"], ["short"])
    assert "core#KnowledgeLayerElement" in reading["vendor_tag", "a"]
    assert any("vendor_tag" in note for note in reading.notes)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a;b #3=X(), /* not a comment */", "a;b #3=X(), /* not a comment */"),
        ("wrap\r\nped", "wrapped"),
        ("it''s", "it's"),
        ("''", "'"),
        ('say "hi"', 'say "hi"'),
        (r"\X\E9t\X\E9", "été"),
        (r"\X2\50B352D5\X0\ \X4\0001F529\X0\ \X2\D83DDD29\X0\.", "傳動 🔩 🔩."),
        (r"\S\X35 \PE\\S\P", "Ø35 \u0430"),
        (r"\S\' 4", "§ 4"),
        (r"C:\\parts\new", r"C:\parts\new"),
        ("轴", "轴"),
    ],
)
def test_strings_are_decoded(written, meant):
    assert read(f"#1=COLOUR_RGB('{written}',0.,0.,0.);")[1, "name"] == [meant]


def test_comments_and_line_breaks_may_stand_anywhere():
    reading = read("/* it's; */#1/**/=/*(*/ CIR\nCLE\t(/*'*/'rim' , #\n2, 2.\n5 /*;\n*/ )\n;")
    assert (reading[1, "position"], reading[1, "radius"]) == (["#2"], ["2.5"])


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("减速器传动轴", "gbk"),
        ("Gehäuse Ø35", "cp1252"),
        ("Вал ведущий", "cp1251"),
        ("Gehäuse", "utf-16"),
        ("Gehäuse", "utf-8-sig"),
    ],
)
def test_text_that_is_not_plain_utf8_is_read(name, encoding):
    content = exchange(f"{CIRCLE}#3=COLOUR_RGB('{name}',0.,0.,0.);").encode(encoding)
    assert Reading(content)[3, "name"] == [name]


def test_anchors_references_and_several_data_sections_are_read():
    reading = Reading(
        f"{HEADER}ANCHOR;<6db46031-4fab>=#1;ENDSEC;REFERENCE;#9=<other.stp#a>;ENDSEC;"
        "DATA('a',('AP242'));#1=VERTEX_POINT('',#2);ENDSEC;"
        f"DATA;#2=CARTESIAN_POINT('',(0.,0.));ENDSEC;{FOOTER}SIGNATURE abc= ENDSEC;"
    )
    assert reading[1, "anchor"] == ["6db46031-4fab"]
    assert reading.all("coordinates") == ["(0.,0.)"]


@pytest.mark.parametrize("pack", [lambda text: zipped(part=text), gzip.compress])
def test_archives_are_unpacked(pack):
    assert Reading(pack(exchange(CIRCLE).encode()))[1, "radius"] == ["2.5"]


def test_deep_nesting_costs_no_stack():
    nested = "(" * 100_000 + "1" + ")" * 100_000
    assert read(f"#1=CARTESIAN_POINT('',{nested});")[1, "coordinates"] == [nested]


def test_a_dangling_reference_is_noted():
    assert any("#77" in note for note in read("#1=VERTEX_POINT('',#77);").notes)


@pytest.mark.parametrize(
    "statement",
    [
        "#3=CIRCLE('',#2,2.5;",
        "#3=CIRCLE('',#2,2.5));",
        "#3=CIRCLE('',#2,2.5) #4=PLANE('',#2);",
        "#3=CIRCLE('rim,#2,2.5);#4=PLANE('',#2);",
        "#3=CIRCLE('',,2.5);",
        "#3=CIRCLE('',#2 2.5);",
        "#3=CIRCLE('',#2,2.5.1);",
        "#3=CIRCLE('',#2,NaN);",
        "#3=DIRECTION('',(1 0,0));",
        "#3=DIRECTION('',(1.,0.,));",
        "#3=CIRCLE('')PLANE('');",
        "#3=(CIRCLE(''),PLANE(''));",
        "#3=();",
        "#3=;",
        "#3 CIRCLE('');",
        "#x=CIRCLE('');",
        "#99999999999999999999=CIRCLE('');",
        "3=CIRCLE('');",
        "#2=PLANE('',#1);",
    ],
)
def test_a_malformed_statement_is_refused_with_its_line(statement):
    with pytest.raises(mgsm.InputError) as refusal:
        read(f"{CIRCLE}\n{statement}\n#9=PLANE('',#2);")
    error = refusal.value
    assert (error.file.name, error.line) == ("crafted.stp", FIRST_DATA_LINE + 2)
    assert error.remedy


def test_a_file_is_refused_wherever_it_is_cut_short():
    whole = exchange(CIRCLE)
    for length in range(len(whole) - 2):
        with pytest.raises(mgsm.InputError):
            Reading(whole[:length])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"solid cube\nendsolid", "not a STEP file"),
        (bytes(range(256)) * 4, "not a STEP file"),
        (zipped(a="", b=""), "holds 2 files"),
        (zipped(a=exchange(CIRCLE))[:-30], "cannot be unpacked"),
        (gzip.compress(exchange(CIRCLE).encode())[:-30], "cannot be unpacked"),
        (gzip.compress(b" " * 2**25), "more than 20 MB"),
    ],
    ids=["text", "binary", "two members", "cut zip", "cut gzip", "expands too far"],
)
def test_other_content_is_refused(content, problem):
    with pytest.raises(mgsm.InputError, match=problem):
        Reading(content)
