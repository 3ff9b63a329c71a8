"""Parses entity instances, a whole passage at a time.

The text is cut at the punctuation of records, and not at that of the lists inside them:

    #7 = CIRCLE ( '' , #8 , 2.5 ) ;        #9 = [ NAMED_UNIT ( * } SI_UNIT ( $ , .METRE. } ] ;

(``[``, ``]`` and ``}`` stand for the parentheses of a complex instance.) The two marks around a
piece decide what it has to be, and a regular expression checks that it is.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mgsm import InputError
from mgsm_step.part21.passages import Bytes, Passage
from mgsm_step.part21.strings import STRING

MAX_PARTS = 1000
"""The attributes of an instance, and the records of a complex one. Each may be a new term."""

_OPEN, _CLOSE, _COMMA, _EQUALS, _SEMICOLON = b"(),=;"

_MISPLACED, _NUMBER, _KEYWORD, _PARAMETER, _NOTHING = range(5)
_ROLES = np.full((256, 256), _MISPLACED, np.uint8)
for _role, _pairs in {
    _NUMBER: b";=",
    _KEYWORD: b"=( [( }(",
    _PARAMETER: b"(, ,, ,) ,} () (}",
    _NOTHING: b"=[ }] ); ];",
}.items():
    for _before, _after in _pairs.split():
        _ROLES[_before, _after] = _role

_NAME = r"!?[A-Za-z_][A-Za-z0-9_]*"
_REFERENCE = r"#[0-9]{1,18}"
_REAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[Ee][-+]?[0-9]+)?"
_ATOM = rf"""{_REFERENCE}|{_REAL}|{STRING}|\.{_NAME}\.|"[0-9A-Fa-f]*"|[$*]|\(\)"""
# That the parentheses balance is known by then, so a regular expression can check any nesting.
_MEMBER = rf"(?:(?:{_NAME})?\()*(?:{_ATOM})\)*"
_VALUE = rf"{_MEMBER}(?:,{_MEMBER})*"


@dataclass(frozen=True)
class Records:
    """Entity instances, by their ``numbers``.

    ``heads`` has a row for each record: ``entity``, ``type`` and ``partial``, which is true in a
    complex instance. ``parameters`` has ``record`` (a row of ``heads``), ``position`` and ``text``.
    """

    numbers: pl.Series
    heads: pl.DataFrame
    parameters: pl.DataFrame


def parse(passage: Passage) -> Records:
    """The records of a passage that holds only entity instances."""
    cuts, marks = _punctuation(passage.outline)
    previous = np.roll(marks, 1)
    previous[0] = _SEMICOLON
    roles = _ROLES[previous, marks]
    empty = np.diff(cuts, prepend=-1) == 1
    roles[(roles == _PARAMETER) & empty & (previous == _OPEN) & (marks != _COMMA)] = _NOTHING

    text = passage.text.copy()
    text[cuts] = ord("\n")
    pieces = pl.Series([text[:-1].tobytes().decode()]).str.split("\n")[0]
    at_number, at_keyword, at_parameter = (
        np.flatnonzero(roles == role) for role in (_NUMBER, _KEYWORD, _PARAMETER)
    )
    numbers, keywords, parameters = pieces[at_number], pieces[at_keyword], pieces[at_parameter]

    wrong = (roles == _MISPLACED) | ((roles == _NOTHING) & ~empty)
    wrong[at_number] = ~numbers.str.contains(f"^{_REFERENCE}$").to_numpy()
    wrong[at_keyword] = ~keywords.str.contains(f"^{_NAME}$").to_numpy()
    wrong[at_parameter] = ~parameters.str.contains(f"^{_VALUE}$").to_numpy()
    if wrong.any():
        first = int(wrong.argmax())
        raise _malformed(passage, cuts, first, int(roles[first]))

    entity = np.cumsum(roles == _NUMBER, dtype=np.int32)[at_keyword] - 1
    record = np.cumsum(roles == _KEYWORD, dtype=np.int32)[at_parameter] - 1
    numbers = numbers.str.slice(1).cast(pl.Int64)
    heads = {
        "entity": numbers[entity],
        "type": keywords.str.strip_prefix("!").str.to_lowercase(),
        "partial": previous[at_keyword] != _EQUALS,
    }
    position = at_parameter - at_keyword[record] - 1
    for parts, owners in ("attributes", entity[record]), ("records", entity):
        if (sizes := np.bincount(owners)).max(initial=0) > MAX_PARTS:
            largest = int(sizes.argmax())
            raise InputError(
                f"#{numbers[largest]} has more than {MAX_PARTS:,} {parts}",
                line=passage.line(int(cuts[at_number[largest]])),
                remedy="Look there for a missing parenthesis, or export the model again.",
            )
    return Records(
        numbers,
        pl.DataFrame(heads),
        pl.DataFrame({"record": record, "position": position, "text": parameters}),
    )


def _punctuation(outline: Bytes) -> tuple[NDArray[np.intp], Bytes]:
    """Where to cut, and the mark there. A mark that cannot stand at its depth becomes ``?``."""
    is_mark = (outline == _OPEN) | (outline == _CLOSE) | (outline == _EQUALS)
    is_mark |= outline == _SEMICOLON
    # Commas are most of the punctuation, and most lie deep in lists of numbers: they are placed
    # by spreading the depth over the text, which is cheaper than listing them.
    places = np.flatnonzero(is_mark)
    marks = outline[places]
    opens, closes, equals = marks == _OPEN, marks == _CLOSE, marks == _EQUALS
    depth = np.cumsum(opens.view(np.int8) - closes.view(np.int8), dtype=np.int32)
    is_complex = np.append(False, outline[places[equals] + 1] == _OPEN)
    is_complex = is_complex[np.cumsum(equals, dtype=np.int32)]
    level = depth + closes - is_complex

    marks[opens & (level == 0)] = ord("[")
    marks[closes & (level == 0)] = ord("]")
    marks[closes & (level == 1) & is_complex] = ord("}")
    marks[~opens & ~closes & (depth != 0)] = ord("?")
    marked = outline.copy()
    marked[places] = marks

    shallow = np.append(True, depth - is_complex <= 1)
    is_cut = np.repeat(shallow, np.diff(places, prepend=0, append=len(outline)))
    is_cut &= outline == _COMMA
    is_cut[places] = (level <= 1) | ~(opens | closes)
    cuts = np.flatnonzero(is_cut)
    return cuts, marked[cuts]


def _malformed(passage: Passage, cuts: NDArray[np.intp], piece: int, role: int) -> InputError:
    start = int(cuts[piece - 1]) + 1 if piece else 0
    statement = passage.outline[:start].tobytes().rfind(_SEMICOLON) + 1
    entity = passage.text[statement : statement + 20].tobytes().partition(b"=")[0]
    found = passage.text[start : min(cuts[piece] + 1, start + 50)].tobytes()
    expected = {
        _NUMBER: "an entity number",
        _KEYWORD: "the name of an entity",
        _PARAMETER: "a value",
    }.get(role, "balanced parentheses and then a semicolon")
    return InputError(
        f"{entity.decode(errors='replace')} is malformed: expected {expected}, "
        f"found {found.decode(errors='replace')!r}",
        line=passage.line(start),
        remedy="Look there for a missing quote, comma, parenthesis or semicolon, "
        "or export the model again.",
    )
