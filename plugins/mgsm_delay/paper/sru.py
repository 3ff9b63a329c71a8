"""The simple recurrent unit of formulas (9) to (13) and (17). Time is the first axis."""

from typing import Any

import torch
from torch import Tensor, nn

Gates = tuple[Tensor, ...]


class SruLayer(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        # (17): W, W_f and W_r as one matrix. A fourth block fits the input to the highway.
        self.fused = nn.Linear(inputs, (3 if inputs == hidden else 4) * hidden)

    def gates(self, x: Tensor) -> Gates:
        """(9) to (11): all that depends on one snapshot alone, and so serves every window."""
        candidate, forget, reset, *fitted = self.fused(x).split(self.hidden, dim=-1)
        forget, reset = forget.sigmoid(), reset.sigmoid()
        return forget, (1 - forget) * candidate, reset, (1 - reset) * (fitted[0] if fitted else x)

    @staticmethod
    def recur(gates: Gates) -> Tensor:
        """(12): c = f ⊙ c₋₁ + (1 − f) ⊙ x̃, and (13): h = r ⊙ tanh(c) + (1 − r) ⊙ x."""
        forget, inflow, reset, highway = gates
        cells: Tensor = Scan.apply(forget, inflow)  # type: ignore[no-untyped-call]
        return torch.addcmul(highway, reset, cells.tanh())

    def forward(self, x: Tensor) -> Tensor:
        return self.recur(self.gates(x))


class Scan(torch.autograd.Function):
    """c[t] = forget[t] ⊙ c[t − 1] + inflow[t], in place. Its gradient is the scan reversed."""

    @staticmethod
    def forward(context: Any, forget: Tensor, inflow: Tensor) -> Tensor:
        cells = inflow.clone(memory_format=torch.contiguous_format)
        for time in range(1, len(cells)):
            cells[time].addcmul_(forget[time], cells[time - 1])
        context.save_for_backward(forget, cells)
        return cells

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        forget, cells = context.saved_tensors
        of_inflow = gradients[0].clone(memory_format=torch.contiguous_format)
        for time in range(len(cells) - 1, 0, -1):
            of_inflow[time - 1].addcmul_(forget[time], of_inflow[time])
        of_forget = torch.zeros_like(cells)
        torch.mul(of_inflow[1:], cells[:-1], out=of_forget[1:])
        return of_forget, of_inflow
