"""The spatial transformer's localisation network. crates/extract/src/align.rs reads it."""

from torch import Tensor, nn
from torch.nn import functional as F

from .layers import Conv, Level, head
from .lessons import Batch
from .task import Task, weighted_mean


class Aligner(Task):
    input_shape = (2, 256, 192)
    batch_size, fresh = 16, 5

    def __init__(self) -> None:
        super().__init__()
        self.network = nn.Sequential(
            Conv(2, 16, kernel=5, stride=2),
            Conv(16, 32, stride=2),
            Conv(32, 48, stride=2),
            Conv(48, 48),
            Level([48, 64, 64, 80]),
            head(48, 40),
        )

    def losses(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        output = self.network(batch["input"]).float()
        mask, scale_say, say, scale, rotation, offset, spline = output.split(
            [1, 1, 1, 1, 2, 2, 32], 1
        )

        def poll(votes: Tensor, logits: Tensor) -> Tensor:
            return (votes.flatten(2) * logits.flatten(2).softmax(2)).sum(2)

        def miss(found: Tensor, truth: Tensor) -> Tensor:
            return F.smooth_l1_loss(found, truth.expand_as(found), reduction="none", beta=0.05)

        def each_cell(votes: Tensor, truth: Tensor) -> Tensor:
            return weighted_mean(miss(votes, truth[..., None, None]), batch["mask"])

        return {
            "mask": 2 * F.binary_cross_entropy_with_logits(mask, batch["mask"]),
            "scale": 2 * miss(poll(scale, scale_say), batch["log_scale"]).mean(),
            "rotation": 3 * miss(poll(rotation, say), batch["rotation"]).mean(),
            "centre": poll(offset - batch["offset"], say).abs().mean(),
            "spline": weighted_mean(miss(poll(spline, say), batch["spline"]), batch["has_spline"]),
            # Asking every cell teaches far faster than asking only their average.
            "cells": each_cell(scale, batch["log_scale"])
            + each_cell(rotation, batch["rotation"])
            + 0.5 * weighted_mean(miss(offset, batch["offset"]), batch["mask"]),
        }
