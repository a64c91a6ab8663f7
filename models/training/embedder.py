"""DeepPrint's 512-dimensional embedding, on the frozen trunk's maps."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .layers import Conv, Residual, head
from .lessons import Batch
from .task import Task

SHARPNESS = 14.0


class Embedder(Task):
    input_shape = (72, 40, 28)
    # An example is two views of one finger.
    batch_size = 64

    def __init__(self) -> None:
        super().__init__()
        self.network = nn.Sequential(
            Conv(72, 48, stride=2),
            Conv(48, 64, stride=2),
            Residual(64),
            Conv(64, 256, kernel=1),
            nn.AdaptiveAvgPool2d(1),
            head(256, 512),
        )

    def losses(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        """InfoNCE between the two views, in place of DeepPrint's identity and centre losses:
        simulated identities are too many to give each a class."""
        maps = batch["input"]
        # Each example is seen many times, so hide other blocks of it each time.
        kept = (torch.rand(len(maps), 1, 5, 4, device=maps.device) > 0.15).to(maps.dtype)
        maps = maps * F.interpolate(kept, maps.shape[2:])
        codes = self.network(maps).float().flatten(1)
        codes = torch.tanh(F.normalize(codes, dim=1) * 512**0.5 * (1 + 2 * progress))
        codes = F.normalize(codes, dim=1)
        logits = SHARPNESS * (codes[::2] @ codes[1::2].T).float()
        mates = torch.arange(len(logits), device=maps.device)
        repeated = (batch["finger"][:, None] == batch["finger"]) & (mates[:, None] != mates)
        logits = logits.masked_fill(repeated, -50)
        return {
            "identity": (F.cross_entropy(logits, mates) + F.cross_entropy(logits.T, mates)) / 2,
            "_first": (logits.argmax(1) == mates).float().mean(),
        }
