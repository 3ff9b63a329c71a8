"""The plugins of one knowledge base, and what they contribute."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points, version
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pluggy

from mgsm import readers
from mgsm.errors import PluginError
from mgsm.namespaces import PREFIXES
from mgsm.plugins import hooks
from mgsm.plugins.contributions import Example, Predictor, Reader, Vocabulary
from mgsm.plugins.views import View

if TYPE_CHECKING:
    import click

    from mgsm.rules.builtins import BuiltIn

Item = TypeVar("Item")


@dataclass(frozen=True)
class Contribution(Generic[Item]):
    plugin: str
    item: Item


class Registry:
    """A plugin that fails to load or to answer a hook is noted in ``failures``; the rest go on."""

    def __init__(self, plugins: Iterable[object] | None = None) -> None:
        self.versions: dict[str, str] = {}
        self.failures: dict[str, str] = {}
        self.files: list[Path] = []
        """The plugins that are single files."""
        self._answers: dict[str, list[Contribution[Any]]] = {}
        self._manager = pluggy.PluginManager("mgsm")
        self._manager.add_hookspecs(hooks)
        self.register(readers, "mgsm", version("mgsm"))
        for plugin in plugins or ():
            self.register(plugin)
        for entry in sorted(
            entry_points(group="mgsm") if plugins is None else (), key=lambda e: e.name
        ):
            try:
                self.register(entry.load(), entry.name, entry.dist.version if entry.dist else "")
            except Exception as error:
                self.failures[entry.name] = f"{type(error).__name__}: {error}"
        self.is_as_installed = plugins is None
        """Whether another process would find the same plugins."""

    def register(self, plugin: object, name: str | None = None, version: str | None = None) -> None:
        self.is_as_installed = False
        if isinstance(plugin, str | os.PathLike):
            file = Path(plugin).expanduser().resolve()
            # Its hash is its version, so that what it read is read again after an edit.
            self.register(_module(file), name or file.stem, _hashed(file.read_bytes()))
            self.files.append(file)
            return
        name = name or str(getattr(plugin, "__name__", type(plugin).__name__))
        if self._manager.has_plugin(name):
            raise PluginError(f"a plugin named {name} is registered already")
        try:
            self._manager.register(plugin, name)
            self._manager.check_pending()
        except pluggy.PluginValidationError as error:
            self._manager.unregister(plugin, name)
            known = ", ".join(hook for hook in vars(hooks) if hook.startswith("mgsm_"))
            raise PluginError(f"plugin {name}: {error}", remedy=f"The hooks are {known}.") from None
        self.versions[name] = version or str(getattr(plugin, "__version__", ""))
        self._answers.clear()

    def overview(self) -> list[dict[str, str]]:
        """A row for each plugin: its version, what it contributes, and whether it works."""
        answers: dict[str, list[Contribution[Any]]] = {
            "vocabularies": [Contribution(c.plugin, c.item.name) for c in self.vocabularies()],
            "readers": [Contribution(c.plugin, c.item.kind) for c in self.readers()],
            "predictors": [Contribution(c.plugin, c.item.name) for c in self.predictors()],
            "built-ins": [Contribution(c.plugin, c.item.iri) for c in self._builtins()],
            "queries": [Contribution(c.plugin, c.item.stem) for c in self.query_files()],
            "commands": [Contribution(c.plugin, c.item.name) for c in self.commands()],
            "examples": [Contribution(c.plugin, c.item.title) for c in self.examples()],
            "views": [Contribution(c.plugin, c.item.title) for c in self.views()],
        }

        def contributions(plugin: str) -> Iterator[str]:
            for kind, answer in answers.items():
                if names := [str(c.item) for c in answer if c.plugin == plugin]:
                    yield f"{kind}: {', '.join(names)}"

        return [
            {
                "plugin": plugin,
                "version": self.versions.get(plugin, ""),
                "status": f"failed: {self.failures[plugin]}" if plugin in self.failures else "ok",
                "contributes": "; ".join(contributions(plugin)),
            }
            for plugin in self.versions | self.failures
        ]

    def vocabularies(self) -> list[Contribution[Vocabulary]]:
        return self._ask("mgsm_vocabularies", Vocabulary)

    def readers(self) -> list[Contribution[Reader]]:
        return self._ask("mgsm_readers", Reader)

    def predictors(self) -> list[Contribution[Predictor]]:
        return self._ask("mgsm_predictors", Predictor)

    def examples(self) -> list[Contribution[Example]]:
        return self._ask("mgsm_examples", Example)

    def views(self) -> list[Contribution[View]]:
        return self._ask("mgsm_views", View)

    def commands(self) -> list[Contribution[click.Command]]:
        import click

        return self._ask("mgsm_commands", click.Command)

    def query_files(self) -> list[Contribution[Path]]:
        return self._ask("mgsm_queries", Path)

    def queries(self) -> dict[str, Path]:
        return {answer.item.stem: answer.item for answer in self.query_files()}

    def builtins(self) -> Mapping[str, BuiltIn]:
        from mgsm.rules.builtins import STANDARD

        return {**{answer.item.iri: answer.item for answer in self._builtins()}, **STANDARD}

    def prefixes(self) -> dict[str, str]:
        added = (pair for answer in self.vocabularies() for pair in answer.item.prefixes.items())
        return {**dict(added), **PREFIXES}

    def _builtins(self) -> list[Contribution[BuiltIn]]:
        from mgsm.rules.builtins import BuiltIn

        return self._ask("mgsm_builtins", BuiltIn)

    def _ask(self, hook: str, expected: type[Item]) -> list[Contribution[Item]]:
        # One plugin at a time: pluggy's own call would let one failure silence all the others.
        if hook not in self._answers:
            self._answers[hook] = []
            for implementation in getattr(self._manager.hook, hook).get_hookimpls():
                name = implementation.plugin_name
                try:
                    items = list(implementation.function() or ())
                    if not all(isinstance(item, expected) for item in items):
                        raise TypeError(f"it must return a list of {expected.__name__}")
                except Exception as error:
                    self.failures[name] = f"{hook}: {type(error).__name__}: {error}"
                else:
                    self._answers[hook] += [Contribution(name, item) for item in items]
        return self._answers[hook]


def _module(file: Path) -> ModuleType:
    module = ModuleType(f"mgsm_plugin_{_hashed(str(file).encode())}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # Dataclasses and pickles look for it there.
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        problem = f"this plugin does not load: {type(error).__name__}: {error}"
        raise PluginError(problem, file=file) from error
    return module


def _hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
