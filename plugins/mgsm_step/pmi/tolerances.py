"""Geometric tolerances: the contents of a feature control frame."""

from collections.abc import Iterator

from mgsm_step.entities.measures import magnitude, measure
from mgsm_step.entities.model import Entity, Model
from mgsm_step.pmi.datums import datum_references
from mgsm_step.pmi.dimensions import features_of
from mgsm_step.pmi.items import UNKNOWN_UNIT, Item, Properties, keyword

# The fifteen characteristics of AP242, by the design issue that each answers.
_CHARACTERISTICS = {
    "ControlForm": ("cylindricity", "flatness", "roundness", "straightness"),
    "ControlProfile": ("line_profile", "surface_profile"),
    "ControlOrientation": ("angularity", "parallelism", "perpendicularity"),
    "ControlLocation": ("coaxiality", "concentricity", "position", "symmetry"),
    "ControlRunout": ("circular_runout", "total_runout"),
}
_ISSUES = {name: issue for issue, names in _CHARACTERISTICS.items() for name in names}


def tolerances(model: Model) -> Iterator[Item]:
    return map(_tolerance, model.instances("geometric_tolerance"))


def _tolerance(entity: Entity) -> Item:
    characteristic = _characteristic(entity)
    target = entity.one("toleranced_shape_aspect")
    width = measure(entity.one("magnitude"))
    zones = entity.users("tolerance_zone", "defining_tolerance")
    projections = [p for zone in zones for p in zone.users("projected_zone_definition", "zone")]
    upper_frames = [
        relationship.one("relating_geometric_tolerance")
        for relationship in entity.users(
            "geometric_tolerance_relationship", "related_geometric_tolerance"
        )
        if keyword(relationship.text("name")).startswith("composite")
    ]
    properties: Properties = {
        "type": characteristic,
        "value": width.value if width else None,
        "modifier": list(_modifiers(entity, target)),
        "zoneForm": [keyword(zone.one("form").text("name")) for zone in zones],
        "projectedLength": [magnitude(p.one("projected_length")) for p in projections],
        "maximumValue": magnitude(entity.one("maximum_upper_tolerance")),
        "displacement": magnitude(entity.one("displacement")),
        "unitSize": magnitude(entity.one("unit_size")),
        "secondUnitSize": magnitude(entity.one("second_unit_size")),
        "unitAreaShape": entity.enumerations("area_type"),
        "refines": upper_frames,
    }
    unreadable = width is None and "magnitude" in entity.values
    return Item(
        entity,
        "Tolerance",
        _ISSUES.get(characteristic, "ControlGeometry"),
        features_of(target) or [target],
        properties,
        width,
        datum_references(entity),
        [UNKNOWN_UNIT] if unreadable else [],
    )


def _characteristic(tolerance: Entity) -> str:
    names = [name.removesuffix("_tolerance") for name in tolerance.types]
    # AP214 exporters may use the bare supertype, and give the characteristic as its name.
    names.append(keyword(tolerance.text("name")).removesuffix("_tolerance"))
    return next((name for name in names if name in _ISSUES), "geometric")


def _modifiers(tolerance: Entity, target: Entity) -> Iterator[str]:
    yield from tolerance.enumerations("modifiers") + tolerance.enumerations("modifier")
    if target.is_a("all_around_shape_aspect"):
        yield "all_around"
    if target.is_a("between_shape_aspect"):
        yield "between"
    if target.is_a("product_definition_shape"):
        yield "all_over"
