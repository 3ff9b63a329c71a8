"""What the network sees of a state and its moves. It all means the same in any file and any task.

Names of predicates and classes are hashed, and the rest are shares and ratios. No node is named,
and nothing is learned of where a move leads without making it.
"""

import zlib

import numpy as np

from mgsm_mining.dqn.environment import State
from mgsm_mining.dqn.network import BUCKETS, TOKENS, Features
from mgsm_mining.traversal.graph import Graph, Ids, inverse
from mgsm_mining.traversal.paths import MAX_STEPS, Pairs, distinct, pack, unpack

_PRIME = 1_000_003


class Observer:
    """Describes the moves of one episode, whose goal is to explain some examples."""

    def __init__(self, graph: Graph, goal: Pairs) -> None:
        self._graph = graph
        subjects, objects = map(distinct, unpack(goal))
        self._subject_count, self._goal_size = len(subjects), len(goal)
        names = (graph.predicate(step) for step in range(graph.step_count))
        self._names = np.array([_hash(f"{'^' * back}{term}") for term, back in names], np.int64)
        self._goal = self._class_name(objects)
        exits = np.bincount(graph.choices(objects)[1], minlength=graph.step_count)
        self._arrivals = (exits / len(objects)).reshape(-1, 2)[:, ::-1].ravel()
        """For each step, the share of the objects that it can lead to, from anywhere."""

    def moves(self, state: State) -> tuple[Ids, Features]:
        """The steps that can be taken from a state, and their features."""
        subjects, nodes = unpack(state.pairs)
        rows, choices = self._graph.choices(nodes)
        steps = distinct(choices)
        options = steps.searchsorted(choices)
        takers = np.bincount(unpack(distinct(pack(options, subjects[rows])))[0])
        edges = np.bincount(options, self._graph.fan_out(nodes[rows], choices))
        measures = np.broadcast_arrays(
            len(state.steps) / MAX_STEPS,
            np.log1p(len(nodes) / self._goal_size) / 2,
            len(distinct(nodes)) / len(nodes),  # Low where the subjects have run together.
            takers / self._subject_count,
            np.bincount(options) / len(nodes),
            np.log(edges / np.bincount(options)) / 2,
            np.log(edges / takers) / 2,
            steps == inverse(state.steps[-1]) if state.steps else False,
            self._arrivals[steps],
        )
        tokens = self._tokens(state, steps, self._class_name(nodes))
        return steps, Features(tokens, np.stack(measures, axis=1).astype(np.float32))

    def _tokens(self, state: State, steps: Ids, here: int) -> Ids:
        """Each step's name alone and in its contexts, from the widest to the whole path."""
        before, last = [0, 0, *self._names[list(state.steps)].tolist()][-2:]
        path = _hash(str(self._names[list(state.steps)].tolist()))
        contexts = [0, last, before * 31 + last, path, here, self._goal, self._goal * 31 + last]
        salted = np.array(contexts) * TOKENS + np.arange(TOKENS) + 1
        tokens: Ids = self._names[steps, None] * (salted % _PRIME) % (2**31 - 1) % BUCKETS
        return tokens

    def _class_name(self, nodes: Ids) -> int:
        """The narrowest class of the commonest kind among some nodes."""
        kind = np.bincount(self._graph.kinds[nodes]).argmax()
        return _hash(self._graph.classes[np.flatnonzero(self._graph.membership[:, kind])[-1]].term)


def _hash(name: str) -> int:
    return zlib.crc32(name.encode())
