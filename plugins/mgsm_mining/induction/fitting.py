"""From a sequence of steps to a typed path: classes as general as the examples allow."""

import math
from dataclasses import dataclass

import numpy as np

from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.traversal.graph import ANY, Graph
from mgsm_mining.traversal.paths import MAX_STEPS, NO_PAIRS, HubError, Pairs, Path, Steps, distinct
from mgsm_mining.traversal.walks import Walks, walks_along

_LEAST_GAIN = 0.15


@dataclass(frozen=True, eq=False)
class Fit:
    path: Path
    walks: Walks
    """The walks along it that are examples."""
    gain: float
    """The merit that it adds, less what chance could account for."""


def fit(scorer: Scorer, steps: Steps, known: Pairs = NO_PAIRS, caution: float = 1.0) -> Fit | None:
    """The typing of some steps that adds most to the answers that are ``known``, if any adds."""
    graph = scorer.graph
    unexplained = np.setdiff1d(scorer.examples, known, assume_unique=True)
    try:
        walks = walks_along(graph, unexplained, steps, scorer.limit)
    except HubError:
        return None
    if not len(walks):
        return None
    general = Path(steps, tuple(map(graph.widest_class, walks.T)))
    before, right_before = scorer.merit(known, caution), scorer.merit(known, 0)
    # A narrow class can hide a wrong example or dress up a coincidence, so it must win more merit
    # than chance would: the greatest standard deviation of a count of the subjects.
    cost = math.sqrt(len(scorer.subjects)) / 2

    def gain(path: Path) -> float:
        if (answers := scorer.answers(path)) is None:
            return -math.inf
        # The object's class is free: the examples show it directly.
        narrowed = sum(path.classes[p] != general.classes[p] for p in range(len(steps)))
        answers = distinct(np.concatenate([known, answers]))
        added = scorer.merit(answers, caution) - before
        lost = max(scorer.merit(answers, 0) - right_before - added, 0)
        # Among the many long paths, some will be more right than wrong by luck.
        return added - math.sqrt(lost * len(steps) / MAX_STEPS) - cost * narrowed

    best = general
    if scorer.score(general).confidence < 1:
        options = _options(graph, walks, general)
        path = Path(steps, tuple(classes[-1] for classes in options))
        if gain(path) + cost * len(steps) > 0:
            for position in range(len(options)):
                path = max((path.typed(position, c) for c in options[position]), key=gain)
            best = max(general, path, key=gain)
    if gain(best) < _LEAST_GAIN:
        return None
    kept = [graph.is_a(nodes, class_) for nodes, class_ in zip(walks.T, best.classes, strict=True)]
    return Fit(best, walks[np.all(kept, axis=0)], gain(best))


def _options(graph: Graph, walks: Walks, general: Path) -> list[list[int]]:
    """For each node of the most usual walk, its classes from general to specific."""
    _, first, counts = np.unique(graph.kinds[walks], axis=0, return_index=True, return_counts=True)
    usual = walks[first[counts.argmax()]]
    options = []
    for position, widest in enumerate(general.classes):
        classes = graph.shared_classes(usual[position : position + 1])
        options.append([widest, *(class_ for class_ in classes if class_ not in (ANY, widest))])
    return options
