"""Tables that find their reader by their headers, ledgers, and runs that perish with them."""

import polars as pl
import pytest

import mgsm
from mgsm import terms
from mgsm.tables import Role, likeness, table_of
from tests.graphs import EX

MASSES = [Role("part"), Role("mass", kind="number")]
PRICES = [Role("part"), Role("price", kind="number"), Role("mass", kind="number", required=False)]


def latest(exports, notes):
    rows = pl.concat(export.records["masses"] for export in exports).unique("part", keep="last")
    if (rows["mass"] < 0).any():
        raise mgsm.InputError("a mass is negative", file=exports[-1].source.name)
    yield terms.frame((EX[part], EX.mass, terms.literal(kg)) for part, kg, _ in rows.rows())


LEDGER = mgsm.Ledger("masses", latest)


def reader(kind, roles, ledger=None):
    def read(document):
        document.records[kind] = table_of(document, roles).rows
        return []

    return mgsm.Reader(
        kind, mgsm.TABLE_SUFFIXES, read, likeness=lambda d: likeness(d, roles), ledger=ledger
    )


class Plugin:
    @mgsm.hookimpl
    def mgsm_readers(self):
        return [reader("masses", MASSES, LEDGER), reader("prices", PRICES)]


@pytest.fixture
def kb(tmp_path):
    return mgsm.KnowledgeBase(tmp_path / "kb", plugins=[Plugin()])


def masses(kb):
    rows = kb.query(f"SELECT ?part ?kg {{ ?part {EX.mass} ?kg }} ORDER BY ?part").rows()
    return [row["kg"] for row in rows]


def test_a_table_goes_to_the_reader_whose_roles_it_has(kb, write):
    files = write("a.csv", "part,mass\na,1"), write("b.csv", "mass,part,price\n1,a,2")
    assert [source.kind for source in kb.add(*files).added] == ["masses", "prices"]


def test_the_status_says_where_a_merged_files_facts_are(kb, write):
    kb.add(write("a.csv", "part,mass\na,1"))
    rows = kb.status().filter(kind="masses").select("facts", "notes").rows()
    assert rows == [(None, "merged into ledger:masses")]


def test_options_settle_a_table_and_are_remembered(kb, write):
    file = write("a.csv", "Teil;kg\na;1,250")
    with pytest.raises(mgsm.InputError, match="no known kind of table"):
        kb.add(file)
    kb.add(file, columns={"part": "Teil", "mass": "kg"}, decimal_mark="comma")
    kb.add(write("a.csv", "Teil;kg\na;2,250"))
    assert masses(kb) == [2.25]


def test_in_a_folder_a_table_of_no_known_kind_is_passed_over(kb, write):
    write("in/other.csv", "x,y\n1,2")
    report = kb.add(write("in/a.csv", "part,mass\na,1").parent)
    assert report.warnings == ["no reader takes other.csv"]


def test_a_ledger_follows_every_change_of_its_files(kb, write):
    kb.add(monday := write("monday.csv", "part,mass\na,1\nb,2"))
    kb.add(tuesday := write("tuesday.csv", "part,mass\nb,3"))
    assert masses(kb) == [1, 3]
    kb.remove(tuesday)
    assert masses(kb) == [1, 2]
    with pytest.raises(mgsm.InputError, match="cannot be removed"):
        kb.remove(LEDGER.source)
    kb.remove(monday)
    assert masses(kb) == []


def test_a_file_that_the_ledger_refuses_changes_nothing(kb, write):
    kb.add(write("monday.csv", "part,mass\na,1"))
    with pytest.raises(mgsm.InputError, match=r"tuesday\.csv: a mass is negative"):
        kb.add(write("tuesday.csv", "part,mass\na,-1"))
    assert (masses(kb), len(kb.exports(LEDGER)[0])) == ([1], 1)


def test_a_perishable_run_is_never_served_once_its_inputs_have_changed(kb, write):
    kb.add(write("monday.csv", "part,mass\na,1"))
    facts = [terms.frame([(EX.a, EX.guess, EX.b)])]
    run = mgsm.Run("guess", "p", facts, inputs=kb.exports(LEDGER)[1], perishable=True)
    kb.record(run)
    kb.add(write("prices.csv", "part,price\na,1"))
    assert kb.match(predicate=EX.guess).height == 1
    report = kb.add(write("tuesday.csv", "part,mass\na,2"))
    assert report.warnings[0].startswith("withdrew run:guess, whose inputs have changed")
    kb.record(run)
    assert kb.match(predicate=EX.guess).is_empty()


def test_of_files_added_together_the_last_wins_and_a_column_serves_those_that_have_it(kb, write):
    kb.add(
        write("z.csv", "part,mass\na,1\nb,2"),
        write("a.csv", "part,kg\nb,3"),
        columns={"mass": "kg"},
    )
    assert masses(kb) == [1, 3]


def test_a_ledger_whose_last_file_becomes_another_kind_is_gone(tmp_path, write):
    kb = mgsm.KnowledgeBase(tmp_path / "kb")
    kb.add(file := write("parts.csv", "part,on hand,weight\na,1,2"), kind="stock")
    kb.add(file, kind="part-data")
    assert "ledger:store" not in kb.status()["source"]
