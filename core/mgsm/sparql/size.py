"""Refuses a query that would overflow Oxigraph's stack, or keep its parser busy for hours."""

from collections.abc import Iterator

from mgsm.errors import QueryError
from mgsm.sparql.outline import OPERANDS, SPACE, TOKEN

MAX_NESTING = 200
MAX_OPERATORS = 1000
MAX_RETRIED = 18

# The parser tries each of these in two ways, so its time doubles with every level.
_RETRIED = ("REPLACE", "SUBSTR", "REGEX", "GROUP_CONCAT", "!")
_OPENING, _CLOSING = ("(", "[", "{", "<<"), (")", "]", "}", ">>")
_OPERATORS = {*"|&/*+-!;,.{[", "||", "&&", "AS", "FILTER"}


def check_size(query: str) -> None:
    """Arguments and members of VALUES and IN are not counted, since Oxigraph loops over them."""
    brackets: list[str] = []  # Each open one, or the keyword that it belongs to.
    operators, previous, after_operand, awaits_values = 0, "", False, False
    for kind, text in _tokens(query):
        inside = brackets[-1] if brackets else ""
        is_operand = kind in (*OPERANDS, "blank") or text in ("TRUE", "FALSE")
        if inside != "VALUES" and not (inside == "IN" and "," in (text, previous)):
            is_between_arguments = text == "," and inside in ("(", *_RETRIED)
            operators += text in _OPERATORS and not is_between_arguments
            # Two terms in a row are a collection's, where each is two patterns; or they are 1 -1.
            if inside in ("(", "IN", *_RETRIED) and (is_operand or text in _OPENING):
                operators += 2 * (after_operand and kind != "language")
        if text in _OPENING:
            if inside == "VALUES" or (awaits_values and text == "{"):
                brackets.append("VALUES")
                awaits_values = False
            else:
                brackets.append(previous if previous in ("IN", *_RETRIED) else text)
            _check_nesting(brackets)
        elif text in _CLOSING and brackets:
            brackets.pop()
        if operators > MAX_OPERATORS:
            raise QueryError(
                f"the query has over {MAX_OPERATORS:,} operators and patterns",
                remedy="List alternatives with VALUES or IN, which may be of any length.",
            )
        awaits_values |= text == "VALUES"
        previous, after_operand = text, is_operand or text in _CLOSING


def _check_nesting(brackets: list[str]) -> None:
    if len(brackets) > MAX_NESTING:
        raise QueryError(f"the query is nested over {MAX_NESTING} deep")
    if brackets[-1] in _RETRIED and sum(map(brackets.count, _RETRIED)) > MAX_RETRIED:
        raise QueryError(
            f"{brackets[-1]} is nested over {MAX_RETRIED} deep",
            remedy="Give an inner result a name with BIND.",
        )


def _tokens(query: str) -> Iterator[tuple[str, str]]:
    end = 0
    while (space := SPACE.match(query, end)) and space.end() < len(query):
        token = TOKEN.match(query, start := space.end())
        assert token
        kind, text, end = str(token.lastgroup), token[0].upper(), token.end()
        if (pair := query[start : start + 2]) in ("<<", ">>", "||", "&&", "!="):
            kind, text, end = "sign", pair, start + 2
        elif kind == "iri" and "&&" in text:  # As in 1<2&&2>1.
            kind, text, end = "sign", "<", start + 1
        yield kind, text
