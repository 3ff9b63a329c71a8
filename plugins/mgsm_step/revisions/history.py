"""The revisions that STEP files gave each part, in order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import mgsm
from mgsm.namespaces import MGSM
from mgsm.terms import lexical_form, part_name
from mgsm_step.namespaces import STEP, Nodes
from mgsm_step.pmi.listing import step_sources


@dataclass(frozen=True)
class Revision:
    node: str
    part: str
    number: str
    version: str
    source: mgsm.Source
    is_own_number: bool
    """Whether the file gave the number, and not its name or the user."""

    @property
    def scope(self) -> str:
        return part_name(self.part)

    @property
    def entity(self) -> int:
        return Nodes.number(self.node) or 0

    @property
    def key(self) -> str:
        return f"{self.source.sha256[:16]}.{self.entity}"

    @property
    def title(self) -> str:
        return f"revision {self.version}" if self.version else self.source.label


Step = tuple[Revision, Revision]


def histories(
    kb: mgsm.KnowledgeBase, parts: Sequence[str] | None = None
) -> dict[str, list[Revision]]:
    """Of some parts or all, by scope, oldest first. The current revision is the last."""
    names, links = kb.names(), kb.match(parts, MGSM.hasRevision)
    nodes = [*links["subject"], *links["object"]]
    facts = kb.match(nodes, [MGSM.partNumber, MGSM.version, STEP.of_product]).sort("object")
    products = facts.filter(predicate=STEP.of_product)["object"].to_list()
    ids = {
        lexical_form(s): lexical_form(o).strip() for s, _, o in kb.match(products, STEP.id).rows()
    }
    said = defaultdict(str, {(s, p): lexical_form(o) for s, p, o in facts.rows()})
    found = defaultdict(list)
    for part, _, node in links.sort("subject", "object").rows():
        if (source := names.source_of(node)) and source.kind == "step":
            number, version = said[part, MGSM.partNumber], said[node, MGSM.version]
            is_own_number = ids.get(said[node, STEP.of_product]) == number
            revision = Revision(node, part, number, version, source, is_own_number)
            found[revision.scope].append(revision)
    ages = _ages(kb)
    for history in found.values():
        history.sort(key=lambda each: (-ages.get(each.node, len(ages)), each.source.added))
    return dict(found)


def _ages(kb: mgsm.KnowledgeBase) -> dict[str, int]:
    """How many steps each revision lies behind its part's current one."""
    previous = {new: old for new, _, old in kb.match(None, MGSM.previousRevision).rows()}
    ages = dict.fromkeys(kb.match(None, MGSM.currentRevision)["object"], 0)
    for node in list(ages):
        while (earlier := previous.get(node)) and earlier not in ages:
            ages[earlier], node = ages[node] + 1, earlier
    return ages


def latest_steps(kb: mgsm.KnowledgeBase) -> dict[str, Step]:
    """By scope, each current revision that has one before it, after that one."""
    successors = kb.match(None, MGSM.previousRevision)["subject"].to_list()
    revised = kb.match(None, MGSM.currentRevision, successors)
    return {
        scope: (history[-2], history[-1])
        for scope, history in histories(kb, revised["subject"].to_list()).items()
        if len(history) > 1 and history[-1].node in revised["object"]
    }


def revisions_in(kb: mgsm.KnowledgeBase, files: Iterable[str | Path]) -> list[Revision]:
    sources = {source.sha256: source for source in step_sources(kb, files).values()}
    links = kb.match(None, MGSM.hasRevision)
    stems = [Nodes(sha256).stem for sha256 in sources]
    parts = links.filter(links["object"].str.contains_any(stems))["subject"].to_list()
    own = [
        replace(revision, source=sources[revision.source.sha256])
        for history in histories(kb, parts).values()
        for revision in history
        if revision.source.sha256 in sources
    ]
    if sources and not own:
        file = next(iter(sources.values())).name
        raise mgsm.InputError("it holds no part", file=file, remedy="Export it with its product.")
    return own
