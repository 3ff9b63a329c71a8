"""Points and axes of a file's geometry, in the file's own unit."""

import numpy as np
from numpy.typing import NDArray

from mgsm_step.entities.model import Entity

Array = NDArray[np.float64]
Vector = tuple[float, float, float]


def vector(values: Array) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


def point(entity: Entity) -> Array:
    """Of a cartesian point or a vertex."""
    if entity.is_a("vertex_point"):
        entity = entity.one("vertex_geometry")
    return _padded(entity.reals("coordinates"))


def points(entities: list[Entity]) -> Array:
    return np.array([point(entity) for entity in entities]).reshape(-1, 3)


def defining_points(entity: Entity) -> Array:
    """All the points that an entity refers to, however indirectly."""
    reached, seen = [entity], {entity.number}
    for each in reached:
        for other in (other for attribute in each.values for other in each.all(attribute)):
            if other.is_a("cartesian_point") or other.number not in seen:
                seen.add(other.number)
                reached.append(other)
    return points([each for each in reached if each.is_a("cartesian_point")])


def frame(placement: Entity) -> tuple[Array, Array, Array]:
    """The origin, the z axis and the x axis, with the defaults of ISO 10303-42."""
    z = _unit(_padded(placement.one("axis").reals("direction_ratios")), np.eye(3)[2])
    default = np.eye(3)[int(abs(z[0]) > 1 - 1e-12)]
    x = _unit(_padded(placement.one("ref_direction").reals("direction_ratios")), default)
    return point(placement.one("location")), z, _unit(x - z * (x @ z), default)


def _padded(values: list[float]) -> Array:
    return np.array([*values, 0.0, 0.0, 0.0][:3])


def _unit(direction: Array, default: Array) -> Array:
    length = float(np.linalg.norm(direction))
    return direction / length if length else default
