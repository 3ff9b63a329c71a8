"""Decides which properties hold individuals, which hold literals, and which hold both."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mgsm.namespaces import OWL, RDFS
from mgsm.pellet.axioms import DECLARATIONS, PROPERTIES, Axiom, Mention, Role, axiom_mentions
from mgsm.pellet.rules import PROPERTY_ATOMS, Rule, rule_mentions


def property_kinds(
    axioms: Sequence[Axiom], rules: Sequence[Rule], held: Iterable[tuple[str, bool]]
) -> dict[str, list[Role]]:
    """Each property's kinds: those that it is seen to have, then those that flow into it.

    ``held`` pairs each stated property with whether its value was a literal.
    """
    demands, guesses = _from_rules(rules)
    evidence = [
        *axiom_mentions(axiom for axiom in axioms if axiom.triple[2] in DECLARATIONS.values()),
        *((term, Role.DATA if is_literal else Role.OBJECT) for term, is_literal in held),
        *axiom_mentions(axioms),
        *rule_mentions(rules),
        *demands,
    ]
    kinds: dict[str, list[Role]] = {term: [] for term, role in evidence if role in PROPERTIES}
    for term, role in dict.fromkeys(evidence):
        if role in (Role.OBJECT, Role.DATA):
            kinds[term].append(role)
    targets = defaultdict(list)
    for source, target in _flows(axioms, rules):
        if target in kinds:
            targets[source].append(target)

    def downstream(term: str) -> list[str]:
        reached = [term]
        for source in reached:
            reached += [target for target in targets[source] if target not in reached]
        return reached

    def spread(term: str, kind: Role) -> None:
        for target in downstream(term):
            if kind not in kinds[target]:
                kinds[target].append(kind)

    for term, seen in kinds.items():
        for kind in list(seen):
            spread(term, kind)
    # A property with no evidence is like what it flows into, or else as its atoms suggest.
    for term, guess in [*guesses, *((term, Role.OBJECT) for term in kinds)]:
        if not kinds[term]:
            spread(term, next((kinds[to][0] for to in downstream(term) if kinds[to]), guess))
    return kinds


def _from_rules(rules: Iterable[Rule]) -> tuple[list[Mention], list[Mention]]:
    """The kinds that rules demand of properties, and those that they suggest, the surest first."""
    demands: list[Mention] = []
    likely: list[Mention] = []
    stated: list[Mention] = []
    for rule in rules:
        for atom in rule.property_atoms():
            value = atom.arguments[1]
            stated.append((atom.predicate, PROPERTY_ATOMS[atom.type]))
            if len(fixed := rule.fixed.get(value, set())) == 1:
                # A built-in may have been given an individual, which must not go unnoticed.
                doubtful = Role.DATA in fixed and value in rule.variables and atom in rule.body
                (likely if doubtful else demands).append((atom.predicate, min(fixed)))
    return demands, likely + stated


def _flows(axioms: Iterable[Axiom], rules: Iterable[Rule]) -> Iterator[tuple[str, str]]:
    """Pairs of properties such that a value of the first can become a value of the second."""
    for (one, predicate, other), *_ in axioms:
        if predicate in (RDFS.subPropertyOf, OWL.equivalentProperty):
            yield one, other
        if predicate == OWL.equivalentProperty:
            yield other, one
    for rule in rules:
        free = [atom for atom in rule.property_atoms() if atom.arguments[1] not in rule.fixed]
        yield from (
            (source.predicate, target.predicate)
            for source in free
            for target in free
            if source in rule.body
            and target in rule.head
            and source.arguments[1] == target.arguments[1]
        )
