"""Why a fact holds. A proof is rebuilt from the rule and the step stored with each fact."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
import numpy.typing as npt

from mgsm.errors import InputError, ReasoningError
from mgsm.limits import Limits
from mgsm.namespaces import MGSM, OWL, PROV, RDF, RDFS
from mgsm.naming import Names
from mgsm.rules.bindings import Bindings
from mgsm.rules.horn import TEST, HornRule, Pattern, variables
from mgsm.rules.join import Join
from mgsm.rules.program import Program
from mgsm.rules.proofs import Proof, Step
from mgsm.rules.statements import Statement
from mgsm.rules.swrl import Argument, Call, Variable
from mgsm.rules.swrl_text import atom_text
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.manifest import Origin, Source
from mgsm.store.runs import NO_IDS, NO_ROWS, Rows, pack
from mgsm.store.segment import Segment, namespaces_of
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple
from mgsm.wording import some

Steps = npt.NDArray[np.int64]

_NEVER = np.iinfo(np.int64).max


class Prover:
    def __init__(self, snapshot: Snapshot, program: Program, names: Names, limits: Limits) -> None:
        self._snapshot = snapshot
        self._graph = snapshot.graph
        self._dictionary = snapshot.dictionary
        self._program = program
        self._names = names
        self._join = Join(program.builtins, limits.matches)

    def holds(self, fact: Triple) -> bool:
        subject, predicate, object = fact
        ends = self._dictionary.ids(subject), self._dictionary.ids(object)
        return bool(self._graph.relation(predicate).holds(*ends)[0])

    def prove(self, fact: Triple) -> Proof:
        if not self.holds(fact):
            raise InputError(
                f"{self._names.fact(fact)} is not in the knowledge base",
                remedy="`mgsm why-not` shows how far each rule got.",
            )
        steps: dict[Triple, Step] = {}
        stack = [fact]
        while stack:
            if (current := stack.pop()) not in steps:
                steps[current] = self._step(current)
                stack += reversed(steps[current].premises)
        sources = self._snapshot.manifest.sources
        cited = (
            sources[name] for step in steps.values() for name in step.sources if name in sources
        )
        runs = {s.name: account for s in cited if (account := _account(s, sources))}
        return Proof(steps, self._names, runs)

    def _origins(self, subject: str) -> tuple[str, ...]:
        _, ids = self._graph.stored(PROV.wasDerivedFrom).objects_of(self._dictionary.ids(subject))
        nodes = self._dictionary.decode(ids).sort()
        return tuple(self._names(node) for node in nodes if self._names.source_of(node))

    def _step(self, fact: Triple) -> Step:
        subject, predicate, object = fact
        sources = self._snapshot.sources_stating(fact)
        if stated := tuple(s.name for s in sources if s.origin is not Origin.REASONER):
            is_computed = any(source.origin is Origin.RUN for source in sources)
            origins = self._origins(subject) if is_computed else ()
            return Step(fact, "stated", sources=stated, origins=origins)
        subjects, objects = self._dictionary.ids(subject), self._dictionary.ids(object)
        _, classes, ages = self._supports(predicate, subjects, objects)
        step, key = self._derivation(predicate, subjects, objects)
        # The earliest support is the one that is sure not to rest on the fact itself.
        if len(ages) and ages.min() < (step if key else 0 if sources else _NEVER):
            return self._through_view(fact, self._dictionary.term(int(classes[ages.argmin()])))
        if key:
            return self._through_rule(fact, key, step)
        return Step(fact, "pellet", sources=tuple(source.name for source in sources))

    def _through_view(self, fact: Triple, class_: str) -> Step:
        subject, predicate, object = fact
        premises = ((subject, RDF.type, class_),)
        if predicate == MGSM.instanceOf:
            return Step(fact, "instance", premises=premises)
        chain = self._snapshot.hierarchy.path(class_, object)
        links = (
            (a, p, b)
            for low, high in pairwise(chain)
            for a, p, b in (
                (low, RDFS.subClassOf, high),
                (low, OWL.equivalentClass, high),
                (high, OWL.equivalentClass, low),
            )
        )
        sources = dict.fromkeys(
            s.name for link in links for s in self._snapshot.sources_stating(link)
        )
        return Step(fact, "subclass", " ⊑ ".join(map(self._names, chain)), tuple(sources), premises)

    def _through_rule(self, fact: Triple, key: str, step: int) -> Step:
        if key not in self._program.by_key:
            raise ReasoningError(
                "the stored inferences are of another version's rules", remedy="Run `mgsm reason`."
            )
        rule = self._program.by_key[key]
        horn = rule.horn
        for start in head_bindings(horn, fact, self._dictionary):
            goals = [(condition, self._graph) for condition in horn.body]
            found = self._join.solve(goals, start, variables(*horn.body))
            if not found.height:
                continue
            if found.height == 1 == len(horn.head):  # The only match is the one that fired.
                return self._instance(fact, horn, rule.statement, found, 0)
            ages = np.zeros(found.height, np.int64)
            for pattern in horn.patterns:
                ages = np.maximum(ages, self._ages(pattern, found))
            if ages.min() < step:
                return self._instance(fact, horn, rule.statement, found, int(ages.argmin()))
        raise ReasoningError(
            f"{rule.statement.title} no longer gives {self._names.fact(fact)}",
            remedy="Run `mgsm reason`.",
        )

    def _instance(
        self, fact: Triple, horn: HornRule, statement: Statement, found: Bindings, row: int
    ) -> Step:
        one = found if found.height == 1 else found.extend(np.array([row]), found.variables)
        values: dict[Argument, str] = {
            v: self._dictionary.term(int(one.ids(v)[0])) for v in one.variables
        }

        def value(argument: Argument) -> str:
            return values.get(argument, str(argument))

        premises = tuple(
            (value(p.subject), value(p.predicate), value(p.object)) for p in horn.patterns
        )
        calls = (c for c in horn.body if isinstance(c, Call) and c.builtin not in TEST)
        tests = tuple(atom_text(call, lambda a: self._names(value(a))) for call in calls)
        place = statement.location if statement.source else None
        by = "rule" if statement.rule else "axiom"
        return Step(
            fact,
            by,
            statement.name or statement.text,
            (place,) if place else (),
            premises,
            tests,
            statement.confidence,
        )

    def _ages(self, pattern: Pattern, found: Bindings) -> Steps:
        """For each row, the step at which a premise first held."""
        subjects, predicates, objects = map(found.ids, pattern.arguments)
        ages = np.empty(found.height, np.int64)
        for number in set(predicates.tolist()):
            predicate, rows = self._dictionary.term(number), np.flatnonzero(predicates == number)
            ages[rows] = self._stored_ages(predicate, subjects[rows], objects[rows])
            supported, _, supports = self._supports(predicate, subjects[rows], objects[rows])
            np.minimum.at(ages, rows[supported], supports)
        return ages

    def _supports(self, predicate: str, subjects: Ids, objects: Ids) -> tuple[Rows, Ids, Steps]:
        """The stored types that put some facts into a view: each one's fact, class and step."""
        if predicate not in (RDF.type, MGSM.instanceOf):
            return NO_ROWS, NO_IDS, np.zeros(0, np.int64)
        hierarchy = self._snapshot.hierarchy
        rows, classes = self._graph.stored(RDF.type).objects_of(subjects)
        if predicate == RDF.type:
            fits = (classes != objects[rows]) & hierarchy.ancestors.contains(
                pack(classes, objects[rows])
            )
        else:
            fits = (classes == objects[rows]) & np.isin(classes, hierarchy.abstract_elements)
        rows, classes = rows[fits], classes[fits]
        return rows, classes, self._stored_ages(RDF.type, subjects[rows], classes)

    def _stored_ages(self, predicate: str, subjects: Ids, objects: Ids) -> Steps:
        """The step of each fact that a rule derived, 0 for a source's, else `_NEVER`."""
        ages = np.where(self._graph.stored(predicate).holds(subjects, objects), 0, _NEVER)
        for segment in self._inferences(predicate, subjects):
            rows, steps, _ = segment.derivations(predicate, pack(subjects, objects))
            ages[rows] = steps
        return ages

    def _derivation(self, predicate: str, subject: Ids, object: Ids) -> tuple[int, str]:
        for segment in self._inferences(predicate, subject):
            rows, steps, rules = segment.derivations(predicate, pack(subject, object))
            if len(rows):
                return int(steps[0]), segment.summary.rules[rules[0]]
        return 0, ""

    def _inferences(self, predicate: str, subjects: Ids) -> list[Segment]:
        holders = [s for s in self._snapshot.inferences if predicate in s.summary.predicates]
        if len(holders) <= 4:
            return holders
        namespaces = namespaces_of(self._dictionary.decode(subjects))
        return [segment for segment in holders if segment.summary.may_hold(namespaces, "subject")]


def _account(result: Source, sources: Mapping[str, Source]) -> str:
    """A run's parameters, and the files behind it through any other runs and ledgers."""
    if result.origin not in (Origin.RUN, Origin.LEDGER):
        return ""
    behind = list(result.inputs)
    for name in behind:
        behind += (n for n in sources[name].inputs if n not in behind) if name in sources else ()
    files = [Path(name).name for name in behind if Path(name).is_absolute()]
    parameters = ", ".join(f"{key}={value}" for key, value in result.options.items() if value)
    return "; ".join(filter(None, [parameters, f"from {some(files)}" if files else ""]))


def head_bindings(horn: HornRule, fact: Triple, dictionary: Dictionary) -> Iterator[Bindings]:
    """The values that a rule's variables must have for it to give a fact, for each way it can."""
    for pattern in horn.head:
        values: dict[Argument, str] = {}
        pairs = zip(pattern.arguments, fact, strict=True)
        if all(
            term == (a if isinstance(a, str) else values.setdefault(a, term)) for a, term in pairs
        ):
            yield Bindings(
                dictionary,
                1,
                {v: dictionary.ids(t) for v, t in values.items() if isinstance(v, Variable)},
            )
