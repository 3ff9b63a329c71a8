"""What the networks that learn through the simulator share: their layers and their descent."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import OneCycleLR


def correction(inputs: int, width: int) -> nn.Sequential:
    """It gives 0 until it is trained, so that training starts from the plain level."""
    layers = nn.Sequential(
        nn.Linear(inputs, width),
        nn.SiLU(),
        nn.Linear(width, width),
        nn.SiLU(),
        last := nn.Linear(width, 1),
    )
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return layers


def descend(
    network: nn.Module, optimiser: Optimizer, cost: Callable[[], Tensor], rate: float, updates: int
) -> None:
    """One cycle of the learning rate, up to ``rate``. Each call of ``cost`` draws a new batch."""
    schedule = OneCycleLR(optimiser, rate, updates)
    for _ in range(updates):
        optimiser.zero_grad()
        torch.autograd.backward(cost())
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
