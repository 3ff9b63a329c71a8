"""Reading users' text, and writing their files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mgsm.errors import InputError


def decode(content: bytes) -> str:
    if content.isascii() and b"\0" not in content:
        return content.decode()  # Spares most commands the 70 ms that chardet takes to start.
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
    return content.decode(encoding or "latin-1", errors="replace")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of ``path`` only once it is whole."""
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}", file=path) from None
    finally:
        partial.unlink(missing_ok=True)
