"""The ``step:`` terms: each EXPRESS entity is a class, and an abstract element of one layer."""

from collections.abc import Iterable, Iterator
from functools import cache

import polars as pl

from mgsm import terms
from mgsm.namespaces import MGSM, OWL, RDF, RDFS, SKOS
from mgsm.terms import Triple
from mgsm_step import schema
from mgsm_step.namespaces import STEP

_GEOMETRIC = {"geometric_representation_item", "topological_representation_item"}
_FEATURE_LAYER = {
    "datum_reference",
    "datum_reference_modifier_with_value",
    "dimensional_characteristic_representation",
    "dimensional_size",
    "feature_component_definition",
    "feature_definition",
    "geometric_tolerance",
    "geometric_tolerance_relationship",
    "item_identified_representation_usage",
    "limits_and_fits",
    "plus_minus_tolerance",
    "shape_aspect",
    "shape_aspect_relationship",
    "shape_dimension_representation",
    "surface_texture_representation",
    "tolerance_value",
    "tolerance_zone_definition",
    "tolerance_zone_form",
}
_SUFFIXES = {
    "order": "The list {} as the file spells it, which keeps the order of its members.",
    "type": "The defined type that the value of {} is written with.",
}


def generate() -> Iterator[pl.DataFrame]:
    classes = (triple for entity in schema.declarations() for triple in _entity(entity))
    yield terms.frame([*classes, *(t for name in _declared_attributes() for t in _attribute(name))])


def extensions(unknown_entities: Iterable[str], attributes: Iterable[str]) -> Iterator[Triple]:
    """Declares the terms that a file uses and the schema lacks."""
    for entity in unknown_entities:
        yield from _entity(entity)
    for name in sorted(set(attributes) - _declared_attributes()):
        yield from _attribute(name)


@cache
def _declared_attributes() -> frozenset[str]:
    return frozenset(
        name for entity in schema.declarations().values() for name in entity.attributes
    )


def _entity(name: str) -> Iterator[Triple]:
    term, declaration = STEP[name], schema.declaration(name)
    yield term, RDF.type, OWL.Class
    yield term, RDF.type, _layer(name)
    yield term, RDFS.label, f'"{name.replace("_", " ")}"'
    attributes = ", ".join(schema.attribute_names(name))
    yield term, SKOS.definition, f'"The EXPRESS entity {name}({attributes})."'
    for supertype in declaration.supertypes:
        yield term, RDFS.subClassOf, STEP[supertype]
        yield term, MGSM.kindOf, STEP[supertype]
    if (instances := _instance_class(name)) not in map(_instance_class, declaration.supertypes):
        yield term, RDFS.subClassOf, instances


def _layer(entity: str) -> str:
    lineage = schema.lineage(entity)
    if not _GEOMETRIC.isdisjoint(lineage):
        return MGSM.GeometricLayerElement
    is_feature = not _FEATURE_LAYER.isdisjoint(lineage)
    return MGSM.FeatureLayerElement if is_feature else MGSM.KnowledgeLayerElement


def _instance_class(entity: str) -> str:
    if entity == "representation_item":  # The root of geometry, and of measures and texts too.
        return MGSM.InstanceElement
    is_geometric = _layer(entity) == MGSM.GeometricLayerElement
    return MGSM.GeometricInstance if is_geometric else MGSM.SemanticInstance


def _attribute(name: str) -> Iterator[Triple]:
    term = STEP[name]
    # Neither an object nor a datatype property: many attributes hold both nodes and literals.
    yield term, RDF.type, RDF.Property
    if name not in schema.declarations():
        base, _, suffix = name.rpartition(".")
        meaning = _SUFFIXES.get(suffix) if base else None
        definition = meaning.format(base) if meaning else f"The EXPRESS attribute {name}."
        yield term, RDFS.label, f'"{name.replace("_", " ")}"'
        yield term, SKOS.definition, f'"{definition}"'
