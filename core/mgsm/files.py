"""Reading users' text, and writing their files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mgsm.errors import InputError
from mgsm.limits import check_size

# Those that Windows and Excel save in. Among all that it knows, chardet takes "Mär 26" for Hebrew.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030", "big5"),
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


def decode(content: bytes) -> str:
    if content.isascii() and b"\0" not in content:
        return content.decode()  # Spares most commands the 70 ms that chardet takes to start.
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    return content.decode(found["encoding"] or "latin-1", errors="replace")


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
