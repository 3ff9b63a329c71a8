"""The record that every kind of PMI is read into, and its facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mgsm.namespaces import MGSM, PREFIXES, RDF, Namespace
from mgsm.terms import Triple, literal
from mgsm_step.entities import measures
from mgsm_step.entities.model import Entity
from mgsm_step.namespaces import PMI, Nodes
from mgsm_step.products import revision_of

_UNIT = Namespace(PREFIXES["unit"])
UNITS = {
    measures.LENGTH: _UNIT.MilliM,
    measures.ANGLE: _UNIT.DEG,
    measures.DENSITY: _UNIT["KiloGM-PER-M3"],
}
UNKNOWN_UNIT = "have a value in no known unit, which is left out"

Value = str | int | float | Entity | None
Properties = dict[str, Value | Sequence[Value]]


@dataclass(frozen=True)
class Item:
    """One PMI item.

    ``kind``, ``issue`` and the keys of ``properties`` are local names in ``pmi:``. ``owners`` are
    the features, shapes or product definitions that it is stated on. ``unit`` is any one of its
    measures. ``flaws`` are for the user's eyes.
    """

    entity: Entity
    kind: str
    issue: str
    owners: Sequence[Entity]
    properties: Properties
    unit: measures.Measure | None = None
    datum_references: Sequence[Properties] = ()
    flaws: list[str] = field(default_factory=list)


def item_facts(item: Item, nodes: Nodes) -> Iterator[Triple]:
    number = item.entity.number
    node = nodes.entity(number)
    yield node, RDF.type, PMI[item.kind]
    yield from _property_facts(node, item.properties, nodes)
    if item.unit and item.unit.quantity in UNITS:
        yield node, PMI.unit, UNITS[item.unit.quantity]
        yield node, PMI.writtenUnit, literal(item.unit.written_unit)
    for revision in filter(None, map(revision_of, item.owners)):
        yield node, PMI.ofRevision, nodes.entity(revision.number)
    for precedence, properties in enumerate(item.datum_references, 1):
        reference = nodes.derived(number, f"datum-reference:{precedence}")
        yield node, PMI.datumReference, reference
        yield reference, RDF.type, PMI.DatumReference
        yield from _property_facts(reference, {"precedence": precedence, **properties}, nodes)

    intent = nodes.derived(number, "intent")
    yield node, MGSM.statesIntent, intent
    yield intent, RDF.type, MGSM.DesignIntent
    yield intent, MGSM.issue, PMI[item.issue]
    yield intent, MGSM.solution, node


def _property_facts(node: str, properties: Properties, nodes: Nodes) -> Iterator[Triple]:
    for name, values in properties.items():
        for value in [values] if isinstance(values, Value) else values:
            if isinstance(value, Entity):
                if value.types:
                    yield node, PMI[name], nodes.entity(value.number)
            elif value is not None and value != "":
                yield node, PMI[name], literal(value)


def keyword(phrase: str) -> str:
    """Files spell one notion as an enumeration or as words; both become ``linear_distance``."""
    return "_".join(phrase.lower().split())
