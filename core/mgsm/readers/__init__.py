"""The core's own plugin: readers of RDF, OWL/XML and SWRL text."""

from functools import partial

from mgsm.plugins.contributions import Reader
from mgsm.plugins.hooks import hookimpl


@hookimpl
def mgsm_readers() -> list[Reader]:
    from pyoxigraph import RdfFormat

    from mgsm.readers import rdf, swrl

    return [
        Reader("turtle", [".ttl", ".turtle"], partial(rdf.read, syntax=RdfFormat.TURTLE)),
        Reader("n3", [".n3"], partial(rdf.read, syntax=RdfFormat.TURTLE)),
        Reader("trig", [".trig"], partial(rdf.read, syntax=RdfFormat.TRIG)),
        Reader("ntriples", [".nt"], rdf.read_ntriples),
        Reader("nquads", [".nq"], partial(rdf.read, syntax=RdfFormat.N_QUADS)),
        Reader("jsonld", [".jsonld"], partial(rdf.read, syntax=RdfFormat.JSON_LD)),
        Reader("rdfxml", [".rdf", ".rdfs", ".owx"], rdf.read_xml),
        Reader("owl", [".owl"], rdf.read_owl),
        Reader("swrl", [".swrl"], swrl.read),
    ]
