"""The part of a knowledge base that rules may be built from, as a `Graph`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate

import polars as pl

import mgsm
from mgsm.namespaces import MGSM, OWL, PROV, RDF, RDFS, SH, SWRL
from mgsm_mining.namespaces import MINING
from mgsm_mining.traversal.graph import Class, Graph, index

# These describe terms, rules and runs, and not the things that the examples are about.
_BOOKKEEPING = (RDF, RDFS, OWL, SWRL, SH, PROV, MINING)

ENOUGH_FACTS = 2_000_000
"""Files without examples only show where a rule may need a sibling, and a sample will do."""


def load_graph(
    kb: mgsm.KnowledgeBase,
    using: str | Sequence[str] = (),
    *,
    also: Collection[str] = (),
    without: Collection[str] = (),
    nodes: Iterable[str] = (),
    literals: bool = False,
    unread: Sequence[mgsm.Source] = (),
) -> Graph:
    """The facts and classes under the prefixes ``using``, or under any.

    ``also`` and ``without`` are predicates to take and to leave whatever their prefix. ``nodes``
    are terms that must have a node. Facts whose objects are literals are most of a CAD graph, so
    only the predicates that give a literal among ``nodes`` keep them, unless ``literals`` is set.
    """
    nodes = list(nodes)
    is_used = _scope(kb, prefixes_of(using))
    predicates = [p for p in kb.predicates() if (is_used(p) or p in also) and p not in without]
    facts = kb.match(predicate=predicates, outside=unread)
    if not literals:
        is_literal = pl.col("object").str.starts_with('"')
        valued = facts.filter(is_literal, pl.col("object").is_in(nodes))["predicate"].unique()
        facts = facts.filter(~is_literal | pl.col("predicate").is_in(valued.to_list()))
    types = kb.match(predicate=RDF.type, inherited=False, outside=unread)
    return index(facts, types, _classes_of(kb, types["object"].unique(), is_used), nodes)


def surplus(kb: mgsm.KnowledgeBase, examples: pl.DataFrame) -> list[mgsm.Source]:
    """Where examples are entities of CAD files, the older files that are more than enough."""
    nodes = pl.concat([examples["subject"], examples["object"]]).unique()
    own = {source.sha256: source for source in map(kb.names().source_of, nodes) if source}
    kinds = {source.kind for source in own.values()}
    others = [s for s in kb.sources() if s.kind in kinds and s.sha256 not in own]
    others.sort(key=lambda source: source.added, reverse=True)
    sizes = accumulate((source.size for source in others), initial=0)
    return [source for source, size in zip(others, sizes, strict=False) if size >= ENOUGH_FACTS]


def prefixes_of(using: str | Sequence[str]) -> Sequence[str]:
    return [using] if isinstance(using, str) else using


def _scope(kb: mgsm.KnowledgeBase, using: Sequence[str]) -> Callable[[str], bool]:
    if not using:
        return lambda term: (
            term.startswith("<")
            and term != MGSM.instanceOf
            and (term in (RDFS.label, RDFS.member) or not any(term in n for n in _BOOKKEEPING))
        )
    starts = tuple(f"<{_namespace(kb, prefix)}" for prefix in using)
    return lambda term: term.startswith(starts) and term not in (RDF.type, MGSM.instanceOf)


def _namespace(kb: mgsm.KnowledgeBase, prefix: str) -> str:
    prefixes = kb.names().prefixes
    name = prefix.removesuffix(":")
    if name in prefixes:
        return prefixes[name]
    if ":" in name:
        return prefix.strip("<>")
    raise mgsm.InputError(
        f"the prefix {name}: is not known",
        remedy=f"Give a namespace's IRI, or one of {', '.join(sorted(prefixes))}.",
    )


def _classes_of(
    kb: mgsm.KnowledgeBase, types: Iterable[str], is_used: Callable[[str], bool]
) -> dict[str, set[Class]]:
    """Each type, and each class above one, with the classes that hold its nodes."""
    parents = defaultdict(list)
    for child, _, parent in kb.match(predicate=RDFS.subClassOf, stated=True).iter_rows():
        # The classes at the top of the MGSM model hold everything, and so tell nothing apart.
        if parent not in MGSM:
            parents[child].append(parent)
    # SWRL cannot say "but no subclass", and ``mgsm:instanceOf`` can, of abstract elements.
    has_instances = set(kb.match(None, RDF.type, MGSM.AbstractElement)["subject"])

    classes: dict[str, set[Class]] = {}
    pending = list(types)
    while pending:
        if (type_ := pending.pop()) not in classes:
            lineage = [type_]
            for class_ in lineage:
                lineage.extend(set(parents[class_]).difference(lineage))
            classes[type_] = {Class(class_) for class_ in lineage if is_used(class_)}
            if type_ in has_instances and is_used(type_):
                classes[type_].add(Class(type_, exact=True))
            pending += lineage
    return classes
