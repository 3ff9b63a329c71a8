"""A revision's triangles, each with the entity number of its face."""

import json
import struct
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mgsm import InputError
from mgsm.cad import tessellate, unpack
from mgsm_step.entities.measures import LENGTH
from mgsm_step.entities.model import Entity
from mgsm_step.shape.placements import Array, points
from mgsm_step.shape.reading import Geometry

Numbers = NDArray[np.int64]

_COMPONENTS = {5121: "<u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_TRIANGLES = 4
_NEAR = 0.05
"""In mm. OpenCASCADE moves a corner a little where it mends a gap."""


@dataclass(frozen=True, eq=False)
class Triangles:
    """In mm. A face that is not known is 0."""

    vertices: Array
    indices: Numbers
    faces: Numbers


@dataclass(frozen=True, eq=False)
class _Face:
    number: int
    corners: Array


def triangles(content: bytes, revision: int, *, alone: bool) -> Triangles:
    """All that the file places, or ``alone`` the revision's own bodies, unplaced."""
    # A body is split by colour, and then only its first colour's faces are numbered.
    colourless = unpack(content).replace(b"SURFACE_STYLE_USAGE", b"IGNORED")
    with ThreadPoolExecutor(1) as pool:
        meshed = pool.submit(tessellate, colourless, with_faces=True)
        shells = list(_shells(Geometry(content), revision))
        glb = meshed.result()
    bodies = [(_numbered(body, shells), placement) for body, placement in _bodies(glb)]
    if alone:
        bodies = [(body, np.eye(4)) for body, _ in bodies if body.faces.any()]
    if not bodies:
        raise InputError("its file has no surface of it", remedy="Export it with its solids.")
    starts = np.cumsum([0, *(len(body.vertices) for body, _ in bodies)])
    return Triangles(
        np.vstack([body.vertices @ m[:3, :3].T + m[:3, 3] for body, m in bodies]),
        np.vstack([body.indices + start for (body, _), start in zip(bodies, starts, strict=False)]),
        np.concatenate([body.faces for body, _ in bodies]),
    )


def _shells(geometry: Geometry, revision: int) -> Iterator[list[_Face]]:
    for shell, units in geometry.members(revision):
        if shell.is_a("connected_face_set", "tessellated_solid", "tessellated_shell"):
            faces = shell.all("cfs_faces") or shell.all("items")
            yield [_Face(face.number, _corners(face) * units[LENGTH]) for face in faces]


def _corners(face: Entity) -> Array:
    """Some of them: the ends of one edge of each bound."""
    loops = (bound.one("bound") for bound in face.all("bounds"))
    edges = (loop.one("edge_list").one("edge_element") for loop in loops)
    return points(
        [edge.one(end) for edge in edges if edge.types for end in ("edge_start", "edge_end")]
    )


def _numbered(body: Triangles, shells: list[list[_Face]]) -> Triangles:
    """OpenCASCADE counts a body's faces through its shells, in the order of the file.

    It does not say which shells those are, so they are found by their corners, and taken out of
    ``shells``. A face whose corners are elsewhere stays unknown.
    """
    order = np.argsort(body.faces, kind="stable")
    cuts = np.searchsorted(body.faces[order], np.arange(1, body.faces.max() + 1))
    clouds = [body.vertices[indices.ravel()] for indices in np.split(body.indices[order], cuts)]
    numbers: list[int] = []
    while found := _next_shell(clouds[len(numbers) :], shells):
        numbers += found
    return replace(body, faces=np.pad(numbers, (0, len(clouds))).astype(np.int64)[body.faces])


def _next_shell(clouds: Sequence[Array], shells: list[list[_Face]]) -> list[int]:
    # A tessellated face has no corners to go by, so only its shell's size can tell.
    for shell in sorted(shells, key=lambda shell: len(shell) != len(clouds)):
        if len(shell) <= len(clouds) or 2 * len(clouds) > len(shell):
            is_sized = len(shell) == len(clouds)
            numbers = [
                face.number
                if (_lies_in(face.corners, cloud) if face.corners.size else is_sized)
                else 0
                for face, cloud in zip(shell, clouds, strict=False)
            ]
            if 2 * np.count_nonzero(numbers) > len(shell):
                shells.remove(shell)
                return numbers
    return []


def _lies_in(corners: Array, cloud: Array) -> bool:
    gaps = np.abs(corners[:, None] - cloud).max(axis=2)
    return bool((gaps.min(axis=1, initial=np.inf) < _NEAR).all())


def _bodies(glb: bytes) -> Iterator[tuple[Triangles, Array]]:
    """Those of binary glTF, each with its placement. Their faces are counted from 0."""
    (length,) = struct.unpack_from("<I", glb, 12)
    document, data = json.loads(glb[20 : 20 + length]), glb[28 + length :]

    def array(number: int) -> NDArray[Any]:
        accessor = document["accessors"][number]
        view = document["bufferViews"][accessor["bufferView"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        count = accessor["count"] * (3 if accessor["type"] == "VEC3" else 1)
        return np.frombuffer(data, _COMPONENTS[accessor["componentType"]], count, start)

    reached = [(number, np.eye(4)) for number in document["scenes"][0].get("nodes", ())]
    for number, outer in reached:
        node = document["nodes"][number]
        own = np.array(node.get("matrix", np.eye(4)), float).reshape(4, 4).T
        own[:3, 3] *= 1000
        placement = outer @ own
        reached += ((child, placement) for child in node.get("children", ()))
        for primitive in document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            if primitive.get("mode", _TRIANGLES) == _TRIANGLES:
                vertices = array(primitive["attributes"]["POSITION"]).reshape(-1, 3).astype(float)
                indices = array(primitive["indices"]).reshape(-1, 3).astype(np.int64)
                brep = primitive.get("extensions", {}).get("TM_brep_faces")
                faces = array(brep["faceIndices"]) if brep else np.zeros(len(indices))
                yield Triangles(1000 * vertices, indices, faces.astype(np.int64)), placement
