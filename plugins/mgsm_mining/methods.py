"""The seam between a method, which proposes paths, and the scoring and generalising they share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import mgsm
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.traversal.paths import Steps


@dataclass(frozen=True)
class Proposal:
    """Sequences of steps that may lead from subjects to their objects. Bad ones do no harm.

    ``runs``, such as a trained model, are recorded with the rules, and only if there are rules.
    """

    paths: Sequence[Steps]
    runs: Sequence[mgsm.Run] = ()


class Method(Protocol):
    def __call__(self, kb: mgsm.KnowledgeBase, scorer: Scorer, seed: int) -> Proposal: ...
