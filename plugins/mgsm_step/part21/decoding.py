"""From a file's bytes to the UTF-8 text of its exchange structure."""

import codecs

import mgsm

_SAMPLE_BYTES = 2**22


def to_utf8(content: bytes) -> tuple[bytes, str | None]:
    """The text in UTF-8, and the encoding that had to be guessed, if any.

    A CAD system that ignores the standard's escapes writes in the code page of Windows.
    """
    try:
        content.decode()
    except UnicodeDecodeError as error:
        # Only strings hold words. Among megabytes of ASCII numbers, they would be missed.
        start = content.rfind(b"'", 0, error.start) + 1
        pieces = content[start : start + _SAMPLE_BYTES].split(b"'")
        words = b" ".join(piece for piece in pieces if not piece.isascii())
        encoding = mgsm.encoding_of(words)
        return content.decode(encoding, "replace").lstrip("\ufeff").encode(), encoding
    return content.removeprefix(codecs.BOM_UTF8), None
