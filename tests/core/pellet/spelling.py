"""Frames of facts from Turtle and from short rules, and back to short names."""

import re

import pyoxigraph as ox

from mgsm.namespaces import PREFIXES, abbreviate
from mgsm.terms import frame
from tests.graphs import EX, HEADER


def parsed(content, syntax=ox.RdfFormat.TURTLE, **options):
    return frame(tuple(map(str, quad.triple)) for quad in ox.parse(content, syntax, **options))


def turtle(*texts):
    return parsed(HEADER + "\n".join(texts))


def rule(text, name="[]"):
    """The RDF form of a rule, in which every property is taken for an object property."""

    def atom(match):
        predicate, arguments = match[1], match[2].replace("?", ":var_").split(", ")
        if predicate.startswith("swrlb:"):
            listed = " ".join(arguments)
            return f"[a swrl:BuiltinAtom; swrl:builtin {predicate}; swrl:arguments ({listed})]"
        kind = (
            "ClassAtom; swrl:class"
            if len(arguments) == 1
            else "IndividualPropertyAtom; swrl:property"
        )
        places = "".join(f"; swrl:argument{n} {term}" for n, term in enumerate(arguments, 1))
        return f"[a swrl:{kind}Predicate {predicate}{places}]"

    body, head = (re.sub(r"(\S+)\((.*?)\)", atom, atoms) for atoms in text.split("->"))
    variables = "".join(f":var_{name} a swrl:Variable . " for name in re.findall(r"\?(\w+)", text))
    return f"{variables}{name} a swrl:Imp; swrl:body ({body}); swrl:head ({head}) ."


def short(facts):
    prefixes = {**PREFIXES, "": str(EX)}
    lines = (" ".join(abbreviate(term, prefixes) for term in fact) for fact in facts.iter_rows())
    return {line.replace(" rdf:type ", " a ") for line in lines}
