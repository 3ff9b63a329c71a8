"""A whole knowledge base, or its inferences alone, on the way out."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from mgsm.errors import require_one_of
from mgsm.namespaces import MGSM, OWL
from mgsm.store.snapshot import Snapshot, spell
from mgsm.terms import frame
from mgsm.workspace import Workspace
from mgsm.writers.serialization import RDF_FORMATS, write_rdf

FORMATS = (*RDF_FORMATS, "swrl")


def export(
    workspace: Workspace, output: BinaryIO, format: str, *, inferred_only: bool, for_owl: bool
) -> None:
    snapshot = workspace.existing()
    prefixes = workspace.names(snapshot).prefixes
    require_one_of(FORMATS, format, "format")
    if format == "swrl":
        from mgsm.rules.swrl_text import file_text

        statements = workspace.program(snapshot).statements
        output.write(file_text([s.rule for s in statements if s.rule], prefixes).encode())
    elif for_owl:
        from mgsm.pellet import declarations

        facts = all_triples(snapshot, inferred_only=inferred_only)
        facts = facts.filter(pl.col("predicate") != OWL.imports)
        write_rdf([facts, declarations(facts)], format, prefixes, output)
    else:
        frames = quads if format in ("nquads", "trig") else triples
        write_rdf(frames(snapshot, inferred_only=inferred_only), format, prefixes, output)


def triples(snapshot: Snapshot, *, inferred_only: bool) -> Iterator[pl.DataFrame]:
    """The default graph, a predicate at a time, with literals as their sources spell them."""
    yield frame([])
    for predicate in snapshot.graph.predicates():
        if not inferred_only:
            holders = [s for s in snapshot.stated if predicate in s.summary.predicates]
            stated = [segment.triples(predicate) for segment in holders]
            if stated:
                is_set = len(stated) == 1 and not holders[0].summary.has_graphs
                yield stated[0] if is_set else pl.concat(stated).unique(maintain_order=True)
        yield from _inferred(snapshot, predicate)


def all_triples(snapshot: Snapshot, *, inferred_only: bool) -> pl.DataFrame:
    return pl.concat(f.cast(pl.String) for f in triples(snapshot, inferred_only=inferred_only))


def quads(snapshot: Snapshot, *, inferred_only: bool) -> Iterator[pl.DataFrame]:
    """Each source in its graph, and all that is inferred in ``mgsm:inferences``."""
    in_inferences = pl.lit(MGSM.inferences).alias("graph")
    yield frame([]).with_columns(in_inferences)
    for source, segment in () if inferred_only else snapshot.sources:
        for predicate in segment.summary.predicates:
            yield spell(source, segment, segment.rows(predicate))
    for predicate in snapshot.graph.predicates():
        yield from (facts.with_columns(in_inferences) for facts in _inferred(snapshot, predicate))


def _inferred(snapshot: Snapshot, predicate: str) -> Iterator[pl.DataFrame]:
    if snapshot.may_infer(predicate):
        graph = snapshot.graph
        yield graph.labelled(snapshot.inferred(graph.scan(predicates=[predicate])))
