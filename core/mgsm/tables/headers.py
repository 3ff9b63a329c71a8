"""Finding the header: the row that holds the wanted roles."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mgsm.errors import InputError
from mgsm.tables.roles import Role
from mgsm.tables.sheets import Row, Sheet

_ROWS_SEARCHED = 100
_HEADERS_SHOWN = 20


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    row: Row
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
    # What the user says comes first, so that no other role takes that column.
    names = {role: [_key(header)] for role, header in columns.items()} | {
        role.name: [_key(name) for name in (role.name, *role.headers)]
        for role in roles
        if role.name not in columns
    }
    needed = [role.name for role in roles if role.required or role.name in columns]

    def merit(header: Header) -> tuple[int, int]:
        return sum(name in header.positions for name in needed), len(header.positions)

    candidates = [
        [Header(sheet, row, _positions(row, names)) for row in sheet.rows[:_ROWS_SEARCHED]]
        for sheet in sheets
        if sheet.rows
    ]
    if not candidates:
        raise InputError("it is empty", remedy=f"It needs the columns: {', '.join(needed)}.")
    best = [max(rows, key=merit) for rows in candidates]
    if found := [h for h in best if h.positions and h.positions.keys() >= set(needed)]:
        return found
    nearest = max(
        (header for rows in candidates for header in rows),
        key=lambda header: (merit(header), sum(map(bool, header.row.texts()))),
    )
    raise _lacking(nearest, needed or list(names), columns)


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold()) or header


def _positions(row: Row, names: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    texts = row.texts()
    without_units = [re.sub(r"(?<=.)[(\[\uff08\u3010].*", "", text, flags=re.S) for text in texts]
    positions: dict[str, list[int]] = {}
    for spellings in (texts, without_units):
        keys = list(map(_key, spellings))
        for role, wanted in names.items():
            taken = {position for found in positions.values() for position in found}
            for name in wanted:
                if found := [i for i, key in enumerate(keys) if key == name and i not in taken]:
                    positions.setdefault(role, found)
    return positions


def _lacking(header: Header, needed: Sequence[str], columns: Mapping[str, str]) -> InputError:
    missing = [name for name in needed if name not in header.positions]
    headers = [text for text in header.row.texts() if text]
    shown = ", ".join(repr(text[:40]) for text in headers[:_HEADERS_SHOWN])
    rest = " …" if len(headers) > _HEADERS_SHOWN else ""
    return InputError(
        f"no column is headed {' or '.join(repr(columns.get(name, name)) for name in missing)};"
        f" this line has {shown}{rest}",
        line=header.row.line,
        remedy=f"Put that header above its column, or name it with --column {missing[0]}=HEADER.",
    )
