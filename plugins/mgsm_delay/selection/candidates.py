"""The models that compete, by name."""

from mgsm_delay.history import History
from mgsm_delay.models import asru, boosting, naive, rollout, survival
from mgsm_delay.models.protocol import Learner

BASELINE, ROLL_OUT, NETWORK = "naive", "roll-out", "A-SRU"

CANDIDATES: dict[str, Learner] = {
    BASELINE: naive.learn,
    "survival": survival.learn,
    "boosting": boosting.learn,
    ROLL_OUT: rollout.learn,
    NETWORK: asru.learn,
}


def entrants(history: History) -> dict[str, Learner]:
    """The A-SRU costs more than all the others, and repays it only on tasks like the paper's."""
    has_tasks = history.lines.height > history.orders.height or history.events["piece"].count() > 0
    return {name: learn for name, learn in CANDIDATES.items() if has_tasks or name != NETWORK}
