"""What reading a file needs, in a form that can go to a worker with no folder in common."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mgsm import files
from mgsm.cad import STEP_SUFFIXES
from mgsm.errors import InputError, PluginError
from mgsm.limits import MAX_CAD_BYTES, MAX_TABLE_BYTES
from mgsm.plugins.contributions import TABLE_SUFFIXES
from mgsm.plugins.registry import Registry
from mgsm.store.dictionary import Dictionary

_MAX_BYTES = dict.fromkeys(TABLE_SUFFIXES, MAX_TABLE_BYTES)
_MAX_BYTES |= dict.fromkeys(STEP_SUFFIXES, MAX_CAD_BYTES)


@dataclass(frozen=True)
class Parcel:
    """A file. It is read when it is opened, or else when it is sent."""

    path: Path
    sent: bytes | InputError | None = None

    def open(self) -> bytes:
        if isinstance(content := self._content(), InputError):
            raise content
        return content

    def __reduce__(self) -> tuple[object, ...]:
        return Parcel, (self.path, self._content())

    def _content(self) -> bytes | InputError:
        try:
            limit = _MAX_BYTES.get(self.path.suffix.lower())
            return files.read(self.path, limit) if self.sent is None else self.sent
        except InputError as error:
            return error


@dataclass(frozen=True)
class Desk:
    """The plugins that read, and the dictionary that numbers their terms. A worker has its own.

    With no dictionary each file gets one, which is dropped once its segment is made.
    """

    registry: Registry
    dictionary: Dictionary | None
    expected: dict[str, str] | None = None

    def plugins(self) -> Registry:
        if self.expected and (odd := self.expected.items() ^ self.registry.versions.items()):
            raise PluginError(
                f"a worker has other plugins or versions: {', '.join(sorted(dict(odd)))}",
                remedy="Install the same on every worker.",
            )
        return self.registry

    def __reduce__(self) -> tuple[object, ...]:
        return _on_worker, (self.expected or self.registry.versions,)


def _on_worker(versions: dict[str, str]) -> Desk:
    return Desk(_installed(), None, versions)


@cache
def _installed() -> Registry:
    (registry := Registry()).readers(), registry.prefixes()  # Ask the hooks before threads do.
    return registry
