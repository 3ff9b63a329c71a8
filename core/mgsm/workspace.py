"""What one process holds of a knowledge base: its folder, its plugins and what it has loaded."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from mgsm.errors import StoreError
from mgsm.limits import Limits
from mgsm.naming import Names
from mgsm.plugins.registry import Registry
from mgsm.store.folder import Folder
from mgsm.store.manifest import Origin
from mgsm.store.snapshot import Shelf, Snapshot

if TYPE_CHECKING:
    from mgsm.rules.program import Program


class Workspace:
    def __init__(self, path: Path, registry: Registry, limits: Limits) -> None:
        self.folder = Folder(path)
        self.shelf = Shelf(self.folder)
        self.registry = registry
        self.limits = limits
        self._snapshot: Snapshot | None = None
        self._program: tuple[object, Program] | None = None

    def snapshot(self) -> Snapshot:
        """The latest commit, of this process or another. Before the first it is empty."""
        manifest = self.folder.manifest()
        if self._snapshot is None or self._snapshot.manifest is not manifest:
            self._snapshot = Snapshot(manifest, self.shelf)
            self.shelf.keep_only(manifest)
        return self._snapshot

    def existing(self) -> Snapshot:
        """`snapshot`, for questions: a mistyped folder must not pass for an empty one."""
        if not self.folder.exists():
            remedy = "Create it with `mgsm add`, or name another with --kb or MGSM_KB."
            raise StoreError(
                "there is no knowledge base here", file=self.folder.path, remedy=remedy
            )
        return self.snapshot()

    def names(self, snapshot: Snapshot) -> Names:
        return Names(snapshot.manifest.sources.values(), self.registry.prefixes())

    def program(self, snapshot: Snapshot) -> Program:
        """The snapshot's rules and axioms, compiled again only if a source of them has changed."""
        from mgsm.rules.program import compile_program
        from mgsm.rules.schema import Schema, has_axioms

        sources = [
            (s, seg)
            for s, seg in snapshot.sources
            if s.origin is not Origin.REASONER and has_axioms(s.segment)
        ]
        builtins = self.registry.builtins()
        key = [source for source, _ in sources], list(builtins)
        if self._program is None or self._program[0] != key:
            program = compile_program(
                Schema(sources), snapshot.hierarchy, builtins, self.registry.prefixes()
            )
            self._program = key, program
        return self._program[1]
