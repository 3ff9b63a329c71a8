"""Users' tables, as CSV or workbooks: one reader for every plugin."""

from mgsm.tables.documents import likeness, table_of
from mgsm.tables.reading import Table, read_table
from mgsm.tables.roles import Conventions, Role
from mgsm.tables.sheets import Sheet

__all__ = ["Conventions", "Role", "Sheet", "Table", "likeness", "read_table", "table_of"]
