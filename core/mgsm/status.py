"""What a knowledge base holds, from its manifest alone."""

import polars as pl

from mgsm.namespaces import MGSM
from mgsm.store.manifest import Manifest, Origin

_COLUMNS = {
    "source": pl.String,
    "kind": pl.String,
    "facts": pl.Int64,
    "added": pl.String,
    "graph": pl.String,
    "notes": pl.String,
}


def status_table(manifest: Manifest) -> pl.DataFrame:
    sources = sorted(
        manifest.sources.values(), key=lambda s: (list(Origin).index(s.origin), s.name)
    )
    rows: list[tuple[object, ...]] = [
        (s.name, s.kind, s.size, s.added, s.graph[1:-1], "; ".join(s.notes) or None)
        for s in sources
    ]
    violations = sum(segment.predicates.get(MGSM.violates, 0) for segment in manifest.inferences)
    note = "inconsistent: `mgsm reason` shows why" if violations else None
    derived = sum(segment.size for segment in manifest.inferences)
    rows.append(("inferences", "derived", derived, None, MGSM.inferences[1:-1], note))
    return pl.DataFrame(rows, _COLUMNS, orient="row")
