"""The numberings that a knowledge base has issued. They outlast the files that they came from."""

from collections.abc import Iterable

import mgsm
from mgsm.terms import frame, literal
from mgsm_step.inspection.numbering import Numbering, number
from mgsm_step.namespaces import PLUGIN, PMI
from mgsm_step.revisions.designs import designs
from mgsm_step.revisions.history import Revision, histories

_RUN, _FILE = "form-3", "numbering.json"


class Register:
    """Gathers what it issues in ``runs``, by revision, for the caller to record."""

    def __init__(self, kb: mgsm.KnowledgeBase, revisions: Iterable[Revision]) -> None:
        """It can number these revisions, and any other of their parts."""
        self._histories = histories(kb, [revision.part for revision in revisions])
        self.runs: dict[str, mgsm.Run] = {}
        self._kb = kb
        recorded = (each for each in kb.sources() if each.name.startswith(f"run:{_RUN}:"))
        self._recorded = sorted(recorded, key=lambda run: int(run.options["issue"]))
        self._serial = int(self._recorded[-1].options["issue"]) if self._recorded else 0
        self._by_part: dict[str, dict[str, Numbering]] = {}

    def numbering(self, revision: Revision, since: Revision | None = None) -> Numbering:
        """After ``since``; else as issued before; else after the part's earlier revisions."""
        if since and since.node != revision.node:
            return self._issue(revision, self.numbering(since), since.scope)
        issued, history = self._issued(revision.scope), self._histories[revision.scope]
        if revision.node in issued:
            return issued[revision.node]
        nodes = [each.node for each in history]
        if place := nodes.index(revision.node):
            self.numbering(history[place - 1])
        # A revision whose file was overwritten may be later than any that is still there.
        others = nodes[: max(place - 1, 0)] + nodes[place:]
        forerunners = [node for node in issued if node not in others] or list(issued)
        return self._issue(revision, issued[forerunners[-1]] if forerunners else None)

    def _issued(self, scope: str) -> dict[str, Numbering]:
        """By revision, in the order of their issue."""
        if scope not in self._by_part:
            names = (run.name for run in self._recorded if run.options["part"] == scope)
            texts = (self._kb.run_file(name.removeprefix("run:"), _FILE) for name in names)
            numberings = (Numbering.from_json(text) for text in texts if text)
            self._by_part[scope] = {each.revision: each for each in numberings}
        return self._by_part[scope]

    def _issue(self, revision: Revision, before: Numbering | None, *kindred: str) -> Numbering:
        """No number that the part, or a ``kindred`` one, has had goes to a new characteristic."""
        issued = self._issued(revision.scope)
        issued.pop(revision.node, None)
        related = (each for s in (revision.scope, *kindred) for each in self._issued(s).values())
        highest = max((each.highest for each in related), default=0)
        design = designs(self._kb, [revision])[revision.node]
        numbering = number(revision.node, revision.title, design, before, highest)
        issued[revision.node] = numbering
        self._serial += 1
        facts = frame(
            (design.demands[line.demand].item.node, PMI.characteristicNumber, literal(line.number))
            for line in numbering.lines
        )
        self.runs[revision.node] = mgsm.Run(
            f"{_RUN}:{revision.scope}:{revision.key}",
            PLUGIN,
            [facts],
            parameters={"part": revision.scope, "issue": str(self._serial)},
            files={_FILE: numbering.to_json()},
        )
        return numbering
