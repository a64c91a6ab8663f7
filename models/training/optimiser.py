"""Muon for convolutions and AdamW for the rest. Muon needs far fewer steps."""

import torch
from torch import Tensor, nn

from .hardware import DEVICE, IS_GPU, PRECISION


def orthogonalised(matrix: Tensor) -> Tensor:
    """Brings every singular value near one, by Jordan's Newton-Schulz iteration."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if is_tall else matrix
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x.T if is_tall else x


class Optimiser:
    MUON_RATE, ADAM_RATE, MOMENTUM, DECAY = 0.012, 3e-3, 0.9, 0.03

    def __init__(self, model: nn.Module) -> None:
        named = dict(model.named_parameters())
        self.kernels = [p for name, p in named.items() if name.endswith(".conv.weight")]
        self.velocities = [torch.zeros_like(kernel) for kernel in self.kernels]
        rest = [p for name, p in named.items() if not name.endswith(".conv.weight")]
        self.adam_rate = torch.zeros((), device=DEVICE)
        self.adam = torch.optim.AdamW(
            rest, self.adam_rate, (0.9, 0.98), weight_decay=0.01, fused=True, capturable=IS_GPU
        )

    @torch.no_grad()
    def step(self, share: Tensor) -> None:
        """Steps at `share` of the full learning rate, and clears the gradients."""
        rate = self.MUON_RATE * share
        for kernel, velocity in zip(self.kernels, self.velocities, strict=True):
            assert kernel.grad is not None
            velocity.lerp_(kernel.grad, 1 - self.MOMENTUM)
            ahead = kernel.grad.lerp(velocity, self.MOMENTUM).flatten(1)
            update = orthogonalised(ahead.to(PRECISION)).view(kernel.shape)
            kernel.mul_(1 - rate * self.DECAY).addcmul_(update, -rate)
            kernel.grad = None
        self.adam_rate.copy_(self.ADAM_RATE * share)
        self.adam.step()
        self.adam.zero_grad()
