"""The table of ``mgsm pmi list``."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from mgsm import InputError, KnowledgeBase, Source
from mgsm.namespaces import RDF
from mgsm_step.namespaces import PMI, Nodes
from mgsm_step.pmi.callouts import Unit, callout, shown_figures, shown_unit
from mgsm_step.pmi.characteristics import KINDS, Characteristic, characteristics

_COLUMNS = {
    "file": pl.String(),
    "entity": pl.Int64(),
    "kind": pl.String(),
    "type": pl.String(),
    "callout": pl.String(),
    "value": pl.Float64(),
    "min": pl.Float64(),
    "max": pl.Float64(),
    "unit": pl.String(),
    "fit": pl.String(),
    "datums": pl.List(pl.String),
    "label": pl.String(),
    "modifiers": pl.List(pl.String),
    "faces": pl.List(pl.Int64),
    "geometry": pl.List(pl.Int64),
    "text": pl.String(),
}


def list_pmi(
    kb: KnowledgeBase,
    files: Iterable[str | Path] | None = None,
    *,
    all_kinds: bool = False,
    unit: Unit = "mm",
) -> pl.DataFrame:
    """The dimensions, tolerances and datums of STEP files that are in ``kb``, or of all of them.

    ``all_kinds`` adds datum targets, notes, surface textures, materials and densities. The
    ``unit`` ``"drawing"`` gives inches where the file does.
    """
    kinds = KINDS.values() if all_kinds else ("dimension", "tolerance", "datum")
    sources = step_sources(kb, files)
    asked = None if files is None else items_in(kb, sources.values())
    items = by_stem(characteristics(kb, kinds, asked))
    stems = [(name, Nodes(source.sha256).stem) for name, source in sources.items()]
    if files is None:  # Items that came as RDF, from another knowledge base, go by their IRIs.
        stems += [(stem[1:-1], stem) for stem in sorted(items.keys() - dict(stems).values())]
    rows = [{"file": file, **_row(item, unit)} for file, stem in stems for item in items[stem]]
    table = pl.DataFrame(rows, _COLUMNS)
    return table if all_kinds else table.drop("text")


def step_sources(kb: KnowledgeBase, files: Iterable[str | Path] | None) -> dict[str, Source]:
    """By the file's name, which is its whole path where two are called alike."""
    sources = {Path(source.name): source for source in kb.sources()}
    paths = list(sources) if files is None else [Path(f).expanduser().resolve() for f in files]
    for path in paths:
        if path not in sources:
            raise InputError("is not in the knowledge base", file=path, remedy="Add it first.")
        if files is not None and sources[path].kind != "step" and len(paths) == 1:
            raise InputError("is not a STEP file", file=path, remedy="Name a .stp or .step file.")
    paths = sorted({path for path in paths if sources[path].kind == "step"})
    namesakes = Counter(path.name for path in paths)
    return {p.name if namesakes[p.name] == 1 else str(p): sources[p] for p in paths}


def items_in(kb: KnowledgeBase, sources: Iterable[Source]) -> list[str]:
    return kb.match(None, RDF.type, PMI.Item, within=sources)["subject"].to_list()


def by_stem(items: Iterable[Characteristic]) -> defaultdict[str, list[Characteristic]]:
    found = defaultdict(list)
    for item in items:
        found[Nodes.stem_of(item.node)].append(item)
    return found


def _row(item: Characteristic, unit: Unit) -> dict[str, object]:
    figures = shown_figures(item, unit)
    of_datums = [f"{each.label}:{m}" for each in item.compartments for m in each.modifiers]
    return {
        "entity": item.entity,
        "callout": callout(item, unit),
        **{name: getattr(item, name) or None for name in ("kind", "type", "fit", "label", "text")},
        **{name: figures.get(name) for name in ("value", "min", "max")},
        "unit": shown_unit(item, unit) or None,
        "datums": [compartment.label for compartment in item.compartments],
        "modifiers": [*item.zone_forms, *item.modifiers, *of_datums],
        "faces": list(item.faces),
        "geometry": list(item.geometry),
    }
