"""``mine``: from a property's examples to its rules in the knowledge base."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module

import numpy as np

import mgsm
from mgsm.namespaces import OWL, RDFS
from mgsm.wording import counted
from mgsm_mining.induction import automata, covering
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.landing import MinedRule, all_rules, as_run
from mgsm_mining.loading import load_graph, prefixes_of, surplus
from mgsm_mining.methods import Method
from mgsm_mining.reading.examples import Examples, facts_as_examples, parse_property, read_examples
from mgsm_mining.settings import DEFAULT_METHOD, DEFAULT_THRESHOLD, METHODS
from mgsm_mining.spelling import spelled
from mgsm_mining.traversal.paths import pack, unpack

NO_RULE = "no rule explains the examples, so nothing was added"

_MOST_SUBJECTS = 200
"""Rules are learned from a sample of so many subjects, and then scored on all."""


@dataclass(frozen=True)
class Mined:
    rules: list[MinedRule]
    """Empty if no rule explains the examples. The knowledge base is then as it was."""
    report: mgsm.Report | None = None
    notes: list[str] = field(default_factory=list)
    evaluations: int = 0
    """How many sequences of steps the method followed."""


def mine(
    kb: mgsm.KnowledgeBase,
    property: str,
    examples: str | os.PathLike[str] | None = None,
    *,
    using: str | Sequence[str] = (),
    method: str = DEFAULT_METHOD,
    threshold: float = DEFAULT_THRESHOLD,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Mined:
    """Find rules for a property, and put them in place of those mined for it before.

    ``examples`` is a table of subjects with all their objects; without it the property's own facts
    serve. ``using`` keeps the rules to the terms under some prefixes. A rule whose confidence is
    under ``threshold`` lands as a proposal.
    """
    mgsm.require_one_of(METHODS, method, "method")
    if not 0 <= threshold <= 1 or seed < 0:
        raise mgsm.InputError("the threshold must be from 0 to 1, and the seed not negative")
    using = prefixes_of(using)
    term = parse_property(kb, property)
    earlier = all_rules(kb)
    given = (
        read_examples(kb, examples, columns, sheet) if examples else own_facts(kb, term, earlier)
    )

    scorer = scorer_of(kb, term, given, using, earlier)
    sample = _sampled(scorer, seed)
    propose: Method = import_module(f"mgsm_mining.{method}").propose
    proposal = propose(kb, sample, seed)
    evaluations = sample.evaluations
    found = covering.learn(sample, proposal.paths)
    if not found.cover and not found.doubtful:
        return Mined([], None, [*given.notes, NO_RULE], evaluations)

    rules = with_verdicts(spelled(found, scorer, term, kb.names(), threshold), earlier)
    parameters = {"method": method, "using": " ".join(using), "threshold": threshold, "seed": seed}
    run = as_run(
        f"mine:{term[1:-1]}",
        rules,
        parameters,
        [os.fspath(examples)] if examples else [],
    )
    notes = [*given.notes, *_disagreements(scorer, found, given)]
    if unread := surplus(kb, given.pairs):
        older = counted(len(unread), "older one")
        notes.append(f"the rules apply to all files, but {older} had no say in them")
    notes += [
        f"no example shows {rule.name}, so its confidence is an estimate: "
        f"it gets {conjecture.gained:,} other subjects past a dead end"
        for rule, conjecture in zip(reversed(rules), reversed(found.conjectures), strict=False)
    ]
    return Mined(rules, kb.record(run, *proposal.runs), notes, evaluations)


def scorer_of(
    kb: mgsm.KnowledgeBase,
    property: str,
    examples: Examples,
    using: Sequence[str],
    earlier: Sequence[MinedRule] = (),
) -> Scorer:
    """The examples, on the graph that a property's rules may use.

    The properties of ``earlier`` rules that are active are steps too, whatever their prefix.
    """
    subjects, objects = examples.pairs["subject"], examples.pairs["object"]
    # A plugin's own property has facts from the plugin's rules, which ``using`` is to keep out.
    shipped = tuple(f"<{iri}" for iri in kb.names().built_in.values())
    graph = load_graph(
        kb,
        using,
        also={r.property for r in earlier if r.active and not r.property.startswith(shipped)},
        without=dependents(kb, property, earlier) | {r.helper for r in earlier if r.helper},
        nodes=[*subjects, *objects],
        unread=surplus(kb, examples.pairs),
    )
    return Scorer(graph, graph.nodes(subjects), graph.nodes(objects))


def dependents(kb: mgsm.KnowledgeBase, property: str, earlier: Sequence[MinedRule]) -> set[str]:
    """A property, and those that follow from it: a rule for it that used one would be circular."""
    follows = [(step, rule.property) for rule in earlier for step in rule.steps]
    axioms = [RDFS.subPropertyOf, OWL.inverseOf, OWL.equivalentProperty]
    for one, axiom, other in kb.match(predicate=axioms, stated=True).iter_rows():
        follows += [(one, other)] if axiom == RDFS.subPropertyOf else [(one, other), (other, one)]
    found = [property]
    for premise in found:
        found.extend({after for before, after in follows if before == premise}.difference(found))
    return set(found)


def with_verdicts(rules: Iterable[MinedRule], earlier: Iterable[MinedRule]) -> list[MinedRule]:
    """The rules, of which those that the user has accepted or rejected before stay so."""
    verdicts = {rule.text: rule.active for rule in earlier if rule.reviewed}
    return [
        replace(rule, active=verdicts[rule.text], reviewed=True) if rule.text in verdicts else rule
        for rule in rules
    ]


def own_facts(kb: mgsm.KnowledgeBase, property: str, earlier: Sequence[MinedRule]) -> Examples:
    """A property's facts as examples, unless they come from the rules that were mined for it."""
    is_mined = any(rule.active and rule.property == property for rule in earlier)
    if is_mined and kb.match(predicate=property, stated=True).is_empty():
        raise mgsm.InputError(
            f"{kb.names()(property)} has no stated facts, and mined rules cannot test themselves",
            remedy="Give --examples FILE, or first withdraw the rules with `mgsm mined reject`.",
        )
    return facts_as_examples(kb, property)


def _sampled(scorer: Scorer, seed: int) -> Scorer:
    if len(scorer.subjects) <= _MOST_SUBJECTS:
        return scorer
    subjects = np.random.default_rng(seed).choice(scorer.subjects, _MOST_SUBJECTS, replace=False)
    return Scorer(scorer.graph, *unpack(scorer.examples[np.isin(scorer.examples >> 32, subjects)]))


def _disagreements(scorer: Scorer, found: covering.RuleSet, given: Examples) -> Iterator[str]:
    """An example that the rules leave out is either wrong or a case for more examples."""
    graph = scorer.graph
    answers = automata.answers(graph, [*found.cover, *found.doubtful], scorer.start)
    pairs = pack(graph.nodes(given.pairs["subject"]), graph.nodes(given.pairs["object"]))
    left_out = given.pairs["line"].filter(~np.isin(pairs, answers))
    if len(left_out):
        lines = [str(line) for line in left_out.drop_nulls()]
        where = f": line {', '.join(lines[:10])}{' …' * (len(lines) > 10)}" if lines else ""
        yield f"the rules leave {len(left_out):,} of {len(pairs):,} examples unexplained{where}"
