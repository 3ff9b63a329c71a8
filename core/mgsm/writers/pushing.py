"""Keeps a SPARQL 1.1 Graph Store in step with a knowledge base.

The server itself holds the list of the graphs that were pushed, each with its hash. So it does not
matter which machine pushed last, and a server that was emptied gets everything again.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InputError
from mgsm.namespaces import MGSM
from mgsm.store.manifest import Source
from mgsm.store.segment import Segment
from mgsm.store.snapshot import Snapshot, spell
from mgsm.terms import POSITIONS, as_ntriples, frame, lexical_form, literal
from mgsm.wording import some
from mgsm.workspace import Workspace
from mgsm.writers.exporting import all_triples
from mgsm.writers.graph_store import GraphStore

_LIST = "<urn:mgsm:pushed>"
_UNDER_WAY = ""


@dataclass(frozen=True)
class Pushed:
    """The IRIs of the graphs."""

    sent: list[str]
    deleted: list[str]
    unchanged: list[str]


@dataclass(frozen=True)
class _Graph:
    digest: str
    facts: Callable[[], pl.DataFrame]


def push(workspace: Workspace, store: GraphStore, *, replace: bool) -> Pushed:
    snapshot, origin = workspace.existing(), str(workspace.folder.path)
    graphs = dict([*_of_sources(snapshot), *_of_inferences(snapshot)])
    there, pusher = _listed(store)
    changed = [name for name, graph in graphs.items() if there.get(name) != graph.digest]
    gone = sorted(there.keys() - graphs.keys())
    remedy = "Push to another store, or overwrite this one's with --replace."
    if not replace and pusher not in (None, origin):
        raise InputError(f"the server holds the knowledge base {pusher}", remedy=remedy)
    if not replace and (
        taken := [name for name in changed if name not in there and store.has(name)]
    ):
        raise InputError(f"the server has graphs of its own named {some(taken)}", remedy=remedy)
    if changed or gone or pusher != origin:
        # If this is cut short, the next push must know of every graph that may have been touched.
        _list(store, there | dict.fromkeys([*changed, *gone], _UNDER_WAY), origin)
        for name in changed:
            store.put(name, as_ntriples(_named(graphs[name].facts())))
        for name in gone:
            store.delete(name)
        _list(store, {name: graph.digest for name, graph in graphs.items()}, origin)
    unchanged = sorted(graphs.keys() - set(changed))
    return Pushed(*([name[1:-1] for name in names] for names in (changed, gone, unchanged)))


def _of_sources(snapshot: Snapshot) -> Iterator[tuple[str, _Graph]]:
    holders = defaultdict(list)
    for source, segment in snapshot.sources:
        for name in {source.graph, *segment.graphs()}:
            holders[name].append((source, segment))
    for name, sources in holders.items():
        files = "".join(file for _, segment in sources for file in segment.summary.files)
        iri = _named(pl.DataFrame({"graph": [name]})).item()
        yield iri, _Graph(_hashed(files.encode()), partial(_stated_in, name, sources))


def _stated_in(graph: str, sources: Iterable[tuple[Source, Segment]]) -> pl.DataFrame:
    quads = (spell(s, seg, seg.rows(p)) for s, seg in sources for p in seg.summary.predicates)
    return pl.concat([frame([]), *(q.filter(graph=graph).select(POSITIONS) for q in quads)])


def _of_inferences(snapshot: Snapshot) -> Iterator[tuple[str, _Graph]]:
    """Those about a CAD file's entities are a graph of their own: they seldom change."""
    file = pl.col("subject").str.extract(r"^<urn:mgsm:\w+:([0-9a-f]{16})#")
    graph = pl.format("<urn:mgsm:inferences:{}>", file).fill_null(MGSM.inferences).alias("graph")
    facts = all_triples(snapshot, inferred_only=True)
    for (name,), group in facts.group_by(graph):
        rows = group.select(POSITIONS).sort(POSITIONS)
        yield str(name), _Graph(_hashed(as_ntriples(rows)), rows.clone)


def _named(terms: pl.DataFrame) -> pl.DataFrame:
    """A server would take one blank node in two requests for two, so each gets an IRI."""
    return terms.select(pl.all().str.replace("^_:(.*)", "<urn:mgsm:blank:${1}>"))


def _listed(store: GraphStore) -> tuple[dict[str, str], str | None]:
    """The graphs with their hashes, and the folder that they came from."""
    try:
        facts = [
            tuple(map(str, q.triple))
            for q in ox.parse(store.get(_LIST) or b"", ox.RdfFormat.TURTLE)
        ]
    except SyntaxError:
        raise store.error("its answer is not RDF") from None
    folders = (lexical_form(o) for _, p, o in facts if p == MGSM.path)
    return {s: lexical_form(o) for s, p, o in facts if p == MGSM.sha256}, next(folders, None)


def _list(store: GraphStore, digests: Mapping[str, str], origin: str) -> None:
    facts = [(name, MGSM.sha256, literal(digest)) for name, digest in digests.items()]
    store.put(_LIST, as_ntriples(frame([(_LIST, MGSM.path, literal(origin)), *facts])))


def _hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
