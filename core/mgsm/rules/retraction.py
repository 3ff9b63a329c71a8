"""Which inferences may have rested on facts that are gone: the first half of delete-and-rederive.

They are all dropped, and the engine then derives again those that still follow.
"""

from collections import defaultdict
from dataclasses import dataclass, field

import polars as pl

from mgsm.limits import Limits
from mgsm.namespaces import SWRLB
from mgsm.rules import engine
from mgsm.rules.engine import Plan, conclusions, edges_of, goals_of, thrifty
from mgsm.rules.horn import TEST
from mgsm.rules.join import Join, estimate
from mgsm.rules.program import CompiledRule, Program, overlap
from mgsm.rules.swrl import Call
from mgsm.store.graph import Graph
from mgsm.store.runs import Run, TooManyMatchesError
from mgsm.store.segment import Segment
from mgsm.store.snapshot import Snapshot


@dataclass
class Facts:
    """Whole segments, which need not be opened to be counted, and single facts."""

    segments: list[Segment] = field(default_factory=list)
    runs: list[tuple[str, Run]] = field(default_factory=list)

    def like(self, other: Graph) -> Graph:
        """As a graph with the same views as another."""
        graph, by_predicate = other.over(self.segments), defaultdict(list)
        for predicate, run in self.runs:
            by_predicate[predicate].append(run)
        for predicate, runs in by_predicate.items():
            graph.add(predicate, Run.union(runs))
        return graph


@dataclass(frozen=True)
class Fallout:
    void: set[str]
    """The keys of the rules whose facts are all dropped."""
    doomed: Graph
    """The facts of other rules that are dropped."""
    gone: Facts
    """Both kinds, and the stated facts that were lost."""


def fallout(before: Snapshot, program: Program, lost: Facts, limits: Limits) -> Fallout:
    """Follows lost facts, and those of rules that have gone, through the graph as it was."""
    rules = [rule for rule in program.rules if rule.key in before.manifest.rules]
    follower = _Follower(before, Join(program.builtins, limits.matches))
    void = before.manifest.rules.keys() - program.by_key.keys()
    wave, gone = _derived_by(void, before), Facts()
    wave.segments += lost.segments
    wave.runs += lost.runs
    while wave.segments or wave.runs:
        gone.segments += wave.segments
        gone.runs += wave.runs
        newly_gone, runs, given_up = wave.like(before.graph), [], set()
        signatures = newly_gone.signatures()
        for rule in (r for r in rules if r.key not in void and overlap(r.reads, signatures)):
            if (found := follower.follow(rule, newly_gone)) is None:
                given_up.add(rule.key)
            else:
                runs += found
        void |= given_up
        wave = _derived_by(given_up, before)
        wave.runs += runs
    return Fallout(void, follower.doomed, gone)


class _Follower:
    def __init__(self, before: Snapshot, join: Join) -> None:
        self._graph = before.graph
        self._inferred = before.graph_of(before.inferences)
        self._join = join
        self._edges: dict[str, Graph | None] = {}
        self.doomed = before.graph_of([])

    def follow(self, rule: CompiledRule, gone: Graph) -> list[tuple[str, Run]] | None:
        """More inferences that a rule gives from gone facts. None means: drop all that it gave."""
        horn, graph = rule.horn, self._graph
        sizes = {pattern: estimate(pattern, graph) for pattern in horn.patterns}
        if not all(sizes.values()):
            return []
        shares = {pattern: estimate(pattern, gone) / size for pattern, size in sizes.items()}
        if sum(shares.values()) >= engine.MOST or _calls_a_plugin(rule):
            return None
        if rule.key not in self._edges:
            self._edges[rule.key] = edges_of(rule, graph)
        whole = goals_of(horn, graph, self._edges[rule.key])
        plans: list[Plan] = [
            ([(pattern, gone), *whole], 0) for pattern, share in shares.items() if share
        ]
        try:
            found = conclusions(horn, plans, thrifty(self._join, sizes.values()), graph.dictionary)
        except TooManyMatchesError:
            return None
        stored = ((p, run.without(self._inferred.stored(p).new(run))) for p, run in found)
        return [(p, new) for p, run in stored if len(new := self.doomed.add(p, run))]


def _calls_a_plugin(rule: CompiledRule) -> bool:
    """Its built-in may have changed, and then would not lead to what it gave before."""
    calls = (condition for condition in rule.horn.body if isinstance(condition, Call))
    return any(call.builtin not in SWRLB and call.builtin not in TEST for call in calls)


def _derived_by(keys: set[str], before: Snapshot) -> Facts:
    facts = Facts()
    for segment in before.inferences if keys else ():
        numbers = [number for number, key in enumerate(segment.summary.rules) if key in keys]
        if len(numbers) == len(segment.summary.rules):
            facts.segments.append(segment)
            continue
        for predicate in segment.summary.predicates if numbers else ():
            rows = segment.rows(predicate).filter(pl.col("rule").is_in(numbers))
            run = Run.of(segment.ids(rows["subject"]), segment.ids(rows["object"]))
            facts.runs.append((predicate, run))
    return facts
