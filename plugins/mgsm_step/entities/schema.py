"""The EXPRESS entities of AP242: their supertypes, and their attributes in file order."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

_TABLE = Path(__file__).parents[1] / "knowledge" / "ap242.txt"


@dataclass(frozen=True)
class Declaration:
    supertypes: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()


@cache
def declarations() -> dict[str, Declaration]:
    """Every entity of the schema, by name."""
    table = {}
    for line in _TABLE.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            head, _, attributes = line.partition(" : ")
            name, _, supertypes = head.partition(" < ")
            table[name] = Declaration(tuple(supertypes.split()), tuple(attributes.split()))
    return table


def declaration(entity: str) -> Declaration:
    """An entity's declaration, which is empty if the schema does not know it."""
    return declarations().get(entity) or Declaration()


@cache
def lineage(entity: str) -> tuple[str, ...]:
    """An entity's ancestors and then itself, in the order in which their attributes are written."""
    ancestors = (name for parent in declaration(entity).supertypes for name in lineage(parent))
    return (*dict.fromkeys(ancestors), entity)


@cache
def attribute_names(entity: str) -> tuple[str, ...]:
    """All attributes in file order. A name inherited twice is ``declaring_entity.name`` again."""
    names: list[str] = []
    for ancestor in lineage(entity):
        for name in declaration(ancestor).attributes:
            names.append(f"{ancestor}.{name}" if name in names else name)
    return tuple(names)
