"""The namespaces of the plugin, and the nodes that it makes for a file."""

from dataclasses import dataclass
from functools import cached_property

from mgsm import Namespace
from mgsm.namespaces import numbered

PLUGIN = "step"
PREFIXES = {"step": "urn:mgsm:step#", "pmi": "urn:mgsm:pmi#"}
STEP = Namespace(PREFIXES["step"])
PMI = Namespace(PREFIXES["pmi"])

FIGURES = (
    *("value", "min", "max", "lowerDeviation", "upperDeviation", "projectedLength"),
    *("maximumValue", "displacement", "unitSize", "secondUnitSize"),
    *("targetDiameter", "targetLength", "targetWidth"),
)
_OTHERS = (
    *("type", "unit", "writtenUnit", "label", "fit", "text", "modifier", "zoneForm"),
    *("unitAreaShape", "datumReference", "precedence", "appliesTo", "refines"),
)
ITEM_PROPERTIES = tuple(PMI[name] for name in (*FIGURES, *_OTHERS))


@dataclass(frozen=True)
class Nodes:
    """Entity numbers mean nothing across exports, so a file's hash is part of every node."""

    sha256: str

    @cached_property
    def stem(self) -> str:
        """What the terms of all the file's entities begin with."""
        return f"<{numbered(PLUGIN, self.sha256)}"

    def entity(self, number: int) -> str:
        return f"{self.stem}{number}>"

    @staticmethod
    def stem_of(term: str) -> str:
        return term.partition("#")[0] + "#"

    @staticmethod
    def number(term: str) -> int | None:
        fragment = term.rpartition("#")[2][:-1]
        return int(fragment) if fragment.isdigit() else None

    def derived(self, number: int, role: str) -> str:
        """A node that belongs to an entity but is none itself, such as its design intent."""
        return numbered(role, self.sha256)[str(number)]
