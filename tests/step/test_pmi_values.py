import pytest

from tests.step.crafted import PART, Reading, exchange

MM, INCH, RADIAN, DEGREE = "#5", "#7", "#8", "#10"
DATUMS = "".join(f"#{60 + n}=DATUM('','',#4,.F.,'{label}');" for n, label in enumerate("ABC"))
WIDTH = "#99=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(0.01),#7);"


def read(data):
    return Reading(exchange(PART + data))


def dimension(values, bounds=(), more="", entity="DIMENSIONAL_SIZE(#21,'diameter')"):
    """The reading of dimension #100, with named ``values`` and plus-minus ``bounds``."""
    items = ",".join(f"#{110 + n}" for n in range(len(values)))
    data = f"""#100={entity};#101=SHAPE_DIMENSION_REPRESENTATION('',({items}),$);
        #102=DIMENSIONAL_CHARACTERISTIC_REPRESENTATION(#100,#101);"""
    for n, (name, value, unit) in enumerate(values):
        data += f"#{110 + n}=MEASURE_REPRESENTATION_ITEM('{name}',LENGTH_MEASURE({value}),{unit});"
    for n, (value, unit) in enumerate(bounds):
        data += f"#{120 + n}=MEASURE_WITH_UNIT(LENGTH_MEASURE({value}),{unit});"
    if bounds:
        data += "#130=TOLERANCE_VALUE(#120,#121);#131=PLUS_MINUS_TOLERANCE(#130,#100);"
    return read(data + more)


def limits(reading):
    found = (reading[100, f"pmi:{name}"] for name in ("value", "min", "max"))
    return tuple(float(values[0]) if values else None for values in found)


def references(reading, name):
    return [reading[node, f"pmi:{name}"] for node in reading[100, "pmi:datumReference"]]


@pytest.mark.parametrize(
    ("values", "bounds", "expected"),
    [
        ([], [], (None, None, None)),
        ([("nominal value", 35.0, MM)], [], (35, None, None)),
        ([("nominal value", 35.0, MM)], [(-0.2, MM), (0.0, MM)], (35, 34.8, 35)),
        ([("nominal value", 35.0, MM)], [(0.002, MM), (0.018, MM)], (35, 35.002, 35.018)),
        ([("", 2.0, INCH)], [(-0.1, MM), (0.01, INCH)], (50.8, 50.7, 51.054)),
        ([("lower limit", 9.0, MM), ("upper limit", 11.0, MM)], [], (None, 9, 11)),
        ([("upper limit", 11.0, MM), ("diameter size", 10.0, MM)], [], (10, None, 11)),
        ([("nominal value", 90.0, DEGREE)], [(-0.5, DEGREE), (0.5, DEGREE)], (90, 89.5, 90.5)),
        ([("nominal value", 1.5707963267949, RADIAN)], [], (90, None, None)),
    ],
)
def test_limits_are_absolute_and_each_measure_has_its_own_unit(values, bounds, expected):
    assert limits(dimension(values, bounds)) == expected


@pytest.mark.parametrize(
    ("values", "bounds"),
    [
        ([("", 10.0, MM)], [(1.0, MM), (-1.0, MM)]),
        ([("", 10.0, MM), ("lower limit", 11.0, MM), ("upper limit", 9.0, MM)], []),
    ],
)
def test_swapped_limits_are_sorted_and_reported(values, bounds):
    reading = dimension(values, bounds)
    assert (limits(reading), reading[100, "pmi:limitsSwapped"]) == ((10, 9, 11), ["true"])
    assert any("wrong order" in note and "#100" in note for note in reading.notes)


def test_a_value_in_a_unit_that_defines_itself_is_left_out_and_reported():
    cycle = """#200=MEASURE_WITH_UNIT(LENGTH_MEASURE(2.),#201);
        #201=(CONVERSION_BASED_UNIT('ELL',#200)LENGTH_UNIT()NAMED_UNIT(*));"""
    reading = dimension([("nominal value", 3.0, "#201")], more=cycle)
    assert limits(reading) == (None, None, None)
    assert any("no known unit" in note for note in reading.notes)


@pytest.mark.parametrize("spelling", ["'H','hole','7'", "'H7','hole',''", "'H','','IT7'"])
def test_a_fit_is_one_tolerance_class(spelling):
    fit = f"#200=LIMITS_AND_FITS({spelling},'');#201=PLUS_MINUS_TOLERANCE(#200,#100);"
    assert dimension([("", 8.0, MM)], more=fit)[100, "pmi:fit"] == ["H7"]


def test_a_dimension_that_is_also_a_feature_has_the_type_of_the_dimension():
    entity = "DIMENSIONAL_SIZE_WITH_DATUM_FEATURE('bore','',#4,.T.,#100,'diameter')"
    assert dimension([], entity=entity)[100, "pmi:type"] == ["diameter"]


def test_a_frame_has_its_modifiers_zone_and_datums_in_order():
    reading = read(f"""{DATUMS}{WIDTH}
        #70=DATUM_REFERENCE_ELEMENT('','',#4,.F.,#61,$);
        #71=DATUM_REFERENCE_ELEMENT('','',#4,.F.,#60,$);
        #73=DATUM_REFERENCE_COMPARTMENT('','',#4,.F.,COMMON_DATUM_LIST((#71,#70)),$);
        #72=DATUM_REFERENCE_COMPARTMENT('','',#4,.F.,#62,
            (SIMPLE_DATUM_REFERENCE_MODIFIER(.LEAST_MATERIAL_REQUIREMENT.)));
        #74=DATUM_SYSTEM('','',#4,.F.,(#73,#72));
        #100=(GEOMETRIC_TOLERANCE('','',#99,#21)GEOMETRIC_TOLERANCE_WITH_DATUM_REFERENCE((#74))
            GEOMETRIC_TOLERANCE_WITH_MODIFIERS((.MAXIMUM_MATERIAL_REQUIREMENT.))POSITION_TOLERANCE());
        #101=TOLERANCE_ZONE_FORM('cylindrical or circular');
        #102=TOLERANCE_ZONE('','',#4,.F.,(#100),#101);
        #103=PROJECTED_ZONE_DEFINITION(#102,(),#22,#6);""")
    expected = {
        "type": ["position"],
        "value": ["0.254"],
        "writtenUnit": ["inch"],
        "modifier": ["maximum_material_requirement"],
        "zoneForm": ["cylindrical_or_circular"],
        "projectedLength": ["25.4"],
    }
    assert {name: reading[100, f"pmi:{name}"] for name in expected} == expected
    assert references(reading, "precedence") == [["1"], ["2"]]
    assert references(reading, "label") == [["A-B"], ["C"]]
    assert references(reading, "datum") == [["#60", "#61"], ["#62"]]
    assert references(reading, "modifier") == [[], ["least_material_requirement"]]


def test_datum_references_of_ap214_go_by_their_precedence():
    reading = read(f"""{DATUMS}{WIDTH}#70=DATUM_REFERENCE(2,#60);
        #71=REFERENCED_MODIFIED_DATUM(1,#61,.MAXIMUM_MATERIAL_CONDITION.);
        #100=PARALLELISM_TOLERANCE('','',#99,#21,(#70,#71));""")
    assert references(reading, "label") == [["B"], ["A"]]
    assert references(reading, "modifier") == [["maximum_material_condition"], []]


def test_a_datum_that_is_missing_keeps_its_place_in_the_frame():
    reading = read(f"""{DATUMS}{WIDTH}#72=DATUM_REFERENCE_COMPARTMENT('','',#4,.F.,#777,$);
        #73=DATUM_REFERENCE_COMPARTMENT('','',#4,.F.,#61,$);#74=DATUM_SYSTEM('','',#4,.F.,(#72,#73));
        #100=PARALLELISM_TOLERANCE('','',#99,#21,(#74));""")
    assert references(reading, "label") == [["?"], ["B"]]
    assert references(reading, "datum") == [[], ["#61"]]


def test_the_lower_segment_of_a_composite_frame_refines_the_upper():
    reading = read(f"""{WIDTH}#100=POSITION_TOLERANCE('','',#99,#21);
        #101=POSITION_TOLERANCE('','',#99,#21);
        #102=GEOMETRIC_TOLERANCE_RELATIONSHIP('composite','',#100,#101);""")
    assert (reading[100, "pmi:refines"], reading[101, "pmi:refines"]) == ([], ["#100"])


def test_a_datum_target_is_labelled_after_its_datum():
    reading = read(f"""{DATUMS}#100=PLACED_DATUM_TARGET_FEATURE('','circle',#4,.T.,'2');
        #101=SHAPE_ASPECT_RELATIONSHIP('','',#100,#61);#102=PROPERTY_DEFINITION('','',#100);
        #103=MEASURE_REPRESENTATION_ITEM('target diameter',LENGTH_MEASURE(0.5),#7);
        #104=SHAPE_REPRESENTATION_WITH_PARAMETERS('',(#103),$);
        #105=SHAPE_DEFINITION_REPRESENTATION(#102,#104);""")
    found = [reading[100, f"pmi:{name}"] for name in ("label", "targetOf", "targetDiameter")]
    assert found == [["B2"], ["#61"], ["12.7"]]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("", ["It has no PMI"]),
        ("#100=DRAUGHTING_CALLOUT('',());", ["It has graphical PMI only"]),
        ("#100=DRAUGHTING_CALLOUT('',());" + DATUMS, []),
    ],
)
def test_a_file_without_semantic_pmi_says_so(data, expected):
    assert [note.replace(":", ",").partition(",")[0] for note in read(data).notes] == expected
