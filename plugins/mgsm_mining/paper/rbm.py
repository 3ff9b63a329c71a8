"""A restricted Boltzmann machine, on which the paper measures its learning rate (figure 5)."""

import torch

from mgsm_mining.paper.descent import Optimiser


def reconstruction_errors(
    samples: torch.Tensor,
    optimiser: Optimiser,
    rate: float,
    *,
    hidden_units: int = 16,
    epochs: int = 150,
    batch_size: int = 64,
    seed: int = 0,
) -> list[float]:
    """Trains on rows of 0 and 1 by one-step contrastive divergence.

    Gives each epoch's squared reconstruction error, summed over a row and averaged over the rows.
    """
    random = torch.Generator().manual_seed(seed)
    count, visible_units = samples.shape
    weights = 0.01 * torch.randn(visible_units, hidden_units, generator=random)
    visible_bias, hidden_bias = torch.zeros(visible_units), torch.zeros(hidden_units)
    descent = optimiser([weights, visible_bias, hidden_bias], rate)
    errors = []
    for _ in range(epochs):
        total = 0.0
        for visible in torch.split(samples[torch.randperm(count, generator=random)], batch_size):
            hidden = torch.sigmoid(visible @ weights + hidden_bias)
            fired = torch.bernoulli(hidden, generator=random)
            rebuilt = torch.sigmoid(fired @ weights.T + visible_bias)
            rebuilt_hidden = torch.sigmoid(rebuilt @ weights + hidden_bias)
            # c₁ and c₂ of (17): the correlations in the data and in its reconstruction.
            c1, c2 = visible.T @ hidden, rebuilt.T @ rebuilt_hidden
            misfit = rebuilt - visible
            descent.step(
                [(c2 - c1) / len(visible), misfit.mean(0), (rebuilt_hidden - hidden).mean(0)]
            )
            total += misfit.square().sum().item()
        errors.append(total / count)
        descent.end_round(errors[-1])
    return errors
