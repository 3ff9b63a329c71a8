"""Facts as owlready2 needs them."""

from __future__ import annotations

import io
import warnings
from typing import TYPE_CHECKING

import polars as pl

from mgsm.namespaces import OWL, RDF
from mgsm.pellet.axioms import DECLARATIONS, Role
from mgsm.pellet.preparation import prepare
from mgsm.pellet.process import java
from mgsm.pellet.signature import IS_TYPING, OBJECT, Signature, analyse
from mgsm.terms import as_ntriples, frame
from mgsm.w3c import is_reserved

if TYPE_CHECKING:
    import owlready2

_ONTOLOGY = "urn:mgsm:world#"


def to_world(facts: pl.DataFrame) -> owlready2.World:
    """A new owlready2 world that holds the facts, ready for ``sync_reasoner_pellet``.

    A name keeps its spelling in its first role, of class, property and individual. In any other it
    ends in ``_object_property``, ``_data_property`` or ``_individual``.
    """
    import owlready2

    owlready2.JAVA_EXE = str(java())
    signature = analyse(facts)
    for rule in signature.malformed_rules:
        warnings.warn(f"The rule {rule} has an incomplete atom, and is left out.", stacklevel=2)

    def name(term: str, role: Role) -> str:
        if role not in DECLARATIONS or term.startswith("_:"):
            return term
        if is_reserved(term):  # such as rdfs:label in a rule; Pellet refuses new names beside it
            return f"<{_ONTOLOGY}{term[:-1].rpartition('#')[2]}_{role}>"
        return term if role is _first_role(term, signature) else f"{term[:-1]}_{role}>"

    # owlready2 would take the name of any ontology in the facts for that of the whole.
    annotations = signature.annotations.filter(~(IS_TYPING & OBJECT.eq(OWL.Ontology)))
    prepared = pl.concat(
        [prepare(signature, name), annotations, _annotation_declarations(signature)]
    )
    world = owlready2.World()
    world.get_ontology(_ONTOLOGY).load(fileobj=io.BytesIO(as_ntriples(prepared)), format="ntriples")
    return world


def declarations(facts: pl.DataFrame) -> pl.DataFrame:
    """A declaration for each name that has none, in the name's first role."""
    signature = analyse(facts)
    missing: dict[str, str] = {}

    def note(term: str, role: Role) -> str:
        if role in DECLARATIONS and term.startswith("<") and role is _first_role(term, signature):
            missing[term] = DECLARATIONS[role]
        return term

    prepare(signature, note)
    needed = frame(
        (term, RDF.type, kind) for term, kind in missing.items() if not is_reserved(term)
    )
    declared = facts.filter(
        IS_TYPING, OBJECT.is_in([*DECLARATIONS.values(), OWL.AnnotationProperty])
    )
    return pl.concat([needed, _annotation_declarations(signature)]).join(
        declared, on="subject", how="anti", maintain_order="left"
    )


def _first_role(term: str, signature: Signature) -> Role | None:
    if term in signature.classes:
        return Role.CLASS
    if term in signature.annotation_properties:
        return None
    return signature.kinds.get(term, [Role.INDIVIDUAL])[0]


def _annotation_declarations(signature: Signature) -> pl.DataFrame:
    terms = sorted(signature.annotation_properties - signature.classes)
    return frame(
        (term, RDF.type, OWL.AnnotationProperty) for term in terms if not is_reserved(term)
    )
