"""Tells a writer whether anyone else has a folder open, by a shared lock on the folder itself."""

import os
import sys
import weakref
from contextlib import suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl


class Presence:
    """It lasts as long as this object. It writes nothing, so a read-only folder will do."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._identity = self._identity_now()
        self._descriptor: int | None = None
        if sys.platform != "win32":
            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                weakref.finalize(self, os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_SH)
                self._descriptor = descriptor

    def is_valid(self) -> bool:
        """Not once the folder is replaced, nor in a forked child, as it shares its parent's."""
        return self._identity == self._identity_now()

    def _identity_now(self) -> tuple[int, int]:
        return self._folder.stat().st_ino, os.getpid()

    def is_alone(self) -> bool:
        """False too where locks do not work. Only one may ask at a time."""
        if sys.platform == "win32" or self._descriptor is None:
            return False
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
        finally:
            fcntl.flock(self._descriptor, fcntl.LOCK_SH)  # A failed attempt loses this lock too.
        return True
