"""``mine_path``: from two nodes to a rule in the knowledge base."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import mgsm
from mgsm.namespaces import RDF
from mgsm.wording import counted
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.landing import MinedRule, all_rules, as_run
from mgsm_mining.loading import load_graph, prefixes_of
from mgsm_mining.mining import Mined, dependents, own_facts, with_verdicts
from mgsm_mining.namespaces import MINING
from mgsm_mining.paper.agent import Settings
from mgsm_mining.paper.routes import (
    Route,
    choose,
    confidence_of,
    count_links,
    find_routes,
    process_of,
)
from mgsm_mining.paper.schedules import SCHEDULES
from mgsm_mining.reading.examples import Examples, find_node, parse_property, read_examples
from mgsm_mining.settings import DEFAULT_THRESHOLD
from mgsm_mining.spelling import some_examples
from mgsm_mining.swrl import local_name, rule_text
from mgsm_mining.traversal.graph import Graph
from mgsm_mining.traversal.paths import MAX_STEPS, Path


def mine_path(
    kb: mgsm.KnowledgeBase,
    start: str,
    target: str,
    property: str | None = None,
    examples: str | os.PathLike[str] | None = None,
    *,
    using: str | Sequence[str] = (),
    schedule: str = "linear",
    episodes: int = Settings.episodes,
    threshold: float = DEFAULT_THRESHOLD,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Mined:
    """Let the paper's DQN find a path between two nodes, and add it to a property's rules.

    ``target`` may be a value. ``property`` defaults to a name made of the two nodes' types. One
    pair is no evidence of precision, so the rule is a proposal unless ``examples``, or else the
    property's facts, give it a confidence of ``threshold`` or more.
    """
    mgsm.require_one_of(SCHEDULES, schedule, "schedule")
    if not 0 <= threshold <= 1 or not 0 <= seed < 2**63 or episodes < 1:
        raise mgsm.InputError(
            "the threshold must be from 0 to 1, the seed not negative, and the episodes 1 or more"
        )
    using = prefixes_of(using)
    ends = _ends(kb, start, target)
    term = parse_property(kb, property) if property else _default_property(kb, *ends)
    earlier = all_rules(kb)
    given = read_examples(kb, examples, columns, sheet) if examples else _facts(kb, term, earlier)
    pairs = [given.pairs["subject"], given.pairs["object"]] if given else []
    graph = load_graph(kb, using, without=dependents(kb, term, earlier), nodes=chain(ends, *pairs))
    scorer = Scorer(graph, *map(graph.nodes, pairs)) if given else None

    if (process := process_of(graph, *graph.nodes(ends))) is None:
        return Mined([], notes=[f"no path of up to {MAX_STEPS} steps joins {start} to {target}"])
    settings = Settings(SCHEDULES[schedule], episodes=episodes)
    if not (routes := find_routes(graph, process, settings, seed)):
        return Mined([], notes=[f"the agent found no path to {target}; give it more --episodes"])
    route = choose(graph, routes, scorer, threshold)

    names = kb.names()
    rule = _proposal(graph, route, term, names)
    if scorer:
        rule = _scored(rule, route.path, scorer, threshold)
    if rule.confidence is None and (known := [r for r in earlier if r.text == rule.text]):
        return Mined(known, notes=list(_notes(graph, route, routes[0], known[0], names)))
    [rule] = with_verdicts([rule], earlier)
    parameters = {
        "method": "paper",
        "from": ends[0],
        "to": ends[1],
        "using": " ".join(using),
        "schedule": schedule,
        "episodes": episodes,
        "threshold": threshold,
        "seed": seed,
    }
    run = as_run(
        f"mine:{term[1:-1]}:{rule.name.rpartition('_')[2]}",
        [rule],
        parameters,
        [os.fspath(examples)] if examples else [],
    )
    notes = [*(given.notes if given else []), *_notes(graph, route, routes[0], rule, names)]
    return Mined([rule], kb.record(run), notes, scorer.evaluations if scorer else 0)


def _ends(kb: mgsm.KnowledgeBase, start: str, target: str) -> tuple[str, str]:
    ends = find_node(kb, start), find_node(kb, target)
    if ends[0].startswith('"'):
        raise mgsm.InputError(f"{start} is a value", remedy="A path can only end on a value.")
    if ends[0] == ends[1]:
        raise mgsm.InputError(f"the path would end where it starts, at {start}")
    return ends


def _default_property(kb: mgsm.KnowledgeBase, start: str, target: str) -> str:
    def noun(node: str) -> str:
        if node.startswith('"'):
            return "value"
        return min(map(local_name, kb.match(node, RDF.type, stated=True)["object"]), default="node")

    return f"<{MINING}{noun(start)}_to_{noun(target)}>"


def _facts(kb: mgsm.KnowledgeBase, property: str, earlier: Sequence[MinedRule]) -> Examples | None:
    try:
        return own_facts(kb, property, earlier)
    except mgsm.InputError:
        return None


def _proposal(graph: Graph, route: Route, property: str, name: Callable[[str], str]) -> MinedRule:
    text = rule_text(graph, route.path, property, name)
    # Named by its text, a rule takes its own place when it is found again, and no other's.
    digest = hashlib.sha256(text.encode()).hexdigest()[:6]
    return MinedRule(
        f"{local_name(property)}_{digest}",
        text,
        property,
        support=1,
        confidence=None,
        active=False,
        examples=[(graph.terms[route.nodes[0]], graph.terms[route.nodes[-1]])],
        steps=[graph.predicate(step)[0] for step in route.path.steps],
    )


def _scored(rule: MinedRule, path: Path, scorer: Scorer, threshold: float) -> MinedRule:
    if (confidence := confidence_of(path, scorer)) is None:
        return rule
    rule = replace(rule, confidence=confidence, active=confidence >= threshold)
    if (answers := scorer.answers(path)) is None:
        return rule
    right = scorer.right(answers)
    examples = some_examples(scorer.graph, right)
    return replace(rule, support=len(right), answers=len(answers), examples=examples)


def _notes(
    graph: Graph, route: Route, shortest: Route, rule: MinedRule, name: Callable[[str], str]
) -> Iterator[str]:
    length = len(route.path.steps)
    first, *others = (name(graph.terms[node]) for node in route.nodes)
    arrows = ("←" if graph.predicate(step)[1] else "→" for step in route.path.steps)
    walk = " ".join([first, *map("{} {}".format, arrows, others)])
    yield f"the path, with reward {Settings().reward(True, length):.3f}: {walk}"
    if length > len(shortest.path.steps):
        yield "a shorter path had a higher reward, but too little confidence"
    links = count_links(graph, route.path)
    amount = "millions of pairs" if links is None else counted(links, "pair")
    yield f"the rule {'links' if rule.active else 'would link'} {amount}"
    if rule.confidence is None:
        yield "no facts or examples bear on it, and one pair is no evidence of precision"
