"""Rule mining: readable SWRL rules from a few examples."""

from __future__ import annotations

from pathlib import Path

import mgsm
from mgsm_mining.namespaces import PLUGIN, PREFIXES

_KNOWLEDGE = Path(__file__).parent / "knowledge"


@mgsm.hookimpl
def mgsm_vocabularies() -> list[mgsm.Vocabulary]:
    return [mgsm.Vocabulary(PLUGIN, PREFIXES, files=[_KNOWLEDGE / "mining.ttl"], on_demand=True)]
