"""The paper's convolutional network, and its training on all symmetries of each part."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from torch import Tensor, nn

from mgsm import one_thread, repeatable
from mgsm_packing.geometry import Numbers
from mgsm_packing.paper.voxels import Voxels, symmetries

_HIDDEN = 128
_BATCH = 16
_LEARNING_RATE = 0.004


@dataclass(frozen=True)
class Training:
    """An epoch shows each of the 48 symmetries of each part once."""

    epochs: float = 4
    channels: int = 8
    seed: int = 0


class Network(nn.Module):
    """Two convolutions, each with leaky ReLU and pooling, then a dense layer and dropout.

    ``context`` counts further inputs, such as a container, which join at the dense layer.
    """

    typical_scale: Tensor

    def __init__(self, resolution: int, channels: int, context: int, outputs: int) -> None:
        super().__init__()
        self.sizes = [resolution, channels, context, outputs]
        self.register_buffer("typical_scale", torch.ones(()))
        self.convolutions = nn.Sequential(
            *_convolution(1, channels), *_convolution(channels, 2 * channels), nn.Flatten()
        )
        self.dense = nn.Sequential(
            nn.Linear(2 * channels * ceil(resolution / 4) ** 3 + context, _HIDDEN),
            nn.LeakyReLU(),
            nn.Dropout(0.5),
            nn.Linear(_HIDDEN, outputs),
        )

    def forward(self, voxels: Tensor, context: Tensor) -> Tensor:
        cubes = (voxels / self.typical_scale)[:, None].to(memory_format=torch.channels_last_3d)
        outputs: Tensor = self.dense(torch.cat([self.convolutions(cubes), context], 1))
        return outputs

    @torch.no_grad()
    def outputs(self, voxels: Voxels, context: Numbers | None = None) -> Tensor:
        """Each part's mean output over its symmetries, so that no way of lying is favoured."""
        turns = torch.from_numpy(symmetries(voxels.shape[1]))
        parts = zip(torch.from_numpy(voxels), _context(context, len(voxels)), strict=True)
        self.eval()
        with one_thread():
            means = [self(cube.take(turns), row.expand(48, -1)).mean(0) for cube, row in parts]
        return torch.stack(means).double()


def train_network(
    voxels: Voxels,
    targets: Numbers,
    loss: Callable[[Tensor, Tensor], Tensor],
    training: Training,
    context: Numbers | None = None,
) -> Network:
    """Adam, with a learning rate that rises briefly and then falls to nothing."""
    cubes, wanted = torch.from_numpy(voxels).flatten(1), torch.from_numpy(targets).float()
    rows, turns = _context(context, len(voxels)), torch.from_numpy(symmetries(voxels.shape[1]))
    with repeatable(training.seed):
        network = Network(voxels.shape[1], training.channels, rows.shape[1], wanted.shape[1])
        network.typical_scale = cubes.amax(1).median()
        network.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        batches = torch.split(_shuffled(len(cubes) * len(turns), training.epochs), _BATCH)
        progress = (np.arange(len(batches)) + 0.5) / len(batches)
        rates = np.interp(progress, [0, 0.1, 1], [0, _LEARNING_RATE, 0])
        for batch, rate in zip(batches, rates.tolist(), strict=True):
            part, turn = batch // len(turns), batch % len(turns)
            turned = cubes[part[:, None, None, None], turns[turn]]
            optimiser.param_groups[0]["lr"] = rate
            optimiser.zero_grad()
            torch.autograd.backward(loss(network(turned, rows[part]), wanted[part]))
            optimiser.step()
    return network


def _convolution(inputs: int, outputs: int) -> list[nn.Module]:
    # Leaky ReLU is monotonic, so after the pooling it gives the same for an eighth of the work.
    return [
        nn.Conv3d(inputs, outputs, 3, padding=1),
        nn.MaxPool3d(2, ceil_mode=True),
        nn.LeakyReLU(),
    ]


def _context(context: Numbers | None, parts: int) -> Tensor:
    return torch.empty(parts, 0) if context is None else torch.from_numpy(context).float()


def _shuffled(samples: int, epochs: float) -> Tensor:
    order = torch.cat([torch.randperm(samples) for _ in range(ceil(epochs))])
    return order[: ceil(samples * epochs)]
