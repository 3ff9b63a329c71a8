"""What a user should hear about a commit: typos, missing imports, facts that point at nothing."""

from collections.abc import Collection, Iterator

import numpy as np

from mgsm.commits import imports
from mgsm.namespaces import RDF
from mgsm.naming import Names, undefined_terms
from mgsm.store.dictionary import Ids
from mgsm.store.graph import Graph
from mgsm.store.manifest import Origin
from mgsm.store.runs import NO_IDS, distinct, unpack
from mgsm.store.segment import Segment
from mgsm.store.snapshot import Snapshot

_EXAMPLES = 5


def about_terms(snapshot: Snapshot, arrived: Collection[str], names: Names) -> Iterator[str]:
    for source in (s for s, _ in snapshot.sources if s.name in arrived and s.origin is Origin.FILE):
        for term, hint in undefined_terms(
            [*source.segment.predicates, *source.segment.classes], snapshot, names
        ):
            yield f"{source.label}: {term} is not a known term, and has no effect. {hint}".strip()
        for prefix, iri in source.prefixes.items():
            if names.built_in.get(prefix, iri) != iri:
                yield (
                    f"{source.label}: in queries, {prefix}: stays "
                    f"<{names.built_in[prefix]}> unless they declare it."
                )


def about_imports(snapshot: Snapshot, arrived: Collection[str]) -> Iterator[str]:
    for source, segment in snapshot.sources:
        if source.name in arrived:
            for iri in imports.missing(imports.imported_by(segment), snapshot.sources):
                yield (
                    f"{source.label} imports <{iri}>, which is missing. "
                    f"Add its file, or list it in {imports.CATALOG}."
                )


def about_dangling_facts(
    snapshot: Snapshot, departed: list[Segment], arrived: Collection[str], names: Names
) -> Iterator[str]:
    """Facts of other files about nodes that only the departed sources described."""
    others = [
        (s, seg) for s, seg in snapshot.sources if s.origin is Origin.FILE and s.name not in arrived
    ]
    if not departed or not others:
        return
    old, new = snapshot.graph_of(departed), snapshot.stated_graph
    mentions = old.over(segment for _, segment in others)
    untyped = _without_facts(unpack(old.stored(RDF.type).all().pairs)[0], new, [RDF.type])
    subjects = np.concatenate([NO_IDS, *(unpack(run.pairs)[0] for _, run in old.scan(views=False))])
    targets = np.union1d(untyped, _without_facts(subjects, new, None))
    dangling = [
        *mentions.scan(subjects=untyped, views=False),
        *mentions.scan(objects=targets, views=False),
    ]
    facts = mentions.frame(dangling).unique(maintain_order=True)
    if facts.height:
        rows = facts.head(_EXAMPLES).iter_rows()
        lines = "".join(
            f"\n  {names.fact(f)}  ({snapshot.sources_stating(f)[0].label})" for f in rows
        )
        yield f"{facts.height:,} of the remaining facts now point at nothing:{lines}"


def _without_facts(nodes: Ids, graph: Graph, predicates: list[str] | None) -> Ids:
    nodes = distinct(nodes)
    described = (unpack(run.pairs)[0] for _, run in graph.scan(nodes, predicates))
    return nodes[~np.isin(nodes, np.concatenate([NO_IDS, *described]))]
