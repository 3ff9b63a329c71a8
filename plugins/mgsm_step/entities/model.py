"""The few entities that describe products and PMI, for code that reads them one by one."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

import polars as pl

from mgsm import Allowance
from mgsm_step.entities import schema
from mgsm_step.part21 import strings

# Geometry is absent on purpose. It is nearly all of a file, and only a comparison reads it.
_HELD = frozenset(
    """
    compound_representation_item datum_reference datum_reference_modifier_with_value derived_unit
    derived_unit_element descriptive_representation_item dimensional_characteristic_representation
    dimensional_size document document_reference geometric_tolerance
    geometric_tolerance_relationship global_unit_assigned_context
    item_identified_representation_usage limits_and_fits material_designation measure_qualification
    measure_with_unit named_unit plus_minus_tolerance
    product product_definition product_definition_formation product_definition_relationship
    property_definition property_definition_relationship property_definition_representation
    representation shape_aspect shape_aspect_relationship tolerance_value tolerance_zone_definition
    tolerance_zone_form type_qualifier
    """.split()  # noqa: SIM905
)
_MEMBER = re.compile(rf"{strings.STRING}|[^(),']+\(?")
_NUMBER = re.compile(r"[-+]|\.?[0-9]")
_LOOKUP_BYTES = 20


@cache
def _ancestry(*types: str) -> frozenset[str]:
    return frozenset(ancestor for name in types for ancestor in schema.lineage(name))


@dataclass(slots=True, eq=False)
class Entity:
    """An entity instance. Files break the schema, so every accessor allows for a missing value,
    or one of the wrong kind.
    """

    number: int
    types: tuple[str, ...]
    values: dict[str, str]
    model: "Model"

    def is_a(self, *ancestors: str) -> bool:
        return not _ancestry(*self.types).isdisjoint(ancestors)

    def _members(self, attribute: str) -> list[str]:
        value = self.values.get(attribute, "")
        self.model.allowance.spend(len(value) + _LOOKUP_BYTES)
        if not value.endswith(")"):
            return [value] if value else []
        return [member for member in _MEMBER.findall(value) if member[-1] != "("]

    def text(self, attribute: str) -> str:
        members = self._members(attribute)
        return strings.decode(members[0]).strip() if members and members[0][0] == "'" else ""

    def real(self, attribute: str) -> float | None:
        return next(iter(self.reals(attribute)), None)

    def reals(self, attribute: str) -> list[float]:
        """The numbers of a list, however deeply it is nested."""
        return [self.model.real(m) for m in self._members(attribute) if _NUMBER.match(m)]

    def enumerations(self, attribute: str) -> list[str]:
        return [m[1:-1].lower() for m in self._members(attribute) if m[0] == m[-1] == "."]

    def all(self, attribute: str) -> list["Entity"]:
        """The entities that an attribute refers to, in order."""
        return [self.model[int(m[1:])] for m in self._members(attribute) if m[0] == "#"]

    def one(self, attribute: str) -> "Entity":
        """The entity that an attribute refers to, or else one with no type and no values."""
        members = self._members(attribute)
        return self.model[int(members[0][1:]) if members and members[0][0] == "#" else -1]

    def users(self, entity_type: str, attribute: str) -> list["Entity"]:
        """The entities of a type that refer to this one, as USEDIN does in EXPRESS."""
        return self.model.users(entity_type, attribute).get(self.number, [])


class Model:
    """Gathers entities batch by batch. ``types`` has the names of all, held or not.

    Lists of lists multiply, so all that is read counts against the allowance of a file's ``size``.
    """

    def __init__(
        self, size: int, also_held: Collection[str] = (), real: Callable[[str], float] = float
    ) -> None:
        doing = "when its entities' references are followed"
        self.allowance, self.real = Allowance(size, doing, "Export the model again."), real
        self._held = _HELD.union(also_held)
        self.types: set[str] = set()
        self._entities: dict[int, Entity] = {}
        self._by_type: dict[str, list[int]] = defaultdict(list)
        self._users: dict[tuple[str, str], dict[int, list[Entity]]] = {}

    def gather(self, heads: pl.DataFrame, values: pl.DataFrame) -> None:
        types = heads["type"].unique().to_list()
        self.types.update(types)
        held_types = [name for name in types if self._held & _ancestry(name)]
        held = heads.filter(pl.col("type").is_in(held_types))["entity"]
        is_held = pl.col("entity").is_in(held.implode())
        entities = self._entities
        for number, name in heads.filter(is_held).select("entity", "type").iter_rows():
            if number in entities:
                entities[number].types += (name,)
            else:
                entities[number] = Entity(number, (name,), {}, self)
            self._by_type[name].append(number)
        for number, attribute, text in values.filter(is_held, pl.col("text") != "''").iter_rows():
            entities[number].values[attribute] = text

    def __getitem__(self, number: int) -> Entity:
        return self._entities.get(number) or Entity(number, (), {}, self)

    def has(self, ancestor: str) -> bool:
        return any(ancestor in schema.lineage(name) for name in self.types)

    def instances(self, *ancestors: str) -> Iterator[Entity]:
        """The entities of these types and their subtypes, by number."""
        names = [n for n in self._by_type if not _ancestry(n).isdisjoint(ancestors)]
        numbers = {number for name in names for number in self._by_type[name]}
        return (self._entities[number] for number in sorted(numbers))

    def users(self, entity_type: str, attribute: str) -> dict[int, list[Entity]]:
        if (entity_type, attribute) not in self._users:
            index = self._users[entity_type, attribute] = defaultdict(list)
            for user in self.instances(entity_type):
                for used in user.all(attribute):
                    index[used.number].append(user)
        return self._users[entity_type, attribute]
