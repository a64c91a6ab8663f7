"""DeepPrint's 512-dimensional embedding, on the frozen trunk's maps."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .layers import Conv, Residual, head
from .lessons import Batch
from .setup import Setup
from .task import Task

DIMENSIONS = 512
# Each finger of the lesson, its twin and their mirror images. Any more share a class.
IDENTITIES = 16_000
SHARPNESS = 20.0
# How strongly the embedding works against the critic that guesses its sensor.
OPPOSITION = 0.1


class Embedder(Task):
    input_shape = (72, 40, 28)
    # An example is two views of one finger.
    batch_size = 64

    def __init__(self) -> None:
        super().__init__()
        self.network = nn.Sequential(
            Conv(72, 64, stride=2),
            Conv(64, 96, stride=2),
            Residual(96),
            Conv(96, 256, kernel=1),
            nn.AdaptiveAvgPool2d(1),
            head(256, DIMENSIONS),
        )

    def prepare(self, setup: Setup) -> None:
        self.classes = nn.Linear(DIMENSIONS, IDENTITIES, bias=False)
        self.centres = nn.Embedding(IDENTITIES, DIMENSIONS)
        self.critic = nn.Sequential(nn.Linear(DIMENSIONS, 128), nn.ReLU(), nn.Linear(128, 1))

    def losses(self, batch: Batch, progress: Tensor) -> dict[str, Tensor]:
        """C2CL's identity, centre and sensor-adversarial losses."""
        maps, identity = batch["input"], batch["identity"].long() % IDENTITIES
        # Each example is seen many times, so hide other blocks of it each time.
        kept = (torch.rand(len(maps), 1, 5, 4, device=maps.device) > 0.15).to(maps.dtype)
        maps = maps * F.interpolate(kept, maps.shape[2:])
        codes = F.normalize(self.network(maps).float().flatten(1))
        logits = SHARPNESS * (codes @ F.normalize(self.classes.weight).T).float()
        # The same values, with their gradient reversed.
        opposed = (1 + OPPOSITION) * codes.detach() - OPPOSITION * codes
        guess = self.critic(opposed * DIMENSIONS**0.5).float()[:, 0]
        return {
            "identity": F.cross_entropy(logits, identity),
            "centre": 0.1 * (codes - F.normalize(self.centres(identity))).square().sum(1).mean(),
            "sensor": F.binary_cross_entropy_with_logits(guess, batch["is_photo"]),
        }
