"""The graph ``mgsm:provenance``: where each source came from, in PROV-O."""

import hashlib
from collections.abc import Iterable, Iterator

from mgsm.namespaces import MGSM, PROV, RDF, RDFS, XSD
from mgsm.store.manifest import Origin, Source
from mgsm.terms import Triple, literal


def describe(sources: Iterable[Source]) -> Iterator[Triple]:
    for source in sources:
        graph = source.graph
        run = f"<urn:mgsm:run#{hashlib.sha256((graph + source.added).encode()).hexdigest()[:16]}>"
        yield graph, RDF.type, MGSM.Source
        yield graph, RDFS.label, literal(source.label)
        yield graph, MGSM.sourceKind, literal(source.kind)
        yield graph, MGSM.factCount, literal(source.size)
        yield graph, PROV.generatedAtTime, f'"{source.added}"^^{XSD.dateTime}'
        yield graph, PROV.wasGeneratedBy, run
        yield run, RDF.type, MGSM.Run
        yield run, MGSM.plugin, literal(source.plugin)
        yield run, MGSM.pluginVersion, literal(source.version)
        yield from ((graph, MGSM.note, literal(note)) for note in source.notes)
        yield from ((run, MGSM.parameter, literal(f"{k}={v}")) for k, v in source.options.items())
        for name, sha256 in source.inputs.items():
            yield run, PROV.used, (used := f"<urn:sha256:{sha256}>")
            yield used, MGSM.path, literal(name)
        if source.origin is Origin.FILE:
            yield graph, MGSM.path, literal(source.name)
        if source.sha256:
            yield graph, MGSM.sha256, literal(source.sha256)
