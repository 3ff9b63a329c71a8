"""The command line, and the pieces that plugins build their own commands from."""

from mgsm.cli.application import main
from mgsm.cli.options import column_option, sheet_option, table_options, with_knowledge_base
from mgsm.cli.reporting import add_files, stop_if_failed, tell, warn
from mgsm.cli.tables import is_for_reading, prints_table

__all__ = [
    "add_files",
    "column_option",
    "is_for_reading",
    "main",
    "prints_table",
    "sheet_option",
    "stop_if_failed",
    "table_options",
    "tell",
    "warn",
    "with_knowledge_base",
]
