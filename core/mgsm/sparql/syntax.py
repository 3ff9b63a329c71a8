"""Checks a query before anything is loaded for it, or it is evaluated."""

import re
from collections.abc import Mapping
from difflib import get_close_matches

import pyoxigraph as ox

from mgsm.errors import QueryError
from mgsm.naming import Names
from mgsm.sparql.size import check_size

_SERVICE = re.compile("(servic)e", re.IGNORECASE)
_UPDATE = re.compile(r"(?i)\s*(LOAD|INSERT|DELETE|CLEAR|DROP|CREATE|COPY|MOVE|ADD|WITH)\b")
_NOT_SYNTAX = re.compile(r"""<[^\s<>"{}]*>|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|#.*""")
_ENTITY = re.compile(
    rf"(?<![^\s({{,])(?P<entity>[\w-][\w.-]*\.[A-Za-z]\w+#\d+)\b|{_NOT_SYNTAX.pattern}"
)
_PROLOGUE = re.compile(r"(?i)PREFIX\s*[^\s:]*:|BASE")


def with_entities_spelled_out(query: str, names: Names) -> str:
    """``shaft.stp#43``, as our tables show an entity, may stand for its IRI."""
    if re.search("\"{3}|'{3}", query):  # Long strings may hold anything.
        return query
    return _ENTITY.sub(lambda match: names.parse(match[0]) if match["entity"] else match[0], query)


def check(query: str, prefixes: Mapping[str, str], base: str | None) -> None:
    """Raises `QueryError` unless it is a valid query that stays on this machine."""
    syntax = _NOT_SYNTAX.sub(lambda match: " " * len(match[0]), query)
    if not syntax.strip():
        raise QueryError("the query is empty")
    check_size(query)
    # Oxigraph has no switch for SERVICE, and its parser alone knows where a keyword is one. With
    # the word misspelt everywhere, a query parses only if it had no such keyword.
    if not (error := _parse_error(_SERVICE.sub(r"\1q", query), _misspelt(prefixes), base)):
        return
    if re.search(r"(?i)(?<![\w?$:])SERVICE\b(?!:)", syntax):
        remedy = "Save the remote data to a file, and `mgsm add` it."
        raise QueryError("SERVICE is refused, as mgsm does not reach the network", remedy=remedy)
    if update := _UPDATE.match(_PROLOGUE.sub("", syntax)):
        remedy = "Change the knowledge base with `mgsm add` and `mgsm remove`."
        raise QueryError(
            f"{update[1].upper()} is an update, and only queries are answered", remedy=remedy
        )
    raise _explained(error, query, syntax, prefixes)


def _misspelt(prefixes: Mapping[str, str]) -> dict[str, str]:
    return {_SERVICE.sub(r"\1q", prefix): iri for prefix, iri in prefixes.items()}


def _parse_error(query: str, prefixes: dict[str, str], base: str | None) -> str | None:
    try:
        ox.Store().query(query, prefixes=prefixes, base_iri=base)
    except SyntaxError as error:
        return str(error.msg)
    except (RuntimeError, OSError, ValueError) as error:
        raise QueryError(f"the query cannot be evaluated: {error}") from None
    return None


def _explained(error: str, query: str, syntax: str, prefixes: Mapping[str, str]) -> QueryError:
    place = re.match(r"error at (\d+):(\d+): (.*)", error, re.DOTALL)
    if not place:
        return QueryError(f"the query is not valid: {error}")
    line, column, expected = int(place[1]), int(place[2]), " ".join(place[3].split())
    known = {*prefixes, "_", *re.findall(r"(?i)PREFIX\s*([^\s:]*):", syntax)}
    used = re.finditer(r"(?<![\w:.-])([A-Za-z][\w.-]*|):", syntax)
    if unknown := next((match for match in used if match[1] not in known), None):
        similar = get_close_matches(unknown[1], known, 1)
        remedy = (
            f"Did you mean {similar[0]}:?" if similar else f"Declare it: PREFIX {unknown[0]} <…>"
        )
        return QueryError(
            f"the prefix {unknown[0]} is not declared, or the added files disagree on it",
            line=syntax.count("\n", 0, unknown.start()) + 1,
            remedy=remedy,
        )
    # The parser lists the alternatives that it tried. Only its sentences tell a user anything.
    reasons = re.findall(r"[A-Z][A-Za-z*]*(?: [\w*'()/-]+){3,}", expected)
    unclosed = [
        left for left, right in ("{}", "()", "[]") if syntax.count(left) > syntax.count(right)
    ]
    remedy = "; ".join(reasons) or (
        f"A {unclosed[0]} is never closed"
        if unclosed
        else "Look for a missing term, dot or bracket at or before the mark"
    )
    text = [*query.split("\n"), ""][line - 1].rstrip().expandtabs(1)
    start = max(0, column - 70)
    excerpt = f"{text[start : column + 30]}\n  {' ' * (column - 1 - start)}^"
    return QueryError(
        f"the query is not valid SPARQL at column {column}",
        line=line,
        remedy=f"{excerpt}\n  {remedy}.",
    )
