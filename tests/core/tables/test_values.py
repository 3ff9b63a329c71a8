from datetime import UTC, datetime
from pathlib import Path

import pytest

from mgsm import Document, InputError
from mgsm.tables import Role, table_of


def read(kind, cells, **conventions):
    content = "\n".join(["id\tvalue", *(f"A\t{cell}" for cell in cells)]).encode()
    roles = [Role("id"), Role("value", kind=kind)]
    return table_of(Document(Path("t.tsv"), content, "", conventions), roles)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234", "0,5"], [1234, 0.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["1\u202f234,5", "1'000"], [1234.5, 1000]),
        (["(4)", "4-", "−4", "+4", "1.5E+03", ".5"], [-4, -4, -4, 4, 1500, 0.5]),
        (["\uff11\uff12\uff0e\uff15", "n/a", ""], [12.5, None, None]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
        (["12,50 EUR", "3,- EUR", "#NV"], [12.5, 3, None]),
        (["1.234,500-", "12 Stk", "3件"], [-1234.5, 12, 3]),
    ],
)
def test_a_column_settles_how_its_numbers_are_written(cells, numbers):
    assert read("number", cells).rows["value"].to_list() == numbers


@pytest.mark.parametrize(
    ("cells", "moment"),
    [
        (["2026-04-03T08:30"], (2026, 4, 3, 8, 30)),
        (["2026/4/3 8:30:05.25"], (2026, 4, 3, 8, 30, 5, 250_000)),
        (["03.04.2026", "13.04.2026"], (2026, 4, 3)),
        (["4/3/2026 12:30 AM", "4/13/2026 1:00 PM"], (2026, 4, 3, 0, 30)),
        (["2026年4月3日 下午2:05"], (2026, 4, 3, 14, 5)),
        (["2026年4月3日(周五) 14时05分"], (2026, 4, 3, 14, 5)),
        (["26年4月3号 2:05 下午"], (2026, 4, 3, 14, 5)),
        (["Dienstag, 3. März 2026 14.05 Uhr"], (2026, 3, 3, 14, 5)),
        (["03.04.2026 14:05", "00000000"], (2026, 4, 3, 14, 5)),
        (["20260403140500"], (2026, 4, 3, 14, 5)),
        (["3-Apr-26"], (2026, 4, 3)),
        (["April 3, 2026, 2:05 pm"], (2026, 4, 3, 14, 5)),
        (["20260403"], (2026, 4, 3)),
        (["2026-04"], (2026, 4, 1)),
        (["2026-04-02 24:00"], (2026, 4, 3)),
        (["46115.3541666667"], (2026, 4, 3, 8, 30)),
        (["2026-04-03T08:30:00+08:00", "2026-04-03T08:30Z"], (2026, 4, 3, 0, 30, 0, 0, UTC)),
        (["2026-04-03 08:30-0330"], (2026, 4, 3, 12, 0, 0, 0, UTC)),
    ],
)
def test_a_column_settles_how_its_times_are_written(cells, moment):
    assert read("time", cells).rows["value"][0] == datetime(*moment)


@pytest.mark.parametrize(
    ("kind", "cells", "message"),
    [
        ("number", ["7", "1.234"], r"(?s)line 3: '1.234'.* 1.234 or 1234.*--decimal-mark comma"),
        ("number", ["1.5", "2.5", "3,5"], "line 4: '3,5' .* not written like the others"),
        ("number", ["1.5", "about 3"], "line 3: 'about 3' in column 'value' is not a number"),
        ("number", ["1,23,4"], "not a number"),
        ("number", ["1e999"], "not a number"),
        ("number", ["$1", "€2"], r"line 3: .* is not in \$"),
        ("integer", ["12.0", "2.5"], "line 3: '2.5' .* not a whole number"),
        ("integer", ["9007199254740993"], "too large"),
        ("time", ["3/3/2026", "03/04/2026"], r"(?s)line 3: '03/04/2026'.*--date-order mdy"),
        ("time", ["26.03.14"], "--date-order ymd"),
        ("identifier", ["7", "1,23457E+11"], "line 3: .* rounded"),
        ("time", ["26/03/14"], "--date-order ymd"),
        ("time", ["13/4/2026", "14/4/2026", "4/15/2026"], "line 4: .* not written like the others"),
        ("time", ["2026-02-30"], "not a date"),
        ("time", ["2026-02-03 25:00"], "not a date"),
        ("time", ["3 Marble 2026"], "not a date"),
        ("time", ["2026-04-03 08:30Z", "2026-04-03 08:30"], "line 3: .* has no time zone"),
    ],
)
def test_a_doubtful_value_is_named_with_its_line(kind, cells, message):
    with pytest.raises(InputError, match=message):
        read(kind, cells)


@pytest.mark.parametrize(
    ("cells", "identifiers"),
    [
        (["4711.0", "12.0"], ["4711", "12"]),
        (["21,029,627", "12"], ["21029627", "12"]),
        (["21.029.627", "1 457 434"], ["21.029.627", "1 457 434"]),
        (["4711.0", "4711.1", "1E5"], ["4711.0", "4711.1", "1E5"]),
        (['="007"', "\uff21-\uff11", "轴\uff081\uff09"], ["007", "A-1", "轴\uff081\uff09"]),
    ],
)
def test_identifiers_lose_only_what_a_program_added(cells, identifiers):
    assert read("identifier", cells).rows["value"].to_list() == identifiers


def test_a_count_with_three_digits_after_its_mark_is_in_thousands():
    assert read("integer", ["1,500"]).rows["value"][0] == 1500


def test_the_user_settles_what_the_column_cannot():
    assert read("number", ["1.234"], decimal_mark="comma").rows["value"][0] == 1234
    assert read("time", ["03/04/2026"], date_order="mdy").rows["value"][0] == datetime(2026, 3, 4)
    with pytest.raises(InputError, match="not a date under --date-order mdy"):
        read("time", ["13/04/2026"], date_order="mdy")


def test_what_a_column_settled_is_noted():
    assert read("number", ["1.5"]).notes == ()
    assert read("number", ["1,5", "-"]).notes == (
        "column 'value': '-' is an empty cell",
        "column 'value': the decimal mark is a comma",
    )
    assert read("time", ["13/04/2026"]).notes == ("column 'value': dates are day, month, year",)
