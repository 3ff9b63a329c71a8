"""The Q-network: one value for one move, so that each state can have its own set of moves."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

TOKENS = 7
MEASURES = 9
BUCKETS = 2**13
_WIDTH = 16
_HIDDEN = 64


class Features(NamedTuple):
    """A row for each move, which describes its state too."""

    tokens: NDArray[np.int64]
    """Hashed names, each below `BUCKETS`."""
    measures: NDArray[np.float32]

    def take(self, rows: NDArray[np.int64]) -> "Features":
        return Features(self.tokens[rows], self.measures[rows])


class QNetwork(nn.Module):
    """Gives the logit of Q, since every return lies between 0 and 1."""

    def __init__(self) -> None:
        super().__init__()
        self.names = nn.EmbeddingBag(BUCKETS, _WIDTH, mode="sum")
        # A name that was never met must say nothing, and leave the verdict to the measures.
        nn.init.zeros_(self.names.weight)
        self.layers = nn.Sequential(
            nn.Linear(_WIDTH + MEASURES, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, 1),
        )

    def forward(self, features: Features, named: torch.Tensor | None = None) -> torch.Tensor:
        """``named`` is 0 for a move whose names are to be taken as unknown, and otherwise 1."""
        tokens, measures = map(torch.from_numpy, features)
        names = self.names(tokens) if named is None else self.names(tokens) * named[:, None]
        logits: torch.Tensor = self.layers(torch.cat([names, measures], dim=1))
        return logits[:, 0]
