"""Opaque names for Pellet, and the way back from them in results and messages."""

import re

import polars as pl

from mgsm.namespaces import PREFIXES, RDFS, abbreviate
from mgsm.pellet.axioms import Role
from mgsm.pellet.rules import Atom, Rule
from mgsm.pellet.signature import Signature
from mgsm.terms import lexical_form

# Pellet prints a name in full or by its last part alone.
_ALIAS = re.compile(r"[<?]?(?:urn:alias#)?(mgsm\d+x)>?")


class Aliases:
    """One plain IRI per name and role.

    So a blank node has a name that DL-safe rules bind, a name with two roles is two names, and no
    parser on Pellet's side meets an IRI that it would resolve, normalise or reject.
    """

    def __init__(self, signature: Signature) -> None:
        self._aliases: dict[tuple[str, Role], str] = {}
        self._terms: dict[str, str] = {}
        labels = signature.annotations.filter(predicate=RDFS.label)
        rules = {rule.node for rule in signature.rules}.union(signature.malformed_rules)
        variables = (term for rule in signature.rules for term in rule.variables)
        self._descriptions = {
            **{term: "?" + re.split("[#/:]", lexical_form(term))[-1] for term in variables},
            **{node: lexical_form(label) for node, _, label in labels.iter_rows() if node in rules},
        }

    def name(self, term: str, role: Role) -> str:
        alias = self._aliases.setdefault((term, role), f"<urn:alias#mgsm{len(self._aliases)}x>")
        self._terms[alias] = term
        return alias

    def of(self, *roles: Role) -> list[str]:
        return [alias for (_, role), alias in self._aliases.items() if role in roles]

    def restore(self, facts: pl.DataFrame) -> pl.DataFrame:
        return facts.with_columns(pl.all().replace(self._terms))

    def describe(self, term: str) -> str:
        """A term as its user knows it: a rule by its label, a variable as ``?x``."""
        return self._descriptions.get(term) or abbreviate(term, PREFIXES)

    def translate(self, message: str) -> str:
        def original(match: re.Match[str]) -> str:
            return self.describe(self._terms.get(f"<urn:alias#{match[1]}>", match[0]))

        return _ALIAS.sub(original, message)

    def describe_rule(self, rule: Rule) -> str:
        """A rule by its name, or else by its text."""
        if rule.node.startswith("<") or rule.node in self._descriptions:
            return self.describe(rule.node)
        return " -> ".join(" ^ ".join(map(self._atom, atoms)) for atoms in (rule.body, rule.head))

    def _atom(self, atom: Atom) -> str:
        arguments = ", ".join(map(self.describe, atom.arguments))
        return f"{self.describe(atom.predicate or atom.type)}({arguments})"
