"""Weighted path rules for the links of one step, learned by hiding links and finding them again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mgsm_mining.suggestions.adjacency import (
    Adjacency,
    Floats,
    Matrix,
    entries,
    indicator,
    renumber,
    with_values,
)
from mgsm_mining.suggestions.counting import Evidence, gather_evidence
from mgsm_mining.suggestions.questions import Questions, open_questions, practice_questions
from mgsm_mining.suggestions.sampling import sample_paths
from mgsm_mining.suggestions.weights import Curve, Design, Doubles, fit_curve, fit_weights
from mgsm_mining.traversal.graph import Ids, Mask, inverse
from mgsm_mining.traversal.paths import Steps

BATCH = 128
"""The anchors whose walks are in memory at once."""
PRACTICE_ANCHORS = 3_000
PRACTICE_FEATURES = 20_000_000


@dataclass(frozen=True)
class Answers:
    """Links that the graph lacks, each with the index of the path that is its main reason."""

    anchors: Ids
    nodes: Ids
    scores: Doubles
    reasons: Ids


@dataclass(frozen=True)
class Model:
    adjacency: Adjacency
    step: int
    paths: Sequence[Steps]
    support: Ids
    """For each path, the hidden links that it found."""
    errors: Ids
    """For each path, its answers for the same anchors that are not links."""
    weights: Floats
    curve: Curve

    def confidence(self, path: int) -> float:
        """PCA confidence, where no link is evidence for itself."""
        return float(self.support[path] / (self.support[path] + self.errors[path]))

    def answers(self, anchors: Ids) -> Iterator[Answers]:
        """For a batch of anchors at a time, every new link that a supported rule gives."""
        links = self.adjacency.links(self.step)
        for batch in _batches(anchors):
            questions = open_questions(links, batch)
            evidence = gather_evidence(self.adjacency, self.step, self.paths, questions)
            logits = _design(self.adjacency, evidence.features, evidence.nodes).logits(self.weights)
            scores = self.curve.chances(logits, _is_linked(questions, evidence))
            reasons = self._reasons(evidence)
            kept = self.support[reasons] > 0
            yield Answers(
                batch[evidence.questions[kept]], evidence.nodes[kept], scores[kept], reasons[kept]
            )

    def _reasons(self, evidence: Evidence) -> Ids:
        """For each candidate, the surest of its paths, of those with a positive weight if any.

        A path that is a little less sure and much shorter makes a better reason.
        """
        count = len(self.paths)
        helps = self.weights[: 2 * count].reshape(2, count).sum(axis=0) > 0
        sureness = self.support / (self.support + self.errors + 2)
        sureness *= 0.9 ** np.array([len(path) for path in self.paths])
        worst_first = np.lexsort((-np.arange(count), sureness, helps, self.support > 0))
        by_candidate = evidence.features[worst_first].T.tocsr()
        reasons: Ids = worst_first[by_candidate.indices[by_candidate.indptr[1:] - 1]]
        return reasons


def learn(adjacency: Adjacency, step: int, seed: int) -> Model | None:
    """None if no path finds any link of the step."""
    random = np.random.default_rng(seed)
    links, usable = adjacency.links(step), adjacency.usable_steps(step)
    # A single step is weighed even if it joins no link, as it may rule links out.
    single = [(other,) for other in np.flatnonzero(usable).tolist() if other != step]
    paths = sorted(single + sample_paths(adjacency, step, usable, random), key=len)
    if not paths:
        return None

    anchors = random.permutation(np.flatnonzero(np.diff(links.indptr)))[:PRACTICE_ANCHORS]
    practice, evidence, anchors = _practise(adjacency, step, paths, links, anchors, random)
    is_right = entries(practice.hidden, evidence.questions, evidence.nodes) > 0
    if not is_right.any():
        return None
    back = [inverse(twin) for twin in adjacency.twins(step)]
    design = _design(adjacency, evidence.features, evidence.nodes, is_right, back)
    reached = np.bincount(evidence.questions[is_right], minlength=len(practice.anchors))
    unreached = np.diff(practice.hidden.indptr) - reached
    weights = fit_weights(design, evidence.questions, is_right, unreached)
    support = np.diff(evidence.features[: len(paths)][:, np.flatnonzero(is_right)].indptr)

    # Asked again with nothing hidden, the same anchors show what a wrong answer looks like.
    logits, is_linked = [design.logits(weights)], [_is_linked(practice, evidence)]
    errors = np.zeros(len(paths), np.int64)
    for batch in _batches(anchors):
        questions = open_questions(links, batch)
        wrong = gather_evidence(adjacency, step, paths, questions)
        errors += np.diff(wrong.features.indptr)[: len(paths)]
        logits.append(_design(adjacency, wrong.features, wrong.nodes).logits(weights))
        is_linked.append(_is_linked(questions, wrong))
    is_right = np.pad(is_right, (0, sum(map(len, logits[1:]))))
    # Before any evidence, a further link is as likely as it is for an anchor to have several.
    several = np.log((1 + (np.diff(links.indptr)[anchors] > 1).sum()) / (1 + len(anchors)))
    curve = fit_curve(np.concatenate(logits), np.concatenate(is_linked), is_right, float(several))
    return Model(adjacency, step, paths, support, errors, weights, curve)


def _practise(
    adjacency: Adjacency,
    step: int,
    paths: Sequence[Steps],
    links: Matrix,
    anchors: Ids,
    random: np.random.Generator,
) -> tuple[Questions, Evidence, Ids]:
    """Questions with hidden links and their evidence, for as many anchors as memory allows."""
    asked: list[Questions] = []
    found: list[Evidence] = []
    for batch in _batches(anchors):
        asked.append(practice_questions(links, batch, random))
        found.append(gather_evidence(adjacency, step, paths, asked[-1]))
        if sum(part.features.nnz for part in found) > PRACTICE_FEATURES:
            break
    firsts = np.cumsum([0, *(len(part.anchors) for part in asked[:-1])])
    questions = Questions(
        np.concatenate([part.anchors for part in asked]),
        sparse.vstack([part.known for part in asked], format="csr"),
        sparse.vstack([part.hidden for part in asked], format="csr"),
    )
    evidence = Evidence(
        np.concatenate([part.questions + first for part, first in zip(found, firsts, strict=True)]),
        np.concatenate([part.nodes for part in found]),
        sparse.hstack([part.features for part in found], format="csr"),
    )
    return questions, evidence, anchors[: BATCH * len(asked)]


def _design(
    adjacency: Adjacency,
    features: Matrix,
    nodes: Ids,
    is_hidden: Mask | bool = False,
    back: Sequence[int] = (),
) -> Design:
    """Adds what each candidate is like on its own: its classes, and its edges of each step.

    Where its link is hidden, so is that link's edge of the steps ``back``.
    """
    keys, profiles = renumber(2 * nodes + is_hidden)
    nodes, hidden = keys // 2, np.flatnonzero(keys % 2)
    degrees = adjacency.degrees[nodes]
    for step in back:
        degrees -= indicator(hidden, np.full_like(hidden, step), degrees.shape)
    graph = adjacency.graph
    classes = Matrix(graph.membership.T, dtype=np.float32)[graph.kinds[nodes]]
    traits = [degrees.sign(), with_values(degrees, np.log(degrees.data)), classes]
    return Design(features, sparse.hstack(traits, format="csr").T.tocsr(), profiles)


def _is_linked(questions: Questions, evidence: Evidence) -> Mask:
    is_linked: Mask = np.diff(questions.known.indptr)[evidence.questions] > 0
    return is_linked


def _batches(anchors: Ids) -> Iterator[Ids]:
    return (anchors[start : start + BATCH] for start in range(0, len(anchors), BATCH))
