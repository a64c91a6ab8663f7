from torch import Tensor, nn

from .lessons import Batch


class Task(nn.Module):
    """A network, with its losses and whatever only training needs."""

    # Channels, height and width, as `Network::input_shape` in crates/extract.
    input_shape: tuple[int, int, int]
    # Examples in a batch, how many of them are newly rendered, and how many are remembered.
    batch_size: int
    fresh: int
    memory = 3000
    # What is exported.
    network: nn.Sequential

    def losses(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        """Terms to be summed. Names that start with an underscore are only reported."""
        raise NotImplementedError


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    weights = weights.expand_as(values)
    return (values * weights).sum() / (weights.sum() + 1e-3)
