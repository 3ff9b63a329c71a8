"""The mined rules that wait for a decision, in the workbench."""

import shlex
from collections.abc import Iterator

import mgsm
from mgsm import views
from mgsm_mining.landing import all_rules


def _attention(kb: mgsm.KnowledgeBase) -> Iterator[views.Block]:
    rows = [
        {
            "rule": rule.name,
            "for": views.Link(rule.property),
            "support": rule.support,
            "confidence": rule.confidence,
            "text": rule.text,
        }
        for rule in all_rules(kb)
        if rule.status() == "proposed"
    ]
    if rows:
        yield views.Table(rows, "Proposed rules")
        command = f"mgsm mined accept {shlex.quote(str(rows[0]['rule']))}"
        yield f"A proposal infers nothing until it is made active, as by `{command}`."


VIEW = views.View("Mining", attention=_attention, position=60)
