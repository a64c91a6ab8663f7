"""The spatial transformer's localisation network. crates/extract/src/align.rs reads it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .describer import BITS, Describer
from .hardware import DEVICE
from .layers import Conv, Level, head
from .lessons import Batch
from .setup import Setup
from .task import Task, weighted_mean

# As in crates/extract/src/align.rs and parameters.rs.
LOG_SCALE_UNIT, OFFSET_UNIT_PX, SPLINE_UNIT_PX, CROP_ZOOM, STRIDE_PX = 0.25, 64, 16, 0.75, 8
# Describing costs more than the aligner itself, so only this share of a batch is described.
MATE_SHARE = 0.25


def pixel_grid(height: int, width: int, like: Tensor) -> Tensor:
    """Each pixel's x and y from the middle: `[2, height, width]`."""
    axes = [torch.arange(side, device=like.device) - (side - 1) / 2 for side in (width, height)]
    return torch.stack(torch.meshgrid(*axes, indexing="xy"))


def unwarp(crops: Tensor, centre: Tensor, turn: Tensor, displacement: Tensor) -> Tensor:
    """Resamples each crop upright. `centre` is from the crop's middle, `turn` is the rotation and
    scale as a complex number, and `displacement` is the spline's for each pixel of the result."""
    x, y = (pixel_grid(displacement.shape[2], displacement.shape[3], crops) + displacement).unbind(
        1
    )
    (cos, sin), (left, top) = turn.T[..., None, None], centre.T[..., None, None]
    height, width = crops.shape[2:]
    source = [(left + cos * x - sin * y) * 2 / width, (top + sin * x + cos * y) * 2 / height]
    return F.grid_sample(crops, torch.stack(source, 3), align_corners=False)


class Aligner(Task):
    input_shape = (2, 256, 192)
    batch_size = 16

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

    def prepare(self, setup: Setup) -> None:
        describer = Describer()
        describer.load_state_dict(torch.load(setup.checkpoints / "describer.pt"))
        # A bound method, so that the frozen weights do not become this task's.
        self.describe = describer.network.to(DEVICE).eval().requires_grad_(False).forward

    def losses(self, batch: Batch, progress: Tensor) -> dict[str, Tensor]:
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

        places = STRIDE_PX * pixel_grid(mask.shape[2], mask.shape[3], mask)
        centre = poll(places + OFFSET_UNIT_PX * offset, say)
        zoom = CROP_ZOOM * (LOG_SCALE_UNIT * poll(scale, scale_say)).exp()
        turn, shifts = zoom * F.normalize(poll(rotation, say)), SPLINE_UNIT_PX * poll(spline, say)
        return {
            # Descriptors guide only a pose that is nearly right, so they count for more and more.
            "mate": 2 * progress * self.mate_loss(batch, centre, turn, shifts),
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

    def mate_loss(self, batch: Batch, centre: Tensor, turn: Tensor, spline: Tensor) -> Tensor:
        """C2CL's loss: the frozen describer's distance from the unwarped photo to a print."""
        rows = batch["has_spline"][:, 0].topk(round(MATE_SHARE * len(centre))).indices
        mate, crop = batch["mate"][rows], batch["input"][rows, :1].float()
        with torch.autocast(mate.device.type, enabled=False):
            shifts = spline[rows].unflatten(1, (-1, 2))
            mesh = torch.einsum("nkyx,nka->nayx", batch["spline_basis"][rows], shifts)
            field = F.interpolate(mesh, mate.shape[2:], mode="bilinear", align_corners=True)
            mask = F.interpolate(batch["mask"][rows], scale_factor=STRIDE_PX, mode="bilinear")
            flat = unwarp(torch.cat([crop * mask, mask], 1), centre[rows], turn[rows], field)
        shared = F.avg_pool2d(flat[:, 1:].detach(), STRIDE_PX) * batch["mate_mask"][rows]
        found, wanted = (self.describe(view)[:, :BITS].float() for view in (flat[:, :1], mate))
        distance = 1 - F.cosine_similarity(found, wanted)[:, None]
        return weighted_mean(distance, shared * batch["has_spline"][rows, :, None, None])
