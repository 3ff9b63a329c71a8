"""What a user should hear about a commit: gaps, likely typos, and facts that point at nothing."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches

import numpy as np

from mgsm.commits import imports
from mgsm.errors import InputError
from mgsm.namespaces import OWL, RDF
from mgsm.naming import Names, undefined_terms
from mgsm.rules.program import Program, overlap, signatures
from mgsm.store.dictionary import Ids
from mgsm.store.graph import Graph
from mgsm.store.manifest import Origin
from mgsm.store.runs import NO_IDS, distinct, unpack
from mgsm.store.segment import Segment
from mgsm.store.snapshot import Snapshot

_EXAMPLES = 5


def refuse_misspelt_rules(
    snapshot: Snapshot, program: Program, arrived: Collection[str], names: Names
) -> None:
    """A rule that asks for a term that our vocabularies lack, and nothing gives, cannot fire."""
    written = {
        term for rule in program.rules for pattern in rule.horn.head for term in pattern.arguments
    }
    for statement in program.statements:
        source = statement.source
        if (
            statement.rule
            and statement.horn
            and source
            and source.name in arrived
            and source.origin is Origin.FILE
        ):
            asked = {term for term in statement.rule.predicates if term not in written}
            for term, hint in undefined_terms(asked, snapshot, names):
                problem = f"{statement.title}: {term} is not a known term"
                raise InputError(
                    problem,
                    remedy=hint or "If it is new, declare it in an RDF file.",
                    **statement.place(),
                )


def about_statements(
    snapshot: Snapshot, program: Program, arrived: Collection[str], names: Names
) -> Iterator[str]:
    written = {signature for rule in program.rules for signature in rule.writes if signature != "*"}
    for statement in program.statements:
        if not statement.source or statement.source.name not in arrived:
            continue
        if statement.kind == "query":
            yield (
                f"{statement.origin}: {statement.name or statement.text} "
                "is a SQWRL query, and is not run. Ask it in SPARQL."
            )
        elif statement.gaps:
            yield (
                f"{statement.origin}: left to Pellet in `mgsm reason` "
                f"({', '.join(sorted(statement.gaps))}): {statement.title}"
            )
        elif statement.rule and statement.source.kind == "swrl":
            for pattern in {pattern for rule in statement.horn for pattern in rule.patterns}:
                term = str(pattern.object if pattern.predicate == RDF.type else pattern.predicate)
                is_declared = (
                    program.schema.about(term) or len(snapshot.hierarchy.descendants(term)) > 1
                )
                is_known = (
                    term in OWL or is_declared or snapshot.graph.size(str(pattern.predicate), term)
                )
                if not is_known and not overlap(
                    frozenset(signatures(pattern, snapshot.hierarchy)), written
                ):
                    known = (
                        t
                        for s in snapshot.stated
                        for t in (*s.summary.predicates, *s.summary.classes)
                    )
                    similar = get_close_matches(
                        names(term), sorted({names(t) for t in set(known)}), 1, 0.85
                    )
                    hint = f" Did you mean {similar[0]}?" if similar else ""
                    yield (
                        f"{statement.origin}: {statement.title} cannot fire yet, "
                        f"as no fact has {names(term)}.{hint}"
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
