import numpy as np
import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mgsm.literals import INTEGER_RANGES, as_literals, canonical, float_spellings
from mgsm.namespaces import XSD

DAY = r"-?[0-9]{4}-(0[1-9]|1[0-3])-(0[1-9]|2[89]|3[01])"
CLOCK = r"(00|09|23|24):(00|59):(00|07|60)(\.[05]{0,20})?"
ZONE = r"(Z|[+-](00|01|14|15):(00|30))?"
NUMBER = r"[+-]?[0159]{0,22}(\.[0159]{0,22})?"
SPELLINGS = {
    **dict.fromkeys(["integer", "int", "unsignedLong"], r" ?[+-]?[019]{0,21}"),
    **dict.fromkeys(["float", "double"], NUMBER + r"([eE][+-]?[0-9]{1,3})?|[+-]?(INF|inf|NaN)"),
    **dict.fromkeys(["dateTime", "dateTimeStamp"], f"{DAY}T{CLOCK}{ZONE}"),
    **dict.fromkeys(
        ["duration", "dayTimeDuration", "yearMonthDuration"],
        r"-?P([0-9]{1,2}Y)?([0-9]{1,2}M)?([0-9]D)?(T([0-9]{2}H)?([0-9]{2}(\.50)?S)?)?",
    ),
    "decimal": NUMBER,
    "boolean": "true|false|0|1|True",
    "date": DAY + ZONE,
    "time": CLOCK + ZONE,
    "gYear": "[0-9]{4}" + ZONE,
    "string": r'[a1"^\\\n]{0,6}',
}


def stored(terms):
    store = ox.Store()
    text = "".join(f"<urn:{row}> <urn:p> {term} .\n" for row, term in enumerate(terms))
    store.load(text, ox.RdfFormat.N_TRIPLES)
    found = {quad.subject.value: str(quad.object) for quad in store}
    return [found[f"urn:{row}"] for row in range(len(terms))]


@pytest.mark.parametrize("name", SPELLINGS)
@settings(max_examples=15)
@given(data=st.data())
def test_short_and_long_columns_are_spelled_as_oxigraph_stores_them(name, data):
    spellings = st.lists(st.from_regex(SPELLINGS[name], fullmatch=True), min_size=8, max_size=8)
    datatype = ox.NamedNode(XSD[name][1:-1])
    quoted = [str(ox.Literal(text)) for text in data.draw(spellings)]
    terms = [f"{text}^^{datatype}" for text in quoted]
    assert canonical(pl.Series(terms)).to_list() == stored(terms)
    assert canonical(pl.Series(terms * 100)).to_list() == stored(terms) * 100


@pytest.mark.parametrize(("dtype", "name"), [(np.float64, "double"), (np.float32, "float")])
def test_floats_of_every_size_and_halfway_cases_are_spelled_as_oxigraph_does(dtype, name):
    random = np.random.default_rng(0)
    any_bits = np.frombuffer(random.bytes(16_000), dtype)
    few_bits = random.integers(1, 2**24, 4000) / 2.0 ** random.integers(0, 30, 4000)
    powers = 2.0 ** np.arange(-120, 120)
    values = np.concatenate([any_bits, few_bits, powers, [0, -0.0, np.inf, -np.inf]], dtype=dtype)
    expected = stored([f'"{value}"^^{XSD[name]}' for value in values])
    assert as_literals(float_spellings(pl.Series(values)), XSD[name]).to_list() == expected


def test_every_integer_datatype_becomes_xsd_integer():
    terms = pl.Series([f'"01"^^{XSD[name]}' for name in INTEGER_RANGES])
    assert set(canonical(terms)) == {f'"1"^^{XSD.integer}'}


def test_other_terms_pass_through_and_the_input_is_left_alone():
    others = ["<urn:a>", "_:b", '"01"', '"01"@en', '"01"^^<urn:t>', f'"\\"1\\"^^{XSD.int}"']
    terms = pl.Series("object", [*others, f'"1.50"^^{XSD.decimal}'])
    result = canonical(terms)
    assert result.to_list() == [*others, f'"1.5"^^{XSD.decimal}']
    assert result.name == "object"
    assert terms[-1] == f'"1.50"^^{XSD.decimal}'
