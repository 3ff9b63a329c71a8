"""Each kind of file, and its reader."""

import re
from dataclasses import replace

from mgsm import Document
from mgsm.tables import likeness
from mgsm_delay.reading import xes
from mgsm_delay.reading.calendars import read_calendar
from mgsm_delay.reading.logs import read_log
from mgsm_delay.reading.plans import read_orders, read_routings
from mgsm_delay.reading.roles import LOG, TABLES

_READERS = {"calendar": read_calendar, "routings": read_routings, "orders": read_orders}
_SHEET_NAMES = {
    "calendar": r"calendar|shift|schicht|日历|班次",
    "routings": r"routing|route|arbeitspl[aä]n|工艺",
    "orders": r"order|auftr[aä]g|订单|工单",
}


def read(kind: str, document: Document) -> None:
    """Fills the document's records. A workbook's other sheets are read if their names say what."""
    if kind == "xes":
        found = [read_log(document, LOG, [xes.as_sheet(document.content)])]
    else:
        found = [_READERS.get(kind, read_log)(document, TABLES[kind], document.sheets)]
        plain = replace(
            document, options={k: v for k, v in document.options.items() if ":" not in k}
        )
        for other in sorted(_SHEET_NAMES.keys() - {kind}):
            sheets = [
                sheet
                for sheet in document.sheets
                if re.search(_SHEET_NAMES[other], sheet.name or "", re.IGNORECASE)
                and max(TABLES, key=lambda each: likeness(plain, TABLES[each], [sheet])) == other
                and likeness(plain, TABLES[other], [sheet])
            ]
            found += [_READERS[other](plain, TABLES[other], sheets)] if sheets else []
    document.notes.append(f"read {' and '.join(found)}")
