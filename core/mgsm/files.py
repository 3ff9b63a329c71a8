"""Reading users' text, and writing their files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mgsm.errors import InputError
from mgsm.limits import check_size

# Those that Windows and Excel save in. Among all that it knows, chardet takes "Mär 26" for Hebrew,
# and German words under English headers for Big5.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"),
)


def read(path: Path, limit: int | None = None) -> bytes:
    """A file that is over the limit is refused unread."""
    try:
        if limit:
            check_size(path.stat().st_size, limit)
        return path.read_bytes()
    except OSError as error:
        remedy = "Check the path and its permissions."
        raise InputError(str(error.strerror).lower(), file=path, remedy=remedy) from None
    except InputError as error:
        error.file = path
        raise


def encoding_of(content: bytes) -> str:
    """Unicode's is told for certain. A code page is a guess, which users should hear of."""
    if content.isascii() and b"\0" not in content:
        return "utf-8"  # Spares most commands the 70 ms that chardet takes to start.
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    return found["encoding"] or "cp1252"


def decode(content: bytes, encoding: str | None = None) -> str:
    return content.decode(encoding or encoding_of(content), errors="replace")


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
