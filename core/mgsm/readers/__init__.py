"""The core's own plugin: readers of RDF, OWL/XML and SWRL text."""

from functools import partial

from mgsm.plugins.contributions import Reader
from mgsm.plugins.hooks import hookimpl


@hookimpl
def mgsm_readers() -> list[Reader]:
    from pyoxigraph import RdfFormat

    from mgsm.readers import rdf, swrl

    def of_rdf(kind: str, suffixes: list[str], syntax: RdfFormat) -> Reader:
        return Reader(kind, suffixes, partial(rdf.read, syntax=syntax), keeps_file=False)

    return [
        of_rdf("turtle", [".ttl", ".turtle"], RdfFormat.TURTLE),
        of_rdf("n3", [".n3"], RdfFormat.TURTLE),
        of_rdf("trig", [".trig"], RdfFormat.TRIG),
        of_rdf("nquads", [".nq"], RdfFormat.N_QUADS),
        of_rdf("jsonld", [".jsonld"], RdfFormat.JSON_LD),
        Reader("ntriples", [".nt"], rdf.read_ntriples, keeps_file=False),
        Reader("rdfxml", [".rdf", ".rdfs", ".owx"], rdf.read_xml, keeps_file=False),
        Reader("owl", [".owl"], rdf.read_owl, keeps_file=False),
        Reader("swrl", [".swrl"], swrl.read),
    ]
