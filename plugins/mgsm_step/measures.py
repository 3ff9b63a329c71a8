"""Measures in millimetres, degrees and kilograms. Each measure in a file has its own unit."""

import math
from dataclasses import dataclass

from mgsm_step.model import Entity

# Exponents of length, plane angle and mass.
Dimensions = tuple[float, float, float]
LENGTH: Dimensions = (1, 0, 0)
ANGLE: Dimensions = (0, 1, 0)
MASS: Dimensions = (0, 0, 1)
DENSITY: Dimensions = (-3, 0, 1)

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
    """A value in mm, degrees and kg, and the name of the unit that the file gave it in."""

    value: float
    dimensions: Dimensions
    written_unit: str = ""


def tidy(value: float) -> float:
    """Without the noise that exporters and conversions leave: 0.0500000000002 inch is 1.27 mm."""
    return float(f"{value:.10g}") + 0.0


def measure(entity: Entity) -> Measure | None:
    """A measure_with_unit, or None if it has no finite value in a known unit."""
    exact = _measure(entity, _LONGEST_CHAIN)
    if exact is None or not math.isfinite(exact.value):
        return None
    return Measure(tidy(exact.value), exact.dimensions, exact.written_unit)


def magnitude(entity: Entity) -> float | None:
    found = measure(entity)
    return found.value if found else None


def _measure(entity: Entity, depth: int) -> Measure | None:
    value, unit = entity.real("value_component"), _unit(entity.one("unit_component"), depth)
    if value is None or unit is None:
        return None
    return Measure(value * unit.value, unit.dimensions, unit.written_unit)


def _unit(unit: Entity, depth: int) -> Measure | None:
    if depth == 0:
        return None
    if unit.is_a("si_unit"):
        prefix, name = ("".join(unit.enumerations(a)) for a in ("prefix", "name"))
        if name not in _SI_UNITS:
            return None
        scale, dimensions = _SI_UNITS[name]
        return Measure(scale * 10.0 ** _SI_PREFIXES.get(prefix, 0), dimensions, prefix + name)
    if unit.is_a("conversion_based_unit"):
        factor = _measure(unit.one("conversion_factor"), depth - 1)
        if factor is None:
            return None
        # Files spell π/180 with as few as four digits, which would turn 90° into 89.98°.
        is_degree = factor.dimensions == ANGLE and math.isclose(factor.value, 1, rel_tol=1e-3)
        name = unit.text("name").lower()
        return Measure(1.0 if is_degree else factor.value, factor.dimensions, name)
    return _derived_unit(unit, depth) if unit.is_a("derived_unit") else None


def _derived_unit(unit: Entity, depth: int) -> Measure | None:
    scale, length, angle, mass, names = 1.0, 0.0, 0.0, 0.0, []
    for element in unit.all("elements"):
        named, exponent = element.one("unit"), element.real("exponent")
        base = _unit(named, depth - 1) if named.is_a("named_unit") else None
        if base is None or exponent is None:
            return None
        try:
            scale *= math.pow(base.value, exponent)
        except (OverflowError, ValueError):
            return None
        length += base.dimensions[0] * exponent
        angle += base.dimensions[1] * exponent
        mass += base.dimensions[2] * exponent
        names.append(base.written_unit + ("" if exponent == 1 else f"^{exponent:g}"))
    return Measure(scale, (length, angle, mass), " ".join(names))
