"""Tells features, and the links that rules may follow, from their look-alikes.

In EXPRESS a datum system is a shape aspect, a dimension is a relationship between aspects, and
the link to a drawn callout is a usage of geometry. SWRL cannot say "but not that subtype", so
the distinction is stated here as a class.
"""

from collections.abc import Iterator

from mgsm.namespaces import MGSM, RDF
from mgsm.terms import Triple
from mgsm_step.model import Model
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
    for aspect in model.instances("shape_aspect"):
        if aspect.is_a(*_NOT_FEATURES):
            continue
        feature = nodes.entity(aspect.number)
        yield feature, RDF.type, MGSM.Feature
        for entity_type, feature_type in _FEATURE_TYPES.items():
            if aspect.is_a(entity_type):
                yield feature, RDF.type, feature_type
        if revision := revision_of(aspect):
            yield nodes.entity(revision.number), MGSM.hasFeature, feature
            yield feature, MGSM.partOf, nodes.entity(revision.number)
    for relationship in model.instances("shape_aspect_relationship"):
        if not relationship.is_a(*_NOT_MEMBERSHIPS):
            yield nodes.entity(relationship.number), RDF.type, PMI.Membership
    for usage in model.instances("item_identified_representation_usage"):
        if not usage.is_a(*_NOT_GEOMETRY_USAGES):
            yield nodes.entity(usage.number), RDF.type, PMI.GeometryUsage
