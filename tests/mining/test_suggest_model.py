import itertools
from collections import Counter

import numpy as np
import polars as pl
import pytest

from benchmarks.mining_links import mean_ranks
from mgsm import terms
from mgsm_mining.suggestions import counting
from mgsm_mining.suggestions.adjacency import Adjacency
from mgsm_mining.suggestions.model import learn
from mgsm_mining.suggestions.questions import open_questions, practice_questions
from mgsm_mining.traversal.graph import index


def adjacency_of(facts):
    return Adjacency(index(terms.frame(tuple(map(str, fact)) for fact in sorted(set(facts)))))


def random_adjacency(seed, nodes=12, edges=70):
    facts = np.random.default_rng(seed).integers([nodes, 2, nodes], size=(edges, 3))
    return adjacency_of(map(tuple, facts.tolist()))


def best_answers(adjacency, property, subjects):
    graph = adjacency.graph
    model = learn(adjacency, graph.step(property), seed=0)
    answers = pl.concat(pl.DataFrame(vars(a)) for a in model.answers(graph.nodes(subjects)))
    best = answers.sort("scores").group_by("anchors").last()
    return {graph.terms[a]: graph.terms[n] for a, n in best.select("anchors", "nodes").rows()}


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_those_of_walking_a_graph_without_the_hidden_links(seed):
    adjacency = random_adjacency(seed)
    edges = set(zip(adjacency.sources, adjacency.steps, adjacency.targets, strict=True))
    paths = [path for n in (1, 2, 3) for path in itertools.product(range(4), repeat=n)]
    questions = practice_questions(adjacency.links(0), np.arange(12), np.random.default_rng(seed))

    expected = Counter()
    for question, anchor in enumerate(questions.anchors):
        hidden, known = (links[[question]].indices for links in (questions.hidden, questions.known))
        left = edges - {edge for n in hidden for edge in [(anchor, 0, n), (n, 1, anchor)]}
        for number, path in enumerate(paths):
            ends = [anchor]
            for step in path:
                onward = [(s, t) for s, p, t in left if p == step and t not in (s, anchor)]
                ends = [t for end in ends for s, t in onward if s == end]
            expected.update((number, question, end) for end in ends if end not in known)

    evidence = counting.gather_evidence(adjacency, 0, paths, questions)
    logs = evidence.features[: len(paths)].tocoo()
    places = zip(logs.row, evidence.questions[logs.col], evidence.nodes[logs.col], strict=True)
    assert dict(zip(places, np.expm1(logs.data).round(), strict=True)) == expected


def test_practice_hides_each_link_once():
    links = random_adjacency(0).links(0)
    questions = practice_questions(links, np.arange(12), np.random.default_rng(0))
    hidden = np.zeros((12, 12))
    np.add.at(hidden, questions.anchors, questions.hidden.toarray())
    assert (hidden == links.toarray()).all()
    assert ((questions.known + questions.hidden) != links[questions.anchors]).nnz == 0


def test_a_path_through_a_hub_says_nothing(monkeypatch):
    monkeypatch.setattr(counting, "MAX_EDGES", 5)
    adjacency = adjacency_of([(n, "in", "hub" if n < 6 else "pair") for n in range(8)])
    questions = open_questions(adjacency.links(0), adjacency.graph.nodes(["0", "6"]))
    evidence = counting.gather_evidence(adjacency, 0, [(0, 1)], questions)
    assert adjacency.graph.terms.gather(evidence.nodes).to_list() == ["7"]


def test_it_learns_a_path_of_eight_steps():
    facts = [(f"{n}.{at}", f"p{at}", f"{n}.{at + 1}") for n in range(20) for at in range(8)]
    facts += [(f"{n}.0", "far", f"{n}.8") for n in range(1, 20)]
    assert best_answers(adjacency_of(facts), "far", ["0.0"]) == {"0.0": "0.8"}


def test_weak_rules_add_up_where_none_decides():
    draw = np.random.default_rng(0)
    facts = [(f"s{n}", "link", f"o{n}") for n in range(20, 100)]
    for n, hint in itertools.product(range(100), "abc"):
        facts += [(f"s{n}", hint, f"o{other}") for other in [n, *draw.integers(100, size=4)]]
    best = best_answers(adjacency_of(facts), "link", [f"s{n}" for n in range(20)])
    assert best == {f"s{n}": f"o{n}" for n in range(20)}


def test_the_benchmark_filters_true_links_and_ranks_ties_at_their_mean():
    true = terms.frame([("s", "p", "known"), ("s", "p", "tied"), ("s", "p", "missed")])
    scores = {"known": 0.9, "wrong": 0.8, "tied": 0.5, "also wrong": 0.5, "last": 0.1}
    links = pl.DataFrame({"subject": "s", "object": list(scores), "score": list(scores.values())})
    assert sorted(mean_ranks(true[1:], true, links, "subject", node_count=10)) == [2.5, 6]
