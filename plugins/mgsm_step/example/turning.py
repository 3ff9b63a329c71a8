"""A solid of revolution about the z axis, as a B-rep."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from mgsm_step.example.writer import PartWriter, Reference


@dataclass(frozen=True)
class _Rim:
    """A corner of the profile, revolved."""

    z: float
    radius: float
    point: Reference
    vertex: Reference
    edge: Reference


def revolve(
    writer: PartWriter, profile: Sequence[tuple[float, float]]
) -> tuple[Reference, list[Reference]]:
    """The shape representation and its faces, from corners ``(z, radius)`` in order of z.

    The faces are the near end, one between each two corners, and the far end.
    """
    rims = [_rim(writer, float(z), float(radius)) for z, radius in profile]
    faces = [
        _flat_face(writer, near, far) if _is_flat(near, far) else _round_face(writer, near, far)
        for near, far in pairwise(rims)
    ]
    faces = [_flat_face(writer, None, rims[0]), *faces, _flat_face(writer, rims[-1], None)]
    solid = writer.add("MANIFOLD_SOLID_BREP", "", writer.add("CLOSED_SHELL", "", tuple(faces)))
    items = (_placement(writer, 0.0), solid)
    representation = writer.add("ADVANCED_BREP_SHAPE_REPRESENTATION", "", items, writer.context)
    writer.add("SHAPE_DEFINITION_REPRESENTATION", writer.shape, representation)
    return representation, faces


def _is_flat(near: _Rim, far: _Rim) -> bool:
    return near.z == far.z


def _placement(writer: PartWriter, z: float, upward: bool = True) -> Reference:
    origin = writer.add("CARTESIAN_POINT", "", (0.0, 0.0, z))
    axis = writer.add("DIRECTION", "", (0.0, 0.0, 1.0 if upward else -1.0))
    across = writer.add("DIRECTION", "", (1.0, 0.0, 0.0))
    return writer.add("AXIS2_PLACEMENT_3D", "", origin, axis, across)


def _rim(writer: PartWriter, z: float, radius: float) -> _Rim:
    point = writer.add("CARTESIAN_POINT", "", (radius, 0.0, z))
    vertex = writer.add("VERTEX_POINT", "", point)
    circle = writer.add("CIRCLE", "", _placement(writer, z), radius)
    edge = writer.add("EDGE_CURVE", "", vertex, vertex, circle, True)
    return _Rim(z, radius, point, vertex, edge)


def _bound(writer: PartWriter, outer: bool, *edges: tuple[Reference, bool]) -> Reference:
    loop = writer.add("EDGE_LOOP", "", tuple(writer.oriented_edge(*edge) for edge in edges))
    return writer.add("FACE_OUTER_BOUND" if outer else "FACE_BOUND", "", loop, True)


def _flat_face(writer: PartWriter, near: _Rim | None, far: _Rim | None) -> Reference:
    """A shoulder, or an end if a rim is missing. Every face runs along its near rim forwards."""
    rims = [rim for rim in (near, far) if rim]
    outer = max(rims, key=lambda rim: rim.radius)
    bounds = tuple(_bound(writer, rim is outer, (rim.edge, rim is near)) for rim in rims)
    plane = writer.add("PLANE", "", _placement(writer, outer.z))
    return writer.add("ADVANCED_FACE", "", bounds, plane, outer is near)


def _round_face(writer: PartWriter, near: _Rim, far: _Rim) -> Reference:
    """A cylinder or a cone, closed by a seam."""
    rise, run = far.radius - near.radius, far.z - near.z
    length = math.hypot(rise, run)
    direction = writer.add("DIRECTION", "", (rise / length, 0.0, run / length))
    line = writer.add("LINE", "", near.point, writer.add("VECTOR", "", direction, 1.0))
    seam = writer.add("EDGE_CURVE", "", near.vertex, far.vertex, line, True)
    bound = _bound(writer, True, (near.edge, True), (seam, True), (far.edge, False), (seam, False))
    if rise == 0:
        surface = writer.add("CYLINDRICAL_SURFACE", "", _placement(writer, near.z), near.radius)
    else:
        narrow = near if rise > 0 else far
        placement = _placement(writer, narrow.z, upward=rise > 0)
        half_angle = math.atan2(abs(rise), run)
        surface = writer.add("CONICAL_SURFACE", "", placement, narrow.radius, half_angle)
    return writer.add("ADVANCED_FACE", "", (bound,), surface, True)
