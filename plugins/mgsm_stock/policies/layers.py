"""The layers with which a network corrects a plain stock level."""

from torch import nn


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
