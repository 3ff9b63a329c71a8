"""The A-SRU and the networks that the paper compares it with. They take [time, window, feature]."""

import torch
from torch import Tensor, nn

from mgsm_delay.paper.samples import WINDOW
from mgsm_delay.paper.sru import SruLayer

HIDDEN = 64
_CHUNK = 256
"""So many windows' cells stay in the processor's cache."""


class Network(nn.Module):
    @torch.no_grad()
    def slide(self, snapshots: Tensor) -> Tensor:
        """The output for each window of consecutive snapshots."""
        starts = range(0, len(snapshots) - WINDOW + 1, _CHUNK)
        return torch.cat([self._slide(snapshots[s : s + _CHUNK + WINDOW - 1]) for s in starts])

    def _slide(self, snapshots: Tensor) -> Tensor:
        return self.forward(sliding(snapshots))  # type: ignore[no-any-return]


class Sru(Network):
    def __init__(
        self, inputs: int, outputs: int = 1, layers: int = 1, attention: bool = True
    ) -> None:
        super().__init__()
        self.first = SruLayer(inputs, HIDDEN)
        self.others = nn.Sequential(*(SruLayer(HIDDEN, HIDDEN) for _ in range(layers - 1)))
        self.query = nn.Linear(HIDDEN, HIDDEN, bias=False) if attention else None
        self.head = nn.Linear(2 * HIDDEN if attention else HIDDEN, outputs)

    def forward(self, windows: Tensor) -> Tensor:
        return self._conclude(self.first(windows))

    def _slide(self, snapshots: Tensor) -> Tensor:
        gates = self.first.gates(snapshots)
        return self._conclude(self.first.recur(tuple(map(sliding, gates))))

    def _conclude(self, states: Tensor) -> Tensor:
        """(14) to (16): the steps are weighted by their likeness to the last one."""
        states = self.others(states)
        summary = states[-1]
        if self.query is not None:
            scores = (states * self.query(summary)).sum(-1, keepdim=True)
            alpha = (scores / HIDDEN**0.5).softmax(0)
            summary = torch.cat([(alpha * states).sum(0), summary], -1)
        return self.head.forward(summary)


class Lstm(Network):
    def __init__(self, inputs: int, layers: int = 1) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, HIDDEN, layers)
        self.head = nn.Linear(HIDDEN, 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.head.forward(self.lstm(windows)[0][-1])


class Cnn(Network):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv1d(inputs, HIDDEN, 3),
            nn.ReLU(),
            nn.Conv1d(HIDDEN, HIDDEN, 3),
            nn.ReLU(),
            nn.Flatten(),
        )
        self.head = nn.Linear(HIDDEN * (WINDOW - 4), 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.head.forward(self.layers(windows.permute(1, 2, 0)))


def sliding(snapshots: Tensor) -> Tensor:
    """Every window, as a view."""
    return snapshots.unfold(0, WINDOW, 1).permute(2, 0, 1)


def windows_at(snapshots: Tensor, rows: Tensor) -> Tensor:
    """The windows that end at the rows."""
    places = torch.arange(1 - WINDOW, 1)[:, None] + rows
    return snapshots.index_select(0, places.ravel()).view(*places.shape, -1)
