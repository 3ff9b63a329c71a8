"""A part's design in the workbench: its model with its PMI, its changes and its components."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import mgsm
from mgsm import views
from mgsm.namespaces import MGSM, RDF, RDFS
from mgsm.wording import counted
from mgsm_step.namespaces import PMI, STEP, Nodes
from mgsm_step.pmi.callouts import callout, shown_unit
from mgsm_step.pmi.characteristics import KINDS, characteristics

if TYPE_CHECKING:
    from mgsm_step.inspection.findings import Finding

_MOST_CHECKED = 1000


def _design(kb: mgsm.KnowledgeBase, part: str) -> Iterator[views.Block]:
    for revision in kb.match(part, MGSM.currentRevision)["object"]:
        if (source := kb.names().source_of(revision)) and source.kind == "step":
            version = f"{source.sha256[:16]}.{Nodes.number(revision)}"
            yield views.Model(partial(_mesh, kb, source, revision), version)
        [own] = views.about(kb, [revision], version=MGSM.version)
        title = f"revision {own['version']}" if own["version"] else "the current revision"
        yield f"This is {title}, from {source.label}." if source else f"This is {title}."
        items = list(_pmi(kb, revision))
        yield from source.notes if source and not items else ()
        yield views.Table(items, "PMI")
        changes = views.about(kb, _changes(kb, revision), change=RDFS.label)
        yield views.Table(
            (
                {"change": row["change"], "": views.Link(row["node"].node, "facts")}
                for row in changes
            ),
            "Changed in this revision",
        )
        usages = kb.match(revision, MGSM.hasUsage)["object"].sort()
        lines = views.about(kb, usages, component=MGSM.component, quantity=MGSM.quantity)
        yield views.Table(({**line, "node": None} for line in lines), "Components")


def _changes(kb: mgsm.KnowledgeBase, revision: str) -> list[str]:
    """Since the revision before it, and not since any other file that it was compared with."""
    previous = kb.match(revision, MGSM.previousRevision)["object"].to_list()
    changes = _subjects(kb, PMI.toRevision, revision)
    return kb.match(changes, PMI.fromRevision, previous)["subject"].sort().to_list()


def _attention(kb: mgsm.KnowledgeBase) -> Iterator[views.Block]:
    """The design checks' findings in the current revisions, as far as a page can wait for them."""
    parts = {revision: part for part, _, revision in kb.match(None, MGSM.currentRevision).rows()}
    source_of = kb.names().source_of
    added = {
        revision: source.added
        for revision in parts
        if (source := source_of(revision)) and PMI.ofRevision in source.segment.predicates
    }
    unchecked, owners = sorted(added, key=lambda r: (added[r], r)), dict[str, str]()
    while unchecked and len(owners) < _MOST_CHECKED:
        revision = unchecked.pop()
        owners |= dict.fromkeys(_subjects(kb, PMI.ofRevision, revision), revision)
    found = _findings(kb, list(owners))
    counts = Counter((each, parts[owners[item]]) for item in found for each in found[item])
    yield views.Table(
        {"part": views.Link(part), "finding": finding.words, "items": count}
        for (finding, part), count in sorted(counts.items())
    )
    if unchecked:
        older = counted(len(unchecked), "older part")
        yield f"This leaves out {older}. `mgsm pmi check` checks them all."


def _findings(kb: mgsm.KnowledgeBase, items: list[str]) -> dict[str, list[Finding]]:
    if not items:
        return {}
    from mgsm_step.inspection.findings import findings

    return findings(kb, items)


def _pmi(kb: mgsm.KnowledgeBase, revision: str) -> Iterator[dict[str, object]]:
    nodes = _subjects(kb, PMI.ofRevision, revision)
    items, found = characteristics(kb, KINDS.values(), nodes), _findings(kb, nodes)
    geometry = kb.match([item.node for item in items], PMI.appliesTo)["object"].to_list()
    tessellated = set(
        map(Nodes.number, kb.match(geometry, RDF.type, STEP.tessellated_face)["subject"])
    )
    for item in sorted(items, key=lambda item: item.node not in found):
        needs_unit = item.figures and item.kind not in ("surface_texture", "density")
        faces = item.faces or [number for number in item.geometry if number in tessellated]
        yield {
            "item": views.Link(item.node, f"#{item.entity}"),
            "type": (item.type or item.kind).replace("_", " "),
            "callout": callout(item, "drawing"),
            "unit": shown_unit(item, "drawing") if needs_unit else None,
            "on": views.Faces(faces) if faces else "no face" if item.geometry else None,
            "finding": " ".join(each.words for each in found.get(item.node, ())),
        }


def _mesh(kb: mgsm.KnowledgeBase, source: mgsm.Source, revision: str) -> views.Mesh:
    from mgsm_step.shape.meshing import triangles

    stem = Nodes(source.sha256).stem
    is_assembly = not kb.match(revision, MGSM.hasUsage).is_empty()
    others = kb.match(None, MGSM.hasRevision)["object"].str.starts_with(stem).sum() - 1
    alone = bool(others) and not is_assembly
    found = triangles(kb.content(source), Nodes.number(revision) or 0, alone=alone)
    note = f"This is all of {source.label}." if is_assembly else ""
    return views.Mesh(found.vertices, found.indices, found.faces, note=note)


def _subjects(kb: mgsm.KnowledgeBase, predicate: str, object: str) -> list[str]:
    return kb.match(None, predicate, object)["subject"].sort().to_list()


VIEWS = (
    views.View("Design", part=_design, position=20),
    # Last, so that no other section waits for it.
    views.View("Design checks", attention=_attention, position=70),
)
