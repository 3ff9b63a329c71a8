"""Semi-naive evaluation: each rule is joined only with the facts that it has not seen yet."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from mgsm.errors import ReasoningError
from mgsm.limits import Limits
from mgsm.namespaces import RDF
from mgsm.rules.bindings import Bindings
from mgsm.rules.horn import HornRule, Pattern, variables
from mgsm.rules.join import Goal, Join, estimate
from mgsm.rules.program import ANY_FACT, ANY_TYPE, CompiledRule, Program, overlap
from mgsm.store.dictionary import Dictionary
from mgsm.store.graph import Graph, class_sizes
from mgsm.store.runs import Run, TooManyMatchesError, distinct, pack
from mgsm.store.segment import class_signature

MOST = 1.0
"""From this share of new or gone facts on, summed over a rule's atoms, it is run anew."""
_ALWAYS_CHEAP = 100_000

Plan = tuple[list[Goal], int | None]
"""A join, with the goal to start from."""


@dataclass(frozen=True)
class Derived:
    """The new facts of one predicate from one firing of a rule."""

    step: int
    predicate: str
    run: Run


@dataclass(eq=False)
class Progress:
    """One rule's part in a run of the engine."""

    rule: CompiledRule
    from_scratch: bool
    sees_new: bool
    doubts: bool
    """Whether it could give facts that are gone. A fact is stored once, whatever gives it."""
    unseen: list[tuple[Derived, bool]] = field(default_factory=list)
    """What was derived since it last fired, and whether by itself."""
    edges: Graph | None = None
    """For transitivity, the facts that it did not derive: only these need to extend a path."""
    derived: list[Derived] = field(default_factory=list)
    facts: int = 0
    rounds: int = 0
    seconds: float = 0.0


class Engine:
    """Brings a graph to its fixpoint, in memory, once."""

    def __init__(self, program: Program, graph: Graph, step: int, limits: Limits) -> None:
        self.step = step
        self._rules = program.rules
        self._graph = graph
        self._new = self._gone = graph.over([])
        self._limits = limits
        self._join = Join(program.builtins, limits.matches)
        self._progress: list[Progress] = []
        self._readers: dict[str, list[int]] = defaultdict(list)
        for index, rule in enumerate(program.rules):
            for signature in rule.reads:
                self._readers[signature].append(index)

    def run(
        self, from_scratch: Collection[str], new: Graph | None = None, gone: Graph | None = None
    ) -> list[Progress]:
        """The graph must be closed under every rule but those ``from_scratch``, except that it
        holds the ``new`` facts and lacks those that are ``gone``.
        """
        self._new, self._gone = new or self._new, gone or self._gone
        added, lost = self._new.signatures(), self._gone.signatures()
        self._progress = [
            Progress(
                rule,
                from_scratch=rule.key in from_scratch,
                sees_new=overlap(rule.reads, added),
                doubts=overlap(rule.writes, lost),
                edges=edges_of(rule, self._graph),
            )
            for rule in self._rules
        ]
        due = {i for i, p in enumerate(self._progress) if p.from_scratch or p.sees_new or p.doubts}
        while due:
            due.remove(index := min(due))
            progress = self._progress[index]
            started = time.perf_counter()
            for derived in self._fire(progress):
                due.update(self._announce(derived, progress))
            progress.seconds += time.perf_counter() - started
        return self._progress

    def _fire(self, progress: Progress) -> list[Derived]:
        horn = progress.rule.horn
        try:
            found = self._rederived(progress)
            found += conclusions(horn, self._plans(progress), self._join, self._graph.dictionary)
        except TooManyMatchesError:
            raise self._explosion(progress) from None
        except ReasoningError as error:
            raise _stopped(progress, error.problem, error.remedy) from None
        self.step += 1
        new = ((p, self._graph.add(p, run)) for p, run in found)
        derived = [Derived(self.step, predicate, run) for predicate, run in new if len(run)]
        progress.derived += derived
        progress.facts += sum(len(d.run) for d in derived)
        progress.rounds += bool(derived)
        if progress.facts > self._limits.matches:
            raise self._explosion(progress)
        if horn.invents_values and progress.rounds > self._limits.rounds:
            problem = f"it still computes new values after {self._limits.rounds:,} rounds"
            remedy = "Bound the value, as with swrlb:lessThan, or raise MGSM_MAX_ROUNDS."
            raise _stopped(progress, problem, remedy)
        return derived

    def _rederived(self, progress: Progress) -> list[tuple[str, Run]]:
        """Those of the gone facts that a rule still gives, unless it is quicker to run it anew."""
        horn, doubts, progress.doubts = progress.rule.horn, progress.doubts, False
        sizes = [estimate(pattern, self._graph) for pattern in horn.patterns] if doubts else [0]
        if progress.from_scratch or not all(sizes):
            return []
        heads = {head: size for head in horn.matchable_head if (size := estimate(head, self._gone))}
        if sum(heads.values()) < MOST * max(sizes, default=0):
            whole = goals_of(horn, self._graph, progress.edges)
            plans: list[Plan] = [([(head, self._gone), *whole], 0) for head in heads]
            with suppress(TooManyMatchesError):
                return conclusions(horn, plans, thrifty(self._join, sizes), self._graph.dictionary)
        progress.from_scratch = True
        return []

    def _plans(self, progress: Progress) -> list[Plan]:
        """The joins that find all that a rule has not found yet."""
        horn = progress.rule.horn
        whole = goals_of(horn, self._graph, progress.edges)
        patterns = [(i, c) for i, c in enumerate(horn.body) if isinstance(c, Pattern)]
        from_scratch = progress.from_scratch
        deltas = self._take_deltas(progress)
        sizes = {}
        for index, pattern in patterns:
            sizes[index] = estimate(pattern, self._graph)
            if not sizes[index]:
                return []
        plans: list[Plan] = []
        share = 0.0
        for delta, is_own in deltas:
            for index, pattern in patterns[:1] if is_own else patterns:
                if size := estimate(pattern, delta):
                    share += size / sizes[index]
                    plans.append(([*whole[:index], (pattern, delta), *whole[index + 1 :]], index))
        # Where most facts are new, one join over all costs less than one for each pattern.
        return [(whole, None)] if from_scratch or share >= MOST else plans

    def _take_deltas(self, progress: Progress) -> list[tuple[Graph, bool]]:
        deltas = [(self._new, False)] if progress.sees_new else []
        for own in (False, True) if not progress.from_scratch else ():
            runs: dict[str, list[Run]] = defaultdict(list)
            for derived, is_own in progress.unseen:
                if is_own == own:
                    runs[derived.predicate].append(derived.run)
            if runs:
                deltas.append((delta := self._graph.over([]), own))
                for predicate, parts in runs.items():
                    delta.add(predicate, Run.union(parts))
        progress.from_scratch = progress.sees_new = False
        progress.unseen = []
        return deltas

    def _announce(self, derived: Derived, author: Progress) -> set[int]:
        """Tell the rules that can use new facts of them, and return those rules."""
        if derived.predicate == RDF.type:
            signatures = set(map(class_signature, class_sizes(derived.run, self._graph.dictionary)))
            general = [ANY_FACT, ANY_TYPE]
        else:
            signatures, general = {derived.predicate}, [ANY_FACT]
        readers = {
            i for signature in (*signatures, *general) for i in self._readers.get(signature, ())
        }
        for reader in (self._progress[index] for index in readers):
            is_own = reader is author and reader.edges is not None
            reader.unseen.append((derived, is_own))
            if reader.edges and not is_own:
                reader.edges.add(derived.predicate, derived.run)
        return readers

    def _explosion(self, progress: Progress) -> ReasoningError:
        remedy = "Link all its atoms by shared variables, narrow it, or raise MGSM_MAX_MATCHES."
        return _stopped(progress, f"it has over {self._limits.matches:,} matches", remedy)


def _stopped(progress: Progress, problem: str, remedy: str) -> ReasoningError:
    statement = progress.rule.statement
    return ReasoningError(
        f"{statement.title} was stopped: {problem}", remedy=remedy, **statement.place()
    )


def thrifty(join: Join, sizes: Iterable[float]) -> Join:
    """One that gives up where starting from a few facts costs more than starting anew would.

    From a piece to its lot and on to the lot's other pieces is the square of a rule's own join.
    """
    return replace(join, limit=min(join.limit, _ALWAYS_CHEAP + 2 * int(sum(sizes))))


def edges_of(rule: CompiledRule, graph: Graph) -> Graph | None:
    """See `Progress.edges`."""
    if not rule.horn.is_transitivity:
        return None
    return graph.over(s for s in graph.segments if s.summary.rules != (rule.key,))


def goals_of(horn: HornRule, graph: Graph, edges: Graph | None) -> list[Goal]:
    return [(c, edges if edges and c == horn.patterns[1] else graph) for c in horn.body]


def conclusions(
    horn: HornRule, plans: list[Plan], join: Join, dictionary: Dictionary
) -> list[tuple[str, Run]]:
    """By predicate, what a rule gives for the matches of some joins."""
    found: dict[str, list[Run]] = defaultdict(list)
    for goals, first in plans:
        bindings = join.solve(goals, Bindings(dictionary), variables(*horn.head), first)
        for predicate, run in _instances(horn, bindings):
            found[predicate].append(run)
    return [(predicate, Run.union(runs)) for predicate, runs in found.items()]


def _instances(horn: HornRule, bindings: Bindings) -> Iterator[tuple[str, Run]]:
    for pattern in horn.head if bindings.height else ():
        subjects = bindings.ids(pattern.subject)
        pairs = pack(subjects, bindings.ids(pattern.object))
        # RDF has no facts about literals, which a range or an inverse would give for messy data.
        unchecked = all(pattern.subject != premise.subject for premise in horn.patterns)
        valid = ~bindings.dictionary.is_literal(subjects) if unchecked else slice(None)
        if isinstance(pattern.predicate, str):
            yield pattern.predicate, Run(distinct(pairs[valid]))
            continue
        pairs, predicates = pairs[valid], bindings.ids(pattern.predicate)[valid]
        for number in distinct(predicates).tolist():
            if (predicate := bindings.dictionary.term(number)).startswith("<"):
                yield predicate, Run(distinct(pairs[predicates == number]))
