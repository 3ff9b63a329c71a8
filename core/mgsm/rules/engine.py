"""Semi-naive evaluation: each rule is joined only with the facts that it has not seen yet."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from mgsm.errors import ReasoningError
from mgsm.limits import Limits
from mgsm.namespaces import RDF
from mgsm.rules.bindings import Bindings
from mgsm.rules.horn import HornRule, Pattern, variables
from mgsm.rules.join import Goal, Join, estimate
from mgsm.rules.program import ANY_FACT, ANY_TYPE, CompiledRule, Program, overlap
from mgsm.store.graph import Graph, class_sizes
from mgsm.store.runs import Run, TooManyMatchesError, distinct, pack
from mgsm.store.segment import Segment, class_signature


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
    sees_new_segments: bool
    unseen: list[tuple[Derived, bool]] = field(default_factory=list)
    """What was derived since it last fired, and whether by itself."""
    edges: Graph | None = None
    """For transitivity, the facts that it did not derive: only these need to extend a path."""
    derived: list[Derived] = field(default_factory=list)
    signatures: set[str] = field(default_factory=set)
    facts: int = 0
    rounds: int = 0
    seconds: float = 0.0


class Engine:
    """Brings a graph to its fixpoint, in memory.

    The graph must be closed under every rule except for the facts of ``new_segments`` and the
    rules in ``from_scratch``.
    """

    def __init__(
        self,
        program: Program,
        graph: Graph,
        new_segments: list[Segment],
        from_scratch: Collection[str],
        step: int,
        limits: Limits,
    ) -> None:
        self.step = step
        self._graph = graph
        self._new = graph.over(new_segments)
        self._limits = limits
        self._join = Join(program.builtins, limits.matches)
        added = {s for segment in new_segments for s in segment.summary.signatures}
        self._progress = [
            Progress(rule, rule.key in from_scratch, overlap(rule.reads, added))
            for rule in program.rules
        ]
        self._readers: dict[str, list[int]] = defaultdict(list)
        for index, progress in enumerate(self._progress):
            for signature in progress.rule.reads:
                self._readers[signature].append(index)
            if progress.rule.horn.is_transitivity:
                own = (progress.rule.key,)
                progress.edges = graph.over(s for s in graph.segments if s.summary.rules != own)

    def run(self) -> list[Progress]:
        due = {i for i, p in enumerate(self._progress) if p.from_scratch or p.sees_new_segments}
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
        found: dict[str, list[Run]] = defaultdict(list)
        try:
            for goals, first in self._plans(progress):
                start = Bindings(self._graph.dictionary)
                bindings = self._join.solve(goals, start, variables(*horn.head), first)
                for predicate, run in _conclusions(horn, bindings):
                    found[predicate].append(run)
        except TooManyMatchesError:
            raise self._explosion(progress) from None
        except ReasoningError as error:
            raise _stopped(progress, error.problem, error.remedy) from None
        self.step += 1
        new = ((p, self._graph.add(p, Run.union(runs))) for p, runs in found.items())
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

    def _plans(self, progress: Progress) -> list[tuple[list[Goal], int | None]]:
        """The joins that find all a rule has not found yet, each with the goal to start from."""
        horn = progress.rule.horn
        whole: list[Goal] = [(condition, self._graph) for condition in horn.body]
        patterns = [(i, c) for i, c in enumerate(horn.body) if isinstance(c, Pattern)]
        if progress.edges:
            whole[patterns[1][0]] = patterns[1][1], progress.edges
        from_scratch = progress.from_scratch
        deltas = self._take_deltas(progress)
        sizes = {}
        for index, pattern in patterns:
            sizes[index] = estimate(pattern, self._graph)
            if not sizes[index]:
                return []
        plans: list[tuple[list[Goal], int | None]] = []
        share = 0.0
        for delta, is_own in deltas:
            for index, pattern in patterns[:1] if is_own else patterns:
                if size := estimate(pattern, delta):
                    share += size / sizes[index]
                    plans.append(([*whole[:index], (pattern, delta), *whole[index + 1 :]], index))
        # Where most facts are new, one join over all costs less than one for each pattern.
        return [(whole, None)] if from_scratch or share >= 1 else plans

    def _take_deltas(self, progress: Progress) -> list[tuple[Graph, bool]]:
        deltas = [(self._new, False)] if progress.sees_new_segments else []
        for own in (False, True) if not progress.from_scratch else ():
            runs: dict[str, list[Run]] = defaultdict(list)
            for derived, is_own in progress.unseen:
                if is_own == own:
                    runs[derived.predicate].append(derived.run)
            if runs:
                deltas.append((delta := self._graph.over([]), own))
                for predicate, parts in runs.items():
                    delta.add(predicate, Run.union(parts))
        progress.from_scratch = progress.sees_new_segments = False
        progress.unseen = []
        return deltas

    def _announce(self, derived: Derived, author: Progress) -> set[int]:
        """Tell the rules that can use new facts of them, and return those rules."""
        if derived.predicate == RDF.type:
            signatures = set(map(class_signature, class_sizes(derived.run, self._graph.dictionary)))
            general = [ANY_FACT, ANY_TYPE]
        else:
            signatures, general = {derived.predicate}, [ANY_FACT]
        author.signatures |= signatures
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


def _conclusions(horn: HornRule, bindings: Bindings) -> Iterator[tuple[str, Run]]:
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
