"""Where an assembly puts its components."""

import numpy as np

from mgsm_step.entities.measures import LENGTH, scales
from mgsm_step.entities.model import Entity
from mgsm_step.products import representations
from mgsm_step.shape.placements import Array, frame

Pose = tuple[float, ...]
"""A component's origin in mm, and then its z and x axes, in the assembly's coordinates."""


def poses(first_usage: Entity) -> list[Pose]:
    """Of all occurrences of this usage's component in its assembly, as far as the file has them."""
    component = first_usage.one("related_product_definition")
    assembly = first_usage.one("relating_product_definition")
    own = representations(assembly.one("formation"))
    return sorted(
        _pose(link.one("representation_relation"), own)
        for usage in assembly.users("assembly_component_usage", "relating_product_definition")
        if usage.one("related_product_definition") is component
        for shape in usage.users("product_definition_shape", "definition")
        for link in shape.users(
            "context_dependent_shape_representation", "represented_product_relation"
        )
    )


def _pose(relation: Entity, of_assembly: list[Entity]) -> Pose:
    operator = relation.one("transformation_operator")
    source, target = (
        _matrix(operator.one(f"transform_item_{n}"), relation.one(f"rep_{n}"))
        # Some exporters name the assembly first.
        for n in ((2, 1) if relation.one("rep_1") in of_assembly else (1, 2))
    )
    matrix = target @ np.linalg.pinv(source)
    return tuple(matrix[:3, [3, 2, 0]].T.ravel().tolist())


def _matrix(placement: Entity, representation: Entity) -> Array:
    origin, z, x = frame(placement)
    scale = scales(representation.one("context_of_items"))[LENGTH]
    return np.vstack([np.column_stack([x, np.cross(z, x), z, origin * scale]), (0, 0, 0, 1)])
