"""Pellet's own test cases: each premise must, or must not, give its conclusion."""

import pyoxigraph as ox
import pytest

import mgsm
from mgsm.namespaces import OWL, RDF
from tests.conftest import SHARED_DATA

PREMISES = sorted(SHARED_DATA.glob("swrl/cases/*-premise.*"))

NOT_HORN = {
    "dataProperties-005": "each of three individuals has three r, which takes counting",
    "equalities-005": "every individual has an r that is i or j, which takes reasoning by cases",
}


def facts_of(path):
    syntax = ox.RdfFormat.RDF_XML if path.suffix == ".rdf" else ox.RdfFormat.TURTLE
    for quad in ox.parse(path=path, format=syntax, base_iri=path.as_uri()):
        fact = str(quad.subject), str(quad.predicate), str(quad.object)
        if not (fact[1] == RDF.type and fact[2] in OWL):
            yield fact


def follows(kb, path):
    """By value, as OWL compares numbers: the integer 2 is the decimal 2.0."""
    facts = list(facts_of(path))
    assert facts
    return all(
        kb.query(f"ASK {{ {s} {p} ?o FILTER (?o = {o} || sameTerm(?o, {o})) }}")
        for s, p, o in facts
    )


@pytest.mark.parametrize("premise", PREMISES, ids=lambda path: path.stem.removesuffix("-premise"))
def test_horn_cases_pass_natively_and_the_rest_with_pellet(premise, tmp_path):
    name = premise.stem.removesuffix("-premise")
    [conclusion] = premise.parent.glob(f"{name}-*conclusion.*")
    kb = mgsm.KnowledgeBase(tmp_path, plugins=[])
    kb.add(premise)
    if name in NOT_HORN:
        assert not follows(kb, conclusion)
        kb.reason()
    assert follows(kb, conclusion) != ("nonconclusion" in conclusion.name)
