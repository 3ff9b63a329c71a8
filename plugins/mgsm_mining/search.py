"""Bidirectional search: short paths first, and longer ones for what those leave unexplained."""

import numpy as np

import mgsm
from mgsm_mining.induction.fitting import fit
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.methods import Proposal
from mgsm_mining.traversal.paths import (
    MAX_STEPS,
    NO_PAIRS,
    Pairs,
    Steps,
    distinct,
    pack,
    subjects_of,
)
from mgsm_mining.traversal.trails import connections

_PAIRS = 100
"""How many examples each round starts from."""
_PATHS = 40
"""How many paths of each length are proposed."""
_CONVINCING = 0.9
"""The confidence at which no longer path is sought for the same examples."""


def propose(kb: mgsm.KnowledgeBase, scorer: Scorer, seed: int) -> Proposal:
    return Proposal(search(scorer, np.random.default_rng(seed)))


def search(scorer: Scorer, random: np.random.Generator) -> list[Steps]:
    found: list[Steps] = []
    known = NO_PAIRS
    for length in range(1, MAX_STEPS + 1):
        unexplained = np.setdiff1d(scorer.examples, known, assume_unique=True)
        if not len(unexplained):
            break
        goals = _sample(unexplained, random)
        origins = pack(subjects_of(goals), subjects_of(goals))
        for steps in connections(scorer.graph, origins, goals, length, scorer.count)[:_PATHS]:
            found.append(steps)
            if best := fit(scorer, steps, known):
                answers = scorer.answers(best.path)
                if answers is not None and scorer.confidence(answers) >= _CONVINCING:
                    known = distinct(np.concatenate([known, scorer.right(answers)]))
    return found


def _sample(pairs: Pairs, random: np.random.Generator) -> Pairs:
    """One pair of each subject before a second of any."""
    shuffled = random.permutation(pairs)
    by_subject = shuffled[np.argsort(shuffled >> 32, kind="stable")]
    subjects = by_subject >> 32
    turn = np.arange(len(pairs)) - subjects.searchsorted(subjects)
    return np.sort(by_subject[np.argsort(turn + random.random(len(pairs)))[:_PAIRS]])
