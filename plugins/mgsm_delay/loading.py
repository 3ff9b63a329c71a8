"""A shop's history, from a knowledge base."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

import polars as pl

import mgsm
from mgsm.wording import some
from mgsm_delay import LEDGER
from mgsm_delay.history import History
from mgsm_delay.ledger.shop import Shop

Moment = datetime | str | None

_STALE_DAYS = 7


@dataclass(frozen=True)
class Loaded:
    shop: Shop
    history: History
    offset: float
    """Of the history's times, from UTC."""
    orders: pl.Series | None
    """Those that were asked about, if not all."""
    inputs: dict[str, str]

    @property
    def moment(self) -> datetime:
        return self.shop.clock.moment(self.history.now, self.offset)

    @property
    def notes(self) -> list[str]:
        history, moment = self.history, self.moment.isoformat(" ", "minutes")
        open, how = history.open_orders.height, history.finish.how
        notes = [f"at {moment}, {open:,} of {history.orders.height:,} orders are open"]
        if later := self.shop.released_after(history.now - self.offset):
            notes[0] += f", and {later:,} more not yet released"
        notes += [f"an order is finished {how}"] if how else []
        if unseen := self.unseen_closers:
            notes.append(f"the log has no {' or '.join(unseen)}, so no order has finished by it")
        if len(waiting := history.open_orders.filter(pl.col("first").is_null())["order"]):
            notes.append(f"orders with no event in the log count as not started: {some(waiting)}")
        if (days := (history.now - history.events["time"][-1]) / 24) > _STALE_DAYS:
            notes.append(f"the log ends {days:.0f} days earlier, and all work since is unknown")
        return notes

    @property
    def unseen_closers(self) -> list[str]:
        closers = set(self.history.finish.closers["activity"]) - {""}
        return sorted(closers.difference(self.history.events["activity"].unique()))


def load_history(
    kb: mgsm.KnowledgeBase, at: Moment = None, finished_by: str | Sequence[str] = ()
) -> History:
    """What the logs in a knowledge base knew at a moment, as frames."""
    return load(kb, at, finished_by).history


def load(
    kb: mgsm.KnowledgeBase,
    at: Moment,
    finished_by: str | Sequence[str],
    files: Iterable[str | os.PathLike[str]] = (),
) -> Loaded:
    exports, inputs = kb.exports(LEDGER)
    shop = Shop(exports)
    if shop.rows is None:
        raise mgsm.InputError(
            "the knowledge base has no event log", remedy="Give one as CSV, a workbook or XES."
        )
    paths = {Path(file).expanduser().resolve() for file in files}
    asked = [e for e in exports if e.source.lies_in(paths)]
    if paths and not asked:
        raise mgsm.InputError(
            "it is not among the shop's files", file=min(paths), remedy="Add it with --as log."
        )
    # A file that names no order, such as one of breakdowns, narrows nothing.
    asked = [e for e in asked if any(orders.count() for orders in shop.column([e], "order"))]
    now = shop.hours(_parsed(at)) if at else shop.last_time(asked)
    offset = shop.clock.offset(now)

    names = [finished_by] if isinstance(finished_by, str) else finished_by
    activities = pl.concat([shop.events["activity"], *shop.column(exports, "activity")])
    history = shop.history(now, [one_of(activities, name, "activity") for name in names])
    if history.events.is_empty():
        first = shop.clock.moment(shop.events["time"][0] + offset, offset)
        raise mgsm.InputError(
            f"no order has an event by then: the log begins at {first}", remedy="Give a later --at."
        )
    orders = shop.column(asked, "order")
    return Loaded(shop, history, offset, pl.concat(orders) if orders else None, inputs)


def one_of(names: pl.Series, name: str, kind: str) -> str:
    """The name as the shop spells it, whatever its case."""
    known = names.drop_nulls().unique().sort()
    if name in known:
        return name
    folded = {each.casefold(): each for each in known}
    if name.casefold() not in folded:
        nearest = [folded[each] for each in get_close_matches(name.casefold(), folded, 5, 0)]
        remedy = f"The nearest are: {', '.join(nearest)}." if nearest else ""
        raise mgsm.InputError(f"there is no {kind} {name!r}", remedy=remedy)
    return str(folded[name.casefold()])


def _parsed(at: datetime | str) -> datetime:
    try:
        return datetime.fromisoformat(at.strip().replace("/", "-")) if isinstance(at, str) else at
    except ValueError:
        raise mgsm.InputError(
            f"{at!r} is not a time", remedy="Write it like 2026-03-14 or '2026-03-14 08:30'."
        ) from None
