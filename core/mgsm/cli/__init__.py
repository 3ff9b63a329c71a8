"""The command line, and the pieces that plugins build their own commands from."""

from mgsm.cli.application import main
from mgsm.cli.options import (
    adds_its_files,
    column_option,
    seed_option,
    sheet_option,
    table_options,
    unit_option,
    with_knowledge_base,
)
from mgsm.cli.reporting import add_files, fail, tell, warn
from mgsm.cli.tables import is_for_reading, prints_table, table_format, write_table

__all__ = [
    "add_files",
    "adds_its_files",
    "column_option",
    "fail",
    "is_for_reading",
    "main",
    "prints_table",
    "seed_option",
    "sheet_option",
    "table_format",
    "table_options",
    "tell",
    "unit_option",
    "warn",
    "with_knowledge_base",
    "write_table",
]
