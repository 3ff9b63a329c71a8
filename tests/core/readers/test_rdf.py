import http.server
import threading

import pyoxigraph as ox
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mgsm
from tests.graphs import HEADER, column, exported

TURTLE = (
    HEADER
    + r""":a :name "Größe \"1\" <x> _:y .\n"@de-CH, "tab\there" ; :size "01"^^xsd:int, 1.50 ;
    :has [ :list (1 :b) ] ."""
)
RDF_XML = """<?xml version="1.0" encoding="{}"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
<rdf:Description rdf:about="http://example.org/a"><name>Größe</name></rdf:Description>
</rdf:RDF>"""


def canonical(quads):
    dataset = ox.Dataset(ox.Quad(q.subject, q.predicate, q.object) for q in quads)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def graph_of(kb, file):
    quads = ox.parse(exported(kb, "nquads"), ox.RdfFormat.N_QUADS)
    return canonical(quad for quad in quads if quad.graph_name.value == file.as_uri())


@pytest.mark.parametrize("suffix", ["ttl", "nt", "nq", "trig", "rdf", "jsonld", "n3", "owl", "TTL"])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_every_syntax_goes_in_and_comes_out_as_spelled(kb, tmp_path, suffix, mark):
    facts = list(ox.parse(TURTLE, ox.RdfFormat.TURTLE))
    syntax = ox.RdfFormat.from_extension({"n3": "ttl", "owl": "rdf"}.get(suffix, suffix))
    (file := tmp_path / f"a.{suffix}").write_bytes(mark + ox.serialize(facts, format=syntax))
    kb.add(file)
    assert graph_of(kb, file) == canonical(facts)


@pytest.mark.parametrize(
    ("format", "suffix"),
    [("turtle", "ttl"), ("rdfxml", "rdf"), ("jsonld", "jsonld"), ("trig", "trig")],
)
def test_every_export_holds_the_same_facts(kb, write, format, suffix):
    kb.add(write("a.ttl", TURTLE), write("r.swrl", ":has(?x, ?y) -> :Owner(?x)"))
    parsed = ox.parse(exported(kb, format), ox.RdfFormat.from_extension(suffix))
    assert canonical(parsed) >= canonical(ox.parse(exported(kb), ox.RdfFormat.N_TRIPLES))


def test_a_files_own_graphs_keep_their_names(kb, write):
    kb.add(write("a.trig", ':g { :a :name "x <urn:y>" } :a :name "z <urn:y>" .'))
    assert column(kb, "SELECT ?n { GRAPH :g { :a :name ?n } }") == ["x <urn:y>"]
    assert column(kb, "SELECT ?n { :a :name ?n }") == ["x <urn:y>", "z <urn:y>"]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["<urn:a>", "<urn:%C3%A9>", r"<urn:\u00E9>", "_:b.c", "_:b"]),
            st.sampled_from([" ", "\t", "  "]),
            st.text(max_size=6).map(lambda text: str(ox.Literal(text))),
            st.sampled_from(
                ["", "@en", "@EN-gb", "^^<http://www.w3.org/2001/XMLSchema#string>", "^^<urn:t>"]
            ),
            st.sampled_from([" .\n", ".\r\n", " .\r\n", " . # note\n\n", " .\r"]),
        )
    )
)
def test_the_quick_path_for_ntriples_reads_what_oxigraph_reads(tmp_path, lines):
    text = "".join(f"{s}{gap}<urn:p>{gap}{o}{tag}{end}" for s, gap, o, tag, end in lines).encode()
    (file := tmp_path / "a.nt").write_bytes(text)
    kb = mgsm.KnowledgeBase(tmp_path / "kb", plugins=[])
    kb.add(file)
    assert graph_of(kb, file) == canonical(ox.parse(text, ox.RdfFormat.N_TRIPLES))


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1", "UTF-16"])
def test_xml_is_read_in_the_encoding_that_it_declares(kb, tmp_path, encoding):
    (file := tmp_path / "a.rdf").write_text(RDF_XML.format(encoding), encoding)
    kb.add(file)
    assert column(kb, "SELECT ?n { ?a <http://example.org/name> ?n }") == ["Größe"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.nt",
            "<urn:a> <urn:p> <urn:b> .\n<urn:a> <urn:p> <urn:b",
            "line 2: not valid N-Triples",
        ),
        (
            "a.rdf",
            RDF_XML.format("UTF-8").removesuffix("</rdf:RDF>"),
            "line 4: not well-formed XML",
        ),
        ("a.n3", "{ <urn:a> <urn:p> ?x } => { <urn:a> <urn:q> ?x } .", "line 1: not valid Turtle"),
        ("a.ttl", ":a :p :b {| :q 1 |} .", "triple terms are not supported"),
        ("a.owl", "Prefix(:=<urn:a#>)\nOntology()", "save it as RDF/XML"),
    ],
)
def test_a_malformed_file_is_refused_with_its_place(kb, write, name, text, message):
    with pytest.raises(mgsm.InputError, match=message):
        kb.add(write(name, text))


def test_nothing_reaches_the_network(kb, write):
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def handle(self):
            requests.append(self.client_address)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/x"
        kb.add(write("a.ttl", f"[] a owl:Ontology ; owl:imports <{url}> . :a :p :b ."))
        with pytest.raises(mgsm.InputError, match="remote JSON-LD context"):
            kb.add(write("a.jsonld", f'{{"@context": "{url}", "@id": "urn:a"}}'))
        for query in (
            f"ASK {{ SERVICE <{url}> {{ ?s ?p ?o }} }}",
            f"ASK {{ ?s ?p 1.service silent<{url}>{{}} }}",
            f"PREFIX service: <{url}> PREFIX : <{url}> ASK {{ service:x {{}} }}",
            f"ASK {{ FILTER EXISTS {{ SERVICE <{url}> {{}} }} }}",
            f"LOAD <{url}>",
        ):
            with pytest.raises(mgsm.QueryError):
                kb.query(query)
        assert not kb.query(f"ASK FROM <{url}> {{ ?s ?p ?o }}")
        select = f"SELECT $this {{ SERVICE <{url}> {{ ?s ?p ?o }} }}"
        with pytest.raises(mgsm.InputError, match="SERVICE"):
            kb.validate(
                write(
                    "s.ttl",
                    f'[] a sh:NodeShape ; sh:targetNode :a ; sh:sparql [ sh:select "{select}" ] .',
                )
            )
        server.shutdown()
    assert requests == []
