"""Why a knowledge base is inconsistent, in words."""

from mgsm.limits import Limits
from mgsm.namespaces import MGSM
from mgsm.naming import Names
from mgsm.rules.program import Program
from mgsm.rules.prover import Prover
from mgsm.store.snapshot import Snapshot
from mgsm.terms import lexical_form

_CONTRADICTIONS_SHOWN = 3


def inconsistency(snapshot: Snapshot, program: Program, names: Names, limits: Limits) -> str:
    """The first contradictions in words, each with the stated facts that cause it."""
    graph = snapshot.graph
    violations = graph.frame(graph.scan(predicates=[MGSM.violates]))
    prover = Prover(snapshot, program, names, limits)
    lines = ["the knowledge base is inconsistent"]
    examples = violations.sort("object", "subject").unique(
        "object", keep="first", maintain_order=True
    )
    for fact in examples.head(_CONTRADICTIONS_SHOWN).iter_rows():
        lines.append(f"  {names(fact[0])} violates {lexical_form(fact[2])}, because")
        lines += [
            f"    {names.fact(leaf.fact)}   [{leaf.reason}]" for leaf in prover.prove(fact).leaves()
        ]
    if (more := violations.height - min(examples.height, _CONTRADICTIONS_SHOWN)) > 0:
        lines.append(
            f"  and {more:,} more: SELECT * {{ ?node mgsm:violates ?axiom }} lists them, "
            "and `mgsm why` explains each"
        )
    return "\n".join(lines)
