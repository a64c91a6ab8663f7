"""DeepPrint's trunk with its dense and minutiae heads. crates/extract/src/describe.rs reads it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .layers import Conv, Residual, head
from .lessons import Batch
from .task import Task, weighted_mean

BITS = 64
# Cells this close on the skin are mates; further than the second, they must differ.
MATE_PX, STRANGER_PX = 6.0, 13.0
ANCHORS_PER_VIEW = 96
SHARPNESS = 16.0
# A sample of the whole batch's cells stands for several times as many.
CROWD, CROWD_WEIGHT = 1024, 4.0


class Describer(Task):
    input_shape = (1, 320, 224)
    # An example is two views each of two fingers.
    batch_size = 4

    def __init__(self) -> None:
        super().__init__()
        self.network = nn.Sequential(
            Conv(1, 16, kernel=5, stride=2),
            Conv(16, 48, stride=2),
            Conv(48, 48),
            Residual(48),
            Conv(48, 96, stride=2),
            Residual(96),
            Residual(96),
            Residual(96),
            Residual(96),
            Conv(96, 192, kernel=1),
            head(192, BITS + 8),
        )
        # Redrawing the clean ridges teaches the early layers to see through a photo's lighting.
        self.ridge_head = head(96, 16)

    def losses(self, batch: Batch, progress: Tensor) -> dict[str, Tensor]:
        early = self.network[:7](batch["input"])
        output = self.network[7:](early).float()
        descriptor, reliability, minutia, offset, direction, flow = output.split(
            [BITS, 1, 1, 2, 2, 2], 1
        )
        with torch.autocast(output.device.type, enabled=False):
            matching = self.matching_losses(descriptor, reliability, batch, progress)

        known = batch["certainty"] ** 2
        near = known * batch["minutia"]
        entropy = F.binary_cross_entropy_with_logits(minutia, batch["minutia"], reduction="none")
        ridges = self.ridge_head(early).float()
        return matching | {
            "minutia": 6 * weighted_mean(entropy, known),
            "offset": 2 * weighted_mean((offset - batch["minutia_offset"]).abs(), near),
            "direction": weighted_mean((direction - batch["minutia_direction"]) ** 2, near),
            "flow": weighted_mean((flow - batch["flow"]) ** 2, known),
            "ridges": 2 * weighted_mean((ridges - batch["ridges"]) ** 2, known),
        }

    def matching_losses(
        self, descriptor: Tensor, reliability: Tensor, batch: Batch, progress: Tensor
    ) -> dict[str, Tensor]:
        """InfoNCE: a cell must pick its mate among the cells of its own finger and of others."""

        def cells(maps: Tensor) -> Tensor:
            return maps.flatten(2).transpose(1, 2)

        # Templates keep only signs, so the codes are pushed ever closer to them.
        codes = cells(descriptor)
        codes = torch.tanh(F.normalize(codes, dim=2) * BITS**0.5 * (1 + 4 * progress))
        codes = F.normalize(codes, dim=2)
        skin, on_finger = cells(batch["skin"]), cells(batch["on_finger"])[..., 0] > 0
        views = torch.arange(len(codes), device=codes.device)
        partner = views ^ 1

        picked = (torch.rand_like(skin[..., 0]) + on_finger).topk(ANCHORS_PER_VIEW).indices
        anchors = (views[:, None], picked)
        distance = torch.cdist(skin[anchors], skin[partner]) + 1e3 * ~on_finger[partner, None]
        is_mate = distance < MATE_PX
        usable = is_mate.any(2) & on_finger[anchors]

        queries = SHARPNESS * codes[anchors]
        own = (queries @ codes[partner].transpose(1, 2)).exp()
        mates = (own * is_mate).sum(2) + 1e-9
        # The example's other finger is often a twin, and so is searched in full.
        rival = (queries @ codes[partner ^ 2].transpose(1, 2)).exp().sum(2)
        crowd = torch.randint(on_finger.numel(), (CROWD,), device=codes.device)
        crowd_view = crowd // on_finger.shape[1]
        is_stranger = batch["finger"][:, None] != batch["finger"][crowd_view]
        strangers = ((queries @ codes.flatten(0, 1)[crowd].T).exp() * is_stranger[:, None]).sum(2)
        wrong = (own * (distance > STRANGER_PX)).sum(2) + rival + CROWD_WEIGHT * strangers
        surprise = (wrong / mates).log1p()

        trust = cells(reliability)[..., 0]
        success = (-surprise).exp().detach()
        entropy = F.binary_cross_entropy_with_logits(trust[anchors], success, reduction="none")
        background = ~on_finger & (cells(batch["mask"])[..., 0] > 0)
        return {
            "matching": weighted_mean(surprise, usable),
            "reliability": weighted_mean(entropy, usable)
            + 0.2 * weighted_mean(F.softplus(trust), background),
            "_found": weighted_mean((success > 0.5).float(), usable),
        }
