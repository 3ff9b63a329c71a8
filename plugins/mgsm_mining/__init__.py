"""Rule mining: readable SWRL rules from a few examples, and links that rules suggest."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import mgsm
from mgsm_mining import example
from mgsm_mining.namespaces import PLUGIN, PREFIXES

if TYPE_CHECKING:
    import click

    from mgsm_mining.landing import MinedRule
    from mgsm_mining.mining import Mined, mine
    from mgsm_mining.paper.mining import mine_path
    from mgsm_mining.review import accept, export_rules, list_rules, reject
    from mgsm_mining.suggestions.suggesting import Suggester, suggest
else:
    __getattr__ = mgsm.deferred(
        __name__,
        {
            "landing": ["MinedRule"],
            "mining": ["Mined", "mine"],
            "paper.mining": ["mine_path"],
            "review": ["accept", "export_rules", "list_rules", "reject"],
            "suggestions.suggesting": ["Suggester", "suggest"],
        },
    )

__all__ = [
    "Mined",
    "MinedRule",
    "Suggester",
    "accept",
    "export_rules",
    "list_rules",
    "mine",
    "mine_path",
    "reject",
    "suggest",
]

_KNOWLEDGE = Path(__file__).parent / "knowledge"


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    return [mgsm.Vocabulary(PLUGIN, PREFIXES, files=[_KNOWLEDGE / "mining.ttl"], on_demand=True)]


@mgsm.hookimpl
def mgsm_commands() -> list[click.Command]:
    from mgsm_mining.commands import mine, mined, suggest

    return [mine, mined, suggest]


@mgsm.hookimpl
def mgsm_examples() -> list[mgsm.Example]:
    title = "Rules from three of the shaft's dimensions, by DQN"
    return [mgsm.Example(title, commands=example.commands)]


@mgsm.hookimpl
def mgsm_views() -> list[mgsm.views.View]:
    from mgsm_mining.views import VIEW

    return [VIEW]
