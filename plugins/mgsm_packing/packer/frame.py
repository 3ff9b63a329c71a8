"""A frame that belongs to the part, whichever way its file has turned it."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull

from mgsm_packing.geometry import Numbers
from mgsm_packing.packer.hull import Hull

QUARTER_TURN = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
CUBE_TURNS = np.array(
    [
        turn
        for order in itertools.permutations(range(3))
        for signs in itertools.product((1.0, -1.0), repeat=3)
        if np.linalg.det(turn := np.diag(signs)[list(order)]) > 0
    ]
)
YAWS = CUBE_TURNS[CUBE_TURNS[:, 2, 2] == 1]

_TIE = 1e-4  # relative; well above the noise of single-precision files
_FACETS_TRIED = 48
_MOST_FACETS_TRIED = 300
_SKEW = np.array([1.37, 2.11, 2.93])


def extents(points: Numbers, rotations: Numbers) -> Numbers:
    """The sides of the bounding box of the points, under one rotation or each of many."""
    sides: Numbers = np.ptp(rotations @ points.T, axis=-1)
    return sides


def tightest_frame(hull: Hull, surface: Numbers) -> Numbers:
    """The rotation into the least box found that lies on a facet, longest side along x."""
    order = np.argsort(-hull.areas)[:_MOST_FACETS_TRIED]
    least_area = hull.areas[order[:_FACETS_TRIED][-1]] * (1 - 10 * _TIE)
    ups = hull.normals[order[hull.areas[order] >= least_area]]
    found = zip(*(_tightest_yaws(hull.points, up) for up in ups), strict=True)
    frames, sides = map(np.concatenate, found)
    return _settled(frames, sides, CUBE_TURNS, surface, sorted_sides=3)


def standing_frame(hull: Hull, surface: Numbers, up: Numbers) -> Numbers:
    """The rotation that takes ``up`` to +z with the least footprint, longer side along x."""
    return _settled(*_tightest_yaws(hull.points, up), YAWS, surface, sorted_sides=2)


def _tightest_yaws(points: Numbers, up: Numbers) -> tuple[Numbers, Numbers]:
    """Frames and their boxes' sides, by rotating calipers: the least rectangle around a polygon
    has a side on one of its edges."""
    across = np.cross(up, np.eye(3)[np.argmin(np.abs(up))])
    across /= np.linalg.norm(across)
    plane = np.array([across, np.cross(up, across)])
    shadow = points @ plane.T @ [1, 1j]
    outline = shadow[ConvexHull(np.c_[shadow.real, shadow.imag]).vertices]
    bearings = np.angle(np.roll(outline, -1) - outline)
    order = np.argsort(bearings)

    def reach(directions: Numbers) -> Numbers:
        tangents = (directions + 1.5 * np.pi) % (2 * np.pi) - np.pi
        corners = outline[order[np.searchsorted(bearings[order], tangents) % len(order)]]
        return np.asarray(np.real(corners * np.exp(-1j * directions)))

    length, width = (reach(a) + reach(a + np.pi) for a in (bearings, bearings + np.pi / 2))
    least = length * width <= (length * width).min() * (1 + _TIE)
    along = np.c_[np.cos(bearings[least]), np.sin(bearings[least])] @ plane
    frames = np.stack([along, np.cross(up, along), np.broadcast_to(up, along.shape)], axis=1)
    return frames, np.c_[length[least], width[least], np.full(len(along), np.ptp(points @ up))]


def _settled(
    frames: Numbers, sides: Numbers, turns: Numbers, surface: Numbers, sorted_sides: int
) -> Numbers:
    """The least of the frames. The surface decides between equals, so that noise does not."""
    volumes = sides.prod(axis=1)
    tied = volumes <= volumes.min() * (1 + _TIE)
    turned_sides = np.einsum("tij,fj->fti", np.abs(turns), sides)[..., :sorted_sides]
    descending = (np.diff(turned_sides) <= _TIE * sides.max()).all(axis=-1)
    frame, turn = np.nonzero(descending & tied[:, None])
    candidates = turns[turn] @ frames[frame]
    sample = surface[:: 1 + len(surface) * len(candidates) // 4_000_000]
    waves = np.sin(_SKEW @ candidates @ sample.T / np.linalg.norm(sides[frame[0]]) * 3 + 0.7)
    chosen = candidates[np.argmax(waves.mean(axis=1))]
    alike = np.abs(candidates - chosen).max(axis=(1, 2)) < 2e-3
    settled: Numbers = candidates[np.argmin(np.where(alike, volumes[frame], np.inf))]
    return settled
