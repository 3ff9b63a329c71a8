"""A graph's edges as sparse matrices, so that one product takes a step from many nodes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mgsm_mining.traversal.graph import Graph, Ids, Mask, inverse
from mgsm_mining.traversal.paths import pack

Floats = NDArray[np.float32]
Matrix: TypeAlias = sparse.csr_array


class Adjacency:
    """A *bundle* is all the edges of one step from one node."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.size = size = len(graph.terms)
        self.sources, self.steps = np.divmod(graph.edges, graph.step_count)
        self.targets = graph.targets
        self.first_edges = np.searchsorted(self.sources, np.arange(size + 1))
        """Where the edges of each node begin."""

        self._keys, own, sizes = np.unique(graph.edges, return_inverse=True, return_counts=True)
        self._step_sizes = np.bincount(self.steps)
        self.fan_out = sizes[own]
        """For each edge, the size of its bundle."""
        self.fan_in = sizes[self.bundles(self.targets, self.steps ^ 1)]
        """For each edge, the size of the bundle that leads back."""
        onward = self.sources != self.targets
        self.ends = indicator(own[onward], self.targets[onward], (len(sizes) + 1, size))
        """By bundle, the other nodes that it reaches. The last row stands for no bundle."""
        self.degrees = Matrix(
            (sizes.astype(np.float32), np.divmod(self._keys, graph.step_count)),
            shape=(size, graph.step_count),
        )
        """By node and step, the number of edges."""

    def bundles(self, nodes: Ids, steps: Ids) -> Ids:
        keys = nodes.astype(np.int64) * self.graph.step_count + steps
        found = np.searchsorted(self._keys, keys)
        return np.where(self._keys.take(found, mode="clip") == keys, found, len(self._keys))

    def links(self, step: int) -> Matrix:
        """By source and target, the edges of one step."""
        edges = self.steps == step
        return indicator(self.sources[edges], self.targets[edges], (self.size, self.size))

    def twins(self, step: int) -> list[int]:
        """The steps with just the edges of this one: itself, and what an inverse axiom gives."""
        alike = np.flatnonzero(self._step_sizes == self._step_sizes[step]).tolist()
        pairs = {other: self._pairs(other) for other in alike}
        return [other for other in alike if np.array_equal(pairs[other], pairs[step])]

    def usable_steps(self, step: int) -> Mask:
        """Which steps may predict this one. A twin would give away every link that is hidden."""
        twins = self.twins(step)
        usable = np.ones(self.graph.step_count, np.bool_)
        usable[[inverse(twin) for twin in twins if twin != step]] = False
        usable[twins] = False
        usable[step] = True
        return usable

    def _pairs(self, step: int) -> Ids:
        edges = self.steps == step
        return pack(self.sources[edges], self.targets[edges])


def indicator(rows: Ids, columns: Ids, shape: tuple[int, int]) -> Matrix:
    """Ones at some places."""
    places = rows.astype(np.int32), columns.astype(np.int32)
    return Matrix((np.ones(len(rows), np.float32), places), shape=shape)


def with_values(matrix: Matrix, values: Floats) -> Matrix:
    """Other values at a matrix's places."""
    return Matrix((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def entries(matrix: Matrix, rows: Ids, columns: Ids) -> Floats:
    # Given no places, scipy returns a sparse array.
    return np.asarray(matrix[rows, columns] if len(rows) else [], np.float32)


def row_maxima(matrix: Matrix) -> Floats:
    """For each stored value, the greatest in its row."""
    sizes = np.diff(matrix.indptr)
    filled = sizes > 0
    return np.repeat(np.maximum.reduceat(matrix.data, matrix.indptr[:-1][filled]), sizes[filled])


def renumber(keys: Ids) -> tuple[Ids, Ids]:
    """The distinct keys in order, and each key's place among them. Close keys need no sorting."""
    space = int(keys.max(initial=0)) + 1
    if space > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(space, np.bool_)
    is_used[keys] = True
    return np.flatnonzero(is_used), (is_used.cumsum() - 1)[keys]
