"""Episodes: each grows a tree of paths, by the moves of highest Q, until a rule explains more."""

import numpy as np

from mgsm_mining.dqn.agent import Agent
from mgsm_mining.dqn.environment import Environment, State
from mgsm_mining.dqn.features import Observer
from mgsm_mining.dqn.replay import START
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.traversal.paths import MAX_STEPS, Steps

_BUDGET = 30_000
_UPDATES_AFTER_SUCCESS = 20
_LARGEST_ROUND = 64


def explore(agent: Agent, scorer: Scorer, budget: float = _BUDGET) -> list[Steps]:
    """Trains the agent on some examples, and gives the paths that it found on the way.

    The less there is left to explain, the less of the ``budget`` of effort an episode may spend,
    since the last few examples may simply be wrong.
    """
    environment = Environment(scorer)
    while environment.effort < budget and (share := environment.share_unexplained()):
        _episode(agent, environment, min(budget, environment.effort + budget * share**1.5))
        if environment.share_unexplained() == share:
            break
        agent.learn(_UPDATES_AFTER_SUCCESS)
    return list(environment.found)


def _episode(agent: Agent, environment: Environment, limit: float) -> None:
    goal = environment.unexplained
    observer = Observer(environment.scorer.graph, goal)
    untried: dict[int, tuple[State, int]] = {}

    def offer(state: State, after: int) -> None:
        if len(state.pairs) and len(state.steps) < MAX_STEPS:
            steps, features = observer.moves(state)
            moves = agent.replay.offer(features, after)
            untried.update((m, (state, s)) for m, s in zip(moves, steps.tolist(), strict=True))

    offer(environment.start(), START)
    made = 0
    while untried:
        # Every untried move is valued anew in each round, so rounds grow with the tree.
        size = min(1 + made // 32, _LARGEST_ROUND, len(untried))
        for move in agent.choose(np.fromiter(untried, np.int64), size):
            state, reward = environment.move(*untried.pop(move))
            made += 1
            agent.replay.record(move, reward)
            if len(environment.unexplained) < len(goal) or environment.effort >= limit:
                return
            offer(state, move)
        agent.learn(1 + size // 8)
