"""Fits the matcher's weights, and the curves that turn its evidence into a false-match rate."""

import json
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from .lessons import Batch, examples, joined
from .setup import Setup

GROUPS = ["embedding", "dense", "minutiae", "warp"]
# Scores that the impostor pairs can support. The curve is extrapolated beyond the last.
MEASURED_SCORES = [1.0, 3.0, 10.0, 20.0, 30.0]
# The tail rises at this share of the last measured slope.
TAIL_CAUTION = 0.75
MIN_IMPOSTORS = 3000
RIDGE = 2e-3


def fit_weights(features: Tensor, is_genuine: Tensor) -> Tensor:
    """Logistic regression that minds false matches most, as a verifier does."""
    spread = features[is_genuine].square().mean(0).sqrt() + 1e-6
    scaled, labels = (features / spread).double(), is_genuine.double()
    shares = torch.where(is_genuine, 1 / labels.sum(), 20 / (1 - labels).sum())
    weights = torch.zeros(features.shape[1] + 1, dtype=torch.float64, requires_grad=True)
    solver = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        solver.zero_grad()
        logits = scaled @ weights[1:] + weights[0]
        total = F.binary_cross_entropy_with_logits(logits, labels, shares, reduction="sum")
        total = total + RIDGE * weights[1:].square().sum()
        total.backward()
        return total

    solver.step(loss)
    return weights.detach()[1:].float() / spread


def fit_curve(impostor_sets: list[Tensor]) -> list[list[float]]:
    """Knots of evidence and score that hold for every one of the sets."""
    shares = 1 - 10 ** (-torch.tensor(MEASURED_SCORES) / 10)
    evidence = torch.stack([values.quantile(shares) for values in impostor_sets]).amax(0)
    # Pairs that do not register share one value, and knots must rise.
    evidence += 1e-3 * torch.arange(len(evidence))
    knots = [[e, score] for e, score in zip(evidence.tolist(), MEASURED_SCORES, strict=True)]
    (before, before_score), (last, last_score) = knots[-2:]
    return [*knots, [2 * last - before, last_score + TAIL_CAUTION * (last_score - before_score)]]


def fit(pairs: Batch, matcher: str) -> dict[str, Any]:
    groups = [pairs[f"{matcher}.{group}"] for group in GROUPS]
    features = torch.cat(groups, 1)
    is_genuine, photos = pairs["genuine"][:, 0] > 0, pairs["photos"][:, 0]
    is_held_out, is_rendered = pairs["held_out"][:, 0] > 0, pairs["rendered"][:, 0] > 0
    weights = fit_weights(features, is_genuine)
    evidence = features @ weights

    def impostors(count: int) -> list[Tensor]:
        """Real and rendered pairs with this many photos, where there are enough."""
        chosen = ~is_genuine & is_held_out & (photos == count)
        sets = [evidence[chosen & (is_rendered == wanted)] for wanted in (False, True)]
        return [values for values in sets if len(values) >= MIN_IMPOSTORS]

    if not impostors(0):
        raise SystemExit("too few real prints to calibrate on: about 120 of 30 fingers are needed")
    # Rendered photos may be kinder than real ones, so real prints bound every curve.
    curves = [fit_curve(impostors(0) + impostors(count)) for count in range(3)]
    for count, curve in enumerate(curves):
        reached = evidence[is_genuine & is_held_out & (photos == count)] > curve[-2][0]
        print(f"{matcher}, {count} photos: {reached.float().mean():.1%} of held-out mates reach 30")

    parts = dict(zip(GROUPS, weights.split([group.shape[1] for group in groups]), strict=True))
    parts["dense"] = parts["dense"].view(2, -1)
    return {"weights": {group: part.tolist() for group, part in parts.items()}, "curves": curves}


def calibrate(setup: Setup) -> None:
    pairs = joined(list(examples("calibration", setup, seed=0)))
    torch.save(pairs, setup.runs / "pairs.pt")
    fitted = {matcher: fit(pairs, matcher) for matcher in ("fused", "minutiae_only")}
    space = int.from_bytes((setup.models / "descriptor-space.bin").read_bytes(), "little")
    (setup.models / "calibration.json").write_text(json.dumps({"space": space} | fitted, indent=1) + "\n")
