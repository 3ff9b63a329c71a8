"""From a file's bytes to the UTF-8 text of its exchange structure."""

import codecs
import gzip
import io
import zipfile
import zlib

from mgsm import InputError

MAX_BYTES = 2**30
# STEP text packs 5 to 20 times. A small archive is given the benefit of the doubt.
MAX_EXPANSION = 200
_ALWAYS_UNPACKED = 2**24
_STEP_SUFFIXES = (".stp", ".step", ".p21")
_SAMPLE_BYTES = 2**22
# A CAD system that ignores the standard's escapes writes in the code page of Windows.
_ENCODINGS = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030", "big5"),
    *("utf-16", "utf-32"),
)


def unpack(content: bytes) -> bytes:
    """The content itself, or what it holds if it is a zip or gzip archive."""
    limit = min(MAX_BYTES, max(_ALWAYS_UNPACKED, MAX_EXPANSION * len(content)))
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                content = archive.open(_step_member(archive)).read(limit + 1)
        elif content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        raise InputError(
            f"the archive cannot be unpacked ({error})", remedy="Copy or export it again."
        ) from error
    if len(content) > limit:
        raise InputError(
            f"it holds more than {limit // 2**20} MB of text",
            remedy=f"The limits are {MAX_BYTES // 2**20} MB, and {MAX_EXPANSION} times the size "
            "of an archive. Unpack it, or export its components one by one.",
        )
    return content


def _step_member(archive: zipfile.ZipFile) -> str:
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
    members = [name for name in names if name.lower().endswith(_STEP_SUFFIXES)] or names
    if len(members) != 1:
        raise InputError(
            f"the archive holds {len(members)} files, where one STEP file is expected",
            remedy="Unpack it and add the folder.",
        )
    return members[0]


def to_utf8(content: bytes) -> tuple[bytes, str | None]:
    """The text in UTF-8, and the encoding that had to be guessed, if any."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        import chardet

        # Only strings hold words. Among megabytes of ASCII numbers, chardet would miss them.
        start = content.rfind(b"'", 0, error.start) + 1
        pieces = content[start : start + _SAMPLE_BYTES].split(b"'")
        words = b" ".join(piece for piece in pieces if not piece.isascii())
        encoding = chardet.detect(words, include_encodings=_ENCODINGS)["encoding"] or "cp1252"
        return content.decode(encoding, "replace").lstrip("\ufeff").encode(), encoding
    return content.removeprefix(codecs.BOM_UTF8), None
