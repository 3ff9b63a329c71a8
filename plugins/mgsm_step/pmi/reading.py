"""All the PMI of a file as facts, and what its user should know about it."""

from collections import defaultdict
from collections.abc import Iterator

from mgsm.terms import Triple
from mgsm.wording import some
from mgsm_step.entities.model import Model
from mgsm_step.namespaces import Nodes
from mgsm_step.pmi.datums import datum_targets, datums
from mgsm_step.pmi.dimensions import dimensions
from mgsm_step.pmi.features import feature_facts
from mgsm_step.pmi.items import item_facts
from mgsm_step.pmi.properties import materials, properties
from mgsm_step.pmi.tolerances import tolerances
from mgsm_step.pmi.units import unit_facts
from mgsm_step.wording import GRAPHICAL_PMI_ONLY, NO_PMI


def pmi_facts(model: Model, nodes: Nodes, notes: list[str]) -> Iterator[Triple]:
    yield from feature_facts(model, nodes)
    semantic = [*dimensions(model), *tolerances(model), *datums(model)]
    flawed = defaultdict(list)
    for item in (*semantic, *datum_targets(model), *properties(model), *materials(model)):
        yield from item_facts(item, nodes)
        for flaw in item.flaws:
            flawed[flaw].append(f"#{item.entity.number}")
    yield from unit_facts(model, semantic, nodes)
    notes.extend(f"PMI items that {flaw}: {some(items)}." for flaw, items in flawed.items())
    if not semantic:
        is_drawn = model.has("annotation_occurrence") or model.has("draughting_callout")
        notes.append(GRAPHICAL_PMI_ONLY if is_drawn else NO_PMI)
