import math

import pytest

import mgsm_step


@pytest.fixture
def shaft(tmp_path):
    return mgsm_step.write_shaft(tmp_path)[0]


def test_the_shaft_is_the_same_every_time(shaft, tmp_path):
    assert mgsm_step.write_shaft(tmp_path / "again")[0].read_bytes() == shaft.read_bytes()


def test_opencascade_reads_a_valid_solid_of_the_right_volume(shaft):
    pytest.importorskip("OCP")
    from OCP.BRepCheck import BRepCheck_Analyzer
    from OCP.BRepGProp import BRepGProp
    from OCP.GProp import GProp_GProps
    from OCP.STEPControl import STEPControl_Reader

    reader, properties = STEPControl_Reader(), GProp_GProps()
    reader.ReadFile(str(shaft))
    reader.TransferRoots()
    BRepGProp.VolumeProperties_s(reader.OneShape(), properties)
    steps = [(14, 50), (16, 40), (17.5, 35), (20, 55), (24, 10), (17.5, 20)]
    unchamfered = sum(math.pi * radius**2 * length for radius, length in steps)
    assert BRepCheck_Analyzer(reader.OneShape()).IsValid()
    assert unchamfered - 110 < properties.Mass() < unchamfered


def test_opencascade_finds_the_same_dimensions_and_tolerances(shaft, kb):
    pytest.importorskip("OCP")
    from benchmarks.step_opencascade import Document

    def summary(rows):
        measured = (row for row in rows if row["kind"] != "datum")
        return sorted((row["kind"], round(row["value"], 6), row["faces"]) for row in measured)

    kb.add(shaft)
    assert summary(mgsm_step.list_pmi(kb).to_dicts()) == summary(Document(shaft).items())


def test_the_gear_seat_runs_true_to_the_common_datum(shaft, kb):
    kb.add(shaft)
    tolerances = [(r["type"], r["value"], r["primary"]) for r in kb.query("tolerances").rows()]
    assert tolerances[:2] == [("cylindricity", 0.004, None), ("circular_runout", 0.012, "A-B")]


def test_texture_notes_and_material_are_listed_on_request(shaft, kb):
    kb.add(shaft)
    rows = {row["kind"]: row for row in mgsm_step.list_pmi(kb, all_kinds=True).to_dicts()}
    texture = rows["surface_texture"]
    assert (texture["type"], texture["value"], len(texture["faces"])) == ("Ra", 0.0008, 2)
    assert rows["note"]["text"].startswith("Quench")
    assert (rows["material"]["text"], rows["density"]["value"]) == ("C45 steel", 7850)


@pytest.mark.parametrize("name", ["dimensions", "design-intents", "features", "materials"])
def test_the_named_queries_answer_for_the_shaft(shaft, kb, name):
    kb.add(shaft)
    assert {row["part"] for row in kb.query(name).rows()} == {"SHAFT-001"}
