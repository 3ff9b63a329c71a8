"""Writes the entities of one AP242 part, in millimetres."""

from pathlib import Path
from typing import NewType

from steputils import p21

Reference = NewType("Reference", str)

_SCHEMA = "AP242_MANAGED_MODEL_BASED_3D_ENGINEERING_MIM_LF { 1 0 10303 442 1 1 4 }"
_DERIVED = p21.unset_parameter("*")


class PartWriter:
    """Starts with the product and its units. Lists are tuples, and None is ``$``."""

    def __init__(self, number: str, name: str, version: str) -> None:
        self._file = p21.new_step_file()
        self._data = self._file.new_data_section()

        application = self.add("APPLICATION_CONTEXT", "managed model based 3d engineering")
        protocol = ("international standard", "ap242_managed_model_based_3d_engineering", 2014)
        self.add("APPLICATION_PROTOCOL_DEFINITION", *protocol, application)
        discipline = self.add("PRODUCT_CONTEXT", "", application, "mechanical")
        product = self.add("PRODUCT", number, name, "", (discipline,))
        self.add("PRODUCT_RELATED_PRODUCT_CATEGORY", "part", None, (product,))
        formation = self.add("PRODUCT_DEFINITION_FORMATION", version, "", product)
        stage = self.add("PRODUCT_DEFINITION_CONTEXT", "part definition", application, "design")
        self.definition = self.add("PRODUCT_DEFINITION", "design", "", formation, stage)
        self.shape = self.add("PRODUCT_DEFINITION_SHAPE", "", "", self.definition)

        self.millimetre = self.unit("LENGTH_UNIT", "MILLI", "METRE")
        radian = self.unit("PLANE_ANGLE_UNIT", None, "RADIAN")
        steradian = self.unit("SOLID_ANGLE_UNIT", None, "STERADIAN")
        gap = p21.typed_parameter("LENGTH_MEASURE", 0.0001)
        accuracy = self.add(
            "UNCERTAINTY_MEASURE_WITH_UNIT", gap, self.millimetre, "distance_accuracy_value", ""
        )
        self.context = self.add_complex(
            GEOMETRIC_REPRESENTATION_CONTEXT=(3,),
            GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT=((accuracy,),),
            GLOBAL_UNIT_ASSIGNED_CONTEXT=((self.millimetre, radian, steradian),),
            REPRESENTATION_CONTEXT=("", "3D"),
        )

    def add(self, entity: str, *parameters: object) -> Reference:
        reference = self._next_reference()
        self._data.add(p21.simple_instance(reference, entity, _spelled(parameters)))
        return reference

    def add_complex(self, **records: tuple[object, ...]) -> Reference:
        reference = self._next_reference()
        entities = [p21.entity(name, _spelled(records[name])) for name in sorted(records)]
        self._data.add(p21.complex_entity_instance(reference, entities))
        return reference

    def unit(self, quantity: str, prefix: str | None, name: str) -> Reference:
        symbol = (prefix and p21.enum(f".{prefix}."), p21.enum(f".{name}."))
        return self.add_complex(**{quantity: ()}, NAMED_UNIT=(_DERIVED,), SI_UNIT=symbol)

    def oriented_edge(self, edge: Reference, forward: bool) -> Reference:
        return self.add("ORIENTED_EDGE", "", _DERIVED, _DERIVED, edge, forward)

    def save(self, path: Path, time_stamp: str) -> None:
        header = self._file.header
        header.set_file_description(("A generated example with semantic PMI",))
        # steputils' set_file_name writes a list where the standard wants a string, and vice versa.
        header.add(p21.entity("FILE_NAME", (path.name, time_stamp, ("",), ("",), "", "mgsm", "")))
        header.set_file_schema((_SCHEMA,))
        self._file.save(path)

    def _next_reference(self) -> Reference:
        return Reference(p21.reference(f"#{len(self._data) + 1}"))


def _spelled(parameters: tuple[object, ...]) -> list[object]:
    return [p21.enum(".T." if p else ".F.") if isinstance(p, bool) else p for p in parameters]
