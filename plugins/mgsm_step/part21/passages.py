"""Cuts the text into passages of whole statements, free of comments and layout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

PASSAGE_BYTES = 2**22

_QUOTE, _SPACE, _SEMICOLON, _NEWLINE, _RETURN = b"' ;\n\r"
_INK = re.compile(rb"\S")
_NUMERIC = np.array([code in b"0123456789." for code in range(256)])
# \S\' spells § with an apostrophe that is not doubled, and does not end the string.
_SECTION_SIGN = re.compile(rb"(?<!\\)\\S\\'(?='\s*[,)]|(?!'|\s*[,)]))")


@dataclass(frozen=True)
class Passage:
    """Statements, each ending in a semicolon.

    ``outline`` is ``text`` with apostrophes in place of what strings hold, so that punctuation in
    it is always syntax. ``kept`` marks the bytes of ``content``, from ``origin`` on, that were not
    dropped, and ``skipped`` counts those of them that precede this passage.
    """

    text: Bytes
    outline: Bytes
    content: bytes
    origin: int
    kept: NDArray[np.bool_]
    skipped: int = 0

    def between(self, start: int, stop: int) -> "Passage":
        text, outline = self.text[start:stop], self.outline[start:stop]
        return replace(self, text=text, outline=outline, skipped=self.skipped + start)

    def line(self, offset: int) -> int:
        """The line of the file that an offset in ``text`` came from."""
        return line_at(
            self.content, self.origin + int(np.flatnonzero(self.kept)[self.skipped + offset])
        )

    def line_after(self) -> int:
        """The line on which the text that follows the whole passage begins."""
        end = self.origin + len(self.kept)
        following = _INK.search(self.content, end)
        return line_at(self.content, following.start() if following else end)


def line_at(content: bytes, offset: int) -> int:
    return 1 + (content.count(b"\n", 0, offset) or content.count(b"\r", 0, offset))


def passages(content: bytes, size: int = PASSAGE_BYTES) -> Iterator[Passage]:
    """Passages of about ``size`` bytes. What follows the last semicolon is left out."""
    if b"\\S\\'" in content:
        content = _SECTION_SIGN.sub(rb"\\X\\A7", content)
    origin, length = 0, size
    while True:
        text = _without_comments(content[origin : origin + length])
        quoted = _is_quoted(text)
        outline = np.where(quoted, np.uint8(_QUOTE), text)
        stop = outline.tobytes().rfind(_SEMICOLON) + 1
        if stop:
            text, outline = text[:stop], outline[:stop]
            kept = _significant(text, outline)
            yield Passage(text[kept], outline[kept], content, origin, kept)
            origin, length = origin + stop, size
        elif origin + length < len(content):
            length *= 2
        else:
            return


def _without_comments(window: bytes) -> Bytes:
    text = np.frombuffer(window, np.uint8).copy()
    scanned = quotes = 0
    while (start := window.find(b"/*", scanned)) >= 0:
        quotes += window.count(_QUOTE, scanned, start)
        if quotes % 2:
            scanned = start + 2
        else:
            end = window.find(b"*/", start + 2)
            scanned = len(window) if end < 0 else end + 2
            text[start:scanned] = _SPACE
    return text


def _is_quoted(text: Bytes) -> NDArray[np.bool_]:
    """A doubled apostrophe closes a string and opens it again, which comes to the same."""
    lengths = np.diff(np.flatnonzero(text == _QUOTE), prepend=0, append=len(text))
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)


def _significant(text: Bytes, outline: Bytes) -> NDArray[np.bool_]:
    """Line breaks mean nothing, even inside a string or a number. Spaces only separate tokens."""
    kept: NDArray[np.bool_] = (outline > _SPACE) & (text != _NEWLINE) & (text != _RETURN)
    # A space stays between two digits, so that "1 2" is refused rather than read as 12.
    spaces = outline == _SPACE
    edges = np.flatnonzero(spaces[1:] != spaces[:-1])[int(spaces[0]) :]
    before, after = edges[::2], edges[1::2] + 1
    joins_digits = _NUMERIC[outline[before]] & _NUMERIC[outline[after]]
    kept[before[joins_digits] + 1] = True
    return kept
