import pytest

from tests.step.crafted import PART, Reading, exchange


def product(first, number):
    """A product whose definition is ``first + 2``."""
    return (
        f"#{first}=PRODUCT('{number}','','',());"
        f"#{first + 1}=PRODUCT_DEFINITION_FORMATION('','',#{first});"
        f"#{first + 2}=PRODUCT_DEFINITION('','',#{first + 1},$);"
    )


def test_a_product_with_a_shape_is_a_part_with_a_revision():
    reading = Reading(exchange(PART))
    assert reading["part:P-1", "core:hasRevision"] == ["#2"]
    assert reading[2, "core:version"] == ["B"]
    assert reading[2, "core:issued"] == ["2024-03-01T10:00:00"]


def test_a_cited_standard_is_no_part():
    assert Reading(exchange(PART + product(100, "ISO 1101"))).all("core:partNumber") == ["P-1"]


@pytest.mark.parametrize("placeholder", ["", " ", "None", "ASSEMBLY", "Part 1"])
def test_a_placeholder_id_gives_way_to_the_file_name(placeholder):
    reading = Reading(exchange(PART.replace("P-1", placeholder)), "bracket.stp")
    assert reading.all("core:partNumber") == ["bracket"]
    assert any("'bracket'" in note for note in reading.notes)


def test_the_user_names_the_top_product_and_the_scope():
    assembly = product(100, "TOP") + "#110=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#102,#3,$);"
    reading = Reading(exchange(PART + assembly), part="A/7", scope="acme")
    assert reading["part:acme:A%2F7", "core:partNumber"] == ["A/7"]
    assert reading.all("core:component") == ["part:acme:P-1"]


def test_unnamed_components_stay_apart():
    assembly = product(100, "None") + "#110=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#102,#3,$);"
    reading = Reading(exchange(PART.replace("P-1", "None") + assembly), "pump.stp")
    assert reading.all("core:partNumber") == ["pump", "pump-2"]
    assert reading.all("core:component") == ["part:pump-2"]


def test_occurrences_and_stated_quantities_add_up():
    usages = """
    #110=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#102,#3,$);
    #111=MEASURE_WITH_UNIT(COUNT_MEASURE(4.),$);
    #112=QUANTIFIED_ASSEMBLY_COMPONENT_USAGE('','','',#102,#3,$,#111);"""
    assert Reading(exchange(PART + product(100, "TOP") + usages)).all("core:quantity") == ["5"]


def test_an_assembly_that_spans_files_has_one_revision_of_each_part(shared, kb):
    kb.add(shared / "step" / "assembly" / "s1-c5-214")
    revisions = kb.query(
        "SELECT (COUNT(?r) AS ?n) { ?part a mgsm:Part OPTIONAL { ?part mgsm:hasRevision ?r } } "
        "GROUP BY ?part"
    )
    assert [row["n"] for row in revisions.rows()] == [1] * 13
    wholes = kb.query(
        "SELECT ?n { [ mgsm:partNumber 'TAIL_TURBINE' ] mgsm:partOf+/mgsm:partNumber ?n }"
    )
    assert {row["n"] for row in wholes.rows()} == {"TAIL", "s1-c5-214"}


def test_the_bill_of_materials_counts_occurrences(shared, kb):
    kb.add(shared / "step" / "assembly" / "as1-oc-214.stp")
    lines = {tuple(row.values()) for row in kb.query("bill-of-materials").rows()}
    assert {
        ("as1", "l-bracket-assembly", 2),
        ("l-bracket-assembly", "nut-bolt-assembly", 3),
    } < lines


def test_the_highest_version_of_a_part_is_current(shared, kb):
    kb.add(shared / "step" / "revisions" / "design")
    current = kb.query("SELECT ?version { ?part mgsm:currentRevision/mgsm:version ?version }")
    assert current.rows() == [{"version": "0.4"}]


@pytest.mark.parametrize(
    ("name", "material", "density"),
    [
        ("assembly/dm1-id-214.stp", "Titanium", 4432),  # pounds and inches, on a raw material
        ("assembly/dm1-oc-214.stp", "Titanium", 4423),  # g/cm³ with the exponents 3 and 2
        ("misc/material.stp", "Steel", 7850),  # kg·m³
    ],
)
def test_densities_are_in_kilograms_per_cubic_metre(shared, kb, name, material, density):
    kb.add(shared / "step" / name)
    rows = [row for row in kb.query("materials").rows() if material in row["material"]]
    assert [round(row["density"]) for row in rows] == [density]
