"""Facts from a Python program, as a source."""

from collections.abc import Iterable
from typing import Any

import polars as pl
import rdflib

from mgsm import terms
from mgsm.commits.intake import Arrival, now
from mgsm.errors import InputError
from mgsm.readers import mapping as mappings
from mgsm.store.drafting import MalformedFactsError, from_frames
from mgsm.store.manifest import Origin, Source
from mgsm.workspace import Workspace
from mgsm.writers.bridges import from_rdflib


def arrival(name: str, data: Any, mapping: str | None, workspace: Workspace) -> Arrival:
    name, notes, prefixes = f"data:{name}", list[str](), {}
    frames: Iterable[pl.DataFrame | pl.LazyFrame]
    if isinstance(data, rdflib.Graph):
        triples = data.triples((None, None, None))
        frames = [
            terms.frame((from_rdflib(s), from_rdflib(p), from_rdflib(o)) for s, p, o in triples)
        ]
        usual = dict(rdflib.Graph().namespaces())
        prefixes = {p: str(iri) for p, iri in data.namespaces() if usual.get(p) != iri}
    elif mapping is None:
        frames = [_in_polars(data)]
    else:
        template = mappings.parse(mapping, workspace.registry.prefixes())
        frames, prefixes = mappings.facts(template, _in_polars(data), notes), template.prefixes
    try:
        draft = from_frames(frames, workspace.shelf.dictionary, scope=name)
    except MalformedFactsError as error:
        raise InputError(
            str(error), file=name, remedy="Give a mapping, or make terms with mgsm.terms."
        ) from None
    source = Source(
        name, Origin.RUN, "data", draft.summary, added=now(), prefixes=prefixes, notes=tuple(notes)
    )
    return Arrival(source, draft)


def _in_polars(data: Any) -> pl.DataFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.lazy().collect()
    if hasattr(data, "notna"):  # pandas. Its own conversion would need pyarrow.
        data = data.astype(object).where(data.notna(), None).to_dict("list")
    return pl.DataFrame(data, strict=False)
