"""The patches of a revision, and which of them any piece of geometry belongs to."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from mgsm.cad import unpack
from mgsm_step.entities import attributes
from mgsm_step.entities.measures import EXTREME, LENGTH, scales
from mgsm_step.entities.model import Entity, Model
from mgsm_step.part21.decoding import to_utf8
from mgsm_step.part21.exchange import Exchange
from mgsm_step.products import representations
from mgsm_step.shape import edges
from mgsm_step.shape.occurrences import Pose, poses
from mgsm_step.shape.patches import OUTLINE_RESOLUTION, Face, Patch, merge
from mgsm_step.shape.placements import Array, defining_points, points
from mgsm_step.shape.recognition import surface_of
from mgsm_step.shape.surfaces import free_form

_UUID_ENTITIES = ("uuid_attribute", "v5_uuid_attribute", "v4_uuid_attribute")
_GEOMETRY = (
    *("geometric_representation_item", "topological_representation_item"),
    *(
        "representation_relationship",
        "context_dependent_shape_representation",
        "item_defined_transformation",
        *_UUID_ENTITIES,
    ),
)
_CONTAINED = (
    *("items", "outer", "voids", "sbsm_boundary", "cfs_faces"),
    *("closed_shell_element", "open_shell_element", "face_element"),
)


@dataclass(frozen=True)
class Shape:
    """``homes`` gives the patches of a face, an edge or a tessellated face, by entity number."""

    patches: list[Patch]
    homes: dict[int, set[int]]
    is_tessellated: bool


class Geometry:
    """Of one file."""

    def __init__(self, content: bytes) -> None:
        self._exchange = Exchange(to_utf8(unpack(content))[0])
        self._model = Model(len(self._exchange.content), _GEOMETRY, _tamed)
        for records in self._exchange.records():
            self._model.gather(records.heads, attributes.named(records))

    def members(self, revision: int) -> list[tuple[Entity, dict[str, float]]]:
        return list(_members(self._model[revision]))

    def shape(self, revision: int) -> Shape:
        """Its B-rep, or for want of one its tessellation."""
        members = self.members(revision)
        exact = [(face, units) for face, units in members if face.is_a("face")]
        sample, coordinates = cache(edges.sample), cache(_coordinates)
        clouds = {
            face: _vertices(face, coordinates(face.one("coordinates"))) * units[LENGTH]
            for face, units in members
            if face.is_a("tessellated_face")
        }
        faces = [
            Face(
                face.number,
                surface_of(face, units),
                [(n, piece * units[LENGTH]) for n, piece in _outline(face, sample)],
            )
            for face, units in exact
        ] or [Face(face.number, free_form(cloud), ()) for face, cloud in clouds.items()]
        patches = [
            replace(patch, uuids=tuple(u for face in patch.faces for u in self._uuids[face]))
            for patch in merge(faces)
        ]
        homes = defaultdict(set, {f: {n} for n, patch in enumerate(patches) for f in patch.faces})
        for face in faces:
            for edge, _ in face.edges:
                homes[edge] |= homes[face.number]
        for edge in {edge for face in faces for edge, _ in face.edges if edge > 0}:
            # A dimension on the rim of a hole is one on the hole.
            if edges.curve_of(self._model[edge]).is_a("circle"):
                round_ = {n for n in homes[edge] if patches[n].surface.kind == "cylinder"}
                homes[edge] = round_ or homes[edge]
        for mesh, cloud in clouds.items() if exact else ():
            linked = homes.get(mesh.one("geometric_link").number)
            homes[mesh.number] = linked or _under(cloud, patches)
        return Shape(patches, homes, bool(clouds) and not exact)

    def poses(self, usage: int) -> list[Pose]:
        return poses(self._model[usage])

    def place(self, numbers: tuple[int, ...]) -> Array | None:
        """The middle of some construction geometry, in the file's unit."""
        cloud = np.vstack([points([]), *(defining_points(self._model[n]) for n in numbers)])
        return cloud.mean(axis=0) if len(cloud) else None

    @cached_property
    def _uuids(self) -> dict[int, list[str]]:
        names = defaultdict(list)
        for number, name in self._exchange.anchors:
            names[number].append(name)
        for attribute in self._model.instances(*_UUID_ENTITIES):
            for item in attribute.all("attribute_2"):
                names[item.number].append(attribute.text("attribute_1"))
        return names


def _tamed(text: str) -> float:
    """A damaged file may hold any number, and products of several must stay finite."""
    value = float(text)
    return math.copysign(min(abs(value), EXTREME), value) if abs(value) > EXTREME**-2 else 0.0


def _members(revision: Entity) -> Iterator[tuple[Entity, dict[str, float]]]:
    """All that the revision's representations hold, down to the faces, with its units."""
    seen: set[int] = set()
    for representation in _with_related(representations(revision)):
        units, reached = scales(representation.one("context_of_items")), [representation]
        for entity in reached:
            for member in (member for name in _CONTAINED for member in entity.all(name)):
                if member.number not in seen:
                    seen.add(member.number)
                    reached.append(member)
                    if not member.is_a("oriented_face"):
                        yield member, units


def _with_related(found: list[Entity]) -> list[Entity]:
    """Those that are the same shape in another form, but not the components that they place."""
    seen = set(found)
    for representation in found:
        for near, far in (("rep_1", "rep_2"), ("rep_2", "rep_1")):
            for link in representation.users("shape_representation_relationship", near):
                is_placement = link.is_a("representation_relationship_with_transformation")
                if not is_placement and (other := link.one(far)).types and other not in seen:
                    seen.add(other)
                    found.append(other)
    return found


def _outline(face: Entity, sample: Callable[[Entity], Array]) -> Iterator[tuple[int, Array]]:
    for loop in (bound.one("bound") for bound in face.all("bounds")):
        for edge in (oriented.one("edge_element") for oriented in loop.all("edge_list")):
            yield edge.number, sample(edge)
        if corners := loop.all("polygon"):
            yield -loop.number, edges.along(points([*corners, corners[0]]))


def _coordinates(shared: Entity) -> Array:
    values = shared.reals("position_coords")
    return np.array(values[: len(values) // 3 * 3]).reshape(-1, 3)


def _vertices(face: Entity, coordinates: Array) -> Array:
    index = np.array(face.reals("pnindex"), int) - 1
    return (
        coordinates[index[(index >= 0) & (index < len(coordinates))]] if len(index) else coordinates
    )


def _under(vertices: Array, patches: list[Patch]) -> set[int]:
    """The patch that a tessellated face lies on: of those whose surface it does, the nearest."""
    if not len(vertices):
        return set()
    centre = vertices.mean(axis=0)

    def remoteness(place: int) -> tuple[bool, float]:
        patch = patches[place]
        return patch.surface.distance(vertices) > OUTLINE_RESOLUTION, math.dist(
            patch.centre, centre
        )

    return {min(range(len(patches)), key=remoteness)}
