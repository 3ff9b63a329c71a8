import zipfile

import numpy as np
import pytest
import trimesh

import mgsm
import mgsm_packing
from mgsm_packing.catalogue import find, parse_sides, standard_containers
from mgsm_packing.materials import density_of
from tests.packing.solids import brick


def extents(path, unit=None):
    return np.ptp(mgsm_packing.load_mesh(path, unit).vertices, axis=0)


def said(kb, predicate):
    return dict(
        kb.query(f"SELECT ?n ?v {{ ?p mgsm:partNumber ?n ; {predicate} ?v }}").to_polars().rows()
    )


@pytest.mark.parametrize("suffix", ["stl", "STL", "obj", "ply", "3mf"])
def test_each_format_gives_the_same_millimetres(tmp_path, suffix):
    assert extents(brick(tmp_path / f"a.{suffix}")) == pytest.approx([100, 50, 20])


def test_a_text_mesh_may_have_a_byte_order_mark_or_a_comment_in_any_code_page(tmp_path):
    box = trimesh.creation.box((100, 50, 20))
    (tmp_path / "a.obj").write_text(box.export(file_type="obj", header=None).strip(), "utf-8-sig")
    ply = box.export(file_type="ply").replace(b"comment", "comment 法兰".encode("gbk"))
    (tmp_path / "a.ply").write_bytes(ply)
    for name in "a.obj", "a.ply":
        assert extents(tmp_path / name) == pytest.approx([100, 50, 20])


def test_an_ascii_stl_is_read_with_windows_line_ends(tmp_path):
    text = trimesh.creation.box((100, 50, 20)).export(file_type="stl_ascii")
    (file := tmp_path / "a.stl").write_bytes(text.replace("\n", "\r\n").encode())
    assert extents(file) == pytest.approx([100, 50, 20])


@pytest.mark.parametrize(("unit", "size"), [("inch", 25.4), ("micron", 0.001), ("meter", 1000)])
def test_a_declared_unit_counts_before_the_option(tmp_path, unit, size):
    with (
        zipfile.ZipFile(brick(tmp_path / "mm.3mf")) as old,
        zipfile.ZipFile(tmp_path / "a.3mf", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"millimeter", unit.encode()))
    assert extents(tmp_path / "a.3mf", "cm") == pytest.approx(size * np.array([100, 50, 20]))


def test_a_tiny_mesh_needs_its_unit(tmp_path):
    file = brick(tmp_path / "a.stl", (5, 2, 1))
    with pytest.raises(mgsm.InputError, match=r"(?s)only 5 long.*--unit"):
        extents(file)
    assert extents(file, "in") == pytest.approx([127, 50.8, 25.4])


def test_real_files_in_three_units_agree(shared):
    inches = extents(shared / "parts/tm_featuretype.STL", "in")
    assert extents(shared / "parts/tm_featuretype.STEP") == pytest.approx(inches, abs=0.01)
    assert extents(shared / "parts/gz_handle.dae").max() == pytest.approx(220.2, abs=0.1)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.stl", b"", "empty"),
        ("a.stl", trimesh.creation.box().export(file_type="stl")[:-30], "cut short"),
        ("a.obj", b"v 0 0 0\nv 50 0 50\nv 0 50 50\nf 1 2 3\n", "flat"),
        ("a.obj", b"v 0 0 0\nv 50 0 nan\nv 0 50 50\nf 1 2 3\n", "not numbers"),
        ("a.3mf", b"not an archive", "not a valid 3MF"),
        ("a.ply", b"ply\nformat ascii 1.0\n", "PLY"),
    ],
    ids=range(6),
)
def test_a_bad_mesh_is_named(kb, tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(mgsm.InputError, match=f"{name}: .*{problem}"):
        kb.add(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "part,weight\nA,0.25",
        "Part No;Weight (g)\nA;250,0",
        "Material,Net weight,Weight unit\nA,250,G",
        "part,mass,unit\nA,250,g",
        "Weights\n\n零件号,单重(克)\nA,250",
    ],
)
def test_a_weight_is_in_kilograms_however_it_is_given(kb, write, text):
    kb.add(write("a.csv", text))
    assert said(kb, "pack:weight") == {"A": 0.25}


def test_a_material_or_a_density_in_either_unit_gives_kilograms_per_cubic_metre(kb, write):
    kb.add(write("a.csv", "part,material,density\nA,42CrMo4,\nB,,2.7\nC,Unobtainium,1500"))
    assert said(kb, "pack:materialDensity") == {"A": 7850, "B": 2700, "C": 1500}


@pytest.mark.parametrize(
    ("name", "density"),
    [("1.4301", 7900), ("Stainless steel", 7900), ("EN AW-6061", 2700), ("PA66 GF30", None)],
)
def test_a_grade_has_its_nominal_density_or_none(name, density):
    assert density_of(name) == density


def test_a_later_table_replaces_only_the_values_that_it_has(kb, write):
    kb.add(write("a.csv", "part,weight,annual quantity\nA,1,500"))
    kb.add(write("b.csv", "part,weight\nA,2"))
    assert (said(kb, "pack:weight"), said(kb, "pack:annualQuantity")) == ({"A": 2}, {"A": 500})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("part,weight\nA,1\nB,-1", "line 3: the weight is negative"),
        ("part,weight\nA,1\nA,2", "line 3: A is listed again"),
        ("part,weight (stone)\nA,1", "no known unit"),
        ("part,material\nA,Unobtainium", "no density is known"),
        ("file,unit\na.stl,yards", "no unit of length"),
        ("container,inner\nA,100x100", "line 2: .* is not three sides"),
        ("container,inner,outer\nA,100x100x100,90x90x90", "larger inside"),
        ("part,container,pieces\nA,KLT 6280,0", "part A has 0 pieces"),
    ],
)
def test_a_bad_table_is_refused_with_its_row(kb, write, text, problem):
    with pytest.raises(mgsm.InputError, match=problem):
        kb.add(write("a.csv", text))


def test_the_catalogue_can_be_written_edited_and_added(kb, tmp_path):
    edited = mgsm_packing.list_containers(kb).head(2)
    edited[0, "inner height (mm)"] = 130
    edited.write_csv(tmp_path / "ours.csv")
    kb.add(tmp_path / "ours.csv")
    assert mgsm_packing.list_containers(kb).equals(edited)


def test_a_container_is_found_however_it_is_spelled_unless_in_doubt():
    assert {find(name, standard_containers()).name for name in ("klt-6280", "6280")} == {"KLT 6280"}
    with pytest.raises(mgsm.InputError, match="KLT 4280, KLT 6280"):
        find("280", standard_containers())
    assert parse_sides("544 × 364,5 X 262 mm") == (544, 364.5, 262)


def test_a_mesh_whose_name_is_in_a_windows_code_page_is_read(tmp_path):
    text = trimesh.creation.box((100, 50, 20)).export(file_type="stl_ascii")
    (file := tmp_path / "a.stl").write_bytes(text.replace("solid", "solid 制动油管").encode("gbk"))
    assert extents(file) == pytest.approx([100, 50, 20])
