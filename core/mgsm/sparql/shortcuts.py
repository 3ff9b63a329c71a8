"""Everyone's first queries are one pattern with a LIMIT, or a count. They need no big slice."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from mgsm.sparql.outline import Link, Outline, is_variable
from mgsm.store.dictionary import Dictionary, Ids
from mgsm.store.runs import NO_IDS, Run, distinct, unpack

_VARIABLE = r"\?\w+"
_COUNT = re.compile(
    rf"\( COUNT \( (DISTINCT )?(\*|{_VARIABLE}) \) AS ({_VARIABLE}) \)", re.IGNORECASE
)
_MODIFIERS = (
    rf"((?: ORDER BY(?: {_VARIABLE}| (?:ASC|DESC) \( {_VARIABLE} \))+)?(?: (?:LIMIT|OFFSET) \d+)*)"
)


def sole_link(outline: Outline) -> Link | None:
    """The query's pattern, if it has just one and each fact that it matches is one solution."""
    match outline.where.links:
        case [Link(subject, str(predicate), object) as link] if outline.where.is_plain:
            variables = [node for node in (subject, predicate, object) if is_variable(node)]
            return link if len(set(variables)) == len(variables) else None
    return None


def page(outline: Outline) -> range | None:
    """Which of a sole link's facts to take, if the query leaves their order open."""
    head, tail = " ".join(outline.head), " ".join(outline.tail).upper()
    if outline.form == "ASK" and not tail:
        return range(1)
    plain = outline.form in ("SELECT", "CONSTRUCT") and re.fullmatch(rf"\*?|({_VARIABLE} ?)+", head)
    if plain and "LIMIT" in tail and re.fullmatch(r"((LIMIT|OFFSET) \d+ ?)+", tail):
        numbers = {"OFFSET": 0} | {word: int(n) for word, n in re.findall(r"(\w+) (\d+)", tail)}
        return range(numbers["OFFSET"], numbers["OFFSET"] + numbers["LIMIT"])
    return None


def take(facts: Iterable[tuple[str, Run]], rows: range) -> Iterator[tuple[str, Run]]:
    passed = 0
    for predicate, run in facts:
        yield predicate, Run(run.pairs[max(rows.start - passed, 0) : rows.stop - passed])
        if (passed := passed + len(run)) >= rows.stop:
            return


def counted(
    outline: Outline, link: Link, facts: Iterable[tuple[str, Run]], dictionary: Dictionary
) -> str | None:
    """For a count, or one variable's distinct values, a query with its answer as VALUES."""
    head, tail = " ".join(outline.head), "".join(f" {token}" for token in outline.tail)
    nodes = [link.subject, str(link.path), link.object]
    count = _COUNT.search(head)
    projection = _COUNT.sub(r"\3", head, count=1)
    if count:
        shape = re.fullmatch(rf"(?: GROUP BY ({_VARIABLE}))?{_MODIFIERS}", tail, re.IGNORECASE)
        key, counted_node = shape and shape[1], count[2] if count[1] else None
        if (
            not shape
            or count[2] not in ("*", *nodes)
            or counted_node == "*"
            or (key and counted_node)
        ):
            return None
        modifiers, columns = shape[2], [name for name in (key, count[3]) if name]
    elif only := re.fullmatch(rf"DISTINCT ({_VARIABLE})", head, re.IGNORECASE):
        if not re.fullmatch(_MODIFIERS, tail, re.IGNORECASE):
            return None
        key, counted_node, modifiers, columns = only[1], None, tail, [only[1]]
    else:
        return None
    mentioned = set(re.findall(_VARIABLE, projection + modifiers))
    if (
        outline.form != "SELECT"
        or "(" in projection
        or not mentioned <= set(columns)
        or (key and key not in nodes)
    ):
        return None

    if not key:
        total = (
            len(distinct(_column(facts, nodes.index(counted_node), dictionary)))
            if counted_node
            else sum(len(run) for _, run in facts)
        )
        rows = [f"({total})"]
    else:
        ids, counts = np.unique(_column(facts, nodes.index(key), dictionary), return_counts=True)
        terms = dictionary.decode(ids)
        if terms.str.starts_with("_").any():
            return None
        rows = [
            f"({term} {n if count else ''})" for term, n in zip(terms, counts.tolist(), strict=True)
        ]
    return (
        f"SELECT {projection} {{ VALUES ({' '.join(columns)}) {{ {' '.join(rows)} }} }}{modifiers}"
    )


def _column(facts: Iterable[tuple[str, Run]], position: int, dictionary: Dictionary) -> Ids:
    columns = (
        np.full(len(run), dictionary.id(predicate), np.uint32)
        if position == 1
        else unpack(run.pairs)[position // 2]
        for predicate, run in facts
    )
    return np.concatenate([NO_IDS, *columns])
