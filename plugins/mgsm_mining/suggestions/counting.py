"""How many walks along each path lead from the anchor of each question to each node."""

from collections.abc import Sequence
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
    row_maxima,
)
from mgsm_mining.suggestions.questions import Questions
from mgsm_mining.traversal.graph import Ids
from mgsm_mining.traversal.paths import Steps

MAX_EDGES = 1_000
"""A path says nothing about an anchor if, from there, one of its steps crosses more edges."""


@dataclass(frozen=True)
class Evidence:
    """*Candidates*, each a question and a node that it is not known to have, in that order."""

    questions: Ids
    nodes: Ids
    features: Matrix
    """A column for each candidate, and two rows for each path: the logarithm of its count of walks
    and, in the second half, the count as a share of the greatest in the question."""


def gather_evidence(
    adjacency: Adjacency, step: int, paths: Sequence[Steps], questions: Questions
) -> Evidence:
    """``paths``, shortest first, are evidence for the links of ``step``."""
    counts = _count_walks(adjacency, step, paths, questions)
    size = len(questions.anchors)
    asked = np.repeat(np.tile(np.arange(size), len(paths)), np.diff(counts.indptr))
    candidates, columns = renumber(asked * adjacency.size + counts.indices)
    asked, nodes = np.divmod(candidates, adjacency.size)

    def by_path(values: Floats) -> Matrix:
        layout = values, columns.astype(np.int32), counts.indptr[::size].copy()
        return Matrix(layout, shape=(len(paths), len(candidates)))

    features = [by_path(np.log1p(counts.data)), by_path(counts.data / row_maxima(counts))]
    new = np.flatnonzero(entries(questions.known, asked, nodes) == 0)
    return Evidence(asked[new], nodes[new], sparse.vstack(features, format="csr")[:, new])


def _count_walks(
    adjacency: Adjacency, step: int, paths: Sequence[Steps], questions: Questions
) -> Matrix:
    """A row for each path and question, and a column for each node.

    Paths share the work of their common beginnings, and all take their next step in one product.
    No walk comes back to its anchor, so only its first step could cross a hidden link.
    """
    size = len(questions.anchors)
    frontier = indicator(np.arange(size), questions.anchors, (size, adjacency.size))
    blocks: dict[Steps, int] = {(): 0}

    def rows_of(some: Sequence[Steps]) -> Matrix:
        numbers = np.array([blocks[path] for path in some], np.int64)
        return frontier[(numbers[:, None] * size + np.arange(size)).ravel()]

    finished = []
    for length in range(1, len(paths[-1]) + 1):
        beginnings = sorted({path[:length] for path in paths if len(path) >= length})
        steps = np.array([path[-1] for path in beginnings])
        frontier = _advance(adjacency, rows_of([path[:-1] for path in beginnings]), steps)
        blocks = {path: number for number, path in enumerate(beginnings)}

        asked = np.repeat(np.tile(np.arange(size), len(steps)), np.diff(frontier.indptr))
        frontier.data[frontier.indices == questions.anchors[asked]] = 0
        if (block := blocks.get((step,))) is not None:
            own = slice(*frontier.indptr[[block * size, (block + 1) * size]])
            frontier.data[own] *= entries(questions.known, asked[own], frontier.indices[own])
        frontier.eliminate_zeros()
        finished.append(rows_of([path for path in paths if len(path) == length]))
    return sparse.vstack(finished, format="csr")


def _advance(adjacency: Adjacency, frontier: Matrix, steps: Ids) -> Matrix:
    """Takes one step from each of as many equal blocks of rows."""
    rows, ends = frontier.shape[0], adjacency.ends
    block_sizes = np.diff(frontier.indptr[:: rows // len(steps)])
    bundles = adjacency.bundles(frontier.indices, np.repeat(steps, block_sizes))
    crossed = np.cumulative_sum(
        ends.indptr[bundles + 1] - ends.indptr[bundles], include_initial=True
    )
    via_hub = np.diff(crossed[frontier.indptr]) > MAX_EDGES
    bundles[np.repeat(via_hub, np.diff(frontier.indptr))] = ends.shape[0] - 1
    layout = frontier.data, bundles.astype(np.int32), frontier.indptr
    return Matrix(layout, shape=(rows, ends.shape[0])) @ ends
