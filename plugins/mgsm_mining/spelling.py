"""A set of rules over integers as named, scored SWRL."""

from collections.abc import Callable, Iterator

from mgsm_mining.induction.automata import END, START, Segment
from mgsm_mining.induction.covering import RuleSet
from mgsm_mining.induction.scoring import Scorer
from mgsm_mining.landing import MinedRule
from mgsm_mining.swrl import local_name, rule_text
from mgsm_mining.traversal.graph import ANY, Graph
from mgsm_mining.traversal.paths import NO_PAIRS, Pairs, unpack

_EXAMPLES_KEPT = 10


def spelled(
    found: RuleSet, scorer: Scorer, property: str, name: Callable[[str], str], threshold: float
) -> Iterator[MinedRule]:
    """The rules in the order in which they apply. Conjectures come last, and have no support."""
    graph, answers = scorer.graph, found.answers(scorer)
    estimates = {each.loop: round(each.confidence, 4) for each in found.conjectures}
    segments = [
        *sorted(found.cover, key=lambda segment: (segment.source != START, segment.target == END)),
        *found.doubtful,
        *estimates,
    ]

    def property_of(state: int) -> str:
        if state == END:
            return property
        junction = "node" if state == ANY else local_name(graph.classes[state].term)
        return f"{property[:-1]}_via_{junction}>"

    def text(segment: Segment) -> str:
        path, head = segment.path, property_of(segment.target)
        if segment.source == START:
            return rule_text(graph, path, head, name)
        arrivals = (other.path.classes[-1] for other in segments if other.target == segment.source)
        is_implied = all(graph.includes(path.classes[0], class_) for class_ in arrivals)
        return rule_text(graph, path, head, name, property_of(segment.source), is_implied)

    for number, segment in enumerate(segments, 1):
        given = answers.get(segment, NO_PAIRS)
        right = scorer.right(given)
        confidence = round(scorer.confidence(given), 4) if len(given) else estimates.get(segment)
        yield MinedRule(
            f"{local_name(property)}_{number}",
            text(segment),
            property,
            support=len(right),
            answers=len(given),
            confidence=confidence,
            active=(confidence or 0) >= threshold,
            examples=some_examples(graph, right),
            steps=[graph.predicate(step)[0] for step in segment.path.steps],
            helper=None if segment.target == END else property_of(segment.target),
        )


def some_examples(graph: Graph, pairs: Pairs) -> list[tuple[str, str]]:
    """The terms of a few pairs, evenly spread."""
    subjects, objects = unpack(pairs[:: 1 + (len(pairs) - 1) // _EXAMPLES_KEPT or 1])
    return list(zip(graph.terms.gather(subjects), graph.terms.gather(objects), strict=True))
