import gzip

import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

import mgsm
import mgsm_delay
from mgsm_delay.reading.documents import read
from tests.delay.shops import FLOW, at, csv, flow, operations, since_monday

TWO = [("A", "Cut", 1, 2), ("A", "Weld", 3, 5)]


def xes(*traces):
    def event(activity, transition, time):
        return (
            f'<event><string key="concept:name" value="{activity}"/>'
            f'<string key="lifecycle:transition" value="{transition}"/>'
            f'<date key="time:timestamp" value="{at(time).replace(" ", "T")}+08:00"/></event>'
        )

    body = "".join(
        f'<trace><string key="concept:name" value="{name}"/>{"".join(event(*e) for e in events)}'
        "</trace>"
        for name, events in traces
    )
    return f'<log xmlns="http://www.xes-standard.org/">{body}</log>'


@pytest.mark.parametrize(
    "text",
    [
        csv("Order,Operation,Start,End", ("A", "Cut", 1.0, 2.0), ("A", "Weld", 3.0, 5.0)),
        csv("工单号,工序,开始时间,结束时间", ("A", "Weld", 3.0, 5.0), ("A", "Cut", 1.0, 2.0)),
        csv(
            "case:concept:name,concept:name,lifecycle:transition,time:timestamp",
            ("A", "Cut", "start", 1.0),
            ("A", "Cut", "COMPLETE", 2.0),
            ("A", "Weld", "start", 3.0),
            ("A", "Weld", "complete", 5.0),
        ),
        csv(
            "task,tag,station,area,read time",
            ("A", "t", "Cut", "machine", 1.0),
            ("A", "t", "Cut", "machine", 1.1),
            ("A", "t", "Cut", "out-buffer", 2.0),
            ("A", "t", "Weld", "加工区", 3.0),
            ("A", "t", "Weld", "Out buffer", 5.0),
        ),
        "order;activity;start date;start time;end date;end time\n"
        "A;Cut;2026-03-02;01:00;2026-03-02;02:00\nA;Weld;2026-03-02;03:00;2026-03-02;05:00\n",
        "order,operation,date,start,end\nA,Cut,2026-03-02,1:00,2:00\nA,Weld,2026-03-02,3:00,5:00\n",
        csv(
            "Order,Operation,Status,Timestamp",
            *(("A", "Cut", "Started", 1.0), ("A", "Cut", "Done", 2.0)),
            *(("A", "Weld", "Started", 3.0), ("A", "Weld", "Done", 5.0)),
        ),
    ],
    ids=["columns", "Chinese", "lifecycle", "RFID", "split times", "one date", "status"],
)
def test_every_form_of_a_log_gives_the_same_operations(kb, write, text):
    kb.add(write("log.csv", text))
    assert operations(kb) == TWO


@pytest.mark.parametrize("name", ["log.xes", "log.xes.gz"])
def test_in_xes_the_artificial_start_and_end_are_left_out(kb, tmp_path, name):
    events = [
        ("Cut", "start", 1),
        ("Cut", "complete", 2),
        ("Weld", "start", 3),
        ("Weld", "complete", 5),
    ]
    text = xes(("A", [("Start", "complete", 1), *events, ("End", "complete", 5)])).encode()
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    kb.add(tmp_path / name)
    assert operations(kb) == TWO
    assert kb.query("SELECT ?o { ?o a shop:Operation }").to_polars().height == 2


def test_blank_starts_and_ends_and_overlapping_operations_are_kept(kb, write):
    rows = [("A", "Cut", None, 2.0), ("A", "Weld", 3.0, 9.0), ("A", "Drill", 4.0, None)]
    kb.add(write("log.csv", csv("order,activity,start,end", *rows, ("A", "Paint", None, None))))
    assert operations(kb) == [("A", "Cut", None, 2), ("A", "Weld", 3, 9), ("A", "Drill", 4, None)]


def test_overlapping_lifecycle_rows_pair_by_their_station(kb, write):
    rows = [
        ("M1", "start", 1.0),
        ("M2", "start", 2.0),
        ("M2", "complete", 3.0),
        ("M1", "complete", 4.0),
    ]
    text = csv("order,activity,machine,lifecycle,time", *(("A", "Cut", *row) for row in rows))
    kb.add(write("log.csv", text))
    assert operations(kb, "station") == [("A", "Cut", 1, 4, "M1"), ("A", "Cut", 2, 3, "M2")]


def test_breakdown_rows_become_downtimes_with_or_without_an_order(kb, write):
    text = csv(
        "order,activity,machine,start,end,report type",
        ("A", "Cut", "Saw", 1.0, 2.0, "B"),
        (None, "Breakdown", "Lathe", 3.0, None, None),
        (None, "故障", "Mill", 4.0, None, None),
        ("A", "Mill", "Mill", 6.0, 7.0, "D"),
    )
    kb.add(write("log.csv", text))
    downtimes = mgsm_delay.load_history(kb).downtimes.rows()
    spelled = [(station, *map(since_monday, times)) for station, *times in downtimes]
    assert spelled == [("Saw", 1, 2), ("Lathe", 3, None), ("Mill", 4, 6)]


def test_hours_elapse_truly_across_a_change_of_offset(kb, write):
    log = "order,activity,start,end\nA,Cut,2026-03-28T23:00+01:00,2026-03-29T05:00+02:00\n"
    kb.add(write("log.csv", log), write("orders.csv", "order,due\nA,2026-03-29 08:00\n"))
    history = mgsm_delay.load_history(kb)
    [(started, ended)] = history.operations.select("started", "ended").rows()
    assert (ended - started, history.now % 24, history.orders["due"][0] - ended) == (5, 5, 3)
    assert mgsm_delay.load_history(kb, "2026-03-29T01:30Z").now % 24 == 2.5


def test_an_order_s_status_may_be_german_or_a_list_of_sap_s(write):
    orders = "Auftrag;Status\nA;erledigt\nB;FREI TRÜC\nC;REL CNF TECO\nD;REL PCNF"
    path = write("orders.csv", orders)
    document = mgsm.Document(path, path.read_bytes(), "")
    read("orders", document)
    assert document.records["orders"]["finished"].to_list() == [True, False, True, False]


def test_orders_give_a_due_date_or_a_planned_time(kb, write):
    kb.add(
        write("log.csv", csv(FLOW, *flow(2))),
        write("a.csv", "order,part,due\nO0,P,2026-03-04\nO8,P,9999-12-31\nO9,P,2026-03-04 06:00"),
        write("b.csv", "order,part,planned time (days)\nO1,Q,2\n"),
    )
    orders = mgsm_delay.load_history(kb).orders
    assert orders["part"].to_list() == ["P", "Q", "P", "P"]
    assert [since_monday(due) for due in orders["due"]] == [72, 24.25 + 48, None, 54]


@pytest.mark.parametrize(
    ("rows", "hours"),
    [
        ("Mon-Fri,06:00,14:00\nMon-Fri,14:00,22:00", 160),
        ("周一至周五,22:00,6:00", 80),
        ("周一至周五,下午10点,次日6:00", 80),
        ("Mo bis Fr,8 Uhr,16.00 Uhr\n04.03.2026,frei,", 72),
        ("Mon-Fri,8:00,16:00\n2026-03-04,,\n2026-03-07,8:00,12:00", 76),
        ("2026-03-04,closed,", 312),
        ("\n".join(f"2026-03-0{day},8 am,4 pm" for day in range(2, 7)), 80),
    ],
)
def test_a_calendar_gives_the_working_hours_of_a_fortnight(kb, write, rows, hours):
    kb.add(write("log.csv", csv(FLOW, *flow(1))), write("shifts.csv", f"day,start,end\n{rows}\n"))
    history = mgsm_delay.load_history(kb)
    monday = history.now // 24 * 24
    first, last = history.calendar.worked([monday, monday + 14 * 24])
    assert last - first == hours


def test_a_workbook_may_hold_the_orders_and_routings_beside_the_log(kb, tmp_path):
    sheets = {
        "Events": [FLOW.split(","), ["A", "Cut", "Saw", at(1), at(2)]],
        "Orders": [["order", "part"], ["A", "P"]],
        "Routings": [
            ["part", "step", "operation", "minutes"],
            ["P", 2, "Weld", 6],
            ["P", 1, "Cut", 3],
        ],
    }
    with xlsxwriter.Workbook(tmp_path / "shop.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    kb.add(tmp_path / "shop.xlsx")
    history = mgsm_delay.load_history(kb)
    assert history.events["part"].unique().to_list() == ["P"]
    assert history.routings.select("activity", "hours").rows() == [("Cut", 0.05), ("Weld", 0.1)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "order,activity,machine\nA,Cut,Saw", "line 1: no column is headed 'end'"),
        (
            "a.csv",
            csv(FLOW, *flow(1), ("A", "Cut", "M", 2.0, 1.0)),
            "line 5: the end, .* is before",
        ),
        (
            "a.csv",
            csv(FLOW, *flow(1), ("A", "Cut", "M", 2.0, "soon")),
            "line 5: 'soon' .* not a date",
        ),
        (
            "a.csv",
            csv(FLOW, *flow(1), (None, "Cut", "M", 1.0, 2.0)),
            "line 5: the order is missing",
        ),
        (
            "a.csv",
            csv(FLOW, *flow(2), ("A", "Cut", "M", 1.0, "2062-03-02")),
            "line 8: its date is years",
        ),
        ("a.csv", FLOW, "it has no events"),
        ("a.csv", "order,part,qty\nA,P,1\nA,P,2", "line 3: order A is listed again"),
        ("a.csv", "order,due,status\nA,2026-03-04,maybe", "line 2: 'maybe' does not say whether"),
        ("a.csv", "part,operation,run time\nP,Cut,2", "'run time' does not say its unit"),
        ("a.csv", "day,start,end\nSomeday,6:00,7:00", "line 2: 'Someday' is not a day"),
        ("a.xes", "<log>\n<trace>\n</log>", "line 3: it is not well-formed XML"),
        ("a.xes", "<html/>", "it is not XES"),
        ("a.xes", '<!DOCTYPE log [<!ENTITY a "b">]><log/>', "declares an XML entity"),
        ("a.xes", "<log>" + "<list>" * 70, "nested more than 64 deep"),
    ],
)
def test_a_bad_file_is_named_with_its_row_and_adds_nothing(kb, write, name, text, message):
    with pytest.raises(mgsm.InputError, match=message):
        kb.add(write(name, text))
    assert not kb.sources()


def test_the_real_log_is_the_same_as_csv_as_a_workbook_and_as_both(shared, tmp_path):
    files = [shared / "delay" / f"Production_Data.{suffix}" for suffix in ("csv", "xlsx")]
    histories = []
    for number, some in enumerate([files[:1], files[1:], files]):
        (kb := mgsm.KnowledgeBase(tmp_path / str(number))).add(*some)
        histories.append(mgsm_delay.load_history(kb))
        assert_frame_equal(histories[0].events, histories[-1].events)
    history = histories[0]
    assert (history.operations.height, history.downtimes.height) == (4543, 53)
    assert history.orders.filter(order="Case 1")["part"].item() == "Cable Head"
    packed = history.operations.group_by("order").agg(
        pl.col("rejected").sum(), packed=pl.col("quantity").filter(activity="Packing").sum()
    )
    enough = pl.col("packed") >= (pl.col("quantity") - pl.col("rejected")).clip(1)
    orders = history.orders.join(packed, "order")
    assert orders.select((enough == pl.col("finished").is_not_null()).all()).item()
