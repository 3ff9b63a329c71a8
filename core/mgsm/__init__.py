"""mgsm: one graph of what a plant knows about its parts. Start at `KnowledgeBase`.

Plugins import from here, from `mgsm.terms`, `mgsm.namespaces`, `mgsm.tables`, `mgsm.cad`,
`mgsm.figures`, `mgsm.wording` and `mgsm.cli`.
"""

from typing import TYPE_CHECKING

from mgsm.deferring import deferred
from mgsm.errors import (
    InconsistencyError,
    InputError,
    MgsmError,
    PartlyAddedError,
    PartlyRunError,
    PluginError,
    QueryError,
    ReasoningError,
    StoreError,
    require_one_of,
)
from mgsm.files import encoding_of, replacing
from mgsm.limits import Allowance, Limits, check_zip, unpacking
from mgsm.namespaces import Namespace
from mgsm.plugins import views
from mgsm.plugins.contributions import (
    TABLE_SUFFIXES,
    Document,
    Example,
    Export,
    Job,
    Ledger,
    Predictor,
    Reader,
    Rule,
    Run,
    Score,
    Vocabulary,
)
from mgsm.plugins.hooks import hookimpl

if TYPE_CHECKING:
    from mgsm.commits.transaction import Report
    from mgsm.knowledge_base import KnowledgeBase
    from mgsm.rules.builtins import BuiltIn
    from mgsm.spreading import cluster, spread
    from mgsm.store.manifest import Source
    from mgsm.threads import one_thread, repeatable
else:
    __getattr__ = deferred(
        __name__,
        {
            "commits.transaction": ["Report"],
            "knowledge_base": ["KnowledgeBase"],
            "rules.builtins": ["BuiltIn"],
            "spreading": ["cluster", "spread"],
            "store.manifest": ["Source"],
            "threads": ["one_thread", "repeatable"],
        },
    )

__all__ = [
    "TABLE_SUFFIXES",
    "Allowance",
    "BuiltIn",
    "Document",
    "Example",
    "Export",
    "InconsistencyError",
    "InputError",
    "Job",
    "KnowledgeBase",
    "Ledger",
    "Limits",
    "MgsmError",
    "Namespace",
    "PartlyAddedError",
    "PartlyRunError",
    "PluginError",
    "Predictor",
    "QueryError",
    "Reader",
    "ReasoningError",
    "Report",
    "Rule",
    "Run",
    "Score",
    "Source",
    "StoreError",
    "Vocabulary",
    "check_zip",
    "cluster",
    "deferred",
    "encoding_of",
    "hookimpl",
    "one_thread",
    "repeatable",
    "replacing",
    "require_one_of",
    "spread",
    "unpacking",
    "views",
]
