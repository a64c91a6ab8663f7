"""A U-Net whose cells vote for fingertips. crates/extract/src/segment.rs names its channels."""

from torch import Tensor, nn
from torch.nn import functional as F

from .layers import Conv, Level, head
from .lessons import Batch
from .task import Task, weighted_mean


class Segmenter(Task):
    input_shape = (3, 192, 192)
    batch_size = 16

    def __init__(self) -> None:
        super().__init__()
        self.network = nn.Sequential(
            Conv(3, 16, stride=2), Conv(16, 32, stride=2), Level([32, 48, 64, 64, 80]), head(32, 8)
        )

    def losses(self, batch: Batch, progress: Tensor) -> dict[str, Tensor]:
        output = self.network(batch["input"]).float()
        logits, votes = output[:, :2], output[:, 2:7]
        # Small fingers have few cells and would otherwise count for nothing.
        area = batch["masks"].sum((1, 2, 3), keepdim=True)
        boost = (400 / (area + 30)).sqrt()
        entropy = F.binary_cross_entropy_with_logits(logits, batch["masks"], reduction="none")
        found, truth = logits[:, :1].sigmoid() * batch["sure"], batch["masks"][:, :1]
        overlap = (found * truth).sum((1, 2, 3))
        iou = (overlap + 3) / ((found + truth).sum((1, 2, 3)) - overlap + 3)
        error = F.smooth_l1_loss(votes, batch["vote"], reduction="none", beta=0.05)
        weights = batch["has_vote"] * boost**1.5
        return {
            "mask": 6 * weighted_mean(entropy, batch["sure"]),
            "iou": 1 - iou.mean(),
            "direction": 1.5 * weighted_mean(error[:, :2], weights),
            "offset": 2 * weighted_mean(error[:, 2:4], weights),
            "width": 1.5 * weighted_mean(error[:, 4:], weights),
        }
