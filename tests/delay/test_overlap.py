import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mgsm
import mgsm_delay
from mgsm_delay.ledger import overlap
from tests.delay.shops import csv, operations

HEADER = "order,activity,start,end,qty done"


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["Monday first", "Tuesday first"])
def test_the_newest_export_wins_whenever_it_is_added(kb, write, order):
    twice = [("A", "Lap", 1.0, 2.0, 0)] * 2
    monday = [
        *twice,
        ("A", "Cut", 3.0, 4.0, 5),
        ("B", "Cut", 5.0, 6.0, 1),
        ("A", "Weld", 7.0, None, None),
    ]
    tuesday = [("A", "Cut", 3.0, 4.0, 4), ("B", "Cut", 5.0, 6.5, 1), ("A", "Weld", 7.0, 30.0, 4)]
    files = [write(f"{n}.csv", csv(HEADER, *rows)) for n, rows in enumerate((monday, tuesday))]
    for number in order:
        kb.add(files[number])
    assert operations(kb, "quantity") == [*twice, *tuesday]
    assert kb.query("SELECT ?o { ?o a shop:Operation }").to_polars().height == 5
    kb.remove(files[1])
    assert operations(kb, "quantity") == monday


def test_a_start_in_one_export_pairs_with_its_completion_in_the_next(kb, write):
    header = "order,activity,lifecycle,time"
    kb.add(write("a.csv", csv(header, ("A", "Cut", "start", 1.0))))
    kb.add(write("b.csv", csv(header, ("A", "Cut", "complete", 30.0))))
    assert operations(kb) == [("A", "Cut", 1, 30)]


ROW = st.tuples(st.sampled_from("AB"), st.integers(0, 5), st.integers(0, 3), st.integers(0, 1))


@settings(max_examples=60)
@given(st.lists(ROW, min_size=1, max_size=14), st.sampled_from(["started", "ended"]), st.data())
def test_exports_by_any_window_add_up_to_the_whole_log(rows, by, data):
    schema = ["order", "started", "hours", "quantity"]
    log = pl.DataFrame(rows, schema, orient="row").with_columns(
        **dict.fromkeys(["piece", "activity", "station", "kind"], pl.lit("x")),
        **dict.fromkeys(["arrived", "left", "rejected"], pl.lit(None, pl.Int64)),
        ended=pl.col("started") + pl.col("hours"),
    )
    until = data.draw(st.integers(0, 8))
    since = data.draw(st.integers(0, until + 1))
    exports = [log.filter(pl.col(by) <= until), log.filter(pl.col(by) >= since)]
    combined = overlap.combined([export for export in exports if export.height])
    assert sorted(combined.rows(), key=str) == sorted(log.rows(), key=str)


def test_the_real_log_in_overlapping_parts_is_the_whole_log(shared, tmp_path):
    file = shared / "delay" / "Production_Data.csv"
    rows, start = pl.read_csv(file, infer_schema=False), pl.col("Start Timestamp")
    rows.filter(start < "2012/02/20").write_csv(tmp_path / "a.csv")
    rows.filter(start >= "2012/02/10").write_csv(tmp_path / "b.csv")
    whole, parts = (mgsm.KnowledgeBase(tmp_path / name) for name in ("whole", "parts"))
    whole.add(file)
    parts.add(tmp_path / "a.csv", tmp_path / "b.csv")
    assert mgsm_delay.load_history(parts).events.equals(mgsm_delay.load_history(whole).events)


def test_a_log_that_a_spreadsheet_saved_without_its_seconds_is_the_same_log(kb, write):
    row = "order,activity,start,end\nA,Cut,2026-03-02 01:00{},2026-03-02 02:00{}\n"
    kb.add(write("a.csv", row.format(":45", ":10")), write("b.csv", row.format("", "")))
    assert len(operations(kb)) == 1
