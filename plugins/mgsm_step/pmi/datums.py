"""Datums, datum targets, and the references to datums in a tolerance frame."""

from collections import defaultdict
from collections.abc import Iterator

from mgsm_step.entities.measures import Measure, measure
from mgsm_step.entities.model import Entity, Model
from mgsm_step.pmi.items import Item, Properties, keyword
from mgsm_step.products import revision_of

_TARGET_SIZES = {
    "target_diameter": "targetDiameter",
    "target_length": "targetLength",
    "target_width": "targetWidth",
}


def datums(model: Model) -> Iterator[Item]:
    namesakes = defaultdict(list)
    for datum in model.instances("datum"):
        namesakes[revision_of(datum), _label(datum)].append(datum)
    for (_, label), group in namesakes.items():
        for datum, following in zip(group, group[1:] + group[:1], strict=True):
            other = following if label and following is not datum else None
            properties: Properties = {"label": label, "sharesLabelWith": other}
            yield Item(datum, "Datum", "EstablishReference", [datum], properties)


def datum_targets(model: Model) -> Iterator[Item]:
    for target in model.instances("datum_target"):
        owners = [aspect for aspect in _related(target) if aspect.is_a("datum")]
        label = target.text("target_id")
        if owners and not label[:1].isalpha():
            label = _label(owners[0]) + label
        sizes = dict(_target_sizes(target))
        properties: Properties = {
            "label": label,
            "type": keyword(target.text("description")),
            "targetOf": owners,
            **{name: size.value for name, size in sizes.items()},
        }
        unit = next(iter(sizes.values()), None)
        yield Item(target, "DatumTarget", "EstablishReference", [target], properties, unit)


def datum_references(tolerance: Entity) -> list[Properties]:
    """The compartments of a tolerance's frame, the primary datum first."""
    system = tolerance.all("datum_system")
    # Before AP242 a tolerance held a set of numbered references, and no datum system.
    numbered = [reference for reference in system if reference.is_a("datum_reference")]
    numbered.sort(key=lambda reference: reference.real("precedence") or 0)
    entries = (entry for entry in system if not entry.is_a("datum_reference"))
    compartments = [part for entry in entries for part in entry.all("constituents") or [entry]]
    return [_compartment(compartment) for compartment in compartments + numbered]


def _compartment(compartment: Entity) -> Properties:
    bases = compartment.all("base") + compartment.all("referenced_datum") or [compartment]
    elements = [base for base in bases if base.is_a("general_datum_reference")]
    members = [datum for base in bases for datum in base.all("base") or [base]]
    return {
        "label": "-".join(_label(datum) or "?" for datum in members),
        "datum": [datum for datum in members if datum.is_a("datum")],
        "modifier": [modifier for e in (compartment, *elements) for modifier in _modifiers(e)],
    }


def _modifiers(reference: Entity) -> Iterator[str]:
    yield from reference.enumerations("modifiers") + reference.enumerations("modifier")
    for modifier in reference.all("modifiers"):
        if size := measure(modifier.one("modifier_value")):
            yield f"{''.join(modifier.enumerations('modifier_type'))} {size.value:g}"


def _label(datum: Entity) -> str:
    label = datum.text("identification")
    if not label and datum.is_a("common_datum"):
        return "-".join(member.text("identification") for member in _related(datum))
    return label


def _related(aspect: Entity) -> list[Entity]:
    relationships = aspect.users("shape_aspect_relationship", "relating_shape_aspect")
    return [
        r.one("related_shape_aspect") for r in relationships if not r.is_a("dimensional_location")
    ]


def _target_sizes(target: Entity) -> Iterator[tuple[str, Measure]]:
    for definition in target.users("property_definition", "definition"):
        for link in definition.users("property_definition_representation", "definition"):
            for item in link.one("used_representation").all("items"):
                name = _TARGET_SIZES.get(keyword(item.text("name")))
                if name and (size := measure(item)):
                    yield name, size
