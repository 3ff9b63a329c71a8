"""PMI that STEP holds as properties: notes, surface texture, material and density."""

from collections.abc import Iterator

from mgsm_step.entities.measures import LENGTH, density, measure
from mgsm_step.entities.model import Entity, Model
from mgsm_step.pmi.items import UNKNOWN_UNIT, Item, Properties, keyword
from mgsm_step.products import has_shape

_NOTES = {"semantic_text", "manufacturing_requirement", "note"}
_TEXTURES = {"surface_texture", "surface_condition", "surface_roughness", "surface_finish"}
_MATERIALS = {"material_name", "material"}
_DENSITIES = {"density", "density_of_part"}


def properties(model: Model) -> Iterator[Item]:
    for link in model.instances("property_definition_representation"):
        definition, representation = link.one("definition"), link.one("used_representation")
        if not definition.is_a("property_definition") or _is_texture_parameter(definition):
            continue
        names = {keyword(definition.text(attribute)) for attribute in ("name", "description")}
        if names & _NOTES:
            text = " ".join(_descriptions(representation.all("items")))
            yield Item(definition, "Note", "Instruct", _owners(definition), {"text": text})
        elif names & _TEXTURES or representation.is_a("surface_texture_representation"):
            yield from _surface_textures(definition)
        elif names & _MATERIALS:
            for item in representation.all("items")[:1]:
                name = item.text("description") or item.text("name")
                yield _material(definition, _owners(definition), name)
        elif names & _DENSITIES:
            yield _density(definition, representation)


def materials(model: Model) -> Iterator[Item]:
    """Materials that are designated, or that are a product which the part is made from."""
    for designation in model.instances("material_designation"):
        yield _material(designation, designation.all("definitions"), designation.text("name"))
    for usage in model.instances("make_from_usage_option"):
        stock = usage.one("related_product_definition")
        if not has_shape(stock):
            product = stock.one("formation").one("of_product")
            name = " ".join(dict.fromkeys([product.text("id"), product.text("name")])).strip()
            yield _material(usage, usage.all("relating_product_definition"), name)


def _material(entity: Entity, owners: list[Entity], name: str) -> Item:
    return Item(entity, "Material", "SpecifyMaterial", owners, {"text": name})


def _owners(definition: Entity) -> list[Entity]:
    """What a property is stated on. A raw material's properties belong to the parts made of it."""
    owner = definition.one("definition")
    if owner.is_a("product_definition") and not has_shape(owner):
        usages = owner.users("make_from_usage_option", "related_product_definition")
        return [usage.one("relating_product_definition") for usage in usages]
    return [owner]


def _descriptions(items: list[Entity]) -> list[str]:
    parts = (part for item in items for part in item.all("item_element") or [item])
    return [text for part in parts if (text := part.text("description"))]


def _density(definition: Entity, representation: Entity) -> Item:
    found = next(filter(None, map(density, representation.all("items"))), None)
    values: Properties = {"value": found.value if found else None}
    flaws = [] if found else [UNKNOWN_UNIT]
    return Item(
        definition, "Density", "SpecifyMaterial", _owners(definition), values, found, flaws=flaws
    )


def _is_texture_parameter(definition: Entity) -> bool:
    relationships = definition.users(
        "property_definition_relationship", "related_property_definition"
    )
    return any(keyword(r.text("name")) == "surface_texture_parameter" for r in relationships)


def _surface_textures(texture: Entity) -> Iterator[Item]:
    """An item for each parameter, such as Ra, with the conditions of the symbol that holds it."""
    relationships = texture.users(
        "property_definition_relationship", "relating_property_definition"
    )
    related = (r.one("related_property_definition") for r in relationships)
    for parameter in list(filter(_is_texture_parameter, related)) or [texture]:
        items = [
            item
            for definition in dict.fromkeys([parameter, texture])
            for link in definition.users("property_definition_representation", "definition")
            for item in link.one("used_representation").all("items")
        ]
        lengths = [(i, m) for i in items if (m := measure(i)) and m.quantity == LENGTH]
        lengths.sort(key=lambda pair: keyword(pair[0].text("name")) != "characteristic_value")
        methods = [item for item in items if keyword(item.text("name")) == "measuring_method"]
        names = _descriptions(methods) + [item.text("name") for item, _ in lengths]
        height = lengths[0][1] if lengths else None
        values: Properties = {
            "type": names[:1],
            "value": height.value if height else None,
            "text": "; ".join(_descriptions([item for item in items if item not in methods])),
        }
        yield Item(parameter, "SurfaceTexture", "ControlTexture", _owners(texture), values, height)
