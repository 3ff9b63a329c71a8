"""Mined rules in the knowledge base: each run's rules, with their scores and their examples."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import quote

import mgsm
from mgsm import terms
from mgsm.namespaces import MGSM, PROV, RDF
from mgsm.terms import Triple, literal
from mgsm_mining.namespaces import MINING, PLUGIN
from mgsm_mining.swrl import declarations

_RULES_FILE = "rules.json"


@dataclass(frozen=True)
class MinedRule:
    """One SWRL rule. All but its name and its text are terms or numbers."""

    name: str
    text: str
    """The rule without its name."""
    property: str
    """What was mined."""
    support: int
    confidence: float | None
    """None if there was nothing to score it against."""
    active: bool = True
    """A rule that is not active is a proposal, and infers nothing."""
    examples: Sequence[tuple[str, str]] = ()
    """Some of the subjects and objects that it explains."""
    steps: Sequence[str] = ()
    """The predicates that it follows."""
    helper: str | None = None
    """The property that it concludes, if that is only a stage on the way to ``property``."""
    answers: int | None = None
    """How many answers it gives for the examples' subjects, of which ``support`` are right."""
    reviewed: bool = False
    """Whether the user, and not the threshold, decided if it is active."""

    def status(self) -> str:
        return "active" if self.active else "rejected" if self.reviewed else "proposed"

    def named_text(self) -> str:
        return f"{self.name if self.name.isidentifier() else literal(self.name)}: {self.text}"


def as_run(
    name: str,
    rules: Sequence[MinedRule],
    parameters: Mapping[str, object],
    inputs: Sequence[str | Path] | Mapping[str, str] = (),
    prefixes: Mapping[str, str] | None = None,
) -> mgsm.Run:
    """The rules as a run for `KnowledgeBase.record`. `mgsm mined` then lists them.

    ``prefixes`` are those that the rules were written with, if not the knowledge base's own.
    """
    nodes = [f"<urn:mgsm:rule:{quote(name, safe=':')}:{quote(rule.name)}>" for rule in rules]
    facts = {
        fact for node, rule in zip(nodes, rules, strict=True) for fact in _about(node, rule, name)
    }
    return mgsm.Run(
        name,
        PLUGIN,
        [terms.frame(sorted(facts))],
        [
            mgsm.Rule(
                node, declarations(rule.text, prefixes or {}) + rule.named_text(), rule.active
            )
            for node, rule in zip(nodes, rules, strict=True)
        ],
        {key: str(value) for key, value in parameters.items()},
        {_RULES_FILE: json.dumps([asdict(rule) for rule in rules]).encode()},
        inputs,
    )


def landed_rules(kb: mgsm.KnowledgeBase) -> dict[str, list[MinedRule]]:
    """The mined rules of each run, by the run's name."""
    runs = (s.name.removeprefix("run:") for s in kb.sources() if s.plugin == PLUGIN)
    return {
        run: [MinedRule(**fields) for fields in json.loads(content)]
        for run in sorted(runs)
        if (content := kb.run_file(run, _RULES_FILE))
    }


def all_rules(kb: mgsm.KnowledgeBase) -> list[MinedRule]:
    return [rule for rules in landed_rules(kb).values() for rule in rules]


def _about(node: str, rule: MinedRule, run: str) -> Iterator[Triple]:
    yield node, RDF.type, MINING.MinedRule
    yield node, MINING.property, rule.property
    yield node, MINING.support, literal(rule.support)
    if rule.answers is not None:
        yield node, MINING.answers, literal(rule.answers)
    if rule.confidence is not None:
        yield node, MGSM.confidence, literal(rule.confidence)
    yield node, PROV.wasDerivedFrom, terms.run(run)
    # The core takes an undeclared term under one of its own prefixes for a misspelling.
    for property in rule.property, rule.helper:
        if property and property.startswith("<urn:mgsm:"):
            yield property, RDF.type, RDF.Property
    if rule.helper:
        yield rule.helper, MINING.leadsTo, rule.property
    for number, (subject, object) in enumerate(rule.examples, 1):
        yield node, MINING.example, (example := f"{node[:-1]}:example{number}>")
        yield example, MINING.subject, subject
        yield example, MINING.object, object
