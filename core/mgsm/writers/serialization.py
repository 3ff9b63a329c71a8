"""Frames of facts, written in the RDF syntaxes."""

import re
from collections.abc import Iterable, Mapping
from typing import BinaryIO

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InputError
from mgsm.terms import as_ntriples, write_ntriples

RDF_FORMATS = {
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "nquads": ox.RdfFormat.N_QUADS,
    "turtle": ox.RdfFormat.TURTLE,
    "trig": ox.RdfFormat.TRIG,
    "rdfxml": ox.RdfFormat.RDF_XML,
    "jsonld": ox.RdfFormat.JSON_LD,
}

_ROWS_AT_ONCE = 1 << 18
_NOT_IN_XML = r"(?:^|[^\\])(?:\\\\)*\\(?:[bf]|u00[01][0-9A-F]|uFFF[EF])"


def write_rdf(
    frames: Iterable[pl.DataFrame], format: str, prefixes: Mapping[str, str], output: BinaryIO
) -> None:
    if format in ("ntriples", "nquads"):
        for facts in frames:
            write_ntriples(facts, output)
        return
    facts = pl.concat(frame.cast(pl.String) for frame in frames)
    if format == "rdfxml":
        _check_for_xml(facts)
    ordered = facts.sort(
        [name for name in ("graph", "subject") if name in facts.columns], maintain_order=True
    )
    quads = (
        quad
        for chunk in ordered.iter_slices(_ROWS_AT_ONCE)
        for quad in ox.parse(as_ntriples(chunk), ox.RdfFormat.N_QUADS, lenient=True)
    )
    ox.serialize(quads, output, RDF_FORMATS[format], prefixes=_used(prefixes, facts))


def _used(prefixes: Mapping[str, str], facts: pl.DataFrame) -> dict[str, str]:
    terms = pl.concat([column.unique() for column in facts])
    return {
        name: iri
        for name, iri in prefixes.items()
        if terms.str.contains(f"<{iri}", literal=True).any()
    }


def _check_for_xml(facts: pl.DataFrame) -> None:
    """Oxigraph would write these facts as XML that no parser reads."""
    remedy = "Choose turtle or ntriples, which can hold any fact."
    for predicate in facts["predicate"].unique():
        if not re.search(r"[^\W\d][\w.-]*>$", predicate):
            raise InputError(f"RDF/XML cannot spell the predicate {predicate}", remedy=remedy)
    for text in facts["object"].filter(facts["object"].str.contains(_NOT_IN_XML)).head(1):
        raise InputError(f"XML cannot hold the control character in {text[:80]}", remedy=remedy)
