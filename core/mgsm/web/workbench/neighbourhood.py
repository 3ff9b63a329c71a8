"""A node between those that point to it and those that it points to, laid out for SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from mgsm.questions.describing import Fact, Links

_EACH_SIDE, _OF_A_PREDICATE, _ROW_HEIGHT = 9, 4, 34


@dataclass(frozen=True)
class Neighbour:
    node: str
    predicate: str
    is_incoming: bool
    is_inferred: bool
    y: float


@dataclass(frozen=True)
class Neighbourhood:
    neighbours: list[Neighbour]
    height: float
    left_out: int
    """The links to other nodes that are not drawn."""


def laid_out(groups: Sequence[tuple[Links, list[Fact]]]) -> Neighbourhood | None:
    sides = {side: _chosen(groups, side) for side in (False, True)}
    if not (rows := max(map(len, sides.values()))):
        return None
    height = _ROW_HEIGHT * (rows + 0.4)
    neighbours = [
        Neighbour(
            _other(fact, is_incoming),
            fact.triple[1],
            is_incoming,
            is_inferred=not fact.sources,
            y=height / 2 + _ROW_HEIGHT * (row - (len(facts) - 1) / 2),
        )
        for is_incoming, facts in sides.items()
        for row, fact in enumerate(facts)
    ]
    total = sum(links.to_nodes for links, _ in groups)
    return Neighbourhood(neighbours, height, total - len(neighbours))


def _chosen(groups: Sequence[tuple[Links, list[Fact]]], is_incoming: bool) -> list[Fact]:
    """One fact of each predicate in turn, so that a common one does not crowd out the rest."""
    linking = (
        [fact for fact in facts if not _other(fact, is_incoming).startswith('"')][:_OF_A_PREDICATE]
        for links, facts in groups
        if links.is_incoming == is_incoming
    )
    in_turns = filter(None, chain.from_iterable(zip_longest(*linking)))
    return sorted(islice(in_turns, _EACH_SIDE), key=lambda fact: fact.triple[1])


def _other(fact: Fact, is_incoming: bool) -> str:
    return fact.triple[0 if is_incoming else 2]
