from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from mgsm import InputError
from mgsm.tables import Conventions, Role, read_table, sheets
from mgsm.tables.reading import table_in
from mgsm.tables.sheets import read_sheets

ROLES = [
    Role("part", ("part number", "零件号", "SKU nr", "Item Ref no")),
    Role("price", ("cost price", "单价"), "number"),
    Role("due", ("交期",), "time", required=False),
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, *arguments, encoding="utf-8"):
    Path("parts.csv").write_bytes(text.encode(encoding))
    return read_table("parts.csv", ROLES, *arguments)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "part,price\n00123,1.5\nO'Ring,20\n",
        "part;price\r\n00123;1,5\r\nO'Ring;20\r\n;\r\n",
        "part\tprice\r00123\t1.5\rO'Ring\t20",
        "part,price\n00123\0\0,1.5\nO'Ring,20\n",
        "sep=|\npart|price\n00123|1.5\nO'Ring|20\n",
        '"part", "price"\n"00123", "1.5"\n"O\'Ring", "20"\n',
        "Price list, 2026\n\nPRICE (EUR);Colour;Part_Number \n1,5;red;00123\n20;;O'Ring\n",
        "part,price\n,EUR\n00123,1.5\npart,price\nO'Ring,20\nTotal,21.5\n",
    ],
)
def test_the_same_table_is_found_in_many_layouts(text):
    assert read(text).rows.select("part", "price").rows() == [("00123", 1.5), ("O'Ring", 20)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_chinese_headers_are_read_in_their_usual_encodings(encoding):
    text = "零件号,单价\uff08元\uff09,交期\n法兰盘,12.5,2026年3月4日\n传动轴,8,2026年4月3日\n"
    assert read(text, encoding=encoding).rows.row(0) == ("法兰盘", 12.5, datetime(2026, 3, 4), 2)


def test_lines_are_those_of_the_file():
    table = read('Prices\n\npart,price\n"two\nlines",1\n\nB,2\n')
    assert table.rows["line"].to_list() == [4, 7]
    assert table.notes == ("the header is on line 3",)


def test_every_skipped_row_is_noted():
    table = read("part,price,by\n,EUR,\nA,1,\n,,Li\npart,price,by\nB,2,\n合计,3,\n")
    assert table.rows["part"].to_list() == ["A", "B"]
    assert table.notes == (
        "skipped line 2 as part of the header",
        "skipped line 5 as the header again",
        "skipped line 7 as a total",
        "skipped line 4 as a remark",
    )


def test_a_first_row_without_its_part_is_still_data():
    assert read("part,price\n,1.5\nB,\n").rows.rows() == [
        (None, 1.5, None, 2),
        ("B", None, None, 3),
    ]


def test_a_table_without_rows_has_the_types_of_its_roles():
    assert read("part,price\n").rows.schema == {
        "part": pl.String,
        "price": pl.Float64,
        "due": pl.Datetime("us"),
        "line": pl.Int64,
    }


def test_the_user_s_columns_override_the_usual_headers():
    table = read("part,price,Net (EUR)\nA,1,2\n", {"price": "net"})
    assert table.rows["price"].to_list() == [2]
    assert table.headers == {"part": "part", "price": "Net (EUR)"}


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("", {}, "parts.csv: it is empty"),
        ("List\npart,cost\nA,1\n", {}, r"(?s)line 2: .*'price'.*'cost'.*--column price=HEADER"),
        ("part,price\nA,1\n", {"due": "when"}, "no column is headed 'when'"),
        ("part,price\nA,1\n", {"prize": "price"}, "no role 'prize'"),
        ("part,price (net),price (gross)\nA,1,2\n", {}, "could each be the price"),
        ("part,price\nA,1\nB,2\nC,1,5\n", {}, "line 4: the row has 3 cells"),
        ('part,price\nA,1\n"B,2\nC,3\n', {}, "line 3: the row cannot be read"),
        ("PK\x03\x04 cut short", {}, "cannot be read as a workbook"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, columns)


def test_a_missing_or_oversized_file_is_refused(write, monkeypatch):
    path = write("parts.csv", "part,price\nA,1\n")
    with pytest.raises(InputError, match="no such file"):
        read_table(path.with_name("other.csv"), ROLES)
    monkeypatch.setattr(sheets, "MAX_TABLE_BYTES", 10)
    with pytest.raises(InputError, match="at most"):
        read_table(path, ROLES)


def test_a_workbook_s_own_numbers_and_dates_are_never_ambiguous(tmp_path):
    rows = [[], ["part", "price", "due"], [123, 1.234, date(2026, 4, 3)], ["007", "2,5"]]
    table = read_table(workbook(tmp_path / "a.xlsx", Cover=[["Prices"]], Parts=rows), ROLES)
    assert table.rows.rows() == [("123", 1.234, datetime(2026, 4, 3), 3), ("007", 2.5, None, 4)]


def test_of_two_sheets_that_fit_the_first_is_read_unless_the_user_chooses(tmp_path):
    header = ["part", "price"]
    path = workbook(tmp_path / "a.xlsx", May=[header, ["A", 1]], June=[header, ["A", 2]])
    assert read_table(path, ROLES).notes == (
        "read the sheet 'May' and not 'June'; --sheet chooses",
    )
    assert read_table(path, ROLES, {}, Conventions(sheet="June")).rows["price"].to_list() == [2]
    with pytest.raises(InputError, match="May, June"):
        read_table(path, ROLES, {}, Conventions(sheet="July"))


def test_a_real_log_reads_the_same_from_csv_and_excel(shared):
    roles = [
        Role("order", ("case id",)),
        Role("start", ("start timestamp",), "time"),
        Role("quantity", ("work order qty",), "integer"),
    ]
    text, book = (read_table(shared / f"delay/Production_Data.{e}", roles) for e in ("csv", "xlsx"))
    assert text.rows.equals(book.rows)
    assert text.rows.height == 4543
    assert text.rows.row(0) == ("Case 1", datetime(2012, 1, 29, 23, 24), 10, 2)


@pytest.mark.parametrize(
    ("name", "first"), [("manufacturer.xlsx", ("1", 1.873685, 7)), ("raf.xls", ("1", 6.75, 11))]
)
def test_real_workbooks_are_read_under_their_own_headers(shared, name, first):
    table = read_table(shared / "stock" / name, [*ROLES[:2], Role("lead_time", kind="integer")])
    assert table.rows.row(0)[:3] == pytest.approx(first)


@pytest.mark.parametrize("headers", ["due,due time", "due day,due"])
def test_a_date_and_its_time_of_day_may_stand_in_two_columns(headers):
    table = read(f"part,price,{headers}\nA,1,2026-03-14,8:30\nB,1,2026-03-15,")
    assert table.rows["due"].to_list() == [datetime(2026, 3, 14, 8, 30), datetime(2026, 3, 15)]


def test_a_duration_beside_a_date_is_not_its_time_of_day():
    table = read("part,price,due,span\nA,1,2026-03-14,8:30")
    assert table.rows["due"].to_list() == [datetime(2026, 3, 14)]


@pytest.mark.parametrize(
    "text",
    [
        "part;price\nA;1\nA Ergebnis;1\nB;2\n小计;2\nGesamtergebnis;3\nMittelwert;1,5\n",
        "group,part,price\nX,A,1\nX Total,,1\nY,B,2\n,,2\n,Total 2026,3\n",
        "part,price,unit\nA,1,ST\nB,2,ST\n合计,3,ST\n制表人\uff1a张三,,审核\uff1a李四\n",
        "part,price\n----,-----\nA,1\nB,2\n\nPrinted by the ERP\n(2 rows affected)\n\x1a",
        "List\n------------\n|part|price|\n|----------|\n|A   |    1|\n|B   |    2|\n--------\n",
    ],
)
def test_totals_rules_and_footers_are_not_data(text):
    assert read(text).rows.select("part", "price").rows() == [("A", 1), ("B", 2)]


def test_what_only_looks_like_a_total_or_a_footer_is_data():
    parts = ["Summer", "Total 5W-30", None, "温度计", "Hose: 10 mm", "Hex bolt M8"]
    text = "part,price\nSummer,1\nTotal 5W-30,2\n,7\n温度计,3\nHose: 10 mm,4\nHex bolt M8,\n"
    assert read(text).rows["part"].to_list() == parts


@pytest.mark.parametrize(
    ("text", "price", "reason"),
    [
        ("part;price;value\nA;1.500;18.750,00", 1500, "comma, as in 'value'"),
        ("part;price;value\nA;1,500;0,5", 1.5, "comma, as in 'value'"),
        ('part,price\nA,"1,500"', 1500, "point, as commas separate the cells"),
    ],
)
def test_the_rest_of_a_table_settles_a_decimal_mark(text, price, reason):
    table = read(text)
    assert table.rows["price"][0] == price
    assert table.notes == (f"column 'price': the decimal mark is a {reason}",)


@pytest.mark.parametrize(
    "text",
    [
        "part;price\nA;1.500",
        "part;price;drawing\nA;1.500;100.20",
        "part;price;a;b\nA;1.500;0,5;1,234.5",
        "part,price,due\nA,1.234,13.04.2026",
        "part,price\nA,1.500",
    ],
)
def test_a_weak_or_contrary_clue_settles_nothing(text):
    with pytest.raises(InputError, match="--decimal-mark"):
        read(text)


def test_one_column_of_dates_settles_the_order_in_another(write):
    roles = [Role("start", kind="time"), Role("end", kind="time")]
    table = read_table(write("a.csv", "start,end\n3/4/2026,3/13/2026"), roles)
    assert table.rows["start"][0] == datetime(2026, 3, 4)


def test_a_german_table_with_few_umlauts_keeps_them():
    text = "part;price\r\nSäge;12,50 €\r\nMaß;3,00 €\r\n"
    assert read(text, encoding="cp1252").rows["part"].to_list() == ["Säge", "Maß"]


@pytest.mark.parametrize("words", [["Fräsen"], ["Prüfung", "Härten"], ["Büchse", "Träger"]])
def test_german_words_under_english_headers_are_read_and_the_guess_is_named(words):
    names = [f"{word}{number}" for word in words for number in range(20)]
    table = read("part,price\n" + "".join(f"{name},12\n" for name in names), encoding="cp1252")
    assert table.rows["part"].to_list() == names
    assert "its text was taken for Windows-125" in table.notes[0]


def test_a_web_page_under_a_workbook_s_name_is_called_so():
    with pytest.raises(InputError, match="web page"):
        read('<meta charset="gbk">\n<table><tr><td>part</td><td>price</td></tr></table>')


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, value in {"A1:A2": "part", "A3:A4": "A", "A5:A6": "B", "B5:B6": 3}.items():
            sheet.merge_range(cells, value)
        sheet.write_column("B1", ["price", "EUR", 1, 2])
        sheet.write_column("C1", ["remark", "", "", "", "one", "and another"])
    table = read_table(path, ROLES)
    assert table.rows.select("part", "price").rows() == [("A", 1), ("A", 2), ("B", 3)]
    assert "a merged cell counts in each of its rows, as on line 4" in table.notes[-1]


def test_a_list_in_another_column_does_not_turn_a_price_into_thousands():
    with pytest.raises(InputError, match=r"may be 1.125 or 1125"):
        read('part,price,bins\nA,1.125,"10,20"\n')


def test_hours_beside_a_date_are_no_time_of_day():
    roles = [Role("order", ()), Role("due", (), "time")]
    sheets = read_sheets(b"order,due,run time\nW1,2026-03-14,2.50\n", None)
    assert table_in(sheets, roles, {}, Conventions()).rows["due"].dt.hour().to_list() == [0]


@pytest.mark.parametrize("last", ["Average,Y,", "Adapter: G1/4,Y,", "#A2,Y,"])
def test_a_last_row_with_a_second_text_is_neither_a_mean_nor_a_footer(last):
    sheets = read_sheets(f"name,supplier,note\nBolt,X,new\n{last}\n".encode(), None)
    roles = [Role("name", ()), Role("supplier", ())]
    assert table_in(sheets, roles, {}, Conventions()).rows["supplier"].to_list() == ["X", "Y"]
