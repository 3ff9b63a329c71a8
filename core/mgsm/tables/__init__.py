"""Users' tables, as CSV or workbooks: one reader for every plugin."""

from mgsm.tables.reading import Table, read_table
from mgsm.tables.roles import Conventions, Role

__all__ = ["Conventions", "Role", "Table", "read_table"]
