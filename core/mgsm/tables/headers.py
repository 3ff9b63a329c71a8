"""Finding the header: the row that holds the wanted roles."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mgsm.errors import InputError
from mgsm.tables.roles import Role
from mgsm.tables.sheets import Sheet

_HEADERS_SHOWN = 20


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    line: int
    texts: list[str]
    positions: dict[str, list[int]]
    """For each role found, the columns that bear its likeliest name."""


def find_headers(
    sheets: Sequence[Sheet], roles: Sequence[Role], columns: Mapping[str, str]
) -> list[Header]:
    """The header of every sheet that has the required roles and those named in ``columns``."""
    if unknown := sorted(columns.keys() - {role.name for role in roles}):
        raise InputError(
            f"there is no role {unknown[0]!r}",
            remedy=f"--column takes: {', '.join(role.name for role in roles)}.",
        )
    needed = [role.name for role in roles if role.required or role.name in columns]

    def merit(header: Header) -> tuple[int, int]:
        return sum(name in header.positions for name in needed), len(header.positions)

    candidates = [list(_candidates(sheet, roles, columns)) for sheet in sheets if len(sheet)]
    if not candidates:
        raise InputError("it is empty", remedy=f"It needs the columns: {', '.join(needed)}.")
    best = [max(rows, key=merit) for rows in candidates]
    if found := [h for h in best if h.positions and h.positions.keys() >= set(needed)]:
        return found
    nearest = max(
        (header for rows in candidates for header in rows),
        key=lambda header: (merit(header), sum(map(bool, header.texts))),
    )
    raise lacking(nearest, needed or [role.name for role in roles], columns)


def likeness(sheets: Sequence[Sheet], roles: Sequence[Role], columns: Mapping[str, str]) -> float:
    """How many roles the best row names, and a half if the required ones are among them.

    One role alone tells nothing, and counts as none.
    """
    required = {role.name for role in roles if role.required}
    found = (h.positions.keys() for sheet in sheets for h in _candidates(sheet, roles, columns))
    return max((len(f) + (f >= required) / 2 for f in found if len(f) > 1), default=0)


def is_headed(sheets: Sequence[Sheet], header: str) -> bool:
    role = Role(header)
    return any(found.positions for sheet in sheets for found in _candidates(sheet, [role], {}))


def _candidates(
    sheet: Sheet, roles: Sequence[Role], columns: Mapping[str, str]
) -> Iterator[Header]:
    # What the user says comes first, so that no other role takes that column.
    names = {role.name: [_key(columns[role.name])] for role in roles if role.name in columns} | {
        role.name: [_key(name) for name in (role.name, *role.headers)]
        for role in roles
        if role.name not in columns
    }
    for line, texts in sheet.first_rows:
        yield Header(sheet, line, texts, _positions(texts, names))


@lru_cache(8192)
def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold()) or header


def _positions(texts: Sequence[str], names: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    without_units = [re.sub(r"(?<=.)[(\[\uff08\u3010].*", "", text, flags=re.S) for text in texts]
    positions: dict[str, list[int]] = {}
    for spellings in (texts, without_units):
        taken = {position for found in positions.values() for position in found}
        free: dict[str, list[int]] = {}
        for position, text in enumerate(spellings):
            if position not in taken:
                free.setdefault(_key(text), []).append(position)
        for role, wanted in names.items():
            if role not in positions and (name := next((n for n in wanted if n in free), None)):
                positions[role] = free.pop(name)
    return positions


def lacking(header: Header, needed: Sequence[str], columns: Mapping[str, str]) -> InputError:
    missing = [name for name in needed if name not in header.positions]
    headers = [text for text in header.texts if text]
    shown = ", ".join(repr(text[:40]) for text in headers[:_HEADERS_SHOWN])
    rest = " …" if len(headers) > _HEADERS_SHOWN else ""
    return InputError(
        f"no column is headed {' or '.join(repr(columns.get(name, name)) for name in missing)};"
        f" this line has {shown}{rest}",
        line=header.line,
        remedy=f"Put that header above its column, or name it with --column {missing[0]}=HEADER.",
    )
