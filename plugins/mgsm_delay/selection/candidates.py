"""The models that compete, by name."""

from mgsm_delay.models import boosting, naive, rollout, survival
from mgsm_delay.models.protocol import Learner

BASELINE, ROLL_OUT = "naive", "roll-out"

CANDIDATES: dict[str, Learner] = {
    BASELINE: naive.learn,
    "survival": survival.learn,
    "boosting": boosting.learn,
    ROLL_OUT: rollout.learn,
}
