"""The RDF syntaxes. Oxigraph parses them, but polars splits the plain lines of N-Triples."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import replace
from xml.parsers import expat

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InputError
from mgsm.plugins.contributions import Document
from mgsm.terms import split_lines

Frames = Iterable[pl.DataFrame | pl.LazyFrame]

_GRAPH = r' (?<graph><[^ "]*>|_:[^ "]*)'

# Lines that are valid and need no unescaping. Every other line goes to Oxigraph.
_IRI_PART = r"[A-Za-z0-9._~:/?=&;,@!$'()*+-]*"
_IRI = rf"<[A-Za-z][A-Za-z0-9+.-]*:{_IRI_PART}(?:#{_IRI_PART})?>"
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_]+)"
_LITERAL = rf'"[^"\\\x00-\x1F\x7F\x{{FFFE}}\x{{FFFF}}]*"(?:@[a-z]{{2,3}}|\^\^{_IRI})?'
_PLAIN_LINE = rf"^{_NODE} {_IRI} (?:{_NODE}|{_LITERAL}) \.$"


def read_ntriples(document: Document) -> Frames:
    lines = _lines(document.content.removeprefix(codecs.BOM_UTF8))
    is_plain = pl.col("line").str.contains(_PLAIN_LINE)
    try:
        others = lines.filter(~is_plain).collect(engine="streaming")["line"]
        parsed = _facts(ox.parse("\n".join(others), ox.RdfFormat.N_TRIPLES), document)
    except (SyntaxError, pl.exceptions.ComputeError):
        # The line numbers of a part of the file are of no use to its author.
        return read(document, ox.RdfFormat.N_TRIPLES)
    return [split_lines(lines.filter(is_plain) if len(others) else lines), parsed]


def read(document: Document, syntax: ox.RdfFormat) -> Frames:
    content = document.content.removeprefix(codecs.BOM_UTF8)
    try:
        parser = ox.parse(content, syntax, base_iri=document.path.as_uri())
        facts = _facts(parser, document)
    except SyntaxError as error:
        raise _explained(error, document, syntax) from None
    document.declared_prefixes.update(parser.prefixes)
    return [facts]


def read_xml(document: Document) -> Frames:
    """RDF/XML or OWL/XML: Protégé saves both as ``.owl``."""
    from mgsm.readers import owl_xml

    if owl_xml.is_owl_xml(document.content):
        return owl_xml.read(document)
    # Oxigraph takes a file that breaks off between two tags as complete, and reads only UTF-8.
    parser = expat.ParserCreate()
    declared: list[str] = []
    parser.XmlDeclHandler = lambda _version, encoding, _standalone: declared.append(encoding or "")

    def note_prefixes(_: str, attributes: dict[str, str]) -> None:
        parser.StartElementHandler = None
        for name, iri in attributes.items():
            if name.partition(":")[0] == "xmlns" and re.fullmatch(_IRI, f"<{iri}>"):
                document.declared_prefixes[name.partition(":")[2]] = iri

    parser.StartElementHandler = note_prefixes
    try:
        parser.Parse(document.content, True)
        encoding = "utf-16" if b"\0" in document.content[:4] else "".join(declared) or "utf-8"
    except (expat.ExpatError, ValueError, LookupError) as error:
        problem = f"not well-formed XML: {re.sub(': line .*', '', str(error))}"
        remedy = (
            "If the file is cut short, export it again. If it is Turtle, add it with --as turtle."
        )
        raise InputError(
            problem, file=document.path, line=parser.ErrorLineNumber, remedy=remedy
        ) from None
    if encoding.lower() != "utf-8":
        text = re.sub(r"^<\?xml.*?\?>", "", document.content.decode(encoding), count=1)
        document = replace(document, content=text.encode())
    return read(document, ox.RdfFormat.RDF_XML)


def read_owl(document: Document) -> Frames:
    """Protégé offers ``.owl`` as the suffix of whichever syntax it saves."""
    start = document.content[:4096].removeprefix(codecs.BOM_UTF8).lstrip()
    if re.match(rb"(Prefix|Ontology)\s*[(:]", start):
        remedy = "In Protégé, save it as RDF/XML, OWL/XML or Turtle."
        raise InputError(
            "functional and Manchester syntax are not read", file=document.path, remedy=remedy
        )
    if re.match(rb"(?i)#|@|prefix\s|base\s|<[^\s>?!]*>\s*(<|a\s)", start):
        return read(document, ox.RdfFormat.TURTLE)
    return read_xml(document)


def _facts(quads: Iterable[ox.Quad], document: Document) -> pl.LazyFrame:
    facts = split_lines(_lines(ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""))
    rest = pl.col("object")
    checks = rest.str.starts_with("<<").any(), rest.str.contains(f"{_GRAPH}$").any().alias("graph")
    has_triple_terms, has_graphs = facts.select(checks).collect(engine="streaming").row(0)
    if has_triple_terms:
        remedy = "State such facts about facts with rdf:Statement, or in a named graph."
        raise InputError(
            "RDF 1.2 triple terms are not supported", file=document.path, remedy=remedy
        )
    if not has_graphs:
        return facts
    ends = rest.str.extract_groups(f"^(?<object>.*?)(?:{_GRAPH})?$")
    return facts.select("subject", "predicate", ends.struct.unnest())


def _lines(text: bytes) -> pl.LazyFrame:
    return pl.scan_lines(text) if text else pl.LazyFrame(schema={"line": pl.String})


def _explained(error: SyntaxError, document: Document, syntax: ox.RdfFormat) -> InputError:
    problem = re.sub(r"^Parser error (at|between) line [^:]*: ", "", error.msg)
    remedy = f"Correct it, or save it again as {syntax.name} in UTF-8. --as names another syntax."
    if "LoadDocumentCallback" in problem:
        problem = "it refers to a remote JSON-LD context, and mgsm does not reach the network"
        remedy = 'Paste the context itself in place of its address, under "@context".'
    return InputError(
        f"not valid {syntax.name}: {problem[:300]}",
        file=document.path,
        line=error.lineno,
        remedy=remedy,
    )
