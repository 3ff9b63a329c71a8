import random
import statistics

import numpy as np
import pytest
import safetensors.numpy

import mgsm
import mgsm_mining
from mgsm import terms
from mgsm_mining.dqn import MODEL_FILE, MODEL_RUN
from mgsm_mining.dqn.agent import Agent
from mgsm_mining.dqn.environment import Environment
from mgsm_mining.dqn.exploration import explore
from mgsm_mining.dqn.features import Observer
from mgsm_mining.dqn.network import MEASURES, TOKENS, Features
from mgsm_mining.dqn.replay import START
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.traversal.graph import index


def maze(seed, size=300):
    """Five predicates, each of which pairs the nodes at random: ten ways on from every node."""
    chance = random.Random(seed)
    nodes = [f"<urn:maze{seed}:{number}>" for number in range(size)]
    return {
        f"<urn:{p}>": dict(zip(nodes, chance.sample(nodes, size), strict=True)) for p in "abcde"
    }


def examples(links, route, count=8):
    subjects = objects = list(links["<urn:a>"])[:count]
    for letter in route:
        objects = [links[f"<urn:{letter}>"][node] for node in objects]
    return subjects, objects


def facts(links):
    return [(s, p, o) for p, pairs in links.items() for s, o in pairs.items()]


def scorer_of(triples, subjects, objects):
    graph = index(terms.frame(triples), nodes=[*subjects, *objects])
    return Scorer(graph, graph.nodes(subjects), graph.nodes(objects))


def task(seed, route):
    links = maze(seed)
    return scorer_of(facts(links), *examples(links, route))


def steps(scorer, route):
    return tuple(scorer.graph.step(f"<urn:{letter}>") for letter in route)


def test_values_converge_on_the_discounted_reward_of_a_later_episode():
    """Only the target network can tell the first move that what follows it is worth having."""
    agent = Agent(0)
    first, second, dud = (
        Features(np.full((1, TOKENS), token), np.eye(MEASURES, dtype=np.float32)[[token]])
        for token in range(3)
    )
    (start,) = agent.replay.offer(first, START)
    agent.replay.offer(second, start)
    agent.replay.record(start, 0)
    for features, reward in (second, 0.9), (dud, 0):
        agent.replay.record(agent.replay.offer(features, START)[0], reward)
    agent.learn(300)
    values = [agent.values(move)[0] for move in (first, second, dud)]
    assert values == pytest.approx([0.8 * 0.9, 0.9, 0], abs=0.03)


def test_a_hidden_path_is_found_from_scratch():
    scorer = task(0, "cab")
    assert steps(scorer, "cab") in explore(Agent(0), scorer)


def test_a_seed_repeats():
    def run(seed):
        agent, scorer = Agent(seed), task(0, "ca")
        return explore(agent, scorer), scorer.evaluations, agent.model()

    assert run(1) == run(1) != run(2)


@pytest.fixture(scope="module")
def pretrained():
    model = None
    for seed, route in enumerate(["cab", "dab"]):
        explore(agent := Agent(seed, model), task(seed, route))
        model = agent.model()
    return model


@pytest.mark.parametrize("route", ["dab", "ab"], ids=["same task", "related task"])
def test_what_is_learned_carries_over_to_other_graphs(pretrained, route):
    def evaluations(seed, model):
        scorer = task(10 + seed, route)
        explore(Agent(seed, model), scorer, budget=300)
        return scorer.evaluations

    warm, cold = ([evaluations(seed, m) for seed in range(3)] for m in (pretrained, None))
    assert 3 * statistics.median(warm) < statistics.median(cold)


def test_features_do_not_depend_on_the_names_or_numbers_of_nodes_and_steps():
    links = maze(0)
    subjects, objects = examples(links, "ab")

    def observed(name, *extra):
        triples = [(name(s), p, name(o)) for s, p, o in facts(links)]
        scorer = scorer_of([*triples, *extra], [*map(name, subjects)], [*map(name, objects)])
        environment = Environment(scorer)
        state, _ = environment.move(environment.start(), *steps(scorer, "c"))
        return Observer(scorer.graph, scorer.examples).moves(state)[1]

    one = observed(str)
    other = observed(lambda node: node[::-1], ("<urn:x>", "<urn:0>", "<urn:y>"))
    assert all(map(np.array_equal, one, other))


def test_the_reward_is_the_quality_of_the_rule():
    subjects, objects = ([f"<urn:{kind}{n}>" for n in range(20)] for kind in "so")
    pairs = list(zip(subjects, objects, strict=True))
    triples = [
        *((s, "<urn:a>", o) for s, o in pairs),
        *((s, "<urn:b>", o) for s, o in pairs[:10]),
        *((s, "<urn:c>", o) for s, o in [*pairs, *((s, objects[0]) for s in subjects[12:])]),
        *((s, "<urn:d>", o) for s in subjects for o in objects),
    ]
    scorer = scorer_of(triples, subjects, objects)

    def reward(step):
        environment = Environment(scorer)
        return environment.move(environment.start(), step)[1]

    assert [*map(reward, steps(scorer, "abcd"))] == pytest.approx([1, 0.75, 0.8, 0])


def test_the_search_ends_within_its_budget_where_nothing_explains_the_examples():
    links = maze(0)
    scorer = scorer_of(facts(links), examples(links, "")[0], [f"<urn:o{n}>" for n in range(8)])
    assert explore(Agent(0), scorer, budget=200) == []
    assert 100 < scorer.evaluations <= 200


@pytest.mark.parametrize("triples", [[], [("<urn:x>", "<urn:a>", "<urn:y>")]])
def test_subjects_without_edges_give_no_path(triples):
    assert explore(Agent(0), scorer_of(triples, ["<urn:s>"], ["<urn:o>"])) == []


@pytest.fixture
def mine(kb, write):
    links = maze(0)
    kb.add(write("maze.nt", "".join(f"{s} {p} {o} .\n" for s, p, o in facts(links))))
    rows = (f"{s},{o}\n" for s, o in zip(*examples(links, "cab"), strict=True))
    file = write("examples.csv", "subject,object\n" + "".join(rows))
    return lambda: mgsm_mining.mine(kb, "urn:goal", file, method="dqn")


def test_the_model_is_kept_in_the_knowledge_base_and_used_again(kb, mine):
    first = mine()
    assert kb.match(predicate="<urn:goal>").height == 300
    assert safetensors.numpy.load(kb.run_file(MODEL_RUN, MODEL_FILE))
    assert 5 * mine().evaluations < first.evaluations
    kb.remove(f"run:{MODEL_RUN}")
    assert mine().evaluations == first.evaluations


@pytest.mark.parametrize("model", [b"damaged", safetensors.numpy.save({"other": np.zeros(1)})])
def test_a_model_that_cannot_be_read_is_refused_with_the_remedy(kb, mine, model):
    kb.record(mgsm.Run(MODEL_RUN, "mining", files={MODEL_FILE: model}))
    with pytest.raises(mgsm.InputError, match="mgsm remove run:mining-dqn"):
        mine()
