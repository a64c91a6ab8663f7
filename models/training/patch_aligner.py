"""The regressor of the Siamese patch aligner. Its two branches are the frozen describer, and its
correlation layer is crates/register/src/patch.rs, which also reads it."""

from torch import Tensor, nn
from torch.nn import functional as F

from .layers import Conv, head
from .lessons import Batch
from .task import Task


class PatchAligner(Task):
    input_shape = (25, 5, 5)
    # An example is 48 pairs of patches, from one latent and one print.
    batch_size = 8

    def __init__(self) -> None:
        super().__init__()
        self.network = nn.Sequential(
            Conv(25, 32, kernel=1),
            Conv(32, 48, stride=2),
            Conv(48, 48, stride=2),
            Conv(48, 64, stride=2),
            head(64, 3),
        )

    def losses(self, batch: Batch, progress: Tensor) -> dict[str, Tensor]:
        """A robust loss in place of the paper's squared error: some patches show very little."""
        found, truth = self.network(batch["input"]).float().flatten(1), batch["alignment"]
        errors = F.smooth_l1_loss(found, truth, reduction="none", beta=0.1)
        return {
            "shift": 2 * errors[:, :2].mean(),
            "turn": errors[:, 2].mean(),
            "_unaligned_shift": 2 * truth[:, :2].abs().mean(),
            "_unaligned_turn": truth[:, 2].abs().mean(),
        }
