"""A knowledge base's folder: files that never change, and a manifest that is swapped whole."""

import hashlib
import math
import os
import re
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

from mgsm.errors import StoreError
from mgsm.store import manifest as manifests
from mgsm.store.manifest import Manifest
from mgsm.store.presence import Presence

GRACE_SECONDS = 3600
"""How long a file outlives the last manifest that names it, if others have the folder open."""

_FOLDERS = "segments", "files"
_OUR_FILE = re.compile(r"[0-9a-f]{64}(\.parquet|\.partial)?")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest = path / "manifest.json"
        self._last_read: tuple[bytes, Manifest] | None = None
        self._presence: Presence | None = None

    def exists(self) -> bool:
        return self._manifest.is_file()

    def manifest(self) -> Manifest:
        """The latest commit. It is the same object for as long as nobody commits."""
        if not self.exists():
            return Manifest()
        self._be_present()
        data = self._manifest.read_bytes()
        if self._last_read is None or self._last_read[0] != data:
            self._last_read = data, manifests.load(data, self._manifest)
        return self._last_read[1]

    def read_table(self, sha256: str) -> pl.DataFrame:
        return pl.read_parquet(_read(self.path / _segment_file(sha256)))

    def read_file(self, sha256: str) -> bytes:
        return _read(self.path / _kept_file(sha256))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. Readers do not wait for it."""
        from filelock import FileLock

        self.manifest()  # A folder of a newer format is refused before it is touched.
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / "lock"):
            yield

    def publish(
        self, manifest: Manifest, segments: Mapping[str, bytes], kept: Mapping[str, bytes]
    ) -> None:
        """Make a commit durable, then visible. The caller holds the lock."""
        before, needed = _files(self.manifest()), _files(manifest)
        files = {_segment_file(name): data for name, data in segments.items()}
        files |= {_kept_file(name): data for name, data in kept.items()}
        new = files.keys() & (needed - before)
        data = manifests.dump(manifest)
        for folder in _FOLDERS:
            (self.path / folder).mkdir(exist_ok=True)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda file: _write(self.path / file, files[file]), new))
        for file in before - needed:
            with suppress(FileNotFoundError):
                os.utime(self.path / file)  # Its grace begins now.
        for folder in _FOLDERS:
            _sync(self.path / folder)
        _write(self._manifest, data)
        _sync(self.path)
        self._last_read = data, manifest
        self._sweep(needed)

    def _be_present(self) -> Presence:
        if self._presence is None or not self._presence.is_valid():
            self._presence = Presence(self.path)
        return self._presence

    def _sweep(self, needed: set[str]) -> None:
        # Whoever comes after this sees the new manifest.
        expired = math.inf if self._be_present().is_alone() else time.time() - GRACE_SECONDS
        names = ((folder, os.listdir(self.path / folder)) for folder in _FOLDERS)  # noqa: PTH208
        for file in {f"{folder}/{name}" for folder, each in names for name in each} - needed:
            with suppress(OSError):
                path = self.path / file
                if _OUR_FILE.fullmatch(path.name) and path.stat().st_mtime <= expired:
                    path.unlink()


def _segment_file(sha256: str) -> str:
    return f"segments/{sha256}.parquet"


def _kept_file(sha256: str) -> str:
    return f"files/{sha256}"


def _files(manifest: Manifest) -> set[str]:
    """All that a manifest needs. As Paths, a large one's would take longer than a commit."""
    originals = (source.as_read for source in manifest.sources.values() if source.as_read)
    tables = (name for segment in (*manifest.segments(), *originals) for name in segment.files)
    kept = (name for source in manifest.sources.values() for name in source.files.values())
    return {*map(_segment_file, tables), *map(_kept_file, kept)}


def _read(path: Path) -> bytes:
    remedy = "Restore it from a backup, or add the sources to a new knowledge base."
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise StoreError("this file is missing", file=path, remedy=remedy) from None
    if hashlib.sha256(data).hexdigest() != path.stem:
        raise StoreError("this file is damaged", file=path, remedy=remedy)
    return data


def _write(path: Path, data: bytes) -> None:
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _sync(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
