"""``owl:imports`` are met by added files or by Protégé's catalog, and never from the network."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

from mgsm.errors import InputError
from mgsm.namespaces import OWL, RDF
from mgsm.store.manifest import Source
from mgsm.store.segment import Segment
from mgsm.terms import lexical_form

CATALOG = "catalog-v001.xml"
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


def imported_by(segment: Segment) -> list[str]:
    if OWL.imports not in segment.summary.predicates:
        return []
    return sorted(map(lexical_form, segment.spelled(segment.rows(OWL.imports)["object"]).unique()))


def missing(iris: list[str], sources: Iterable[tuple[Source, Segment]]) -> list[str]:
    """Those of the ontologies that none of the sources is."""
    present = {
        _key(name)
        for source, segment in (sources if iris else ())
        for name in _names(source, segment)
    }
    return [iri for iri in iris if _key(iri) not in present]


def locate(iri: str, importer: Path) -> Path | None:
    """The local file that the catalog beside the importing file gives for an ontology."""
    from urllib.request import url2pathname

    catalog = importer.with_name(CATALOG)
    if not catalog.is_file():
        return None
    try:
        entries = [(ElementTree.parse(catalog).getroot(), catalog.as_uri())]
    except ElementTree.ParseError as error:
        raise InputError(
            f"not well-formed XML: {error}",
            file=catalog,
            remedy="Delete it: Protégé writes it again.",
        ) from None
    for element, outer in entries:
        base = urljoin(outer, element.get(_XML_BASE, ""))
        entries += [(child, base) for child in element]
        if element.tag.rpartition("}")[2] == "uri" and _key(element.get("name", "")) == _key(iri):
            target = urlsplit(urljoin(base, element.get("uri", "")))
            if target.scheme == "file" and not target.netloc:
                path = Path(url2pathname(target.path)).resolve()
                if path.is_file():
                    return path
    return None


def _names(source: Source, segment: Segment) -> Iterator[str]:
    yield lexical_form(source.graph)
    if OWL.Ontology in segment.summary.classes:
        types = segment.rows(RDF.type)
        ontologies = types["subject"].filter(segment.spelled(types["object"]) == OWL.Ontology)
        yield from map(lexical_form, segment.spelled(ontologies))
    if OWL.versionIRI in segment.summary.predicates:
        yield from map(lexical_form, segment.spelled(segment.rows(OWL.versionIRI)["object"]))


def _key(iri: str) -> str:
    return iri.rstrip("#/")
