"""Names that a package imports only when they are first used, so that loading it costs nothing."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module


def deferred(package: str, modules: Mapping[str, Sequence[str]]) -> Callable[[str], object]:
    """A module's ``__getattr__``. ``modules`` are under the package, each with its names."""
    homes = {name: module for module, names in modules.items() for name in names}

    def attribute(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return attribute
