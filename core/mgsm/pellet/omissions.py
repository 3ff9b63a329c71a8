"""What Pellet would leave out without a word, found before it runs."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from mgsm.namespaces import OWL, RDF, SWRL, XSD
from mgsm.pellet.aliases import Aliases
from mgsm.pellet.axioms import Role, is_syntax
from mgsm.pellet.rules import BUILTINS, PROPERTY_ATOMS, Rule
from mgsm.pellet.signature import Signature

_UNREAD_FACETS = (XSD.length, XSD.minLength, XSD.maxLength)


def omit(signature: Signature, aliases: Aliases) -> tuple[Signature, list[str]]:
    """The signature without the rules that Pellet cannot run, and a warning for each omission."""
    rules, skipped = [], []
    for rule in signature.rules:
        if obstacle := _obstacle(rule, signature, aliases):
            skipped.append((aliases.describe_rule(rule), obstacle))
        else:
            rules.append(rule)
    skipped += [
        (aliases.describe(node), "an atom is incomplete") for node in signature.malformed_rules
    ]
    warnings = [f"Pellet skipped the rule {name}: {obstacle}." for name, obstacle in skipped]
    return replace(signature, rules=rules), [*warnings, *_weakened_axioms(signature, aliases)]


def _obstacle(rule: Rule, signature: Signature, aliases: Aliases) -> str | None:
    describe = aliases.describe
    for atom in rule.atoms:
        if atom.type == SWRL.BuiltinAtom and atom.predicate not in BUILTINS:
            return f"it lacks the built-in {describe(atom.predicate)}"
        if (atom.type == SWRL.ClassAtom or atom.type in PROPERTY_ATOMS) and _is_meta(
            atom.predicate
        ):
            return f"its rules cannot match {describe(atom.predicate)}, which is part of OWL itself"
    bound = {term for atom in rule.body for term in atom.arguments}
    if unbound := rule.variables - bound:
        return f"the body does not bind {describe(min(unbound))}"
    for term, kinds in rule.choices(signature.kinds).items():
        if not kinds:
            return f"{describe(term)} would have to be both an individual and a literal"
    return None


def _is_meta(term: str) -> bool:
    if term in (OWL.Thing, OWL.Nothing, OWL.NamedIndividual):
        return False
    return term == RDF.type or bool(pl.select(is_syntax(pl.lit(term))).item())


def _weakened_axioms(signature: Signature, aliases: Aliases) -> Iterator[str]:
    describe = aliases.describe
    for (_, predicate, value), first, second in signature.axioms:
        if predicate in _UNREAD_FACETS:
            yield f"Pellet ignored the facet {describe(predicate)} {describe(value)} of a datatype."
        elif second is Role.PROPERTY and first is not second and len(signature.kinds[value]) > 1:
            counted = "literals" if signature.kinds[value][0] is Role.DATA else "individuals"
            yield (
                f"{describe(value)} holds both individuals and literals. In cardinalities, keys"
                f" and lists of disjoint properties, Pellet saw only the {counted}."
            )
