"""SWRL built-ins, evaluated a column at a time."""

from collections.abc import Mapping
from types import MappingProxyType

from mgsm.rules.builtins import comparisons, numbers, strings, times, uris
from mgsm.rules.builtins.built_in import BuiltIn
from mgsm.rules.builtins.column import Column
from mgsm.rules.builtins.value_spaces import in_datatype, same_value

__all__ = ["STANDARD", "BuiltIn", "Column", "in_datatype", "same_value"]

STANDARD: Mapping[str, BuiltIn] = MappingProxyType(
    {
        built_in.iri: built_in
        for family in (comparisons, numbers, strings, times, uris)
        for built_in in family.BUILT_INS
    }
)
