"""What the design checks need in order to doubt a unit."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mgsm.terms import Triple, literal
from mgsm_step.entities.measures import LENGTH, scales
from mgsm_step.entities.model import Model
from mgsm_step.namespaces import PMI, Nodes
from mgsm_step.pmi.items import Item
from mgsm_step.products import representations


def unit_facts(model: Model, items: Sequence[Item], nodes: Nodes) -> Iterator[Triple]:
    units = [(i, i.unit.written_unit) for i in items if i.unit and i.unit.quantity == LENGTH]
    if not units:
        return
    of_dimensions = Counter(unit for item, unit in units if item.kind == "Dimension")
    of_all = Counter(unit for _, unit in units)
    usual = max(sorted(of_all), key=lambda unit: (of_dimensions[unit], of_all[unit]))
    for item, unit in units:
        if unit != usual:
            yield nodes.entity(item.entity.number), PMI.usualUnit, literal(usual)
    for revision in model.instances("product_definition_formation"):
        contexts = (each.one("context_of_items") for each in representations(revision))
        if context := next((context for context in contexts if context.all("units")), None):
            yield nodes.entity(revision.number), PMI.modelUnit, literal(scales(context)[LENGTH])
