"""The RDF syntaxes. Oxigraph parses them, but polars splits the plain lines of N-Triples."""

import codecs
import io
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import Any
from xml.parsers import expat

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InputError
from mgsm.limits import Allowance
from mgsm.plugins.contributions import Document
from mgsm.terms import split_lines

Frames = Iterable[pl.DataFrame | pl.LazyFrame]

# Oxigraph's time grows with the square of the depth. RDF/XML may nest a list's cells.
MAX_XML_DEPTH, MAX_JSON_DEPTH = 5000, 200

_GRAPH = r' (?<graph><[^ "]*>|_:[^ "]*)'

# Lines that are valid and need no unescaping. Every other line goes to Oxigraph.
_IRI_PART = r"[A-Za-z0-9._~:/?=&;,@!$'()*+-]*"
_IRI = rf"<[A-Za-z][A-Za-z0-9+.-]*:{_IRI_PART}(?:#{_IRI_PART})?>"
_NODE = rf"(?:{_IRI}|_:[A-Za-z0-9_]+)"
_LITERAL = rf'"[^"\\\x00-\x1F\x7F\x{{FFFE}}\x{{FFFF}}]*"(?:@[a-z]{{2,3}}|\^\^{_IRI})?'
_PLAIN_LINE = rf"^{_NODE} {_IRI} (?:{_NODE}|{_LITERAL}) \.$"

_STRING = rb'"(?:[^"\\]++|\\.)*+"?'
_BUT_BRACKETS = re.compile(_STRING + rb'|[^][{}"]+')
_TRIPLE_TERM = re.compile(
    rb"""(?s)(?:[^"'<#\\]++|\\.|<(?!<)[^>]*+|#[^\n\r]*+|("{3}|'{3}|["'])(?:(?!\1)\\?.)*+\1)*+<<"""
)
_ENTITY = re.compile(rb"<!ENTITY[\s%]++([^\s<]++)([^<]*+)")


def read_ntriples(document: Document) -> Frames:
    lines = _lines(document.content.removeprefix(codecs.BOM_UTF8))
    is_plain = pl.col("line").str.contains(_PLAIN_LINE)
    try:
        others = lines.filter(~is_plain).collect(engine="streaming")["line"]
        rest = "\n".join(others).encode()
        parsed = _facts(_parser(rest, ox.RdfFormat.N_TRIPLES, document), document)
    except (SyntaxError, pl.exceptions.ComputeError):
        # The line numbers of a part of the file are of no use to its author.
        return read(document, ox.RdfFormat.N_TRIPLES)
    return [split_lines(lines.filter(is_plain) if len(others) else lines), parsed]


def read(document: Document, syntax: ox.RdfFormat) -> Frames:
    content = document.content.removeprefix(codecs.BOM_UTF8)
    try:
        parser = _parser(content, syntax, document)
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

    depth = 0

    def start(_: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        for name, iri in () if depth else attributes.items():
            if name.partition(":")[0] == "xmlns" and re.fullmatch(_IRI, f"<{iri}>"):
                document.declared_prefixes[name.partition(":")[2]] = iri
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise _too_deep(MAX_XML_DEPTH)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser.StartElementHandler, parser.EndElementHandler = start, end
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


def _parser(content: bytes, syntax: ox.RdfFormat, document: Document) -> ox.QuadParser:
    """Refuses first what Oxigraph would crash on, or take hours for."""
    if syntax == ox.RdfFormat.JSON_LD:
        brackets = _BUT_BRACKETS.sub(b"", content)
        if max(accumulate(1 if b in b"[{" else -1 for b in brackets), default=0) > MAX_JSON_DEPTH:
            raise _too_deep(MAX_JSON_DEPTH)
    elif syntax == ox.RdfFormat.RDF_XML:
        # It expands every entity where it is declared, and expat only where it is used.
        allowance = Allowance(len(content), "when its entities are expanded", "Shorten them.")
        sizes: dict[bytes, int] = {}
        for name, text in _ENTITY.findall(content):
            sizes[name] = len(text) + sum(sizes.get(e, 0) for e in re.findall(rb"&([^&;]*);", text))
            allowance.spend(sizes[name])
    elif b"<<" in content and _TRIPLE_TERM.match(content):
        raise _triple_terms()
    return ox.parse(content, syntax, base_iri=document.path.as_uri())


class _Spelling(io.BytesIO):
    def __init__(self, size: int) -> None:
        self._allowance = Allowance(size, "when its names are spelled out", "Shorten them.")

    def write(self, data: Any) -> int:
        self._allowance.spend(len(data))
        return super().write(data)


def _facts(quads: Iterable[ox.Quad], document: Document) -> pl.LazyFrame:
    try:
        ox.serialize(quads, text := _Spelling(len(document.content)), ox.RdfFormat.N_QUADS)
    except MemoryError as error:
        if "buffer maximal size" not in str(error):
            raise
        raise InputError("a term is longer than 16 MB", remedy="Split the text.") from None
    facts = split_lines(_lines(text.getvalue()))
    rest = pl.col("object")
    checks = rest.str.starts_with("<<").any(), rest.str.contains(f"{_GRAPH}$").any().alias("graph")
    has_triple_terms, has_graphs = facts.select(checks).collect(engine="streaming").row(0)
    if has_triple_terms:
        raise _triple_terms()
    if not has_graphs:
        return facts
    ends = rest.str.extract_groups(f"^(?<object>.*?)(?:{_GRAPH})?$")
    return facts.select("subject", "predicate", ends.struct.unnest())


def _lines(text: bytes) -> pl.LazyFrame:
    return pl.scan_lines(text) if text else pl.LazyFrame(schema={"line": pl.String})


def _too_deep(limit: int) -> InputError:
    return InputError(f"it is nested more than {limit:,} deep", remedy="Save it as Turtle.")


def _triple_terms() -> InputError:
    remedy = "State such facts about facts with rdf:Statement, or in a named graph."
    return InputError("RDF 1.2 triple terms are not supported", remedy=remedy)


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
