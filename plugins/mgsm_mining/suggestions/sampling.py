"""The paths that are worth a weight: found where walks from the two ends of known links meet."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mgsm_mining.suggestions.adjacency import Adjacency, renumber
from mgsm_mining.traversal.graph import Ids, Mask, ranges
from mgsm_mining.traversal.paths import MAX_STEPS, Steps, pack
from mgsm_mining.traversal.walks import matches

PATHS = 200
LINKS = 2_000
MIN_SUPPORT = 2
FEWEST_WALKS, MOST_WALKS = 10, 300


@dataclass(frozen=True)
class _Walks:
    """Walks of one length, each from one end of a link."""

    links: Ids
    trails: Ids
    """A row for each position and a column for each walk: the nodes that it visits."""
    chances: NDArray[np.float64]
    """That a walker from the link's source, who knew the steps, would take these edges."""
    paths: Ids
    """Each walk's row in ``steps``."""
    steps: Ids

    @classmethod
    def at(cls, nodes: Ids) -> "_Walks":
        links = np.arange(len(nodes))
        no_steps = np.zeros((1, 0), np.int64)
        return cls(links, nodes[None], np.ones(len(nodes)), np.zeros_like(links), no_steps)

    @property
    def nodes(self) -> Ids:
        nodes: Ids = self.trails[-1]
        return nodes


def sample_paths(
    adjacency: Adjacency, step: int, usable: Mask, random: np.random.Generator
) -> list[Steps]:
    """The best paths of two or more ``usable`` steps between the ends of one step's edges.

    Each link that a path joins adds the root of the chance of walking it, which keeps out hubs.
    So a dense graph fills the list with short paths, and a sparse one goes on to long ones.
    """
    links = random.permutation(np.flatnonzero(adjacency.steps == step))[:LINKS]
    sources, targets = adjacency.sources[links], adjacency.targets[links]
    width = np.clip(2 * len(adjacency.steps) / len(links), FEWEST_WALKS, MOST_WALKS)

    def extend(walks: _Walks, fans: Ids) -> _Walks:
        rows, edges = _some_edges(adjacency, walks, width, random)
        link, nodes, steps = walks.links[rows], adjacency.targets[edges], adjacency.steps[edges]
        visited = np.vstack([sources[link], targets[link], walks.trails[1:, rows]])
        kept = usable[steps] & (nodes != visited).all(axis=0)
        rows, edges = rows[kept], edges[kept]
        extended, paths = renumber(walks.paths[rows] * len(usable) + steps[kept])
        before, last = np.divmod(extended, len(usable))
        chances = walks.chances[rows] / fans[edges]
        table = np.column_stack([walks.steps[before], last])
        trails = np.vstack([walks.trails[:, rows], nodes[kept]])
        return _Walks(link[kept], trails, chances, paths, table)

    outward, inward = extend(_Walks.at(sources), adjacency.fan_out), _Walks.at(targets)
    merits: dict[Steps, float] = {}
    best: list[Steps] = []
    for length in range(2, MAX_STEPS + 1):
        if length % 2:
            outward = extend(outward, adjacency.fan_out)
        else:
            inward = extend(inward, adjacency.fan_in)
        merits |= _meetings(outward, inward, len(links))
        earlier, best = best, sorted(merits, key=lambda path: -merits[path])[:PATHS]
        if best == earlier and len(best) == PATHS:
            break
    return best


def _some_edges(
    adjacency: Adjacency, walks: _Walks, width: float, random: np.random.Generator
) -> tuple[Ids, Ids]:
    """At most ``width`` edges a link, shared among its walks and spread over each node's edges."""
    first = adjacency.first_edges[walks.nodes]
    degrees = adjacency.first_edges[walks.nodes + 1] - first
    rounding, offsets = random.random((2, len(first)))
    shares = (width / np.bincount(walks.links)[walks.links] + rounding).astype(np.int64)
    counts = np.minimum(degrees, shares)
    rows, numbers = ranges(np.zeros_like(counts), counts)
    strides = degrees[rows] / counts[rows]
    return rows, first[rows] + ((numbers + offsets[rows]) * strides).astype(np.int64)


def _meetings(outward: _Walks, inward: _Walks, link_count: int) -> dict[Steps, float]:
    """The best paths that two walks make by ending on one node, with their merits."""
    left, right = matches(pack(outward.links, outward.nodes), pack(inward.links, inward.nodes))
    # Halves that have met before make a shorter path with a detour.
    apart = (outward.trails[1:-1, None, left] != inward.trails[1:-1, right]).all(axis=(0, 1))
    left, right = left[apart], right[apart]

    halves = outward.paths[left] * len(inward.steps) + inward.paths[right]
    _, once = np.unique(halves * link_count + outward.links[left], return_index=True)
    halves, path, support = np.unique(halves[once], return_inverse=True, return_counts=True)
    merits = np.bincount(path, np.sqrt(outward.chances[left] * inward.chances[right])[once])

    supported = np.flatnonzero(support >= MIN_SUPPORT)
    best = supported[np.argsort(-merits[supported], kind="stable")[:PATHS]]
    first, second = np.divmod(halves[best], len(inward.steps))
    steps = np.hstack([outward.steps[first], inward.steps[second, ::-1] ^ 1])
    return dict(zip(map(tuple, steps.tolist()), merits[best].tolist(), strict=True))
