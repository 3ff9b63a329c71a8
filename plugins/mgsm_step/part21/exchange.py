"""The sections of an exchange structure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mgsm import InputError
from mgsm_step.part21 import strings
from mgsm_step.part21.passages import PASSAGE_BYTES, Passage, line_at, passages
from mgsm_step.part21.records import Records, parse

_SECTION = re.compile(r"(HEADER|ANCHOR|REFERENCE|DATA)(\(.*\))?", re.IGNORECASE)
_TIME_STAMP = re.compile(rf"FILE_NAME\((?:{strings.STRING}|\$),({strings.STRING})", re.IGNORECASE)
_ANCHOR = re.compile(r"<([^>]*)>=#([0-9]{1,18})\b")


@dataclass
class Exchange:
    """A file in UTF-8. Its time stamp and anchors are known once `records` has been read."""

    content: bytes
    time_stamp: str = ""
    anchors: list[tuple[int, str]] = field(default_factory=list)

    def records(self, passage_bytes: int = PASSAGE_BYTES) -> Iterator[Records]:
        """The entity instances of all DATA sections, in batches."""
        statements = (
            statement
            for passage in passages(self.content, passage_bytes)
            for statement in _statements(passage)
        )
        statement = next(statements, None)
        if statement is None or not _text(statement).upper().endswith("ISO-10303-21"):
            raise InputError(
                "this is not a STEP file: it does not begin with ISO-10303-21;",
                line=1,
                remedy="Export the model as STEP AP242, AP214 or AP203, in text form.",
            )
        section = None
        for statement in statements:
            if section == "DATA" and statement.text[0] == ord("#"):
                yield parse(statement)
                continue
            text = _text(statement)
            if section is None and text.upper() == "END-ISO-10303-21":
                return
            if section is None and (opening := _SECTION.fullmatch(text)):
                section = opening[1].upper()
            elif section and text.upper() == "ENDSEC":
                section = None
            elif section == "ANCHOR" and (anchor := _ANCHOR.match(text)):
                self.anchors.append((int(anchor[2]), anchor[1]))
            elif section == "HEADER" and (stamp := _TIME_STAMP.match(text)):
                self.time_stamp = strings.decode(stamp[1])
            elif text and _is_misplaced(text, section):
                raise _misplaced(text, section, statement.line(0))
        # Some exporters leave out the last semicolon.
        if section or not self.content.rstrip().upper().endswith(b"END-ISO-10303-21"):
            raise InputError(
                "the file ends before END-ISO-10303-21;",
                line=statement.line_after(),
                remedy="It is truncated, or a quote or comment from here on is never closed. "
                "Copy or export it again.",
            )

    def line_of_repeat(self, entity: int) -> int | None:
        """The line on which an entity number is defined for the second time."""
        definitions = re.finditer(rb"#0*%d\s*=" % entity, self.content)
        next(definitions, None)
        repeat = next(definitions, None)
        return line_at(self.content, repeat.start()) if repeat else None


def _statements(passage: Passage) -> Iterator[Passage]:
    """Each run of entity instances as one passage, and every other statement on its own."""
    ends = np.flatnonzero(passage.outline == ord(";")) + 1
    starts = np.append(0, ends[:-1])
    is_instance = passage.outline[starts] == ord("#")
    continues_run = is_instance & np.append(False, is_instance[:-1])
    starts = starts[~continues_run]
    for start, stop in zip(starts, np.append(starts[1:], ends[-1]), strict=True):
        yield passage.between(int(start), int(stop))


def _text(statement: Passage) -> str:
    return statement.text[:-1].tobytes().decode()


def _is_misplaced(text: str, section: str | None) -> bool:
    """Headers and anchors are read leniently: a flaw in them costs the model nothing."""
    return section in (None, "DATA") or bool(_SECTION.fullmatch(text))


def _misplaced(text: str, section: str | None, line: int) -> InputError:
    expected = {None: "a section such as DATA;", "DATA": "#number = ENTITY(…); or ENDSEC;"}
    return InputError(
        f"expected {expected.get(section, 'ENDSEC;')} but found {text[:50]!r}",
        line=line,
        remedy="Mend that statement or the one before it, or export the model again.",
    )
