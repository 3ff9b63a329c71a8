"""What reading a file needs, in a form that can go to a worker with no folder in common."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mgsm.errors import InputError, PluginError
from mgsm.plugins.registry import Registry
from mgsm.store.dictionary import Dictionary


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
            return self.path.read_bytes() if self.sent is None else self.sent
        except OSError as error:
            remedy = "Check the path and its permissions."
            return InputError(str(error.strerror).lower(), file=self.path, remedy=remedy)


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
