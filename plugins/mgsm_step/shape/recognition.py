"""The surface under a face. Some exporters write even planes and cylinders as splines."""

import math
from collections.abc import Iterator

import numpy as np

from mgsm_step.entities.measures import ANGLE, LENGTH
from mgsm_step.entities.model import Entity
from mgsm_step.shape import splines
from mgsm_step.shape.placements import Array, defining_points, frame, vector
from mgsm_step.shape.surfaces import NO_AXIS, RESOLUTION, Surface, free_form

_RADII = {
    "cylindrical_surface": ("cylinder", "radius", ""),
    "spherical_surface": ("sphere", "radius", ""),
    "toroidal_surface": ("torus", "minor_radius", "major_radius"),
}


def surface_of(face: Entity, scales: dict[str, float]) -> Surface:
    entity, scale = face.one("face_geometry"), scales[LENGTH]
    if entity.is_a("rectangular_trimmed_surface"):
        entity = entity.one("basis_surface")
    is_reversed = face.enumerations("same_sense") == ["f"]
    if declared := _declared(entity, scales, is_reversed):
        return declared
    if entity.is_a("b_spline_surface") and (grid := splines.grid(entity)):
        places, normals = grid[0] * scale, -grid[1] if is_reversed else grid[1]
        for fitted in _fits(places, normals):
            if fitted.distance(places) < RESOLUTION:
                return fitted
    return free_form(defining_points(entity) * scale, (entity.real("distance") or 0) * scale)


def _declared(entity: Entity, scales: dict[str, float], is_reversed: bool) -> Surface | None:
    origin, axis, _ = frame(entity.one("position"))
    origin, scale = origin * scales[LENGTH], scales[LENGTH]
    if entity.is_a("plane"):
        return Surface("plane", (0, 0), vector(origin), vector(-axis if is_reversed else axis))
    if slope := math.tan(math.radians((entity.real("semi_angle") or 0) * scales[ANGLE])):
        return _cone(origin, axis, (entity.real("radius") or 0) * scale, slope, is_reversed)
    for entity_type, (kind, *names) in _RADII.items():
        if entity.is_a(entity_type):
            first, second = (abs(entity.real(name) or 0) * scale for name in names)
            direction = NO_AXIS if kind == "sphere" else vector(axis)
            return Surface(kind, (first, second), vector(origin), direction, is_reversed)
    return None


def _cone(origin: Array, axis: Array, radius: float, slope: float, is_hollow: bool) -> Surface:
    apex, opening = origin - axis * radius / slope, axis * math.copysign(1, slope)
    angle = math.degrees(math.atan(abs(slope)))
    return Surface("cone", (angle, 0), vector(apex), vector(opening), is_hollow)


def _fits(places: Array, normals: Array) -> Iterator[Surface]:
    """The best fit of each kind, the simplest first."""
    yield Surface("plane", (0, 0), vector(places.mean(axis=0)), vector(normals[len(normals) // 2]))
    origin, axis = _axis(places, normals)
    along = (places - origin) @ axis
    outward = places - origin - np.outer(along, axis)
    radii, ones = np.linalg.norm(outward, axis=1), np.ones(len(places))
    is_hollow = bool((outward * normals).sum() < 0)
    yield Surface("cylinder", (float(radii.mean()), 0), vector(origin), vector(axis), is_hollow)
    slope, radius = np.linalg.lstsq(np.column_stack([along, ones]), radii)[0].tolist()
    if slope:
        yield _cone(origin, axis, radius, slope, is_hollow)
    profile = np.column_stack([2 * radii, 2 * along, ones])
    major, height, rest = np.linalg.lstsq(profile, radii**2 + along**2)[0].tolist()
    minor, centre = math.sqrt(max(rest + major**2 + height**2, 0)), origin + height * axis
    spine = centre + major * outward / radii.clip(RESOLUTION)[:, None]
    is_hollow = bool(((places - spine) * normals).sum() < 0)
    yield Surface("sphere", (minor, 0), vector(centre), NO_AXIS, is_hollow)
    yield Surface("torus", (minor, major), vector(centre), vector(axis), is_hollow)


def _axis(places: Array, normals: Array) -> tuple[Array, Array]:
    """A point and the direction of the line that all normals of a surface of revolution meet.

    In Plücker coordinates that is ``direction · (place × normal) + moment · normal = 0``.
    """
    middle = places.mean(axis=0)
    moments = np.cross(places - middle, normals)
    explained = np.linalg.lstsq(normals, moments, rcond=1e-5)[0]
    direction = np.linalg.svd(moments - normals @ explained, full_matrices=False).Vh[-1]
    return middle + np.cross(direction, -explained @ direction), direction
