"""The RDF syntaxes. Oxigraph parses, except for the plain lines of N-Triples, which polars splits."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from xml.parsers import expat

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InputError
from mgsm.plugins.contributions import Document
from mgsm.terms import split_lines

_CHUNK_BYTES = 1 << 25

# Lines that are valid and need no unescaping. Every other line goes to Oxigraph.
_IRI_PART = r"[A-Za-z0-9._~:/?=&;,@!$'()*+-]*"
_IRI = rf"<[A-Za-z][A-Za-z0-9+.-]*:{_IRI_PART}(?:#{_IRI_PART})?>"
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_]+)"
_LITERAL = rf'"[^"\\\x00-\x1F\x7F\x{{FFFE}}\x{{FFFF}}]*"(?:@[a-z]{{2,3}}|\^\^{_IRI})?'
_PLAIN_LINE = rf"^{_NODE} {_IRI} (?:{_NODE}|{_LITERAL}) \.$"


def read_ntriples(document: Document) -> Iterator[pl.DataFrame]:
    try:
        for lines in _lines(document.content.removeprefix(codecs.BOM_UTF8)):
            plain = lines.select(pl.col("line").str.contains(_PLAIN_LINE)).to_series()
            yield split_lines(lines.filter(plain))
            if not plain.all():
                rest = "\n".join(lines["line"].filter(~plain))
                yield from _frames(ox.parse(rest, ox.RdfFormat.N_TRIPLES), document)
    except (SyntaxError, pl.exceptions.ComputeError):
        # The line numbers of a part of the file are of no use to its author.
        yield from read(document, ox.RdfFormat.N_TRIPLES)


def read(document: Document, syntax: ox.RdfFormat) -> Iterator[pl.DataFrame]:
    content = document.content.removeprefix(codecs.BOM_UTF8)
    try:
        parser = ox.parse(content, syntax, base_iri=document.path.as_uri())
        yield from _frames(parser, document)
    except SyntaxError as error:
        raise _explained(error, document, syntax) from None
    document.declared_prefixes.update(parser.prefixes)


def read_xml(document: Document) -> Iterable[pl.DataFrame]:
    """RDF/XML or OWL/XML: Protégé saves both as ``.owl``."""
    from mgsm.readers import owl_xml

    if owl_xml.is_owl_xml(document.content):
        return owl_xml.read(document)
    # Oxigraph takes a file that breaks off between two tags as complete, and reads only UTF-8.
    parser = expat.ParserCreate()
    declared: list[str] = []
    parser.XmlDeclHandler = lambda _version, encoding, _standalone: declared.append(encoding or "")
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


def read_owl(document: Document) -> Iterable[pl.DataFrame]:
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


def _frames(quads: Iterable[ox.Quad], document: Document) -> Iterator[pl.DataFrame]:
    text = ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""
    for lines in _lines(text):
        facts = split_lines(lines)
        if facts["object"].str.starts_with("<<").any():
            remedy = "State such facts about facts with rdf:Statement, or in a named graph."
            raise InputError(
                "RDF 1.2 triple terms are not supported", file=document.path, remedy=remedy
            )
        if facts["object"].str.contains(r' (<[^ "]*>|_:[^ "]*)$').any():
            ends = pl.col("object").str.extract_groups(
                r'^(?<object>.*?)(?: (?<graph><[^ "]*>|_:[^ "]*))?$'
            )
            facts = facts.select("subject", "predicate", ends.struct.unnest())
        yield facts


def _lines(text: bytes) -> Iterator[pl.DataFrame]:
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + _CHUNK_BYTES) + 1 or len(text)
        yield pl.read_lines(text[start:end])
        start = end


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
