import re
from pathlib import Path

import pyoxigraph as ox
import pytest

import mgsm
from mgsm.readers import owl_xml
from mgsm.terms import as_ntriples
from tests.graphs import EX, HEADER

OWL = "http://www.w3.org/2002/07/owl#"
ELEMENTS = {
    "C": "Class",
    "p": "ObjectProperty",
    "d": "DataProperty",
    "n": "AnnotationProperty",
    "i": "NamedIndividual",
    "v": "Variable",
}
INTEGER = '<Datatype abbreviatedIRI="xsd:integer"/>'
ONE = '<Literal datatypeIRI="http://www.w3.org/2001/XMLSchema#integer">1</Literal>'


def document(body, prolog="", base=EX):
    """An ontology whose body starts on line 2. In it, ``$C1`` is the class ``C1``, and so on."""
    body = re.sub(r"\$(\w)\d", lambda name: f'<{ELEMENTS[name[1]]} IRI="{name[0][1:]}"/>', body)
    root = f'<Ontology xmlns="{OWL}" xml:base="{base}" ontologyIRI="urn:o">'
    return mgsm.Document(Path("plant.owl"), f"{prolog}{root}\n{body}</Ontology>".encode(), "")


def canonical(text):
    dataset = ox.Dataset(ox.parse(text, ox.RdfFormat.TURTLE))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return sorted(map(str, dataset))


def assert_reads(source, turtle):
    (facts,) = owl_xml.read(source)
    assert canonical(as_ntriples(facts)) == canonical(
        f"{HEADER}<urn:o> a owl:Ontology . {turtle} ."
    )


def tag(name, *children, **attributes):
    spelled = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{name}{spelled}>{''.join(children)}</{name}>"


NOTE = tag("Annotation", "$n1", ONE)
AXIOMS = {
    tag("Declaration", "$d1"): ":d1 a owl:DatatypeProperty",
    tag("Import", " urn:other "): "<urn:o> owl:imports <urn:other>",
    NOTE: "<urn:o> :n1 1",
    tag(
        "EquivalentClasses", "$C1$C2$C3"
    ): ":C1 owl:equivalentClass :C2 . :C2 owl:equivalentClass :C3",
    tag("DisjointClasses", "$C1$C2"): ":C1 owl:disjointWith :C2",
    tag(
        "DisjointClasses", NOTE, "$C1$C2$C3"
    ): "[] a owl:AllDisjointClasses; owl:members (:C1 :C2 :C3); :n1 1",
    tag("DisjointUnion", "$C1$C2$C3"): ":C1 owl:disjointUnionOf (:C2 :C3)",
    tag(
        "SubObjectPropertyOf",
        tag("ObjectPropertyChain", "$p1", tag("ObjectInverseOf", "$p2")),
        "$p3",
    ): ":p3 owl:propertyChainAxiom (:p1 [owl:inverseOf :p2])",
    tag("AsymmetricObjectProperty", "$p1"): ":p1 a owl:AsymmetricProperty",
    tag("HasKey", "$C1$p1$d1"): ":C1 owl:hasKey (:p1 :d1)",
    tag("ClassAssertion", "$C1$i1"): ":i1 a :C1",
    tag("ObjectPropertyAssertion", tag("ObjectInverseOf", "$p1"), "$i1$i2"): ":i2 :p1 :i1",
    tag(
        "ObjectPropertyAssertion", "$p1", 2 * tag("AnonymousIndividual", nodeID="a b")
    ): "_:x :p1 _:x",
    tag("NegativeDataPropertyAssertion", "$d1$i1", ONE): (
        "[] a owl:NegativePropertyAssertion; owl:assertionProperty :d1; "
        "owl:sourceIndividual :i1; owl:targetValue 1"
    ),
    tag(
        "AnnotationAssertion", "$n1", tag("IRI", "C1"), '<Literal xml:lang="zh-CN"> 孔"\n</Literal>'
    ): r':C1 :n1 " 孔\"\n"@zh-cn',
    tag(
        "AnnotationPropertyRange", "$n1", tag("AbbreviatedIRI", "xsd:date")
    ): ":n1 rdfs:range xsd:date",
    tag("SubClassOf", tag("Annotation", NOTE, "$n2", tag("IRI", "i1")), "$C1$C2"): """
        :C1 rdfs:subClassOf :C2 .
        _:a a owl:Axiom; :n2 :i1; owl:annotatedSource :C1;
            owl:annotatedProperty rdfs:subClassOf; owl:annotatedTarget :C2 .
        [] a owl:Annotation; :n1 1; owl:annotatedSource _:a;
            owl:annotatedProperty :n2; owl:annotatedTarget :i1""",
}
COUNT = '"2"^^xsd:nonNegativeInteger'
RESTRICTIONS = {
    tag("ObjectSomeValuesFrom", "$p1", tag("ObjectUnionOf", "$C2", tag("ObjectOneOf", "$i1"))): (
        "owl:onProperty :p1; owl:someValuesFrom "
        "[a owl:Class; owl:unionOf (:C2 [a owl:Class; owl:oneOf (:i1)])]"
    ),
    tag("ObjectHasSelf", "$p1"): "owl:onProperty :p1; owl:hasSelf true",
    tag(
        "ObjectMinCardinality", "$p1", cardinality=2
    ): f"owl:onProperty :p1; owl:minCardinality {COUNT}",
    tag(
        "DataExactCardinality", "$d1", INTEGER, cardinality=2
    ): f"owl:onProperty :d1; owl:qualifiedCardinality {COUNT}; owl:onDataRange xsd:integer",
    tag(
        "DataAllValuesFrom", "$d1$d2", INTEGER
    ): "owl:onProperties (:d1 :d2); owl:allValuesFrom xsd:integer",
    tag(
        "DataSomeValuesFrom",
        "$d1",
        tag(
            "DatatypeRestriction",
            INTEGER,
            tag("FacetRestriction", ONE, facet="http://www.w3.org/2001/XMLSchema#minInclusive"),
        ),
    ): """
        owl:onProperty :d1; owl:someValuesFrom
            [a rdfs:Datatype; owl:onDatatype xsd:integer;
                owl:withRestrictions ([xsd:minInclusive 1])]""",
}


def first_tag(text):
    return re.match(r"<?(\w*)", text.strip())[1]


@pytest.mark.parametrize("axiom", AXIOMS, ids=first_tag)
def test_an_axiom_maps_to_the_triples_of_the_standard(axiom):
    assert_reads(document(axiom), AXIOMS[axiom])


@pytest.mark.parametrize("expression", RESTRICTIONS, ids=first_tag)
def test_a_class_expression_maps_to_the_triples_of_the_standard(expression):
    expected = f":C1 rdfs:subClassOf [a owl:Restriction; {RESTRICTIONS[expression]}]"
    assert_reads(document(tag("SubClassOf", "$C1", expression)), expected)


def test_a_rule_keeps_its_atoms_in_order_and_its_annotations():
    body = tag(
        "Body",
        tag("ClassAtom", "$C1$v1"),
        tag("DataPropertyAtom", "$d1$v1$v2"),
        tag("DataRangeAtom", INTEGER, "$v2"),
        tag("BuiltInAtom", "$v2", ONE, IRI="http://www.w3.org/2003/11/swrlb#lessThan"),
        tag("DifferentIndividualsAtom", "$v1$i1"),
    )
    head = tag("Head", tag("ObjectPropertyAtom", "$p1$v1$i1"), tag("SameIndividualAtom", "$v1$i2"))
    expected = """
        :v1 a swrl:Variable . :v2 a swrl:Variable .
        [] a swrl:Imp; :n1 1; swrl:body (
            [a swrl:ClassAtom; swrl:classPredicate :C1; swrl:argument1 :v1]
            [a swrl:DatavaluedPropertyAtom; swrl:propertyPredicate :d1;
                swrl:argument1 :v1; swrl:argument2 :v2]
            [a swrl:DataRangeAtom; swrl:dataRange xsd:integer; swrl:argument1 :v2]
            [a swrl:BuiltinAtom; swrl:builtin swrlb:lessThan; swrl:arguments (:v2 1)]
            [a swrl:DifferentIndividualsAtom; swrl:argument1 :v1; swrl:argument2 :i1]
        ); swrl:head (
            [a swrl:IndividualPropertyAtom; swrl:propertyPredicate :p1;
                swrl:argument1 :v1; swrl:argument2 :i1]
            [a swrl:SameIndividualAtom; swrl:argument1 :v1; swrl:argument2 :i2]
        )"""
    assert_reads(document(tag("DLSafeRule", NOTE, body, head)), expected)


def test_prefixes_entities_and_bases_are_expanded():
    names = '<Class abbreviatedIRI="shop:A"/><Class IRI="&shop;B"/><Class IRI="#C"/>'
    source = document(
        '<Prefix name="shop" IRI="&shop;"/>' + tag("DisjointUnion", names),
        prolog='<!DOCTYPE Ontology [<!ENTITY shop "urn:shop#">]>',
        base="urn:base",
    )
    assert_reads(source, "<urn:shop#A> owl:disjointUnionOf (<urn:shop#B> <urn:base#C>)")
    assert source.declared_prefixes == {"shop": "urn:shop#"}


@pytest.mark.parametrize(
    ("comment", "iri"), [("", ":A"), ("<!-- Generated by the OWL API -->", f"<{EX}onto/A>")]
)
def test_a_relative_iri_means_what_its_writer_meant(comment, iri):
    source = document(tag("Declaration", '<Class IRI="/A"/>') + comment, base=f"{EX}onto")
    assert_reads(source, f"{iri} a owl:Class")


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (tag("SubclassOf", "$C1$C2"), "<SubclassOf> is not an axiom"),
        (tag("SubClassOf", "$C1<Clas/>"), "<Clas> is not an expression"),
        (tag("SubClassOf", "$C1$C2$C3"), "cannot consist of <Class>, <Class>, <Class>"),
        (tag("ClassAssertion", "$C1", ONE), "cannot consist of <Class>, <Literal>"),
        (tag("Declaration", ONE), "cannot be declared"),
        (tag("Declaration", '<Class IRI="a b"/>'), "'a b' is not a valid IRI"),
        (tag("Declaration", "<Class/>"), "lacks the attribute IRI"),
        (tag("Declaration", '<Class abbreviatedIRI="no:A"/>'), "prefix of no:A"),
        (tag("Declaration", tag("Class", NOTE, IRI="A")), "cannot be annotated"),
        (tag("Declaration", "stray"), "cannot hold the text 'stray'"),
        (
            tag("SubClassOf", "$C1", tag("DataMinCardinality", "$d1", cardinality=-1)),
            "whole number",
        ),
        (tag("Annotation", '$n1<Literal xml:lang="no tag"/>'), "not a language tag"),
        ('<Class xmlns="urn:other#"/>', "not an element of OWL/XML"),
        ("<Declaration>", "not well-formed XML"),
        ("<ObjectComplementOf>" * 5000, "nested more than"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_refused_with_its_place(body, problem):
    with pytest.raises(mgsm.InputError, match=problem) as caught:
        owl_xml.read(document(body))
    assert (caught.value.file, caught.value.line) == (Path("plant.owl"), 2)
    assert caught.value.remedy


@pytest.mark.parametrize("doctype", ['[<!ENTITY text SYSTEM "{}">]', 'SYSTEM "{}"'])
def test_an_external_entity_is_refused(tmp_path, doctype):
    (outside := tmp_path / "outside.txt").write_text("text")
    prolog = f"<!DOCTYPE Ontology {doctype.format(outside.as_uri())}>"
    with pytest.raises(mgsm.InputError, match="external"):
        owl_xml.read(document(tag("Annotation", "$n1<Literal>&text;</Literal>"), prolog))


def test_the_deepest_nesting_allowed_is_read():
    expression = "$C2"
    for _ in range(owl_xml.MAX_DEPTH - 3):
        expression = tag("ObjectComplementOf", expression)
    (facts,) = owl_xml.read(document(tag("SubClassOf", "$C1", expression)))
    assert len(facts) == 2 + 2 * (owl_xml.MAX_DEPTH - 3)


def test_owl_xml_is_told_from_rdf_xml_by_its_root():
    rdf = f'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="{OWL}"'
    assert owl_xml.is_owl_xml(document("<Broken", prolog=f"<!--{' ' * 10_000}-->").content)
    assert not owl_xml.is_owl_xml(f"<rdf:RDF {rdf}><owl:Ontology/></rdf:RDF>".encode())
    assert not owl_xml.is_owl_xml(f'<owl:Ontology {rdf} rdf:about=""/>'.encode())
    assert not owl_xml.is_owl_xml(HEADER.encode())
