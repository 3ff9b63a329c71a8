"""SHACL through pyshacl, which is given only the facts that the shapes can look at."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyshacl
import rdflib
from rdflib.collection import Collection

from mgsm.commits.intake import Arrival, Request, read_file, vocabulary_name
from mgsm.commits.shipping import Desk, Parcel
from mgsm.errors import InputError, QueryError
from mgsm.literals import canonical
from mgsm.namespaces import RDF, SH
from mgsm.naming import Names, undefined_terms
from mgsm.sparql import syntax
from mgsm.sparql.asking import asked_terms
from mgsm.sparql.outline import UnfamiliarError
from mgsm.sparql.slicing import Facts
from mgsm.store.manifest import Origin, Source
from mgsm.store.runs import distinct, unpack
from mgsm.store.snapshot import Snapshot
from mgsm.terms import Triple, frame, lexical_form
from mgsm.workspace import Workspace
from mgsm.writers.bridges import from_rdflib, quiet_rdflib, to_rdflib

COLUMNS = ("severity", "node", "source", "path", "value", "reason")

_SH = rdflib.SH
_QUERIES = (SH.select, SH.ask, SH.construct)


def validate(workspace: Workspace, files: Sequence[Path]) -> pl.DataFrame:
    snapshot = workspace.existing()
    names = workspace.names(snapshot)
    shapes = _shapes(workspace, snapshot, files)
    # A shape with a misspelt term checks nothing, and would pass for a clean bill of health.
    for term, hint in undefined_terms({*shapes["predicate"], *shapes["object"]}, snapshot, names):
        if files or term.startswith("sh:"):
            raise InputError(f"the shapes use {term}, which is not a known term", remedy=hint)
    facts = _relevant(shapes, snapshot, names)
    if (size := sum(len(run) for _, run in facts)) > workspace.limits.slice:
        problem = (
            f"these shapes need {size:,} facts in memory, "
            f"over the limit of {workspace.limits.slice:,}"
        )
        raise InputError(
            problem, remedy="Validate with fewer shapes at a time, or raise MGSM_MAX_SLICE."
        )
    report = _run(
        to_rdflib(snapshot.triples(facts), names.prefixes), to_rdflib(shapes, names.prefixes), files
    )
    rows = [_row(report, result, snapshot, names) for result in report.objects(None, _SH.result)]
    order = pl.col("severity").replace_strict({"violation": 0, "warning": 1}, default=2)
    return pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row").sort(
        order, *COLUMNS[1:]
    )


def _shapes(workspace: Workspace, snapshot: Snapshot, files: Sequence[Path]) -> pl.DataFrame:
    """The given files' shapes or, with none given, the plugins' and those in added files."""
    registry = workspace.registry
    segments = []
    if not files:
        loaded = {source.name for source, _ in snapshot.sources}
        vocabularies = (
            v.item for v in registry.vocabularies() if vocabulary_name(v.item) in loaded
        )
        segments = [
            segment
            for source, segment in snapshot.sources
            if source.origin is Origin.FILE and _has_shapes(source)
        ]
    for path in files or [path for vocabulary in vocabularies for path in vocabulary.shapes]:
        arrival = read_file(
            Parcel(Path(path).resolve()), Request(), Desk(registry, snapshot.dictionary)
        )
        assert isinstance(arrival, Arrival)
        if files and not _has_shapes(arrival.source):
            raise InputError(
                "it holds no SHACL shapes",
                file=path,
                remedy="Add data with `mgsm add`, and give shapes here.",
            )
        segments.append(workspace.shelf.admit(arrival.draft))
    return pl.concat(
        [frame([]), *(s.triples(predicate) for s in segments for predicate in s.summary.predicates)]
    )


def _has_shapes(source: Source) -> bool:
    return any(term in SH for term in (*source.segment.predicates, *source.segment.classes))


def _relevant(shapes: pl.DataFrame, snapshot: Snapshot, names: Names) -> Facts:
    """The facts of every predicate and class that the shapes name."""
    graph = snapshot.graph
    about = pl.col("predicate").is_in
    terms = set(shapes.filter(~about([RDF.type, SH.ignoredProperties]))["object"])
    every_type = RDF.type in terms
    terms |= set(shapes["subject"])  # A shape that is a class targets its members.
    try:
        for predicate, class_ in _asked(shapes, names):
            terms |= {predicate, class_ or predicate}
            every_type |= predicate == RDF.type and class_ is None
    except UnfamiliarError:
        return list(graph.scan())
    iris = [term for term in terms if term.startswith("<")]
    classes = None if every_type else graph.dictionary.ids(*iris)
    facts = [
        *graph.scan(predicates=(p for p in iris if p != RDF.type)),
        *graph.scan(None, [RDF.type], classes),
    ]
    if shapes.filter(about([SH.closed])).height:
        nodes = (ids for _, run in facts for ids in unpack(run.pairs))
        facts += graph.scan(
            subjects=distinct(np.concatenate([graph.dictionary.ids(*iris), *nodes]))
        )
    return facts


def _asked(shapes: pl.DataFrame, names: Names) -> Iterator[tuple[str, str | None]]:
    """The predicates in the shapes' SPARQL, each with its object if that is a constant."""
    said = {
        p: dict(shapes.filter(pl.col("predicate") == p).select("subject", "object").iter_rows())
        for p in (SH.prefix, SH.namespace)
    }
    declared = {
        lexical_form(p): lexical_form(said[SH.namespace].get(node, ""))
        for node, p in said[SH.prefix].items()
    }
    prefixes = {**names.prefixes, **{prefix: iri for prefix, iri in declared.items() if iri}}
    queries = [
        lexical_form(text) for text in shapes.filter(pl.col("predicate").is_in(_QUERIES))["object"]
    ]
    # All are checked before any is given up on, since rdflib would follow a SERVICE too.
    for query in queries:
        try:
            syntax.check(query.replace("$PATH", "a"), prefixes, None)
        except QueryError as error:
            raise InputError(f"a shape's SPARQL: {error}") from None
    for query in queries:
        yield from asked_terms(query, prefixes)


def _run(data: rdflib.Graph, shapes: rdflib.Graph, files: Sequence[Path]) -> rdflib.Graph:
    try:
        with quiet_rdflib():
            _, report, _ = pyshacl.validate(
                data,
                shacl_graph=shapes,
                advanced=True,
                inference="none",
                inplace=True,
                do_owl_imports=False,
            )
        if isinstance(report, Exception):
            raise report
    except Exception as error:
        file = files[0] if len(files) == 1 else None
        raise InputError(
            f"the shapes cannot be used: {str(error).strip()}",
            file=file,
            remedy="Correct the shape.",
        ) from error
    assert isinstance(report, rdflib.Graph)
    return report


def _row(
    report: rdflib.Graph, result: rdflib.term.Node, snapshot: Snapshot, names: Names
) -> tuple[str | None, ...]:
    node, path, value = (
        report.value(result, p) for p in (_SH.focusNode, _SH.resultPath, _SH.value)
    )
    assert node is not None
    focus = from_rdflib(node)
    shape = report.value(result, _SH.sourceShape)
    of_shape = f" of {names(from_rdflib(shape))}" if isinstance(shape, rdflib.URIRef) else ""
    severity = re.split("[#/]", str(report.value(result, _SH.resultSeverity)))[-1].lower()
    component = re.split("[#/]", str(report.value(result, _SH.sourceConstraintComponent)))[-1]
    reason = (
        " ".join(sorted(map(str, report.objects(result, _SH.resultMessage))))
        or f"It fails the {component.removesuffix('ConstraintComponent')} constraint{of_shape}."
    )
    step = from_rdflib(path) if isinstance(path, rdflib.URIRef) else None
    offending = (focus, step, from_rdflib(value)) if step and value is not None else None
    return (
        severity,
        names(focus),
        ", ".join(source.label for source in _sources(focus, offending, snapshot, names)),
        None if path is None else _path_text(report, path, names),
        None if value is None or value == node else names(from_rdflib(value)),
        _in_words(reason, names),
    )


def _sources(node: str, offending: Triple | None, snapshot: Snapshot, names: Names) -> list[Source]:
    """The files that state the offending fact, or else that describe or mention the node."""
    if offending:
        subject, predicate, value = offending
        if stating := snapshot.sources_stating(
            (subject, predicate, canonical(pl.Series([value]))[0])
        ):
            return stating
    if own := names.source_of(node):
        return [own]
    return snapshot.sources_about(node)


def _path_text(report: rdflib.Graph, path: rdflib.term.Node, names: Names) -> str:
    if isinstance(path, rdflib.URIRef):
        return names(from_rdflib(path))
    for predicate, form in (
        (_SH.inversePath, "^{}"),
        (_SH.zeroOrMorePath, "{}*"),
        (_SH.oneOrMorePath, "{}+"),
        (_SH.zeroOrOnePath, "{}?"),
    ):
        if inner := report.value(path, predicate):
            return form.format(_path_text(report, inner, names))
    choices = report.value(path, _SH.alternativePath)
    steps = (_path_text(report, step, names) for step in Collection(report, choices or path))
    return f"({('|' if choices else '/').join(steps)})"


def _in_words(message: str, names: Names) -> str:
    """pyshacl's own messages spell literals as Python code, and nodes in full."""
    message = re.sub(r'Literal\(("(?:[^"\\]|\\.)*")[^()]*\)', r"\1", message)
    message = re.sub(r"""'?"(-?[\d.]+)"'?""", r"\1", message).removesuffix(
        " See details for more information."
    )
    message = re.sub(
        r"^(Less|More) than (\d+) values on .*",
        lambda m: f"It needs at {'least' if m[1] == 'Less' else 'most'} {m[2]} of this property.",
        message,
    )
    return re.sub(r"<[a-z]+:[^\s<>]*>", lambda match: names(match[0]), message)
