"""The table of ``mgsm pmi list``, read back from the graph."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from mgsm import InputError, KnowledgeBase, terms
from mgsm.namespaces import RDF
from mgsm_step.namespaces import PMI, STEP, Nodes
from mgsm_step.pmi.items import UNITS

_KINDS = {PMI.Dimension: "dimension", PMI.Tolerance: "tolerance", PMI.Datum: "datum"}
_FURTHER_KINDS = {
    PMI.DatumTarget: "datum_target",
    PMI.SurfaceTexture: "surface_texture",
    PMI.Note: "note",
    PMI.Material: "material",
    PMI.Density: "density",
}
_SYMBOLS = dict(zip(UNITS.values(), ("mm", "deg", "kg/m3"), strict=True))
_PROPERTIES = (
    *("type", "value", "min", "max", "unit", "label", "fit", "text", "modifier", "zoneForm"),
    *("datumReference", "precedence", "appliesTo"),
)
_COLUMNS = {
    "file": pl.String(),
    "entity": pl.Int64(),
    "kind": pl.String(),
    "type": pl.String(),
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

# The objects of each subject, by the local name of the property.
_Graph = dict[tuple[str, str], list[str]]


def list_pmi(
    kb: KnowledgeBase, files: Iterable[str | Path] | None, all_kinds: bool
) -> pl.DataFrame:
    kinds = _KINDS | _FURTHER_KINDS if all_kinds else _KINDS
    rank = {kind: place for place, kind in enumerate(kinds)}
    items = defaultdict(list)
    for item, _, kind in kb.match(predicate=RDF.type, object=list(kinds)).iter_rows():
        stem, _, number = item.partition("#")
        if number[:-1].isdigit():
            items[stem + "#"].append((rank[kind], int(number[:-1]), item, kinds[kind]))

    facts = kb.match(predicate=[PMI[name] for name in _PROPERTIES])
    graph: _Graph = defaultdict(list)
    for subject, predicate, value in facts.iter_rows():
        graph[subject, predicate.partition("#")[2][:-1]].append(value)
    geometry = facts.filter(predicate=PMI.appliesTo)["object"].unique().to_list()
    faces = set(kb.match(geometry, RDF.type, STEP.face)["subject"]) if geometry else set()

    stems = [(file, Nodes(sha256).stem) for file, sha256 in _step_files(kb, files)]
    if files is None:  # Items that came as RDF, from another knowledge base, go by their IRIs.
        stems += [(stem[1:-1], stem) for stem in sorted(items.keys() - dict(stems).values())]
    rows = [
        {"file": file, "entity": number, "kind": kind, **_row(item, graph, faces)}
        for file, stem in stems
        for _, number, item, kind in sorted(items[stem])
    ]
    table = pl.DataFrame(rows, _COLUMNS)
    return table if all_kinds else table.drop("text")


def _step_files(kb: KnowledgeBase, files: Iterable[str | Path] | None) -> list[tuple[str, str]]:
    """The name and hash of each file. The name is its whole path where two are called alike."""
    sources = {Path(source.name): source for source in kb.sources()}
    paths = list(sources) if files is None else [Path(file).resolve() for file in files]
    for path in paths:
        if path not in sources:
            raise InputError("is not in the knowledge base", file=path, remedy="Add it first.")
        if files is not None and sources[path].kind != "step" and len(paths) == 1:
            raise InputError(
                "is not a STEP file", file=path, remedy="`mgsm pmi list` alone lists all."
            )
    paths = sorted({path for path in paths if sources[path].kind == "step"})
    namesakes = Counter(path.name for path in paths)
    return [(p.name if namesakes[p.name] == 1 else str(p), sources[p].sha256) for p in paths]


def _row(item: str, graph: _Graph, faces: set[str]) -> dict[str, object]:
    def texts(node: str, name: str) -> list[str]:
        return sorted(map(terms.lexical_form, graph[node, name]))

    def first(node: str, name: str) -> str:
        return next(iter(texts(node, name)), "")

    references = sorted(graph[item, "datumReference"], key=lambda r: int(first(r, "precedence")))
    datum_modifiers = [f"{first(r, 'label')}:{m}" for r in references for m in texts(r, "modifier")]
    geometry = graph[item, "appliesTo"]
    return {
        **{name: first(item, name) or None for name in ("type", "fit", "label", "text")},
        **{n: float(text) for n in ("value", "min", "max") if (text := first(item, n))},
        "unit": next(map(_SYMBOLS.get, graph[item, "unit"]), None),
        "datums": [first(reference, "label") for reference in references],
        "modifiers": texts(item, "zoneForm") + texts(item, "modifier") + datum_modifiers,
        "faces": _numbers(node for node in geometry if node in faces),
        "geometry": _numbers(node for node in geometry if node not in faces),
    }


def _numbers(nodes: Iterable[str]) -> list[int]:
    fragments = (node.rpartition("#")[2][:-1] for node in nodes)
    return sorted(int(fragment) for fragment in fragments if fragment.isdigit())
