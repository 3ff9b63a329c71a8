"""A *question* asks which other nodes one node, its *anchor*, should be linked to."""

from dataclasses import dataclass

import numpy as np

from mgsm_mining.suggestions.adjacency import Matrix, indicator
from mgsm_mining.traversal.graph import Ids, ranges

FOLDS = 3


@dataclass(frozen=True)
class Questions:
    anchors: Ids
    known: Matrix
    """By question and node, the anchor's links that rules may use."""
    hidden: Matrix
    """The anchor's other links: the right answers."""


def open_questions(links: Matrix, anchors: Ids) -> Questions:
    """A question for each anchor, with nothing hidden."""
    known = links[anchors]
    return Questions(anchors, known, Matrix(known.shape, dtype=np.float32))


def practice_questions(links: Matrix, anchors: Ids, random: np.random.Generator) -> Questions:
    """Up to `FOLDS` questions for each anchor. Each of its links is hidden in just one of them."""
    own = links[anchors]
    rows, places = ranges(np.zeros_like(anchors), np.diff(own.indptr))
    targets = own.indices[np.lexsort((random.random(len(rows)), rows))]
    folds, questions = np.unique(rows * FOLDS + places % FOLDS, return_inverse=True)
    hidden = indicator(questions, targets, (len(folds), links.shape[1]))
    return Questions(anchors[folds // FOLDS], own[folds // FOLDS] - hidden, hidden)
