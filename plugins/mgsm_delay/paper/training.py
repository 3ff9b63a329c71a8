"""Section 2.4: Adam, on a loss with an L2 term."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

BATCH = 64


def train(
    network: nn.Module,
    loss: Callable[[Tensor], Tensor],
    samples: Tensor,
    *,
    rounds: int,
    steps: int,
    rate: float,
    l2: float,
) -> Iterator[int]:
    """(18), with λ as ``l2``. The loss is of a batch of the samples. Pauses after each round."""
    optimiser = torch.optim.Adam(network.parameters(), rate, weight_decay=2 * l2, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, rounds * steps)
    for number in range(rounds):
        shuffles = [torch.randperm(len(samples)) for _ in range(steps * BATCH // len(samples) + 1)]
        for batch in samples[torch.cat(shuffles)[: steps * BATCH]].view(steps, BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(loss(batch))
            optimiser.step()
            schedule.step()
        yield number
