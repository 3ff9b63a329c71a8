"""Edges as weighted points, so that sums over them do not depend on where a curve is split."""

import math

import numpy as np

from mgsm_step.entities.model import Entity
from mgsm_step.shape import splines
from mgsm_step.shape.placements import Array, frame, point, points

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_NODES, _WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2
_DEEPEST_BASIS = 8
_SAME_POINT = 1e-6


def curve_of(edge: Entity) -> Entity:
    curve = edge.one("edge_geometry")
    for _ in range(_DEEPEST_BASIS):
        curve = next(iter(curve.all("curve_3d") + curve.all("basis_curve")), curve)
    return curve


def sample(edge: Entity) -> Array:
    """Rows of x, y, z and the length of edge that the point stands for."""
    start, end = point(edge.one("edge_start")), point(edge.one("edge_end"))
    if edge.enumerations("same_sense") == ["f"]:
        start, end = end, start
    curve = curve_of(edge)
    if curve.is_a("circle", "ellipse"):
        return _arc(curve, start, end)
    course = points(curve.all("points"))
    if curve.is_a("b_spline_curve"):
        course = splines.course(curve)
    return along(np.vstack([start, _between(course, start, end), end]))


def along(corners: Array) -> Array:
    """`sample` of a chain of lines. Two Gauss points on each make second moments exact."""
    starts, steps = corners[:-1], np.diff(corners, axis=0)
    halves = np.linalg.norm(steps, axis=1) / 2
    places = (0.5 - 0.5 / math.sqrt(3), 0.5 + 0.5 / math.sqrt(3))
    return np.vstack([np.column_stack([starts + place * steps, halves]) for place in places])


def _arc(conic: Entity, start: Array, end: Array) -> Array:
    centre, z, x = frame(conic.one("position"))
    a, b = (conic.real("radius") or conic.real(f"semi_axis_{n}") or _SAME_POINT for n in (1, 2))
    y = np.cross(z, x)
    first, last = (math.atan2((p - centre) @ y / b, (p - centre) @ x / a) for p in (start, end))
    sweep = math.tau if math.dist(start, end) < _SAME_POINT else (last - first) % math.tau
    cos, sin = np.cos(first + sweep * _NODES), np.sin(first + sweep * _NODES)
    places = centre + np.outer(a * cos, x) + np.outer(b * sin, y)
    return np.column_stack([places, np.hypot(a * sin, b * cos) * sweep * _WEIGHTS])


def _between(course: Array, start: Array, end: Array) -> Array:
    """The corners of a curve that lie between two points on it."""
    if len(course) < 3:
        return course[:0]
    first, last = _chord_at(course, start), _chord_at(course, end)
    is_closed = math.dist(course[0], course[-1]) < _SAME_POINT
    if math.dist(start, end) < _SAME_POINT or (is_closed and last < first):
        return np.vstack([course[first + 1 :], course[: last + 1]]) if is_closed else course
    return course[first + 1 : last + 1] if first <= last else course[first:last:-1]


def _chord_at(course: Array, place: Array) -> int:
    offsets, steps = place - course[:-1], np.diff(course, axis=0)
    shares = (offsets * steps).sum(axis=1) / (steps * steps).sum(axis=1).clip(1e-300)
    return int(np.linalg.norm(offsets - shares.clip(0, 1)[:, None] * steps, axis=1).argmin())
