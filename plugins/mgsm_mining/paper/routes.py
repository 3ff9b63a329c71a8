"""From two nodes of a graph to the paths that the agent finds, typed as in section 4.2."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.paper import agent
from mgsm_mining.paper.process import Process, between
from mgsm_mining.traversal.graph import Graph
from mgsm_mining.traversal.paths import MAX_STEPS, HubError, Path, pack, traverse


@dataclass(frozen=True)
class Route:
    """A path through particular nodes (table 5), and its abstraction (table 6)."""

    nodes: tuple[int, ...]
    path: Path


def process_of(graph: Graph, start: int, target: int) -> Process | None:
    """The decision process between two nodes, or None if no rule is long enough to join them."""
    tails = graph.edges // max(graph.step_count, 1)
    # Two things that share a value, such as an empty name, are not thereby related.
    is_passable = ~graph.terms.str.starts_with('"').to_numpy()
    is_passable[target] = True
    is_open = is_passable[tails] & is_passable[graph.targets]
    return between(tails, graph.targets, is_open, start, target, MAX_STEPS)


def find_routes(graph: Graph, process: Process, settings: agent.Settings, seed: int) -> list[Route]:
    """A route for each typed path by which the agent arrived, the best rewarded first."""
    routes: dict[Path, Route] = {}
    for actions in agent.best_paths(agent.train(process, settings, seed)):
        if len(actions) <= MAX_STEPS:
            nodes = process.nodes[[process.start, *process.outcomes[list(actions)]]].tolist()
            steps = graph.edges[process.edges[list(actions)]] % graph.step_count
            classes = tuple(graph.narrowest_class(np.array([node])) for node in nodes)
            path = Path(tuple(steps.tolist()), classes)
            routes.setdefault(path, Route(tuple(nodes), path))
    return list(routes.values())


def choose(graph: Graph, routes: Sequence[Route], scorer: Scorer | None, threshold: float) -> Route:
    """The best-rewarded route that is confident enough or, failing that, the best-rewarded one.

    The reward knows only a path's length. Its ties go to a confident route, and then to the
    one through the quieter nodes, since a hub joins things that have nothing else in common.
    """

    def standing(route: Route) -> tuple[float, int]:
        traffic = int(graph.degree(np.array(route.nodes)).sum())
        confidence = confidence_of(route.path, scorer) or 0
        return confidence if confidence >= threshold else 0, -traffic

    winners = [max(tied, key=standing) for _, tied in groupby(routes, lambda r: len(r.nodes))]
    return next((route for route in winners if standing(route)[0] >= threshold), winners[0])


def confidence_of(path: Path, scorer: Scorer | None) -> float | None:
    """None if the path answers for none of the examples' subjects, which then say nothing of it."""
    if scorer is None:
        return None
    if (answers := scorer.answers(path)) is None:
        return 0.0
    return round(scorer.confidence(answers), 4) if len(answers) else None


def count_links(graph: Graph, path: Path) -> int | None:
    """How many pairs a path links in the whole graph, or None if they are too many to count."""
    sources = graph.sources(path.steps[0])
    try:
        return len(traverse(graph, pack(sources, sources), path))
    except HubError:
        return None
