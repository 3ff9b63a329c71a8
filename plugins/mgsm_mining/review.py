"""Listing, accepting, rejecting and exporting the rules that have been mined."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

import mgsm
from mgsm_mining.landing import MinedRule, as_run, landed_rules
from mgsm_mining.swrl import declarations

_COLUMNS = {
    "rule": pl.String,
    "property": pl.String,
    "status": pl.String,
    "support": pl.Int64,
    "answers": pl.Int64,
    "confidence": pl.Float64,
    "text": pl.String,
}


def rule_table(kb: mgsm.KnowledgeBase, rules: Sequence[MinedRule]) -> pl.DataFrame:
    name = kb.names()
    rows = [
        (r.name, name(r.property), r.status(), r.support, r.answers, r.confidence, r.text)
        for r in rules
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def list_rules(kb: mgsm.KnowledgeBase, *names: str) -> pl.DataFrame:
    """The mined rules that have these names or are for these properties; or all."""
    return rule_table(kb, [rule for rules in _selected(kb, names).values() for rule in rules])


def accept(kb: mgsm.KnowledgeBase, name: str, *others: str) -> mgsm.Report:
    """Make rules active, by their names or their properties'."""
    return _decide(kb, (name, *others), active=True)


def reject(kb: mgsm.KnowledgeBase, name: str, *others: str) -> mgsm.Report:
    """Withdraw rules and all that they inferred. They stay rejected if they are mined again."""
    return _decide(kb, (name, *others), active=False)


def export_rules(kb: mgsm.KnowledgeBase, *names: str) -> str:
    """Mined rules as a ``.swrl`` file, in which those that are not active are comments."""
    sources = {source.name: source for source in kb.sources()}
    parts = []
    for run, rules in _selected(kb, names).items():
        prefixes = {**kb.names().built_in, **sources[f"run:{run}"].prefixes}
        parts.append(declarations("\n".join(rule.text for rule in rules), prefixes))
        for rule in rules:
            scores = f"support {rule.support}, confidence {rule.confidence}"
            comment = "" if rule.confidence is None else f"# {scores}\n"
            status = "" if rule.active else f"# {rule.status()}: "
            parts.append(f"{comment}{status}{rule.named_text()} .\n")
    return "\n".join(filter(None, parts))


def _decide(kb: mgsm.KnowledgeBase, names: Sequence[str], active: bool) -> mgsm.Report:
    sources, landed = {source.name: source for source in kb.sources()}, landed_rules(kb)
    runs = []
    for run, chosen in _selected(kb, names).items():
        rules = [
            replace(rule, active=active, reviewed=True) if rule in chosen else rule
            for rule in landed[run]
        ]
        source = sources[f"run:{run}"]
        runs.append(as_run(run, rules, source.options, source.inputs, source.prefixes))
    return kb.record(*runs)


def _selected(kb: mgsm.KnowledgeBase, names: Sequence[str]) -> dict[str, list[MinedRule]]:
    landed = landed_rules(kb)
    if not names:
        return landed
    everything = [rule for rules in landed.values() for rule in rules]
    chosen = [rule for name in names for rule in _named(kb, name, everything)]
    selected = {run: [rule for rule in rules if rule in chosen] for run, rules in landed.items()}
    return {run: rules for run, rules in selected.items() if rules}


def _named(kb: mgsm.KnowledgeBase, name: str, rules: Sequence[MinedRule]) -> list[MinedRule]:
    found = [rule for rule in rules if rule.name == name]
    if len(found) > 1:
        properties = " and ".join(kb.names()(rule.property) for rule in found)
        raise mgsm.InputError(f"{name} is a rule of {properties}", remedy="Name the property.")
    with suppress(mgsm.InputError):
        term = kb.names().parse(name)
        found = found or [rule for rule in rules if rule.property == term]
    if not found:
        raise mgsm.InputError(
            f"no mined rule or property is named {name}", remedy="`mgsm mined list` has them all."
        )
    return found
