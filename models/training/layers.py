"""Building blocks, from the operators that wonnx computes correctly."""

from torch import Tensor, nn


class Conv(nn.Module):
    """A convolution with batch normalisation, which the export folds into a bias."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)
        self.relu = nn.ReLU(inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        return self.relu(self.norm(self.conv(x)))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = Conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


class Level(nn.Module):
    """One level of a U-Net: halves the map, asks the levels below, and adds what they found."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        outer, inner = widths[:2]
        self.down = nn.Sequential(Conv(outer, inner, stride=2), Residual(inner))
        self.below = Level(widths[1:]) if len(widths) > 2 else Residual(inner)
        self.up = nn.Sequential(Conv(inner, outer, kernel=1), nn.Upsample(scale_factor=2))
        self.merge = Conv(outer, outer)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(x + self.up(self.below(self.down(x))))


def head(inputs: int, outputs: int) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 1)
    nn.init.normal_(layer.weight, std=0.02)
    return layer
