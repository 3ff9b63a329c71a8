import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch

from mgsm_mining.paper import agent, rbm
from mgsm_mining.paper.descent import Descent, ErrorDriven, Irbm
from mgsm_mining.paper.process import between
from mgsm_mining.paper.schedules import SCHEDULES, Constant, Rising, Step

QUICK = agent.Settings(Rising(span=300), episodes=200)


def process_on(links, start, target, max_length=8):
    tails, heads = np.array([*links, *(link[::-1] for link in links)]).T
    return between(tails, heads, np.ones(len(tails), bool), start, target, max_length)


def nodes_along(process, actions):
    return process.nodes[process.outcomes[list(actions)]].tolist()


@pytest.fixture
def maze():
    """From 0 to 3 in three steps, or in four or five."""
    ways = [(0, 1, 2, 3), (0, 4, 5, 6, 3), (0, 7, 8, 9, 10, 3), (4, 1), (5, 2), (8, 5)]
    return process_on([link for way in ways for link in pairwise(way)], 0, 3)


def test_the_process_leaves_out_dead_ends_and_long_detours():
    long_way = [(0, 5), (5, 6), (6, 7), (7, 8), (8, 2)]
    process = process_on([(0, 1), (1, 2), (1, 3), (0, 4), (4, 1), (1, 1), *long_way], 0, 2)
    assert process.nodes.tolist() == [0, 1, 2, 4]
    assert sorted(nodes_along(process, process.actions(1))) == [0, 2, 4]
    assert process.distance == 2


def test_there_is_no_process_between_nodes_too_far_apart():
    chain = [(0, 1), (1, 2), (2, 3)]
    assert process_on(chain, 0, 3, max_length=3).distance == 3
    assert process_on(chain, 0, 3, max_length=2) is None


def test_a_walk_loses_its_loops(maze):
    state, walk = maze.start, []
    for node in 4, 5, 8, 7, 0, 1, 4, 1, 2, 3:
        walk += [a for a in maze.actions(state) if nodes_along(maze, [a]) == [node]]
        state = maze.outcomes[walk[-1]]
    assert nodes_along(maze, maze.without_loops(walk)) == [1, 2, 3]


def test_the_schedules_give_the_chance_of_a_random_action():
    assert Constant(0.2)(900, 900) == 0.2
    assert [Step(0.9, 10)(episode, 0) for episode in (9, 10)] == pytest.approx([0.9, 0.1])
    linear, quadratic = ([Rising(p, span=100)(0, x) for x in (0, 50, 500)] for p in (1, 2))
    assert linear == pytest.approx([1, 0.5, 0.02])
    assert quadratic == pytest.approx([1, 0.75, 0.02])


def test_the_reward_is_half_global_and_half_path():
    assert [QUICK.reward(True, 4), QUICK.reward(False, 10)] == pytest.approx([0.625, -0.45])


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_the_agent_learns_the_shortest_path(maze, schedule):
    episodes = agent.train(maze, agent.Settings(SCHEDULES[schedule], episodes=500))
    assert episodes[0].learned_path != episodes[-1].learned_path
    assert nodes_along(maze, episodes[-1].learned_path) == [1, 2, 3]
    assert nodes_along(maze, agent.best_paths(episodes)[0]) == [1, 2, 3]


def test_a_seed_repeats_and_another_differs(maze):
    first, again, other = (agent.train(maze, replace(QUICK, episodes=30), s) for s in (1, 1, 2))
    assert first == again != other


def rates(optimiser, errors, gradient):
    descent = optimiser([torch.zeros(1)], 1.0)
    for error in errors:
        descent.step([torch.tensor([gradient])])
        descent.end_round(error)
        yield descent.rate


def test_rates_grow_while_the_error_falls_and_shrink_when_it_rises():
    assert list(rates(Descent, [2, 1, 3], 2.0)) == [1, 1, 1]
    assert list(rates(ErrorDriven, [2, 3], 2.0)) == pytest.approx([1.05, 1.05 * 0.7])
    steepness = 0.9 * 4 + 4
    factors = [
        1 + 0.05 / math.sqrt(1 + 4),
        1 + 0.05 / math.sqrt(1 + 0.001 + steepness),
        1 - 0.04 / math.sqrt(1 + steepness),
    ]
    assert list(rates(Irbm, [2, 1, 3], 2.0)) == pytest.approx(np.cumprod(factors))


def test_weights_decay_and_less_so_as_training_goes_on():
    weight = torch.ones(1, dtype=torch.float64)
    descent = Irbm([weight], 0.5)
    first_decay = descent.decay
    descent.step([torch.zeros(1)])
    descent.end_round(1.0)
    assert 1 - weight.item() == pytest.approx(0.5 * first_decay)
    assert 0 < descent.decay < first_decay < 1


def test_the_rbm_learns_to_reconstruct_and_a_seed_repeats():
    stripes = torch.eye(4).repeat_interleave(3, dim=1).repeat(16, 1)
    errors, again = (rbm.reconstruction_errors(stripes, Irbm, 0.5) for _ in range(2))
    assert errors == again
    assert errors[-1] < errors[0] / 10
