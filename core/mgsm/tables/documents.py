"""Tables among the files that are added. What the user said of one is in its options."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from mgsm.plugins.contributions import COLUMN_OPTION, Document
from mgsm.tables import headers
from mgsm.tables.reading import Table, table_in
from mgsm.tables.roles import Conventions, Role
from mgsm.tables.sheets import Sheet


def table_of(
    document: Document, roles: Sequence[Role], sheets: Sequence[Sheet] | None = None
) -> Table:
    """The table in a document, or in some ``sheets`` of it. Its notes become the document's."""
    given: dict[str, Any] = {f.name: document.options.get(f.name) for f in fields(Conventions)}
    table = table_in(sheets or document.sheets, roles, _columns(document), Conventions(**given))
    document.notes.extend(table.notes)
    return table


def likeness(
    document: Document, roles: Sequence[Role], sheets: Sequence[Sheet] | None = None
) -> float:
    """For `mgsm.Reader.likeness`: about as many as the roles that the document has."""
    return headers.likeness(sheets or document.sheets, roles, _columns(document))


def _columns(document: Document) -> dict[str, str]:
    return {
        option.removeprefix(COLUMN_OPTION): header
        for option, header in document.options.items()
        if option.startswith(COLUMN_OPTION)
    }
