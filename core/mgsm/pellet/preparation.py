"""Rewrites sorted facts as OWL 2 DL: one name per role, and every name declared."""

from collections.abc import Iterator

import polars as pl

from mgsm.namespaces import OWL, RDF
from mgsm.pellet.axioms import DECLARATIONS, Role
from mgsm.pellet.rules import Naming, spell
from mgsm.pellet.signature import HAS_LITERAL, IS_TYPING, Signature
from mgsm.terms import Triple, frame
from mgsm.w3c import is_reserved

# Terms that mean something to a reasoner, and so keep their names.
_BUILT_IN = {OWL.Thing, OWL.Nothing} | {
    OWL[f"{end}{kind}Property"] for end in ("top", "bottom") for kind in ("Object", "Data")
}


def prepare(signature: Signature, naming: Naming) -> pl.DataFrame:
    """The axioms, rules and assertions, with each use of a name replaced by `naming`'s choice."""
    declared: dict[Triple, None] = {}

    def name(term: str, role: Role) -> str:
        is_expression = term.startswith("_:") and role in (Role.CLASS, Role.OBJECT, Role.DATA)
        if is_expression or (term in _BUILT_IN and role is not Role.INDIVIDUAL):
            return term
        chosen = naming(term, role)
        if role in DECLARATIONS and not is_reserved(chosen):
            declared[chosen, RDF.type, DECLARATIONS[role]] = None
        return chosen

    def renamed(rows: pl.Expr, **roles: Role) -> pl.DataFrame:
        part = signature.assertions.filter(rows)
        for column, role in roles.items():
            names = {term: name(term, role) for term in part[column].unique(maintain_order=True)}
            part = part.with_columns(pl.col(column).replace(names))
        return part

    node = Role.INDIVIDUAL
    assertions = [
        renamed(IS_TYPING, subject=node, object=Role.CLASS),
        renamed(~IS_TYPING & HAS_LITERAL, subject=node, predicate=Role.DATA),
        renamed(~IS_TYPING & ~HAS_LITERAL, subject=node, predicate=Role.OBJECT, object=node),
    ]
    triples = list(_axioms(signature, name))
    for rule in signature.rules:
        triples += spell(rule, rule.choices(signature.kinds), name)
    return pl.concat([frame([*declared, *triples]), *assertions]).unique(maintain_order=True)


def _axioms(signature: Signature, name: Naming) -> Iterator[Triple]:
    """An axiom about a property of both kinds is stated for each; a class expression takes one."""
    for (subject, predicate, value), first, second in signature.axioms:
        ends = ((subject, first), (value, second))
        held = [signature.kinds[term] for term, role in ends if role is Role.PROPERTY]
        kinds = [kind for kind in held[0] if kind in held[-1]] if held else [Role.PROPERTY]
        for kind in kinds if first is Role.PROPERTY else kinds[:1]:
            new_subject, new_value = (
                name(term, kind if role is Role.PROPERTY else role) if role else term
                for term, role in ends
            )
            yield new_subject, predicate, new_value
