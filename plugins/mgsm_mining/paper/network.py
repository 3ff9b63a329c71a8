"""The Q network: fully connected, with a state and an action as its input (sections 3.2, 4.1)."""

import torch
from torch import nn

from mgsm_mining.paper.process import Process


class QNetwork(nn.Module):
    """φ(S) is the node's identity, one-hot, and an action is the node that it leads to.

    A layer over one-hot inputs is a sum of rows of its weights, which is how it is computed.
    """

    def __init__(self, process: Process, hidden_units: int, seed: int) -> None:
        super().__init__()
        random = torch.Generator().manual_seed(seed)
        self._states = states = len(process.nodes)
        self._origins = torch.from_numpy(process.origins)
        self._inputs = torch.stack([self._origins, torch.from_numpy(process.outcomes) + states], 1)
        self.hidden = nn.Parameter(0.05 * torch.randn(2 * states, hidden_units, generator=random))
        self.output = nn.Parameter(torch.randn(hidden_units, generator=random) / hidden_units**0.5)

    def forward(self, actions: torch.Tensor | slice) -> torch.Tensor:
        """Q of each action, in the state that offers it."""
        rows = nn.functional.embedding(self._inputs[actions], self.hidden)
        return torch.tanh(rows.sum(1)) @ self.output

    @torch.no_grad()
    def best_action(self, actions: range) -> int:
        return actions[int(self.forward(slice(actions.start, actions.stop)).argmax())]

    @torch.no_grad()
    def state_values(self) -> torch.Tensor:
        """The greatest Q of each state."""
        return torch.empty(self._states).scatter_reduce(
            0, self._origins, self.forward(slice(None)), "amax", include_self=False
        )
