"""The page of any node, and the search for one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

import polars as pl
from starlette.responses import RedirectResponse

from mgsm.errors import InputError
from mgsm.knowledge_base import KnowledgeBase
from mgsm.namespaces import MGSM, RDF, RDFS, SKOS
from mgsm.questions.describing import Fact, Links
from mgsm.terms import lexical_forms
from mgsm.web.failures import RequestError
from mgsm.web.workbench import neighbourhood
from mgsm.web.workbench.asking import Ask
from mgsm.web.workbench.labels import Labels
from mgsm.web.workbench.rendering import render

_FACTS_OF_A_PREDICATE, _PREDICATES = 8, 60
_NAMING = (MGSM.partNumber, MGSM.alias, RDFS.label, SKOS.prefLabel, SKOS.altLabel)


@dataclass(frozen=True)
class Group:
    links: Links
    facts: list[Fact]


def node(kb: KnowledgeBase, ask: Ask) -> str:
    """With ``out`` or ``in``, all its facts of that predicate, and else the first of each."""
    term = ask.term(kb, "term")
    if direction := next((name for name in ("out", "in") if ask[name]), None):
        found = kb.links(term, [ask.term(kb, direction)], incoming=direction == "in")
        pager = ask.pager(sum(map(len, found)))
        groups = [Group(links, links.page(pager.start, pager.size)) for links in found]
    else:
        found = [*sorted(kb.links(term), key=_rank), *kb.links(term, incoming=True)]
        pager = ask.pager(len(found), _PREDICATES)
        groups = [Group(links, _first(links)) for links in found[pager.rows]]
    is_predicate = kb.uses(term) and term in kb.predicates()
    if not (found or is_predicate):
        problem = f"no fact is about {kb.names()(term)}"
        raise RequestError(problem, HTTPStatus.NOT_FOUND, remedy="Try the search.")
    labels = Labels(kb, [term, *_terms(groups)])
    sides = [(group.links, group.facts) for group in groups]
    return render(
        "node",
        term=term,
        labels=labels,
        groups=groups,
        pager=pager,
        is_narrowed=bool(direction),
        is_predicate=is_predicate,
        is_source=any(source.graph == term for source in kb.sources()),
        total=sum(map(len, found)),
        graph=None if direction else neighbourhood.laid_out(sides),
    )


def search(kb: KnowledgeBase, ask: Ask) -> str | RedirectResponse:
    """A node's name leads straight to it, and so does a whole label that only one node has."""
    with suppress(InputError):
        term = ask.term(kb, "q")
        if term[0] != '"' and (kb.links(term) or kb.links(term, incoming=True) or kb.uses(term)):
            return RedirectResponse(Labels(kb, [term]).url(term))
    name = pl.col("name")
    is_whole = name.str.to_lowercase() == ask["q"].strip().lower()
    is_number = pl.col("predicate").is_in(_NAMING[:2])
    found = (
        kb.match(None, _NAMING)
        .with_columns(name=lexical_forms(pl.col("object")))
        .filter(ask.matches(name))
        .sort(~is_whole, ~is_number, name, "subject")
        .unique("subject", keep="first", maintain_order=True)
    )
    pager = ask.pager(found.height)
    rows = found[pager.rows].select("subject", "name").rows()
    labels = Labels(kb, (term for term, _ in rows))
    if found.filter(is_whole).height == 1:
        return RedirectResponse(labels.url(rows[0][0]))
    return render("search", ask=ask, pager=pager, rows=rows, labels=labels)


def _rank(links: Links) -> tuple[bool, bool]:
    return links.predicate != RDF.type, links.predicate not in _NAMING


def _first(links: Links) -> list[Fact]:
    """An entity inherits a dozen types, which must not hide the one that its file states."""
    if links.predicate == RDF.type and not links.is_incoming and len(links) <= _PREDICATES:
        facts = links.page(0, _PREDICATES)
        return sorted(facts, key=lambda fact: not fact.sources)[:_FACTS_OF_A_PREDICATE]
    return links.page(0, _FACTS_OF_A_PREDICATE)


def _terms(groups: Sequence[Group]) -> Iterator[str]:
    return (term for group in groups for fact in group.facts for term in fact.triple)
