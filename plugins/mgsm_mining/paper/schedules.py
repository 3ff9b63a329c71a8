"""The four ε schedules, formulas (6) to (9).

The paper's ε is the chance of a random action in (6) and (7), but of the greedy action in (8) and
(9). Here every schedule gives the chance of a random action.
"""

from dataclasses import dataclass
from typing import Protocol


class Schedule(Protocol):
    def __call__(self, episode: int, updates: int) -> float: ...


@dataclass(frozen=True)
class Constant:
    """(6): ε = C, which is ``chance``."""

    chance: float = 0.1

    def __call__(self, episode: int, updates: int) -> float:
        return self.chance


@dataclass(frozen=True)
class Step:
    """(7): ε = a, which is ``chance``, before the episode ``threshold``, and 1 − a from then on."""

    chance: float = 0.9
    threshold: int = 200

    def __call__(self, episode: int, updates: int) -> float:
        return self.chance if episode < self.threshold else 1 - self.chance


@dataclass(frozen=True)
class Rising:
    """(8) and (9): ε = kx or kx² after x updates, up to v, which is ``cap``.

    k is such that ε would reach 1 after ``span`` updates.
    """

    power: int = 1
    cap: float = 0.98
    span: int = 2000

    def __call__(self, episode: int, updates: int) -> float:
        return 1 - min(float((updates / self.span) ** self.power), self.cap)


SCHEDULES: dict[str, Schedule] = {
    "constant": Constant(),
    "step": Step(),
    "linear": Rising(power=1),
    "quadratic": Rising(power=2),
}
