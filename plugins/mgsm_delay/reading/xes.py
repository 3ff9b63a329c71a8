"""XES (IEEE 1849) as a sheet: a row for each event, and a column for each key.

A trace's keys get the prefix ``case:``, as they do in the CSV files of process-mining tools.
"""

import gzip
import io
import zlib
from collections.abc import Iterator
from xml.parsers import expat

from mgsm import Allowance, InputError, unpacking
from mgsm.tables import Sheet

MAX_BYTES = 4_000_000_000
_MAX_DEPTH = 64
_MAX_KEYS = 500
_MAX_TAG_BYTES = 10_000_000  # expat reads an unfinished tag again with every chunk.
_CELL_BYTES = 16
_CHUNK = 1 << 20
_REMEDY = "Export the log again."


def as_sheet(content: bytes) -> Sheet:
    return Sheet.of(_Parser(content).rows())


def _chunks(content: bytes) -> Iterator[bytes]:
    packed = io.BytesIO(content)
    file = gzip.GzipFile(fileobj=packed) if content.startswith(b"\x1f\x8b") else packed
    while chunk := file.read(_CHUNK):
        yield chunk


class _Parser:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._xml = expat.ParserCreate()
        self._xml.StartElementHandler = self._open
        self._xml.EndElementHandler = self._close
        self._xml.StartDoctypeDeclHandler = self._refuse_declarations
        self._path: list[str] = []
        self._columns = {"case:concept:name": 0}
        self._trace: dict[str, str] = {}
        self._events: list[tuple[int, dict[str, str]]] = []
        self._ready: list[tuple[int, list[str]]] = []

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The header comes last, once every key is known, but on line 0."""
        try:
            # Unpacking is quick beside parsing, so a log that is too large is refused before that.
            text = unpacking(self._content, MAX_BYTES)
            for chunk in _chunks(self._content):
                text.spend(len(chunk))
            self._cells = Allowance(text.spent, "as a table", "Export it with fewer attributes.")
            for number, chunk in enumerate(_chunks(self._content)):
                self._xml.Parse(chunk)
                if number * _CHUNK - self._xml.CurrentByteIndex > _MAX_TAG_BYTES:
                    raise self._error(f"a tag is longer than {_MAX_TAG_BYTES / 1e6:g} MB")
                yield from self._ready
                self._ready.clear()
            self._xml.Parse(b"", True)
        except expat.ExpatError as error:
            problem = f"it is not well-formed XML: {expat.ErrorString(error.code)}"
            raise InputError(problem, line=error.lineno, remedy=_REMEDY) from None
        except (OSError, EOFError, zlib.error, LookupError, ValueError) as error:
            raise InputError(f"it cannot be read: {error}", remedy=_REMEDY) from None
        yield from self._ready
        yield 0, list(self._columns)

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._path[-1] if self._path else None
        self._path.append(tag := tag.rpartition(":")[2])
        if parent == "event" and self._events:
            self._events[-1][1][attributes.get("key", "")] = attributes.get("value", "")
        elif parent == "trace" and tag == "event":
            self._events.append((self._xml.CurrentLineNumber, {}))
        elif parent == "trace":
            self._trace[f"case:{attributes.get('key')}"] = attributes.get("value", "")
        elif parent is None and tag != "log":
            raise self._error(f"it is not XES: it begins with <{tag}>, and not <log>")
        elif parent == "log" and tag == "event":
            raise self._error("an event outside any trace belongs to no order")
        if len(self._path) > _MAX_DEPTH:
            raise self._error(f"it is nested more than {_MAX_DEPTH} deep")

    def _close(self, _: str) -> None:
        if self._path.pop() != "trace":
            return
        for line, event in self._events:
            # Disco fills every key of its artificial events with their name, quantities too.
            if (name := event.get("concept:name")) in ("Start", "End"):
                event = {k: v for k, v in event.items() if v != name or k == "concept:name"}
            event |= self._trace
            for key in event:
                if key not in self._columns:
                    self._columns[key] = len(self._columns)
            self._cells.spend(sum(map(len, event.values())) + _CELL_BYTES * len(self._columns))
            self._ready.append((line, [event.get(key, "") for key in self._columns]))
            if len(self._columns) > _MAX_KEYS:
                raise self._error(f"it has more than {_MAX_KEYS} different keys")
        self._trace, self._events = {}, []

    def _refuse_declarations(self, _name: str, _url: object, _id: object, is_inline: int) -> None:
        if is_inline:
            raise self._error("it declares an XML entity or default, which XES has no use for")

    def _error(self, problem: str) -> InputError:
        return InputError(problem, line=self._xml.CurrentLineNumber, remedy=_REMEDY)
