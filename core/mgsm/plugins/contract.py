"""Holds a plugin to its contract, by running it on its own examples."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import polars as pl

from mgsm import running, terms
from mgsm.commits.intake import blaming
from mgsm.errors import InputError, MgsmError
from mgsm.knowledge_base import KnowledgeBase, Terms
from mgsm.namespaces import MGSM, OWL, PROV, RDF, RDFS, SKOS, SWRL
from mgsm.plugins.contributions import Job, Predictor
from mgsm.plugins.registry import Contribution
from mgsm.sparql.asking import asked_terms
from mgsm.sparql.locating import locate
from mgsm.sparql.outline import UnfamiliarError
from mgsm.sparql.results import Result
from mgsm.store.manifest import Origin, Source
from mgsm.terms import Triple
from mgsm.wording import some

CHECKS = (
    "it loads and runs",
    "its terms are defined",
    "its output meets its shapes",
    "a seed repeats",
    "its reads are declared",
    "its writes are declared",
)
_LOADS, _TERMS, _SHAPES, _SEED, _READS, _WRITES = CHECKS

_SCOPES_TRIED = 2
_ANYTHING = "any predicate"
_KINDS_OF_TERM = [OWL.Class, RDFS.Class, OWL.ObjectProperty, OWL.DatatypeProperty, RDF.Property]
_BOOKKEEPING = {
    *(RDF.type, RDFS.label, RDFS.comment, PROV.wasDerivedFrom, MGSM.sha256, MGSM.score),
    *(MGSM.model, MGSM.errorMeasure, MGSM.error, MGSM.baseline, MGSM.baselineError),
}


@dataclass(frozen=True)
class Breach:
    check: str
    problem: str
    has_stopped: bool = False
    """Whether the checks after it could not run."""


def check_plugin(plugin: object) -> list[Breach]:
    """``plugin`` is the name of an installed one, or whatever `KnowledgeBase.register` takes."""
    with tempfile.TemporaryDirectory() as folder:
        kb, name = _opened(Path(folder, "kb"), plugin)
        breaches: list[Breach] = []
        try:
            breaches.extend(_breaches(kb, name, plugin))
        except MgsmError as error:
            breaches.append(Breach(_LOADS, str(error), has_stopped=True))
        return breaches


class _Watched(KnowledgeBase):
    """Notes the predicates and classes that are asked of it."""

    asked: set[str]

    def match(
        self, subject: Terms = None, predicate: Terms = None, object: Terms = None, **options: Any
    ) -> pl.DataFrame:
        facts = super().match(subject, predicate, object, **options)
        if predicate == RDF.type:
            self.asked.update([object] if isinstance(object, str) else facts["object"])
        else:
            self.asked.update(
                [predicate]
                if isinstance(predicate, str)
                else predicate or facts.filter(pl.col("predicate") != RDF.type)["predicate"]
            )
        return facts

    def query(self, query: Any, **options: Any) -> Result:
        result = super().query(query, **options)
        try:
            terms = asked_terms(locate(query, self.plugins.queries())[0], self.names().prefixes)
            self.asked.update(o if p == RDF.type and o else p for p, o in terms)
        except UnfamiliarError:
            self.asked.add(_ANYTHING)
        return result


def _opened(path: Path, plugin: object) -> tuple[_Watched, str]:
    kb = _Watched(path)
    kb.asked = set()
    installed = kb.plugins.versions | kb.plugins.failures
    if isinstance(plugin, str) and not plugin.endswith(".py"):
        for name in plugin, plugin.replace("-", "_"), plugin.removeprefix("mgsm_"):
            if name in installed:
                return kb, name
        raise InputError(
            f"no plugin named {plugin!r} is installed",
            remedy="Install it with `pip install -e FOLDER`, or give the path of a .py file.",
        )
    kb.register(plugin)
    return kb, list(kb.plugins.versions)[-1]


def _breaches(kb: _Watched, name: str, plugin: object) -> Iterator[Breach]:
    registry = kb.plugins
    registry.overview()
    if name in registry.failures:
        yield Breach(_LOADS, registry.failures[name], has_stopped=True)
        return
    predictors = [each for each in registry.predictors() if each.plugin == name]
    yield from _set_up(kb, name, predictors)
    snapshot = kb._workspace.existing()
    for predictor in running.in_order(
        predictors, kb._workspace.program(snapshot), snapshot.hierarchy
    ):
        yield from _of_predictor(kb, predictor, plugin)
    for query in (each.item for each in registry.query_files() if each.plugin == name):
        yield from (Breach(_TERMS, f"query {query.stem}: {w}") for w in kb.query(query).warnings)
    if undefined := _undefined(kb, name):
        yield Breach(_TERMS, f"{some(undefined)}: each needs an rdfs:label and a skos:definition")
    for node, reason in (
        kb.validate().filter(severity="violation").select("node", "reason").head(5).rows()
    ):
        yield Breach(_SHAPES, f"{node}: {reason}")


def _set_up(
    kb: _Watched, name: str, predictors: Sequence[Contribution[Predictor]]
) -> Iterator[Breach]:
    """Adds its examples, and all vocabularies. Other plugins' examples serve if it has none."""
    (folder := kb.path.with_name("examples")).mkdir()
    writers = [each for each in kb.plugins.examples() if each.item.write]
    own = [each for each in writers if each.plugin == name]
    with blaming(name, "its example"):
        files = [
            f
            for e in own or (writers if predictors else ())
            if e.item.write
            for f in e.item.write(folder)
        ]
    prefixes = (iri for v in kb.plugins.vocabularies() for iri in v.item.prefixes.values())
    mentions = terms.frame((terms.source("check"), RDFS.seeAlso, f"<{iri}>") for iri in prefixes)
    warnings = kb.add_facts("check", mentions).warnings + (kb.add(*files).warnings if files else [])
    yield from (Breach(_LOADS, warning) for warning in warnings if "was not loaded" in warning)
    has_readers = any(reader.plugin == name for reader in kb.plugins.readers())
    if has_readers and not any(s.plugin == name and s.origin is Origin.FILE for s in kb.sources()):
        yield Breach(_LOADS, "no example has a file for its readers: add the hook mgsm_examples")


def _of_predictor(
    kb: _Watched, contribution: Contribution[Predictor], plugin: object
) -> Iterator[Breach]:
    predictor = contribution.item
    title = f"predictor {predictor.name}"
    if not (scopes := running.scopes(kb, predictor)[:_SCOPES_TRIED]):
        yield Breach(_LOADS, f"{title} finds nothing to do in the examples")
        return
    twin, _ = _opened(shutil.copytree(kb.path, kb.path.with_name(uuid4().hex)), plugin)
    kb.asked.clear()
    ours, theirs = (_predicted(each, contribution, scopes) for each in (kb, twin))
    if not any(source.size for source in ours):
        yield Breach(_LOADS, f"{title} leaves no facts. Does it read what it writes?")
    if _facts(kb, ours) != _facts(twin, theirs):
        yield Breach(_SEED, f"{title} gives other facts when it runs again. Use job.seed.")

    snapshot, names = kb._workspace.existing(), kb.names()

    def undeclared(used: Iterable[str], declared: Iterable[str]) -> list[str]:
        covered = {each for term in declared for each in snapshot.hierarchy.descendants(term)}
        return sorted(t if t == _ANYTHING else names(t) for t in set(used) - covered)

    if read := undeclared(kb.asked, [*predictor.reads, *predictor.writes]):
        yield Breach(_READS, f"{title} also reads {some(read)}")
    if lasting := [run.name for run in ours if not (run.perishable and run.inputs)]:
        yield Breach(_READS, f"{some(lasting)} would outlive its inputs: make it perishable")
    summaries = (run.segment for run in ours)
    if written := undeclared(
        (t for s in summaries for t in (*s.predicates, *s.classes)),
        [*predictor.writes, *_BOOKKEEPING],
    ):
        yield Breach(_WRITES, f"{title} also writes {some(written)}")


def _predicted(
    kb: KnowledgeBase, predictor: Contribution[Predictor], scopes: list[str]
) -> list[Source]:
    before, job = kb.sources(), Job(kb, {scope: {} for scope in scopes})
    with blaming(predictor.plugin, f"predictor {predictor.item.name}"):
        kb.record(*running.predicted(predictor, job))
    for failure in job.failures:
        raise failure
    return [s for s in kb.sources() if s.origin is Origin.RUN and s not in before]


def _facts(kb: KnowledgeBase, sources: Iterable[Source]) -> set[Triple]:
    """Blank nodes have no names to compare."""
    segments = (kb._workspace.shelf.segment(source.segment) for source in sources)
    frames = (s.triples(predicate) for s in segments for predicate in s.summary.predicates)
    nameless = pl.all().str.replace("^_:.*", "_:")
    return {fact for frame in frames for fact in frame.select(nameless).iter_rows()}


def _undefined(kb: KnowledgeBase, name: str) -> list[str]:
    """Of the terms in its namespaces that it declares, or that its facts and rules use."""
    vocabularies = (each.item for each in kb.plugins.vocabularies() if each.plugin == name)
    namespaces = tuple(f"<{iri}" for each in vocabularies for iri in each.prefixes.values())
    summaries = [source.segment for source in kb.sources() if source.plugin == name]
    used = {term for summary in summaries for term in (*summary.predicates, *summary.classes)}
    used.update(kb.match(None, [SWRL.classPredicate, SWRL.propertyPredicate])["object"])
    used.update(kb.match(None, RDF.type, _KINDS_OF_TERM)["subject"])
    ours = [term for term in used if term.startswith(namespaces)]
    labelled, defined = (
        set(kb.match(ours, predicates)["subject"])
        for predicates in ([RDFS.label], [SKOS.definition, RDFS.comment])
    )
    return sorted(map(kb.names(), set(ours) - (labelled & defined)))
