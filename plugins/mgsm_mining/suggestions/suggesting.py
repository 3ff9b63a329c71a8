"""Suggestions for a knowledge base, in its own names. Nothing here writes to it."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

import mgsm
from mgsm_mining.loading import load_graph
from mgsm_mining.reading.examples import find_node, parse_property
from mgsm_mining.suggestions.adjacency import Adjacency
from mgsm_mining.suggestions.model import Model, learn
from mgsm_mining.swrl import rule_text
from mgsm_mining.traversal.graph import ANY, Ids, inverse
from mgsm_mining.traversal.paths import Path

Nodes = str | Sequence[str] | None

_RULES = {"rule": pl.String, "confidence": pl.Float64, "support": pl.Int64}
_COLUMNS = {"subject": pl.String, "object": pl.String, "score": pl.Float64, **_RULES}
_LINKS = {"anchors": pl.Int64, "nodes": pl.Int64, "scores": pl.Float64, "reasons": pl.Int64}


def suggest(
    kb: mgsm.KnowledgeBase,
    property: str,
    subject: Nodes = None,
    object: Nodes = None,
    *,
    top: int | None = 20,
    using: str | Sequence[str] = (),
    seed: int = 0,
) -> pl.DataFrame:
    """The likeliest links that a property lacks, best first, each with a rule as its reason.

    ``subject`` and ``object``, each a node or several, narrow the links to theirs. ``top=None``
    gives every link that some rule gives. ``using`` are the prefixes that rules may be built from.
    """
    return Suggester(kb, [property], using).suggest(property, subject, object, top=top, seed=seed)


class Suggester:
    """`suggest` for several properties or questions, with the graph read once."""

    def __init__(
        self, kb: mgsm.KnowledgeBase, properties: Sequence[str], using: str | Sequence[str] = ()
    ) -> None:
        self._kb, self._name = kb, cache(kb.names())
        self._properties = {text: parse_property(kb, text) for text in properties}
        terms = list(self._properties.values())
        facts = kb.match(predicate=terms)
        if unused := set(terms).difference(facts["predicate"].unique()):
            raise mgsm.InputError(
                f"{self._name(min(unused))} has no facts to learn from",
                remedy="Check its spelling, or add some of its facts.",
            )
        self._graph = load_graph(kb, using, also=terms, nodes=facts["object"].unique())
        self._adjacency = Adjacency(self._graph)
        self._is_literal = self._graph.terms.str.starts_with('"').to_numpy()

    def suggest(
        self,
        property: str,
        subject: Nodes = None,
        object: Nodes = None,
        *,
        top: int | None = 20,
        seed: int = 0,
    ) -> pl.DataFrame:
        """As the function `suggest`, for one of the properties that were named at the start."""
        if top is not None and top < 1:
            raise mgsm.InputError(f"cannot list the top {top} links", remedy="Ask for 1 or more.")
        if property not in self._properties:
            raise mgsm.InputError(f"{property} is not among this suggester's properties")
        subjects, objects = self._nodes(subject), self._nodes(object)
        step = self._graph.step(self._properties[property])
        if subjects is None and objects is not None:
            step, anchors, wanted = inverse(step), objects, ~self._is_literal
        else:
            anchors = self._peers(step) if subjects is None else subjects
            anchors = anchors[~self._is_literal[anchors]]
            wanted = np.full(len(self._is_literal), objects is None)
            wanted[[] if objects is None else objects] = True

        if (model := learn(self._adjacency, step, seed)) is None:
            return pl.DataFrame(schema=_COLUMNS)
        links = pl.DataFrame(schema=_LINKS)
        for answers in model.answers(anchors):
            links.vstack(pl.DataFrame(vars(answers)).filter(wanted[answers.nodes]), in_place=True)
            if top is not None:
                links = _best_first(links).head(top)
        return self._table(model, _best_first(links))

    def _nodes(self, texts: Nodes) -> Ids | None:
        """A node that the knowledge base has, but that has no edge here, is left out."""
        if texts is None:
            return None
        texts = [texts] if isinstance(texts, str) else texts
        nodes = self._graph.nodes(texts).copy()
        named = np.flatnonzero(nodes < 0)
        nodes[named] = self._graph.nodes(find_node(self._kb, texts[i]) for i in named.tolist())
        return np.unique(nodes[nodes >= 0])

    def _peers(self, step: int) -> Ids:
        """The narrowest class that holds the step's sources or, failing one, their kinds."""
        graph, sources = self._graph, self._graph.sources(step)
        if (class_ := graph.shared_classes(sources)[-1]) == ANY:
            return np.flatnonzero(np.isin(graph.kinds, graph.kinds[sources]))
        return np.flatnonzero(graph.membership[class_][graph.kinds])

    def _table(self, model: Model, links: pl.DataFrame) -> pl.DataFrame:
        head, backwards = self._graph.predicate(model.step)
        ends = ["nodes", "anchors"] if backwards else ["anchors", "nodes"]
        reasons = links["reasons"].unique().sort()
        rules = []
        for reason in reasons:
            steps = model.paths[reason]
            path = Path.untyped(tuple(map(inverse, reversed(steps))) if backwards else steps)
            text = rule_text(self._graph, path, head, self._name)
            rules.append((text, model.confidence(reason), int(model.support[reason])))
        subjects, objects = (self._names(links[end]) for end in ends)
        table = pl.DataFrame({"subject": subjects, "object": objects, "score": links["scores"]})
        rows = np.searchsorted(reasons, links["reasons"])
        return table.hstack(pl.DataFrame(rules, _RULES, orient="row")[rows])

    def _names(self, nodes: pl.Series) -> pl.Series:
        distinct = nodes.unique().sort()
        names = pl.Series(map(self._name, self._graph.terms.gather(distinct)), dtype=pl.String)
        return names.gather(np.searchsorted(distinct, nodes))


def _best_first(links: pl.DataFrame) -> pl.DataFrame:
    return links.sort("scores", descending=True, maintain_order=True)
