"""Characteristic numbers that survive a revision. A retired number is never given again."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from mgsm_step.pmi.callouts import callout
from mgsm_step.pmi.characteristics import KINDS
from mgsm_step.revisions.designs import Design

if TYPE_CHECKING:
    from mgsm_step.revisions.comparison import Comparison

_INSPECTED = ("dimension", "tolerance", "surface_texture", "note", "material")


@dataclass(frozen=True)
class Line:
    """``demand`` is a place among the design's demands."""

    number: int
    demand: int
    remark: str = ""


@dataclass(frozen=True)
class Numbering:
    """It holds its whole design, so that the next revision can follow it after its file is gone."""

    revision: str
    title: str
    design: Design
    lines: list[Line]
    retired: list[int]
    highest: int

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, text: bytes) -> Numbering:
        fields = json.loads(text)
        lines = [Line(**line) for line in fields["lines"]]
        return cls(**fields | {"design": Design.from_dict(fields["design"]), "lines": lines})


def number(
    revision: str, title: str, design: Design, before: Numbering | None, highest: int
) -> Numbering:
    """``highest`` is the highest number that any revision of the part has had."""
    lines = list(_carried(before, design)) if before else []
    fresh = {n for n, each in enumerate(design.demands) if each.item.kind in _INSPECTED}
    fresh -= {line.demand for line in lines}
    remark = f"New since {before.title}." if before else ""
    ordered = sorted(fresh, key=lambda place: _position(design, place))
    lines += (Line(n, place, remark) for n, place in enumerate(ordered, highest + 1))
    earlier = {*before.retired, *(line.number for line in before.lines)} if before else set()
    retired = sorted(earlier - {line.number for line in lines})
    return Numbering(revision, title, design, lines, retired, highest + len(fresh))


def _position(design: Design, place: int) -> tuple[object, ...]:
    """By kind and then by where it is, which no renumbering of entities changes."""
    demand = design.demands[place]
    kind = list(KINDS.values()).index(demand.item.kind)
    return (
        kind,
        not demand.patches,
        demand.patches,
        demand.item.type,
        demand.item.is_lower_segment,
        callout(demand.item),
        demand.place,
    )


def _carried(before: Numbering, design: Design) -> Iterator[Line]:
    from mgsm_step.revisions.comparison import compare  # scipy takes half a second to import.

    comparison = compare(before.design, design)
    for line in before.lines:
        if (place := comparison.demands.get(line.demand)) is not None:
            remarks = dict.fromkeys(_remarks(comparison, design, place))
            remark = f"Since {before.title}: {'; '.join(remarks)}." if remarks else ""
            yield Line(line.number, place, remark)


def _remarks(comparison: Comparison, design: Design, place: int) -> Iterator[str]:
    demand = design.demands[place]
    for change in comparison.changes:
        if change.kind == "feature":
            if design.faces(demand).intersection(change.new_entities):
                yield f"its feature was {change.verb}"
        elif change.kind == demand.item.kind and demand.item.entity in change.new_entities:
            is_same = change.before == change.after
            unit = " (in mm)" if demand.item.written_unit.startswith("in") else ""
            yield "it applies to other faces" if is_same else f"it was {change.before}{unit}"
