"""A deep Q-network that proposes paths, and keeps what it learns for other files and tasks."""

from mgsm_mining.dqn.method import MODEL_FILE, MODEL_RUN, propose

__all__ = ["MODEL_FILE", "MODEL_RUN", "propose"]
