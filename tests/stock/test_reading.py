import re

import numpy as np
import pytest
import xlsxwriter

import mgsm
from tests.stock.stores import demand, read

WINTER = ["2023-11", "2023-12", "2024-01"], {"007": [1, 0, 3], "B": [0, 5, 0]}


@pytest.mark.parametrize(
    "text",
    [
        "part,2023-11,2023-12,2024-01\n007,1,0,3\nB,0,5,0",
        "Item Ref no,JAN24,DEC23,NOV23,Total\n007,3,0,1,4\nB,0,5,0,5\nTotal,3,5,1,9",
        "Sales report\n\nSKU;Nov 2023;Dez 2023;Jan 2024;Feb 2024\n007;1,0;0;3;\nB;0;5;0;",
        "零件号,2023年11月,2023年12月,2024年1月\n007,1,0,3\nB,0,5,0",
        "part,30/11/2023,31/12/2023,31/01/2024\n007,1,0,3\nB,0,5,0",
        ",2023,,2024\npart,Nov,Dec,Jan\n007,1,0,3\nB,0,5,0",
        "part,2023,2023,2024\n,11,12,1\n007,1,0,3\nB,0,5,0",
        "part,2023-11,2023-12,2024-01\n007,1,,3\nB,,5,",
        "part;11/23;12/23;Q4;01/24\n007;1;0;1;3\nA Ergebnis;1;0;1;3\nB;0;5;5;0\n\nStand: heute",
        "料号,2023年十一月销量,2023 年 12 月,2023年总计,2024年1月(件)\n"
        "合计,1,5,6,3\n007,1,0,1,3\nB,0,5,5,0",
        "Artikel-Nr.;Buch.dat.;BwA;Menge\n007;02.11.2023;261;1-\nB;09.12.2023;201;5,000-\n"
        "B;10.12.2023;101;0,5\n007;03.01.2024;261;3-\n*;;;8,5-",
        "part,month,demand\n007,202311,1\nB,202312,5\n007,202401,3",
        "part,year,month,qty\n007,2023,11,1\nB,2023,12,5\n007,2024,1,3",
        "part,date,qty\n007,2023-11-02,1\nB,2023-12-09,2\nB,2023-12-09,3\n007,2024-01-30 08:15,3",
        "part,date,type,qty\n007,2023-11-02,issue,1\nB,2023-12-09,issue,7\nB,2023-12-11,return,2\n"
        "B,2023-12-12,goods receipt,50\n007,2024-01-30,issue,3",
    ],
)
def test_every_layout_gives_the_same_demand(kb, write, text):
    assert kb.add(write("demand.csv", text)).added[0].kind == "demand"
    assert demand(kb) == WINTER


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("week 51,week 52,Week 1", ["51", "52", "53"]),
        ("2025-W52,2026-W01,2026-W02", ["2025-W52", "2026-W01", "2026-W02"]),
        ("2026-01-05,2026-01-12,2026-01-19", ["2026-W02", "2026-W03", "2026-W04"]),
        ("Q4 2025,Q1 2026,2026Q2", ["2025-Q4", "2026-Q1", "2026-Q2"]),
        ("2025.9,2025.1,2025.11", ["2025-09", "2025-10", "2025-11"]),
        ("1,2,3", ["1", "2", "3"]),
        ("M-3,M-2,M-1", ["1", "2", "3"]),
        ("202511,202512,202513", ["2025-W11", "2025-W12", "2025-W13"]),
    ],
)
def test_weeks_quarters_and_plain_numbers_run_either_way(tmp_path, write, header, labels):
    for way in 1, -1:
        columns, cells = (",".join(text.split(",")[::way]) for text in (header, "1,0,3"))
        (kb := mgsm.KnowledgeBase(tmp_path / str(way))).add(
            write("a.csv", f"part,{columns}\nA,{cells}")
        )
        assert demand(kb) == (labels, {"A": [1, 0, 3]})


def test_blanks_at_the_ends_are_not_yet_and_no_longer_sold(kb, write):
    kb.add(write("a.csv", "part,1,2,3,4\nnew,,,0,2\nold,1,0,,\ngap,1,,0,1\nnever,,,,"))
    assert demand(kb)[1] == {
        "new": [None, None, 0, 2],
        "old": [1, 0, None, None],
        "gap": [1, 0, 0, 1],
        "never": [None] * 4,
    }


def test_a_month_that_the_transactions_have_only_begun_is_left_out(kb, write):
    days = np.arange("2026-01-01", "2026-04-04", dtype="datetime64[D]")
    kb.add(write("a.csv", "part,date,quantity\n" + "".join(f"A,{day},1\n" for day in days)))
    assert demand(kb) == (["2026-01", "2026-02", "2026-03"], {"A": [31, 28, 31]})
    assert set(demand(kb, period="week")[1]["A"]) == {7}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize(
    "texts",
    [
        ("part,2023-11,2023-12\n007,1,9\nB,0,5", "part,2023-12,2024-01\n007,0,3\nB,5,0"),
        (
            "part,date,qty\n007,2023-11-02,1\nB,2023-12-09,2\nB,2023-12-20,8",
            "part,date,qty\nB,2023-12-09,2\nB,2023-12-20,3\n007,2024-01-30,3",
        ),
        (
            "part,date,qty\n007,2023-11-02,1\nB,2023-12-20,2",
            "part,date,qty\nB,2023-12-20,2\nB,2023-12-20,3\n007,2024-01-30,3",
        ),
        (
            "part,date,qty\n007,2023-11-02,1\nB,2023-12-20,4",
            "part,date,qty\nB,2023-12-20,1\n007,2024-01-30,3",
        ),
    ],
    ids=["wide", "corrected", "a day repeated", "a day cut in two"],
)
def test_exports_that_overlap_count_each_period_once(kb, write, texts, order):
    for number in order:
        kb.add(write(f"{number}.csv", texts[number]))
    assert demand(kb) == WINTER
    total = kb.query("SELECT (SUM(?q) AS ?total) { [] stock:demand/stock:quantity ?q }").rows()
    assert total == [{"total": 9}]


@pytest.mark.parametrize(
    ("header", "cells", "months"),
    [
        ("Lead Time (months)", ["0", "2"], [0, 2]),
        ("lead_time_days", ["31", "45"], [1, 2]),
        ("lead time", ["9 weeks", "60天"], [2, 2]),
        ("lead time", ["1.5", "n/a"], [2, 7]),
    ],
)
def test_a_lead_time_has_its_own_unit_and_is_rounded_up(kb, write, header, cells, months):
    kb.add(write("a.csv", f"part,{header},2024-01,2024-02\nA,{cells[0]},1,0\nB,{cells[1]},1,0"))
    assert read(kb, lead_time=7).parts["lead_time"].to_list() == months


@pytest.mark.parametrize(("cell", "note"), [("3", "has no effect"), ("", "that have none: .*B")])
def test_a_note_says_which_parts_took_the_given_lead_time(kb, write, cell, note):
    kb.add(write("a.csv", f"part,lead time,2024-01,2024-02\nA,1,1,0\nB,{cell},1,0"))
    assert any(re.search(note, told) for told in read(kb, lead_time=7).notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("part,JAN96,FEB96\nA,1,2\nB,3,many", "line 3: 'many' in column 'FEB96' is not a number"),
        ("part,JAN96,FEB96\nA,1,2\nA,3,4", "line 3: part A is listed again, after line 2"),
        ("part,JAN96,FEB96\n1.23E+11,1,2", "line 2: .* a spreadsheet has rounded"),
        ("part,JAN96,FEB96\nA,1,2\n-,3,4", "line 3: the part is missing"),
        ("part,JAN96,FEB96\nA,1,2\n,3,4\nB,1,1", "line 3: the part is missing"),
        ("part,JAN96,FEB96\nA,1,2\n,3,4", "line 3: the part is missing"),
        ("part,JAN96,FEB96\n,3,4\nA,1,2", "line 2: the part is missing"),
        ("part,JAN96,1996-01\nA,1,2", "'JAN96' and '1996-01' are the same period"),
        ("part,JAN96,FBE96,MAR96\nA,1,2,3", "'FBE96' stands among the periods"),
        ("part,lead time,JAN96,FEB96\nA,-2,1,2", "line 2: part A has a negative lead time"),
        ("part,lead time,JAN96,FEB96\nA,2 moons,1,2", "line 2: .* no known unit"),
        (
            "part,month,qty\nA,2024-01,1\nA,soon,2",
            "line 3: 'soon' in column 'month' is not a period",
        ),
        ("part,date,qty\nA,03/04/2026,1", "may be .*--date-order"),
        ("part,Feb-25,Mar-25,Arp-25\nA,1,2,3", "'Arp-25' stands among the periods"),
        ("part,week,qty\nA,51,1\nA,52,1\nA,1,1\nA,2,1", "line 4: '1' seems to be in another year"),
        (
            "part,date,qty" + "\nA,2025-01-13,1" * 5 + "\nA,2052-01-13,1",
            "line 7: its date is years",
        ),
        ("part,lead time (moons),JAN96,FEB96\nA,2,1,2", "has no known unit"),
        ("part,price\nA,-1", "line 2: part A has a negative price"),
    ],
)
def test_a_bad_table_is_named_with_its_row_and_adds_nothing(kb, write, text, message):
    with pytest.raises(mgsm.InputError, match=f"(?s){message}"):
        kb.add(write("a.csv", text))
    assert not kb.sources()


def test_the_tables_of_a_store_and_of_a_shop_find_their_readers(kb, write):
    tables = {
        "stock": "part,on hand,price\nA,1,2",
        "open-orders": "part,quantity,due date\nA,1,2026-03-14",
        "orders": "order,part,quantity,due date\nO,A,1,2026-03-14",
        "demand": "order,part,quantity,date\nO,A,1,2026-03-14",
        "log": "order,part,operation,quantity,date\nO,A,Cut,1,2026-03-14",
    }
    report = kb.add(*(write(f"{kind}.csv", text) for kind, text in tables.items()))
    assert [source.kind for source in report.added] == list(tables)
    assert kb.query("SELECT ?part { ?part a mgsm:Part }").to_polars().height == 1
    purchases = "order,part,order date,qty,due date\n1,A,2026-01-14,5,2026-03-14"
    assert kb.add(write("po.csv", purchases), prefer="stock").added[0].kind == "open-orders"


@pytest.mark.parametrize(
    ("name", "parts", "first", "last", "lead_time"),
    [
        ("carparts.csv", 2674, "1998-01", "2002-03", 2),
        ("raf.xls", 5000, "1996-01", "2002-12", 11),
        ("manufacturer.xlsx", 3451, "2012-W01", "2014-W46", 7),
    ],
)
def test_the_real_files_load_as_they_are(kb, shared, name, parts, first, last, lead_time):
    kb.add(shared / "stock" / name)
    found = read(kb, lead_time=2)
    assert [found.grain.label(found.periods[end]) for end in (0, -1)] == [first, last]
    assert (found.parts.height, found.parts["lead_time"][0]) == (parts, lead_time)


@pytest.mark.parametrize(
    "rows",
    [
        ("261,5", "101,50", "262,1"),
        ("OUT,-5", "IN,50", "Return,1"),
        ("出库,5", "采购退货,50", "销售退货,1"),
    ],
)
def test_only_issues_and_returns_are_demand(kb, write, rows):
    kb.add(write("a.csv", "part,month,type,qty\n" + "".join(f"A,2026-01,{r}\n" for r in rows)))
    assert demand(kb)[1] == {"A": [4]}


def test_a_few_new_transactions_do_not_replace_a_month_and_a_gap_is_not_a_slump(kb, write):
    kb.add(write("a.csv", "part,2025-08,2025-09,2025-12\nA,3,5,4"))
    kb.add(write("b.csv", "part,date,qty\nA,2025-12-29,1\nA,2026-01-02,1"))
    assert demand(kb) == (["2025-08", "2025-09", "2025-12"], {"A": [3, 5, 4]})


def test_a_part_whose_table_ends_earlier_is_still_sold(kb, write):
    kb.add(write("a.csv", "part,1,2,3\nA,1,0,2"), write("b.csv", "part,1,2,3,4\nB,0,1,1,1"))
    assert demand(kb)[1]["A"] == [None, 1, 0, 2]


def test_the_latest_stock_wins_by_its_date_or_else_by_its_turn(kb, write):
    kb.add(write("a.csv", "part,1,2,3\nA,1,0,2"))
    kb.add(write("mon.csv", "part,on hand\nA,50"), write("fri.csv", "part,on hand\nA,1"))
    assert read(kb).parts["on_hand"].item() == 1
    kb.add(
        write("6.csv", "part,stock,date\nA,6,2026-01-06"),
        write("5.csv", "part,stock,date\nA,5,2026-01-05"),
    )
    assert read(kb).parts["on_hand"].item() == 6


def test_a_workbooks_named_sheets_are_read_together(kb, tmp_path):
    sheets = {
        "2023": [["part", "NOV23", "DEC23"], ["007", 1, 0], ["B", 0, 5]],
        "2024": [["part", "JAN24"], ["007", 3], ["B", 0]],
        "Forecast": [["part", "FEB24", "MAR24"], ["007", 9, 9]],
        "Stock": [["part", "on hand"], ["B", 8]],
    }
    with xlsxwriter.Workbook(tmp_path / "store.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    [source] = kb.add(tmp_path / "store.xlsx").added
    assert (demand(kb), read(kb).parts["on_hand"].to_list()) == (WINTER, [None, 8])
    assert "passed over the sheet 'Forecast'; --sheet chooses" in source.notes
