"""Users' tables, as CSV or workbooks: one reader for every plugin."""

from mgsm.tables.documents import likeness, numbers_in, strict_likeness, table_of, times_in
from mgsm.tables.reading import Table, read_table
from mgsm.tables.roles import PART, Conventions, Role
from mgsm.tables.sheets import Sheet
from mgsm.tables.times import MONTHS, hours_of_day
from mgsm.tables.totals import TOTAL

__all__ = [
    "MONTHS",
    "PART",
    "TOTAL",
    "Conventions",
    "Role",
    "Sheet",
    "Table",
    "hours_of_day",
    "likeness",
    "numbers_in",
    "read_table",
    "strict_likeness",
    "table_of",
    "times_in",
]
