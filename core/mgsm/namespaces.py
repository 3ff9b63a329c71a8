"""The namespaces that need no declaration. A term is held as its N-Triples spelling."""

import re
from collections.abc import Mapping


class Namespace:
    """Makes terms: ``RDF.type`` and ``RDF["type"]`` are both ``"<http://…#type>"``."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._start = f"<{base}"

    def __getitem__(self, name: str) -> str:
        return f"<{self._base}{name}>"

    def __getattr__(self, name: str) -> str:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, self[name])
        return self[name]

    def __contains__(self, term: str) -> bool:
        return term.startswith(self._start)

    def __str__(self) -> str:
        return self._base


PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "swrl": "http://www.w3.org/2003/11/swrl#",
    "swrlb": "http://www.w3.org/2003/11/swrlb#",
    "sh": "http://www.w3.org/ns/shacl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "sosa": "http://www.w3.org/ns/sosa/",
    "dcterms": "http://purl.org/dc/terms/",
    "qudt": "http://qudt.org/schema/qudt/",
    "unit": "http://qudt.org/vocab/unit/",
    "mgsm": "urn:mgsm:core#",
}

RDF = Namespace(PREFIXES["rdf"])
RDFS = Namespace(PREFIXES["rdfs"])
OWL = Namespace(PREFIXES["owl"])
XSD = Namespace(PREFIXES["xsd"])
SWRL = Namespace(PREFIXES["swrl"])
SWRLB = Namespace(PREFIXES["swrlb"])
SH = Namespace(PREFIXES["sh"])
SKOS = Namespace(PREFIXES["skos"])
PROV = Namespace(PREFIXES["prov"])
MGSM = Namespace(PREFIXES["mgsm"])

_LOCAL_NAME = re.compile(r"(\w([\w.-]*[\w-])?)?")


def numbered(kind: str, sha256: str) -> Namespace:
    """That of a file's entities or rows, which users write as ``shaft.stp#43``."""
    return Namespace(f"urn:mgsm:{kind}:{sha256[:16]}#")


def abbreviate(term: str, prefixes: Mapping[str, str]) -> str:
    """The term with a prefix in place of its namespace, or of its datatype's, where one fits."""
    if term.startswith('"') and term.endswith(">"):
        lexical, _, datatype = term.rpartition("^^")
        return f"{lexical}^^{abbreviate(datatype, prefixes)}"
    if term.startswith("<"):
        for prefix, base in prefixes.items():
            if term.startswith(base, 1) and _LOCAL_NAME.fullmatch(
                term, len(base) + 1, len(term) - 1
            ):
                return f"{prefix}:{term[len(base) + 1 : -1]}"
    return term
