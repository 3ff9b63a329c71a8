"""Measures in millimetres, degrees and kilograms. Each measure in a file has its own unit."""

import math
from dataclasses import dataclass

from mgsm_step.entities.model import Entity

LENGTH, ANGLE, MASS, DENSITY = "length", "angle", "mass", "density"
EXTREME = 1e15
"""No coordinate is larger, and no unit of geometry is larger or smaller by this factor."""

_SI_UNITS = {"metre": (1000.0, LENGTH), "radian": (180 / math.pi, ANGLE), "gram": (0.001, MASS)}
_SI_PREFIXES = {
    "exa": 18, "peta": 15, "tera": 12, "giga": 9, "mega": 6, "kilo": 3, "hecto": 2, "deca": 1,
    "deci": -1, "centi": -2, "milli": -3, "micro": -6, "nano": -9, "pico": -12, "femto": -15,
    "atto": -18,
}  # fmt: skip
# Units are defined by other units. Real chains are short; a longer one is a cycle.
_LONGEST_CHAIN = 8


@dataclass(frozen=True)
class Measure:
    """A value in mm, degrees, kg or kg/m³, and the name of the unit that the file gave it in."""

    value: float
    quantity: str
    written_unit: str = ""


def tidy(value: float) -> float:
    """Without the noise that exporters and conversions leave: 0.0500000000002 inch is 1.27 mm."""
    return float(f"{value:.10g}") + 0.0


def measure(entity: Entity) -> Measure | None:
    """A measure_with_unit, or None if it has no finite value in a known unit."""
    exact = _measure(entity, _LONGEST_CHAIN)
    if exact is None or not math.isfinite(exact.value):
        return None
    return Measure(tidy(exact.value), exact.quantity, exact.written_unit)


def magnitude(entity: Entity) -> float | None:
    found = measure(entity)
    return found.value if found else None


def scales(context: Entity) -> dict[str, float]:
    """By quantity, the millimetres or degrees that a representation context counts in."""
    units = (_unit(unit, _LONGEST_CHAIN) for unit in context.all("units"))
    sound = {u.quantity: u.value for u in units if u and 1 / EXTREME < u.value < EXTREME}
    return {LENGTH: 1.0, ANGLE: 180 / math.pi} | sound


def density(entity: Entity) -> Measure | None:
    """A density in kg/m³, from a unit that is made of a mass and a length.

    The unit's exponents are ignored: Onshape writes kg·m³, and OpenCASCADE g³·cm².
    """
    elements = entity.one("unit_component").all("elements")
    units = (_unit(element.one("unit"), _LONGEST_CHAIN) for element in elements)
    by_kind = {unit.quantity: unit for unit in units if unit and unit.value > 0}
    value = entity.real("value_component")
    if value is None or len(elements) != 2 or by_kind.keys() != {MASS, LENGTH}:
        return None
    mass, length = by_kind[MASS], by_kind[LENGTH]
    per_metre = 1000 / length.value
    value *= mass.value * per_metre * per_metre * per_metre
    unit = f"{mass.written_unit}/{length.written_unit}3"
    return Measure(tidy(value), DENSITY, unit) if math.isfinite(value) else None


def _measure(entity: Entity, depth: int) -> Measure | None:
    value, unit = entity.real("value_component"), _unit(entity.one("unit_component"), depth)
    if value is None or unit is None:
        return None
    return Measure(value * unit.value, unit.quantity, unit.written_unit)


def _unit(unit: Entity, depth: int) -> Measure | None:
    if depth == 0:
        return None
    if unit.is_a("si_unit"):
        prefix, name = ("".join(unit.enumerations(a)) for a in ("prefix", "name"))
        if name not in _SI_UNITS:
            return None
        scale, quantity = _SI_UNITS[name]
        return Measure(scale * 10.0 ** _SI_PREFIXES.get(prefix, 0), quantity, prefix + name)
    if unit.is_a("conversion_based_unit"):
        factor = _measure(unit.one("conversion_factor"), depth - 1)
        if factor is None:
            return None
        # Files spell π/180 with as few as four digits, which would turn 90° into 89.98°.
        is_degree = factor.quantity == ANGLE and math.isclose(factor.value, 1, rel_tol=1e-3)
        name = unit.text("name").lower()
        return Measure(1.0 if is_degree else factor.value, factor.quantity, name)
    return None
