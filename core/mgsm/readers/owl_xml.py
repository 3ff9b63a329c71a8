"""OWL/XML, by the W3C's *OWL 2 Mapping to RDF Graphs*, with SWRL rules as the OWL API writes them.

The tables give each element's *operands* as a pattern with one letter a child: C class expression,
R data range, O object property expression, D data property, A annotation property, I individual,
L literal, V variable, U bare IRI, F facet, P property chain, T atom, B body, H head.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from typing import NoReturn
from urllib.parse import urldefrag, urljoin
from xml.parsers import expat

import polars as pl
import pyoxigraph as ox

from mgsm.errors import InputError
from mgsm.namespaces import OWL, PREFIXES, RDF, RDFS, SWRL, XSD
from mgsm.plugins.contributions import Document
from mgsm.terms import Triple, frame, lexical_form, literal

MAX_DEPTH = 200

_XML = "http://www.w3.org/XML/1998/namespace"
_REMEDY = "Correct it, or save the ontology again from its editor."

# Named things: their letter, and the type that declares them.
_ENTITIES = {
    "Class": ("C", OWL.Class),
    "Datatype": ("R", RDFS.Datatype),
    "ObjectProperty": ("O", OWL.ObjectProperty),
    "DataProperty": ("D", OWL.DatatypeProperty),
    "AnnotationProperty": ("A", OWL.AnnotationProperty),
    "NamedIndividual": ("I", OWL.NamedIndividual),
}
_LEAVES = {name: letter for name, (letter, _) in _ENTITIES.items()} | {
    "AnonymousIndividual": "I",
    "Literal": "L",
    "Variable": "V",
    "IRI": "U",
    "AbbreviatedIRI": "U",
}
_LISTS = {"ObjectPropertyChain": ("P", "O+"), "Body": ("B", "T*"), "Head": ("H", "T*")}

# Elements that become a blank node: letter (none for an axiom), operands, type, and a predicate for
# each operand. A predicate in brackets takes the remaining operands as a list.
_Node = tuple[str, str, str, Sequence[str | list[str]]]
_ONE, _TWO = SWRL.argument1, SWRL.argument2
_NEGATIVE = (OWL.assertionProperty, OWL.sourceIndividual)
_CARDINALITIES = {
    f"{kind}{bound}Cardinality": (operands, on, plain, qualified)
    for kind, operands, on in (("Object", "OC?", OWL.onClass), ("Data", "DR?", OWL.onDataRange))
    for bound, plain, qualified in (
        ("Min", OWL.minCardinality, OWL.minQualifiedCardinality),
        ("Max", OWL.maxCardinality, OWL.maxQualifiedCardinality),
        ("Exact", OWL.cardinality, OWL.qualifiedCardinality),
    )
}
# fmt: off
_NODES: dict[str, _Node] = {
    "ObjectInverseOf": ("O", "O", "", [OWL.inverseOf]),
    "ObjectIntersectionOf": ("C", "C+", OWL.Class, [[OWL.intersectionOf]]),
    "ObjectUnionOf": ("C", "C+", OWL.Class, [[OWL.unionOf]]),
    "ObjectComplementOf": ("C", "C", OWL.Class, [OWL.complementOf]),
    "ObjectOneOf": ("C", "I+", OWL.Class, [[OWL.oneOf]]),
    "ObjectSomeValuesFrom": ("C", "OC", OWL.Restriction, [OWL.onProperty, OWL.someValuesFrom]),
    "ObjectAllValuesFrom": ("C", "OC", OWL.Restriction, [OWL.onProperty, OWL.allValuesFrom]),
    "ObjectHasValue": ("C", "OI", OWL.Restriction, [OWL.onProperty, OWL.hasValue]),
    "ObjectHasSelf": ("C", "O", OWL.Restriction, [OWL.onProperty]),
    "DataSomeValuesFrom": ("C", "D+R", OWL.Restriction, [OWL.onProperty, OWL.someValuesFrom]),
    "DataAllValuesFrom": ("C", "D+R", OWL.Restriction, [OWL.onProperty, OWL.allValuesFrom]),
    "DataHasValue": ("C", "DL", OWL.Restriction, [OWL.onProperty, OWL.hasValue]),
    **{name: ("C", operands, OWL.Restriction, [OWL.onProperty, on])
       for name, (operands, on, _, _) in _CARDINALITIES.items()},
    "DataIntersectionOf": ("R", "R+", RDFS.Datatype, [[OWL.intersectionOf]]),
    "DataUnionOf": ("R", "R+", RDFS.Datatype, [[OWL.unionOf]]),
    "DataComplementOf": ("R", "R", RDFS.Datatype, [OWL.datatypeComplementOf]),
    "DataOneOf": ("R", "L+", RDFS.Datatype, [[OWL.oneOf]]),
    "DatatypeRestriction": ("R", "RF+", RDFS.Datatype, [OWL.onDatatype, [OWL.withRestrictions]]),
    "FacetRestriction": ("F", "L", "", []),
    "ClassAtom": ("T", "C[IV]", SWRL.ClassAtom, [SWRL.classPredicate, _ONE]),
    "DataRangeAtom": ("T", "R[LV]", SWRL.DataRangeAtom, [SWRL.dataRange, _ONE]),
    "ObjectPropertyAtom":
        ("T", "O[IV]{2}", SWRL.IndividualPropertyAtom, [SWRL.propertyPredicate, _ONE, _TWO]),
    "DataPropertyAtom":
        ("T", "D[IV][LV]", SWRL.DatavaluedPropertyAtom, [SWRL.propertyPredicate, _ONE, _TWO]),
    "SameIndividualAtom": ("T", "[IV]{2}", SWRL.SameIndividualAtom, [_ONE, _TWO]),
    "DifferentIndividualsAtom": ("T", "[IV]{2}", SWRL.DifferentIndividualsAtom, [_ONE, _TWO]),
    # SQWRL and other extensions pass entities to built-ins.
    "BuiltInAtom": ("T", "[LVICODAR]*", SWRL.BuiltinAtom, [[SWRL.arguments]]),
    "DLSafeRule": ("", "BH", SWRL.Imp, [SWRL.body, SWRL.head]),
    "DisjointClasses": ("", "C+", OWL.AllDisjointClasses, [[OWL.members]]),
    "DisjointObjectProperties": ("", "O+", OWL.AllDisjointProperties, [[OWL.members]]),
    "DisjointDataProperties": ("", "D+", OWL.AllDisjointProperties, [[OWL.members]]),
    "DifferentIndividuals": ("", "I+", OWL.AllDifferent, [[OWL.members]]),
    "NegativeObjectPropertyAssertion":
        ("", "OII", OWL.NegativePropertyAssertion, [*_NEGATIVE, OWL.targetIndividual]),
    "NegativeDataPropertyAssertion":
        ("", "DIL", OWL.NegativePropertyAssertion, [*_NEGATIVE, OWL.targetValue]),
}
# fmt: on

# Axioms that link each operand to the next. Those also in `_NODES` do so only when there are two.
_LINKS = {
    "SubClassOf": ("CC", RDFS.subClassOf),
    "EquivalentClasses": ("C+", OWL.equivalentClass),
    "DisjointClasses": ("CC", OWL.disjointWith),
    "SubObjectPropertyOf": ("[OP]O", RDFS.subPropertyOf),
    "EquivalentObjectProperties": ("O+", OWL.equivalentProperty),
    "DisjointObjectProperties": ("OO", OWL.propertyDisjointWith),
    "InverseObjectProperties": ("OO", OWL.inverseOf),
    "ObjectPropertyDomain": ("OC", RDFS.domain),
    "ObjectPropertyRange": ("OC", RDFS.range),
    "SubDataPropertyOf": ("DD", RDFS.subPropertyOf),
    "EquivalentDataProperties": ("D+", OWL.equivalentProperty),
    "DisjointDataProperties": ("DD", OWL.propertyDisjointWith),
    "DataPropertyDomain": ("DC", RDFS.domain),
    "DataPropertyRange": ("DR", RDFS.range),
    "DatatypeDefinition": ("RR", OWL.equivalentClass),
    "SameIndividual": ("I+", OWL.sameAs),
    "DifferentIndividuals": ("II", OWL.differentFrom),
    "SubAnnotationPropertyOf": ("AA", RDFS.subPropertyOf),
    "AnnotationPropertyDomain": ("AU", RDFS.domain),
    "AnnotationPropertyRange": ("AU", RDFS.range),
}
_TO_LIST = {"DisjointUnion": ("CC+", OWL.disjointUnionOf), "HasKey": ("C[OD]*", OWL.hasKey)}
_CHARACTERISTICS = {"FunctionalDataProperty": ("D", OWL.FunctionalProperty)} | {
    f"{name}ObjectProperty": ("O", OWL[f"{name}Property"])
    for names in (
        ("Functional", "InverseFunctional", "Transitive"),
        ("Reflexive", "Irreflexive", "Symmetric", "Asymmetric"),
    )
    for name in names
}
_ASSERTIONS = {
    "ObjectPropertyAssertion": "OII",
    "DataPropertyAssertion": "DIL",
    "AnnotationAssertion": "A[UI][UIL]",
}
_LETTERS = _LEAVES | {name: row[0] for name, row in (_LISTS | _NODES).items()}


def is_owl_xml(content: bytes) -> bool:
    """Whether the root is OWL/XML's. RDF/XML may have the same one, but with ``rdf:about``."""
    roots: list[bool] = []
    parser = expat.ParserCreate(namespace_separator="")
    parser.StartElementHandler = lambda name, attributes: roots.append(
        f"<{name}>" == OWL.Ontology and not any(f"<{key}>" in RDF for key in attributes)
    )
    with suppress(expat.ExpatError, ValueError, LookupError):
        for start in range(0, len(content), 4096):
            parser.Parse(content[start : start + 4096], start + 4096 >= len(content))
            if roots:
                break
    return any(roots[:1])


def read(document: Document) -> Iterable[pl.DataFrame]:
    mapping = _Mapping(document)
    mapping.ontology(_parse(document))
    return [frame(dict.fromkeys(mapping.triples))]


@dataclass
class _Element:
    name: str
    attributes: dict[str, str]
    line: int
    base: str
    text: str = ""
    annotations: list["_Element"] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)


def _resolve(base: str, reference: str) -> str:
    if re.match(r"[A-Za-z][\w+.-]*:", reference):
        return reference
    # urljoin knows no URNs, and drops an empty fragment.
    path, mark, fragment = reference.partition("#")
    return (urljoin(base, path) if path else urldefrag(base).url) + mark + fragment


def _parse(document: Document) -> _Element:
    parser = expat.ParserCreate(namespace_separator="")
    parser.buffer_text, parser.buffer_size = True, 2**24  # A long text comes in few pieces.
    stack = [_Element("", {}, 0, document.path.absolute().as_uri())]

    def refuse(problem: str, remedy: str = _REMEDY) -> NoReturn:
        raise InputError(problem, file=document.path, line=parser.CurrentLineNumber, remedy=remedy)

    def start(name: str, attributes: dict[str, str]) -> None:
        if len(stack) > MAX_DEPTH:
            refuse(f"elements are nested more than {MAX_DEPTH} deep", "Name the inner expressions.")
        if not name.startswith(str(OWL)):
            refuse(f"<{name}> is not an element of OWL/XML")
        parent, base = stack[-1], attributes.get(f"{_XML}base")
        base = parent.base if base is None else _resolve(parent.base, base)
        element = _Element(name.removeprefix(str(OWL)), attributes, parser.CurrentLineNumber, base)
        (parent.annotations if element.name == "Annotation" else parent.children).append(element)
        stack.append(element)

    def characters(text: str) -> None:
        if stack[-1].name in ("Literal", "IRI", "AbbreviatedIRI", "Import"):
            stack[-1].text += text
        elif text.strip():
            refuse(f"<{stack[-1].name}> cannot hold the text {text.strip()[:40]!r}")

    def external(*_: object) -> NoReturn:
        remedy = "Put the entities' text in the file's own DOCTYPE."
        refuse("it refers to an external DTD or entity, which mgsm does not fetch", remedy)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = characters
    parser.NotStandaloneHandler = parser.ExternalEntityRefHandler = external
    try:
        parser.Parse(document.content, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        refuse(f"not well-formed XML: {str(error).partition(': line')[0]}")
    return (stack[0].children + stack[0].annotations)[0]


class _Mapping:
    """Collects the triples of one document."""

    def __init__(self, document: Document) -> None:
        self.triples: list[Triple] = []
        self._document = document
        self._prefixes = {name: PREFIXES[name] for name in ("rdf", "rdfs", "xsd", "owl")}
        self._blanks = (f"_:n{number}" for number in count())
        self._anonymous: dict[str, str] = {}
        # The OWL API shortens an IRI by cutting off the base as text, so `/A` may follow `…/onto`.
        self._appends_to_base = b"Generated by the OWL API" in document.content[-1000:]

    def ontology(self, root: _Element) -> None:
        if root.name != "Ontology":
            self._refuse(root, f"the root is <{root.name}>, where OWL/XML has <Ontology>")
        for prefix in (child for child in root.children if child.name == "Prefix"):
            iri = lexical_form(self._iri(prefix, self._attribute(prefix, "IRI")))
            self._document.declared_prefixes[self._attribute(prefix, "name")] = iri
        self._prefixes |= self._document.declared_prefixes
        name = root.attributes.get("ontologyIRI")
        ontology = next(self._blanks) if name is None else self._iri(root, name)
        self.triples.append((ontology, RDF.type, OWL.Ontology))
        if version := root.attributes.get("versionIRI"):
            self.triples.append((ontology, OWL.versionIRI, self._iri(root, version)))
        self._annotate(ontology, root)
        for child in root.children:
            if child.name == "Import":
                self.triples.append((ontology, OWL.imports, self._iri(child, child.text)))
            elif child.name != "Prefix":
                self._axiom(child)

    def _axiom(self, axiom: _Element) -> None:
        name = axiom.name
        if (
            name in _NODES
            and not _LETTERS[name]
            and (name not in _LINKS or len(axiom.children) != 2)
        ):
            self._annotate(self._node(axiom), axiom)
        else:
            for triple in self._main_triples(axiom):
                self._state(triple, axiom, OWL.Axiom)

    def _main_triples(self, axiom: _Element) -> list[Triple]:
        name = axiom.name
        if name in _LINKS:
            terms = self._operands(axiom, _LINKS[name][0])
            if axiom.children[0].name == "ObjectPropertyChain":
                return [(terms[1], OWL.propertyChainAxiom, terms[0])]
            return [(one, _LINKS[name][1], other) for one, other in pairwise(terms)]
        if name in _TO_LIST:
            subject, *items = self._operands(axiom, _TO_LIST[name][0])
            return [(subject, _TO_LIST[name][1], self._list(items))]
        if name in _CHARACTERISTICS:
            pattern, characteristic = _CHARACTERISTICS[name]
            return [(self._operands(axiom, pattern)[0], RDF.type, characteristic)]
        if name in _ASSERTIONS:
            predicate, subject, value = self._operands(_forwards(axiom), _ASSERTIONS[name])
            return [(subject, predicate, value)]
        if name == "ClassAssertion":
            kind, individual = self._operands(axiom, "CI")
            return [(individual, RDF.type, kind)]
        if name != "Declaration":
            self._refuse(axiom, f"<{name}> is not an axiom of OWL/XML")
        (entity,) = self._operands(axiom, ".")
        if axiom.children[0].name not in _ENTITIES:
            self._refuse(axiom, f"<{axiom.children[0].name}> cannot be declared")
        return [(entity, RDF.type, _ENTITIES[axiom.children[0].name][1])]

    def _state(self, triple: Triple, element: _Element, reified_as: str) -> None:
        """Adds a triple, and if its element is annotated, a node that carries the annotations."""
        self.triples.append(triple)
        if element.annotations:
            parts = (OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget)
            pairs = [(RDF.type, reified_as), *zip(parts, triple, strict=True)]
            self._annotate(self._blank(pairs), element)

    def _annotate(self, subject: str, element: _Element) -> None:
        for annotation in element.annotations:
            predicate, value = self._operands(annotation, "A[UIL]")
            self._state((subject, predicate, value), annotation, OWL.Annotation)

    def _operands(self, element: _Element, pattern: str) -> list[str]:
        for child in element.children:
            if not _LETTERS.get(child.name):
                self._refuse(child, f"<{child.name}> is not an expression of OWL/XML")
            if child.annotations:
                self._refuse(child, f"<{child.name}> cannot be annotated")
        if not re.fullmatch(pattern, "".join(_LETTERS[child.name] for child in element.children)):
            found = ", ".join(f"<{child.name}>" for child in element.children[:8]) or "nothing"
            self._refuse(element, f"<{element.name}> cannot consist of {found}")
        return [self._term(child) for child in element.children]

    def _term(self, element: _Element) -> str:
        if element.name in _NODES:
            return self._node(element)
        if element.name in _LISTS:
            return self._list(self._operands(element, _LISTS[element.name][1]))
        self._operands(element, "")
        match element.name:
            case "Literal":
                return self._literal(element)
            case "IRI":
                return self._iri(element, element.text)
            case "AbbreviatedIRI":
                return self._expand(element, element.text)
            case "AnonymousIndividual":
                label = self._attribute(element, "nodeID").removeprefix("_:")
                return self._anonymous.setdefault(label, next(self._blanks))
            case "Variable":
                self.triples.append((self._name(element), RDF.type, SWRL.Variable))
        return self._name(element)

    def _node(self, element: _Element) -> str:
        _, pattern, kind, predicates = _NODES[name := element.name]
        terms = self._operands(_forwards(element), pattern)
        pairs = [(RDF.type, kind)] if kind else []
        if name in _CARDINALITIES:
            number = self._attribute(element, "cardinality").strip()
            if not re.fullmatch(r"\+?[0-9]+", number):
                self._refuse(element, f"the cardinality {number!r} is not a whole number")
            _, _, plain, qualified = _CARDINALITIES[name]
            pairs.append(
                (qualified if terms[1:] else plain, f'"{number}"^^{XSD.nonNegativeInteger}')
            )
        elif name == "ObjectHasSelf":
            pairs.append((OWL.hasSelf, literal(True)))
        elif name == "BuiltInAtom":
            pairs.append((SWRL.builtin, self._name(element)))
        elif name == "FacetRestriction":
            predicates = [self._iri(element, self._attribute(element, "facet"))]
        elif pattern == "D+R" and len(terms) > 2:
            predicates, terms = (
                [OWL.onProperties, predicates[1]],
                [self._list(terms[:-1]), terms[-1]],
            )
        for place, predicate in enumerate(predicates):
            if isinstance(predicate, list):
                pairs.append((predicate[0], self._list(terms[place:])))
            elif place < len(terms):
                pairs.append((predicate, terms[place]))
        return self._blank(pairs)

    def _blank(self, pairs: Iterable[tuple[str, str]]) -> str:
        node = next(self._blanks)
        self.triples += [(node, predicate, value) for predicate, value in pairs]
        return node

    def _list(self, items: Sequence[str]) -> str:
        rest = RDF.nil
        for item in reversed(items):
            rest = self._blank([(RDF.first, item), (RDF.rest, rest)])
        return rest

    def _literal(self, element: _Element) -> str:
        datatype = self._iri(element, element.attributes.get("datatypeIRI", RDF.PlainLiteral[1:-1]))
        is_text = datatype in (RDF.PlainLiteral, RDF.langString, XSD.string)
        if not is_text:
            return f"{literal(element.text)}^^{datatype}"
        language = element.attributes.get(f"{_XML}lang")
        try:
            return str(ox.Literal(element.text, language=language or None))
        except ValueError:
            self._refuse(element, f"{language!r} is not a language tag")

    def _name(self, element: _Element) -> str:
        if abbreviated := element.attributes.get("abbreviatedIRI"):
            return self._expand(element, abbreviated)
        return self._iri(element, self._attribute(element, "IRI"))

    def _expand(self, element: _Element, abbreviated: str) -> str:
        name = abbreviated.strip()
        prefix, local = name.split(":", 1) if ":" in name else ("", name)
        if prefix not in self._prefixes:
            remedy = f'Declare it: <Prefix name="{prefix}" IRI="…"/>.'
            self._refuse(element, f"the prefix of {name} is not declared", remedy)
        return self._iri(element, self._prefixes[prefix] + local)

    def _iri(self, element: _Element, reference: str) -> str:
        reference = reference.strip()
        try:
            iri = _resolve(element.base, reference)
            appended = self._appends_to_base and iri != reference
            return str(ox.NamedNode(element.base + reference if appended else iri))
        except ValueError as error:
            self._refuse(element, f"{reference!r} is not a valid IRI: {error}")

    def _attribute(self, element: _Element, name: str) -> str:
        if name not in element.attributes:
            self._refuse(element, f"<{element.name}> lacks the attribute {name}")
        return element.attributes[name]

    def _refuse(self, element: _Element, problem: str, remedy: str = _REMEDY) -> NoReturn:
        raise InputError(problem, file=self._document.path, line=element.line, remedy=remedy)


def _forwards(element: _Element) -> _Element:
    """An assertion or atom of an inverse property as one of the property, its ends exchanged."""
    match element.name, element.children:
        case "ObjectPropertyAssertion" | "ObjectPropertyAtom", [inverse, one, other] if (
            inverse.name == "ObjectInverseOf"
        ):
            return _forwards(replace(element, children=[*inverse.children, other, one]))
    return element
