import polars as pl
import pyoxigraph as ox
from hypothesis import given
from hypothesis import strategies as st

from mgsm import terms


@given(st.text() | st.text('\\"ntu0A\n\x7f<>^@'))
def test_text_stays_text_one_at_a_time_and_in_a_column(text):
    column = pl.DataFrame({"text": [text]}).select(term=terms.texts(pl.col("text")))
    assert column.item() == terms.literal(text) == str(ox.Literal(text))
    assert terms.lexical_form(column.item()) == text
    assert column.select(terms.lexical_forms(pl.col("term"))).item() == text


@given(st.lists(st.tuples(st.text(max_size=4), st.none() | st.text(max_size=2)), unique=True))
def test_each_part_number_and_scope_has_a_valid_iri_of_its_own(parts):
    iris = {ox.NamedNode(terms.part(number, scope)[1:-1]) for number, scope in parts}
    assert len(iris) == len(parts)
