"""The models that compete, by name."""

from mgsm_delay.models import naive, rollout
from mgsm_delay.models.protocol import Learner

BASELINE, ROLL_OUT = "naive", "roll-out"

CANDIDATES: dict[str, Learner] = {
    BASELINE: naive.learn,
    ROLL_OUT: rollout.learn,
}
