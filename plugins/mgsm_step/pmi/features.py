"""Tells features, and the links that rules may follow, from their look-alikes.

In EXPRESS a datum system is a shape aspect, a dimension is a relationship between aspects, and
the link to a drawn callout is a usage of geometry. SWRL cannot say "but not that subtype", so
the distinction is stated here as a class.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from mgsm.namespaces import MGSM, RDF
from mgsm.terms import Triple
from mgsm_step.entities.model import Entity, Model
from mgsm_step.namespaces import PMI, Nodes
from mgsm_step.products import revision_of

_NOT_FEATURES = (
    "datum",
    "datum_system",
    "general_datum_reference",
    "model_geometric_view",
    "tolerance_zone",
)
_NOT_MEMBERSHIPS = (
    "dimensional_location",
    "feature_for_datum_target_relationship",
    "shape_aspect_associativity",
    "shape_aspect_deriving_relationship",
)
_NOT_GEOMETRY_USAGES = ("draughting_model_item_association", "pmi_requirement_item_association")
_FEATURE_TYPES = {
    "all_around_shape_aspect": PMI.AllAroundFeature,
    "composite_group_shape_aspect": PMI.Pattern,
    "composite_shape_aspect": PMI.CompositeFeature,
    "datum_feature": PMI.DatumFeature,
    "derived_shape_aspect": PMI.DerivedFeature,
}


def feature_facts(model: Model, nodes: Nodes) -> Iterator[Triple]:
    def typed(entities: Iterable[Entity], class_: str) -> Iterator[Triple]:
        is_a = RDF.type
        return ((nodes.entity(entity.number), is_a, class_) for entity in entities)

    def other_than(entity_type: str, exceptions: tuple[str, ...]) -> list[Entity]:
        return [entity for entity in model.instances(entity_type) if not entity.is_a(*exceptions)]

    features = other_than("shape_aspect", _NOT_FEATURES)
    yield from typed(features, MGSM.Feature)
    for entity_type, feature_type in _FEATURE_TYPES.items():
        yield from typed(other_than(entity_type, _NOT_FEATURES), feature_type)
    yield from typed(other_than("shape_aspect_relationship", _NOT_MEMBERSHIPS), PMI.Membership)
    usages = other_than("item_identified_representation_usage", _NOT_GEOMETRY_USAGES)
    yield from typed(usages, PMI.GeometryUsage)
    # One with geometry or members of its own is only a portion of the other feature.
    identified = {usage.one("definition").number for usage in usages}
    stand_ins = (
        feature
        for feature in features
        if feature.one("of_shape").one("definition").is_a("shape_aspect")
        and feature.number not in identified
        and not feature.is_a("composite_shape_aspect", "derived_shape_aspect")
    )
    yield from typed(stand_ins, PMI.StandIn)

    revision_of_shape = cache(revision_of)
    for feature in features:
        if revision := revision_of_shape(feature.one("of_shape")):
            whole, part = nodes.entity(revision.number), nodes.entity(feature.number)
            yield whole, MGSM.hasFeature, part
            yield part, MGSM.partOf, whole
