"""The command line, and the pieces that plugins build their own commands from."""

from mgsm.cli.application import main
from mgsm.cli.options import (
    adds_its_files,
    column_option,
    sheet_option,
    table_options,
    with_knowledge_base,
)
from mgsm.cli.reporting import add_files, tell, warn
from mgsm.cli.tables import is_for_reading, prints_table, write_table

__all__ = [
    "add_files",
    "adds_its_files",
    "column_option",
    "is_for_reading",
    "main",
    "prints_table",
    "sheet_option",
    "table_options",
    "tell",
    "warn",
    "with_knowledge_base",
    "write_table",
]
