"""mgsm: one graph of what a plant knows about its parts. Start at `KnowledgeBase`.

Plugins import from here, from `mgsm.terms`, `mgsm.namespaces`, `mgsm.tables` and `mgsm.cli`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mgsm.errors import (
    InconsistencyError,
    InputError,
    MgsmError,
    PartlyAddedError,
    PluginError,
    QueryError,
    ReasoningError,
    StoreError,
)
from mgsm.limits import Limits
from mgsm.namespaces import Namespace
from mgsm.plugins.contributions import (
    TABLE_SUFFIXES,
    Document,
    Example,
    Export,
    Ledger,
    Reader,
    Rule,
    Run,
    Vocabulary,
)
from mgsm.plugins.hooks import hookimpl

if TYPE_CHECKING:
    from mgsm.commits.transaction import Report
    from mgsm.knowledge_base import KnowledgeBase
    from mgsm.rules.builtins import BuiltIn
    from mgsm.store.manifest import Source

__all__ = [
    "TABLE_SUFFIXES",
    "BuiltIn",
    "Document",
    "Example",
    "Export",
    "InconsistencyError",
    "InputError",
    "KnowledgeBase",
    "Ledger",
    "Limits",
    "MgsmError",
    "Namespace",
    "PartlyAddedError",
    "PluginError",
    "QueryError",
    "Reader",
    "ReasoningError",
    "Report",
    "Rule",
    "Run",
    "Source",
    "StoreError",
    "Vocabulary",
    "hookimpl",
]

# These pull in polars, which `mgsm --help` and the loading of a plugin do without.
_DEFERRED = {
    "KnowledgeBase": "mgsm.knowledge_base",
    "BuiltIn": "mgsm.rules.builtins",
    "Report": "mgsm.commits.transaction",
    "Source": "mgsm.store.manifest",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _DEFERRED:
            raise AttributeError(f"module 'mgsm' has no attribute {name!r}")
        return getattr(import_module(_DEFERRED[name]), name)
