"""Dimensions of size and of location."""

from collections.abc import Iterator

from mgsm_step.entities.measures import Measure, magnitude, measure, tidy
from mgsm_step.entities.model import Entity, Model
from mgsm_step.pmi.fits import limit_deviations
from mgsm_step.pmi.items import UNKNOWN_UNIT, Item, Properties, keyword

_LOWER_LIMITS = {"lower_limit", "lower_range", "minimum", "min"}
_UPPER_LIMITS = {"upper_limit", "upper_range", "maximum", "max"}


def dimensions(model: Model) -> Iterator[Item]:
    return map(_dimension, model.instances("dimensional_size", "dimensional_location"))


def features_of(dimension: Entity) -> list[Entity]:
    attributes = ("applies_to", "relating_shape_aspect", "related_shape_aspect")
    return [feature for attribute in attributes for feature in dimension.all(attribute)]


def _dimension(entity: Entity) -> Item:
    parts = [
        part
        for link in entity.users("dimensional_characteristic_representation", "dimension")
        for item in link.one("representation").all("items")
        for part in item.all("item_element") or [item]
    ]
    written = [part for part in parts if part.is_a("measure_with_unit")]
    ranges = [t.one("range") for t in entity.users("plus_minus_tolerance", "toleranced_dimension")]
    bounds = [bound for r in ranges for bound in r.all("lower_bound") + r.all("upper_bound")]
    fits = [_fit(r) for r in ranges if r.is_a("limits_and_fits")]
    limits = _limits(written, ranges, fits)

    flaws = ["have limits in the wrong order, now sorted"] if limits.get("limitsSwapped") else []
    if fits and limits["min"] is None and limits["max"] is None:
        flaws.append("have a fit that ISO 286 gives no limits for")
    if any(measure(value) is None for value in written + bounds):
        flaws.append(UNKNOWN_UNIT)
    properties: Properties = {
        "type": _type(entity),
        **limits,
        "fit": fits,
        "modifier": [keyword(part.text("description")) for part in parts]
        + [qualifier for value in written for qualifier in _qualifiers(value)],
    }
    issue = "ControlSize" if entity.is_a("dimensional_size") else "ControlLocation"
    if entity.is_a("angular_location"):
        issue = "ControlOrientation"
    unit: Measure | None = next(filter(None, map(measure, written + bounds)), None)
    return Item(entity, "Dimension", issue, features_of(entity), properties, unit, flaws=flaws)


def _type(dimension: Entity) -> str:
    if dimension.is_a("angular_size", "angular_location"):
        return "angle"
    # A dimension that is also a feature has two names, and the feature's is free text.
    qualified = dimension.text("dimensional_size.name") or dimension.text(
        "shape_aspect_relationship.name"
    )
    unnamed = "size" if dimension.is_a("dimensional_size") else "linear_distance"
    return keyword(qualified or dimension.text("name")) or unnamed


def _limits(written: list[Entity], ranges: list[Entity], fits: list[str]) -> Properties:
    """The nominal value, and absolute limits from a range, plus-minus deviations or else a fit."""
    by_name = {keyword(value.text("name")): value for value in reversed(written)}
    # Exporters also call the nominal value '', 'linear distance' or 'diameter size'.
    nominals = [v for v in written if keyword(v.text("name")) not in _LOWER_LIMITS | _UPPER_LIMITS]
    nominal = magnitude(by_name.get("nominal_value", nominals[0])) if nominals else None
    low, high = (_limit(written, names) for names in (_LOWER_LIMITS, _UPPER_LIMITS))

    below = above = None
    for deviations in (r for r in ranges if r.is_a("tolerance_value")):
        below, above = (magnitude(deviations.one(a)) for a in ("lower_bound", "upper_bound"))
    if nominal and fits and (low, high, below, above) == (None,) * 4:
        below, above = limit_deviations(nominal, fits[0]) or (None, None)
    deviations_swapped = below is not None and above is not None and below > above
    if deviations_swapped:
        below, above = above, below
    limits_swapped = low is not None and high is not None and low > high
    if limits_swapped:
        low, high = high, low
    if nominal is not None:
        low = low if below is None else tidy(nominal + below)
        high = high if above is None else tidy(nominal + above)
    return {
        "value": nominal,
        "min": low,
        "max": high,
        "lowerDeviation": below,
        "upperDeviation": above,
        "limitsSwapped": deviations_swapped or limits_swapped or None,
    }


def _limit(written: list[Entity], names: set[str]) -> float | None:
    """A limit goes by its name, or is a value qualified as in "R0.1 MAX"."""
    named = (v for v in written if not names.isdisjoint([keyword(v.text("name")), *_qualifiers(v)]))
    return next(map(magnitude, named), None)


def _qualifiers(value: Entity) -> list[str]:
    qualified = [value, *value.users("measure_qualification", "qualified_measure")]
    qualifiers = (qualifier for entity in qualified for qualifier in entity.all("qualifiers"))
    return [keyword(q.text("name")) for q in qualifiers if q.is_a("type_qualifier")]


def _fit(limits: Entity) -> str:
    """H7, whether it is written as 'H' and '7', as 'H' and 'IT7', or all in the first attribute."""
    deviation, grade = limits.text("form_variance"), limits.text("grade").removeprefix("IT")
    return deviation if deviation.endswith(grade) else deviation + grade
