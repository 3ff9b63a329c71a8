"""The ``step:`` terms: each EXPRESS entity is a class, and an abstract element of one layer."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, product

import polars as pl

from mgsm import terms
from mgsm.namespaces import MGSM, OWL, RDF, RDFS, SKOS
from mgsm.terms import Triple
from mgsm_step.entities import schema
from mgsm_step.namespaces import STEP

_GEOMETRIC_LAYER = MGSM.GeometricLayerElement
_FEATURE_LAYER = MGSM.FeatureLayerElement
_KNOWLEDGE_LAYER = MGSM.KnowledgeLayerElement
_GEOMETRIC_ROOTS = {"geometric_representation_item", "topological_representation_item"}
_FEATURE_ROOTS = {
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
    yield terms.frame(
        chain(_entities(list(schema.declarations())), _attributes(sorted(_declared_attributes())))
    )


def extensions(unknown_entities: list[str], attributes: set[str]) -> Iterator[Triple]:
    """Declares the terms that a file uses and the schema lacks."""
    yield from _entities(unknown_entities)
    yield from _attributes(sorted(attributes - _declared_attributes()))


@cache
def _declared_attributes() -> frozenset[str]:
    declarations = schema.declarations().values()
    return frozenset(name for declaration in declarations for name in declaration.attributes)


def _entities(names: list[str]) -> Iterator[Triple]:
    parents = [(name, parent) for name in names for parent in schema.declaration(name).supertypes]
    kinds = [(name, STEP[parent]) for name, parent in parents]
    inherits_class = {name for name, parent in parents if _instances(name) == _instances(parent)}
    roots = [(name, _instances(name)) for name in names if name not in inherits_class]
    yield from _facts(RDF.type, product(names, [OWL.Class]))
    yield from _facts(RDF.type, ((name, _layer(name)) for name in names))
    yield from _facts(RDFS.subClassOf, kinds + roots)
    yield from _facts(MGSM.kindOf, kinds)
    yield from _described({name: _entity_definition(name) for name in names})


def _entity_definition(name: str) -> str:
    attributes = ", ".join(schema.declaration(name).attributes)
    return f"The EXPRESS entity {name}{attributes and ', which declares '}{attributes}."


@cache
def _layer(entity: str) -> str:
    layers = {_layer(parent) for parent in schema.declaration(entity).supertypes}
    if entity in _GEOMETRIC_ROOTS or _GEOMETRIC_LAYER in layers:
        return _GEOMETRIC_LAYER
    is_feature = entity in _FEATURE_ROOTS or _FEATURE_LAYER in layers
    return _FEATURE_LAYER if is_feature else _KNOWLEDGE_LAYER


@cache
def _instances(entity: str) -> str:
    """The class of instance element that an entity's instances belong to."""
    if entity == "representation_item":  # The root of geometry, and of measures and texts too.
        return MGSM.InstanceElement
    return MGSM.GeometricInstance if _layer(entity) == _GEOMETRIC_LAYER else MGSM.SemanticInstance


def _attributes(names: list[str]) -> Iterator[Triple]:
    yield from _facts(RDF.type, product(names, [MGSM.Attribute]))
    entities = schema.declarations()
    yield from _described({n: _attribute_definition(n) for n in names if n not in entities})


def _attribute_definition(name: str) -> str:
    base, _, suffix = name.rpartition(".")
    if base and suffix in _SUFFIXES:
        return _SUFFIXES[suffix].format(base)
    return f"The EXPRESS attribute {name}."


def _described(definitions: dict[str, str]) -> Iterator[Triple]:
    yield from _facts(RDFS.label, ((name, f'"{name.replace("_", " ")}"') for name in definitions))
    yield from _facts(SKOS.definition, ((name, f'"{text}"') for name, text in definitions.items()))


def _facts(predicate: str, pairs: Iterable[tuple[str, str]]) -> Iterator[Triple]:
    """The facts of one predicate, from the local names of subjects and the terms of objects."""
    return ((STEP[name], predicate, value) for name, value in pairs)
