"""The flagged parts in the workbench, each flag with its proof."""

from collections import defaultdict
from collections.abc import Iterator

import mgsm
from mgsm import views
from mgsm.namespaces import RDF, SKOS
from mgsm.terms import lexical_form
from mgsm_plant.namespaces import PLANT


def _of_part(kb: mgsm.KnowledgeBase, part: str) -> Iterator[views.Block]:
    flags = _flags(kb, part)[part]
    kinds = views.about(kb, (flag.fact[2] for flag in flags), meaning=SKOS.definition)
    rows = zip(flags, kinds, strict=True)
    yield views.Table({"flag": flag, "meaning": kind["meaning"]} for flag, kind in rows)


def _attention(kb: mgsm.KnowledgeBase) -> Iterator[views.Block]:
    ranked = sorted(_flags(kb).items(), key=lambda item: (-len(item[1]), item[0]))
    rows = ({"part": views.Link(part), "flags": flags} for part, flags in ranked)
    yield views.Table(rows)


def _flags(kb: mgsm.KnowledgeBase, part: str | None = None) -> dict[str, list[views.Why]]:
    words = {kind: lexical_form(text) for kind, _, text in kb.match(None, PLANT.flag).rows()}
    flags = defaultdict(list)
    for node, _, kind in kb.match(part, RDF.type, list(words)).sort("object").rows():
        flags[node].append(views.Why((node, RDF.type, kind), words[kind]))
    return flags


VIEW = views.View("Flags", part=_of_part, attention=_attention, position=10)
