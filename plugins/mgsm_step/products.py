"""Parts, their revisions, and the assemblies that use them."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from mgsm import Document, terms
from mgsm.namespaces import MGSM, RDF, RDFS
from mgsm.terms import Triple, literal
from mgsm_step.entities.model import Entity, Model
from mgsm_step.namespaces import Nodes

# What CAD systems write where the user has entered nothing.
_PLACEHOLDER = re.compile(
    r"(none|null|any|unknown|unnamed|untitled|noname|undefined|default|not specified|n/a|\*master"
    r"|(assembly|body|compound|part|product|shape|shell|solid)[ _]?\d{0,2}"
    r"|open cascade step translator.*|\W*)",
    re.IGNORECASE,
)
_STEP_FILE = re.compile(r".*\.(stp|step|stpz|p21)", re.IGNORECASE)
# A feature may be stated on the shape of another feature, but a long chain is a cycle.
_OWNERS = ("of_shape", "definition", "formation", "relating_product_definition")
_DEEPEST_OWNER = 16
_USAGES = ("next_assembly_usage_occurrence", "quantified_assembly_component_usage")


def has_shape(definition: Entity) -> bool:
    """Cited standards and raw materials are products too, but have no shape."""
    return (
        any(
            shape.users("property_definition_representation", "definition")
            or shape.users("shape_aspect", "of_shape")
            for shape in definition.users("product_definition_shape", "definition")
        )
        or bool(_usages(definition, "relating_product_definition"))
        or bool(_usages(definition, "related_product_definition"))
    )


def revision_of(entity: Entity) -> Entity | None:
    """The revision that a feature, a shape or a product definition belongs to."""
    for _ in range(_DEEPEST_OWNER):
        owner = next((attribute for attribute in _OWNERS if attribute in entity.values), None)
        if owner is None:
            break
        entity = entity.one(owner)
    return entity if entity.is_a("product_definition_formation") else None


def representations(revision: Entity) -> list[Entity]:
    """Those that are said to be its shape."""
    return [
        link.one("used_representation")
        for definition in revision.users("product_definition", "formation")
        for shape in definition.users("product_definition_shape", "definition")
        for link in shape.users("shape_definition_representation", "definition")
    ]


def product_facts(
    model: Model, nodes: Nodes, document: Document, time_stamp: str
) -> Iterator[Triple]:
    definitions = [
        definition
        for definition in model.instances("product_definition")
        if _product(definition).types and has_shape(definition)
    ]
    if not definitions:
        document.notes.append("It holds no product with a shape, so no part.")
    numbers = _part_numbers(definitions, document)
    parts = {p: terms.part(number, document.options.get("scope")) for p, number in numbers.items()}
    issued = _date(time_stamp)
    for product, part in parts.items():
        yield part, RDF.type, MGSM.Part
        yield part, MGSM.partNumber, literal(numbers[product])
        if not _PLACEHOLDER.fullmatch(name := product.text("name")):
            yield part, RDFS.label, literal(name)
    for definition in definitions:
        if _is_in_another_file(definition):
            continue
        formation = definition.one("formation")
        revision = nodes.entity(formation.number)
        yield parts[_product(definition)], MGSM.hasRevision, revision
        yield revision, RDF.type, MGSM.Revision
        if not _PLACEHOLDER.fullmatch(version := formation.text("id")):
            yield revision, MGSM.version, literal(version)
        if issued:
            yield revision, MGSM.issued, literal(issued)
        for component, (first, quantity) in _components(definition, parts).items():
            line = nodes.derived(first, "usage")
            yield revision, MGSM.hasUsage, line
            yield line, RDF.type, MGSM.Usage
            yield line, MGSM.component, component
            yield line, MGSM.quantity, literal(int(quantity) if quantity % 1 == 0 else quantity)


def _product(definition: Entity) -> Entity:
    return definition.one("formation").one("of_product")


def _usages(definition: Entity, role: str) -> list[Entity]:
    return list(dict.fromkeys(u for kind in _USAGES for u in definition.users(kind, role)))


def _components(assembly: Entity, parts: dict[Entity, str]) -> dict[str, tuple[int, float]]:
    """The bill of materials: for each part, the number of its first usage and its quantity."""
    lines: dict[str, tuple[int, float]] = {}
    for usage in _usages(assembly, "relating_product_definition"):
        if part := parts.get(_product(usage.one("related_product_definition"))):
            quantity = usage.one("quantity").real("value_component")
            first, total = lines.get(part, (usage.number, 0.0))
            lines[part] = first, total + (1 if quantity is None else quantity)
    return lines


def _is_in_another_file(definition: Entity) -> bool:
    """A component that only points at its own STEP file, which is where its revision is."""
    documents = definition.all("documentation_ids") + [
        reference.one("assigned_document")
        for reference in definition.users("applied_document_reference", "items")
    ]
    return (
        bool(_usages(definition, "related_product_definition"))
        and not _usages(definition, "relating_product_definition")
        and any(_STEP_FILE.fullmatch(document.text("id")) for document in documents)
    )


def _part_numbers(definitions: list[Entity], document: Document) -> dict[Entity, str]:
    """The products' ids, with what the user says or the file's name where they have none."""
    tops_first = sorted(definitions, key=lambda d: bool(_usages(d, "related_product_definition")))
    numbers = {_product(d): _product(d).text("id") for d in tops_first}
    stem = document.path.stem
    if numbers and (chosen := document.options.get("part")):
        stem = numbers[top := next(iter(numbers))] = chosen
        unnamed = [p for p in numbers if p is not top and _PLACEHOLDER.fullmatch(numbers[p])]
    else:
        unnamed = [product for product in numbers if _PLACEHOLDER.fullmatch(numbers[product])]

    taken = Counter(numbers.values())
    candidates = (f"{stem}-{n}" if n > 1 else stem for n in range(1, 2 * len(numbers) + 2))
    free = (number for number in candidates if number not in taken)
    numbers.update(zip(unnamed, free, strict=False))
    if unnamed:
        first, others = unnamed[0], len(unnamed) - 1
        document.notes.append(
            f"The product id {first.text('id')!r} is no part number, so the part is called "
            f"{numbers[first]!r}{f' (likewise {others} more)' if others else ''}. "
            "--part names the top product."
        )
    return numbers


def _date(time_stamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(time_stamp.strip().removesuffix("T"))
    except ValueError:
        return None
