"""Points on B-spline curves and surfaces."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import NdBSpline

from mgsm_step.entities.model import Entity
from mgsm_step.shape.placements import Array, points

_CHORDS, _CHORDS_PER_CONTROL_POINT = 256, 4
_FEWEST_ROWS, _MOST_ROWS, _STEP = 7, 64, 1e-5


def course(curve: Entity) -> Array:
    """Points along a curve; or its control points, if it is unsound."""
    controls = points(curve.all("control_points_list"))
    shares = np.linspace(0, 1, max(_CHORDS, _CHORDS_PER_CONTROL_POINT * len(controls)) + 1)
    try:
        return _evaluate(curve, [""], shares[:, None])
    except ValueError:
        return controls


def grid(surface: Entity) -> tuple[Array, Array] | None:
    """Points all over a surface, and its unit normals there."""
    rows = np.clip(2 * len(surface.all("control_points_list")) ** 0.5, _FEWEST_ROWS, _MOST_ROWS)
    steps = np.linspace(0.01, 0.99, int(rows))
    shares = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    offsets = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]) * _STEP
    try:
        places, east, west, north, south = _evaluate(
            surface, ["u_", "v_"], shares + offsets[:, None]
        )
    except ValueError:
        return None
    normals = np.cross(east - west, north - south)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return (places, normals / lengths) if lengths.all() and np.isfinite(lengths).all() else None


def _evaluate(spline: Entity, directions: Sequence[str], shares: Array) -> Array:
    """At shares of each parameter's range. ``directions`` begin the names of the attributes."""
    controls = points(spline.all("control_points_list"))
    rows = max(spline.values.get("control_points_list", "").count("(") - 1, 1)
    counts = (rows, len(controls) // rows)[-len(directions) :]
    degrees = tuple(int(spline.real(f"{each}degree") or 1) for each in directions)
    knots = tuple(_knots(spline, *each) for each in zip(directions, degrees, counts, strict=True))
    weights = np.array(spline.reals("weights_data") or [1.0] * len(controls))[:, None]
    function = NdBSpline(
        knots, np.hstack([controls * weights, weights]).reshape(*counts, 4), degrees
    )
    starts, ends = np.array([t[[k, -k - 1]] for t, k in zip(knots, degrees, strict=True)]).T
    homogeneous: Array = function(starts + shares * (ends - starts))
    if not (np.isfinite(homogeneous).all() and homogeneous[..., 3].all()):
        raise ValueError("unsound weights")
    return homogeneous[..., :3] / homogeneous[..., 3:]


def _knots(spline: Entity, direction: str, degree: int, count: int) -> Array:
    """As written, or as the entity's type implies."""
    if not 0 < degree < count:
        raise ValueError("too few control points")
    if written := spline.reals(f"{direction}knots"):
        repeats = np.array(spline.reals(f"{direction or 'knot_'}multiplicities"), int)
        return np.repeat(written, repeats.clip(0, degree + 1))
    uniform = np.arange(-degree, count + 1.0)
    if spline.is_a("uniform_curve", "uniform_surface"):
        return uniform
    clamped = uniform.clip(0, count - degree)
    return np.ceil(clamped / degree) if spline.is_a("bezier_curve", "bezier_surface") else clamped
