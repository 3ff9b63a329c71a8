"""A shop's history, from a knowledge base."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import mgsm
from mgsm_delay import LEDGER
from mgsm_delay.history import History
from mgsm_delay.shop import Shop

Moment = datetime | str | None


@dataclass(frozen=True)
class Loaded:
    shop: Shop
    history: History
    offset: float
    """Of the history's times, from UTC."""
    inputs: dict[str, str]


def load_history(
    kb: mgsm.KnowledgeBase, at: Moment = None, finished_by: str | Sequence[str] = ()
) -> History:
    """What the logs in a knowledge base knew at a moment, as frames."""
    return load(kb, at, finished_by).history


def load(kb: mgsm.KnowledgeBase, at: Moment, finished_by: str | Sequence[str]) -> Loaded:
    exports, inputs = kb.exports(LEDGER)
    shop, moment = Shop(exports), _parsed(at)
    if shop.rows is None:
        raise mgsm.InputError(
            "the knowledge base has no event log", remedy="Give one as CSV, a workbook or XES."
        )
    history = shop.history(moment, [finished_by] if isinstance(finished_by, str) else finished_by)
    offset = shop.clock.offset(shop.utc(moment))
    if history.events.is_empty():
        first = shop.clock.moment(shop.events["time"][0] + offset, offset)
        raise mgsm.InputError(
            f"no order has an event by then: the log begins at {first}", remedy="Give a later --at."
        )
    return Loaded(shop, history, offset, inputs)


def _parsed(at: Moment) -> datetime | None:
    try:
        return datetime.fromisoformat(at.strip().replace("/", "-")) if isinstance(at, str) else at
    except ValueError:
        raise mgsm.InputError(
            f"{at!r} is not a time", remedy="Write it like 2026-03-14 or '2026-03-14 08:30'."
        ) from None
