from torch import Tensor, nn

from .lessons import Batch
from .setup import Setup


class Task(nn.Module):
    """A network, with its losses and whatever only training needs."""

    # Channels, height and width, as `Network::input_shape` in crates/extract.
    input_shape: tuple[int, int, int]
    # Examples in a batch on a CPU. A GPU takes several times as many.
    batch_size: int
    # What is exported.
    network: nn.Sequential

    def prepare(self, setup: Setup) -> None:
        """Adds what the losses need and no checkpoint keeps."""

    def losses(self, batch: Batch, progress: Tensor) -> dict[str, Tensor]:
        """Terms to be summed. Names that start with an underscore are only reported."""
        raise NotImplementedError


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    weights = weights.expand_as(values)
    return (values * weights).sum() / (weights.sum() + 1e-3)
