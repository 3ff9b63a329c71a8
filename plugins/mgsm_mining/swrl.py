"""Paths as SWRL text that a person can read."""

import re
from collections import Counter
from collections.abc import Callable, Mapping

from mgsm.namespaces import MGSM
from mgsm_mining.traversal.graph import ANY, Graph
from mgsm_mining.traversal.paths import Path


def local_name(term: str) -> str:
    """The last word of an IRI, fit to be part of the name of a rule or a variable."""
    return re.sub(r"\W+", "_", re.split(r"[#/:]", term[1:-1].rstrip("#/:"))[-1]).strip("_") or "x"


def rule_text(
    graph: Graph,
    path: Path,
    head: str,
    name: Callable[[str], str],
    after: str | None = None,
    first_class_is_implied: bool = False,
) -> str:
    """The rule that gives the property ``head`` from a path, without a name.

    ``name`` spells a term, as ``kb.names()`` does. If ``after`` is a property, the path starts
    at that property's object, and the head keeps its subject.
    """
    variables = _variables(graph, path, has_subject=after is None)
    if first_class_is_implied:
        path = path.typed(0, ANY)
    atoms = [f"{name(after)}(?x, {variables[0]})"] if after else []
    for position, (class_, variable) in enumerate(zip(path.classes, variables, strict=True)):
        if position:
            predicate, backwards = graph.predicate(path.steps[position - 1])
            ends = variables[position - 1], variable
            atoms.append(f"{name(predicate)}({', '.join(ends[::-1] if backwards else ends)})")
        term, exact = graph.classes[class_]
        if exact:
            atoms.append(f"{name(MGSM.instanceOf)}({variable}, {name(term)})")
        elif class_ != ANY:
            atoms.append(f"{name(term)}({variable})")
    return f"{' ^ '.join(atoms)} -> {name(head)}(?x, ?y)"


def declarations(text: str, prefixes: Mapping[str, str]) -> str:
    """The ``@prefix`` lines that some rules need."""
    used = set(re.findall(r"(?:^|[ (^])([\w.-]*):", text, re.MULTILINE))
    return "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in prefixes.items() if name in used)


def _variables(graph: Graph, path: Path, has_subject: bool) -> list[str]:
    """?x and ?y at the ends, and between them the last word of each node's class."""
    seen = Counter(["x", "y"])
    variables = ["?x"] if has_subject else []
    for class_ in path.classes[len(variables) : -1]:
        words = re.findall(r"[A-Z]?[a-z]+", local_name(graph.classes[class_].term))
        word = words[-1].lower() if words and class_ != ANY else "node"
        seen[word] += 1
        variables.append(f"?{word}{seen[word] if seen[word] > 1 else ''}")
    return [*variables, "?y"]
