"""Fits the matcher's weights, and the curves that turn its evidence into a false-match rate."""

import json
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from .lessons import Batch, examples, joined
from .setup import Setup

GROUPS = ["embedding", "dense", "minutiae", "warp"]
# A false match costs as much as this many missed mates, as for a verifier.
FALSE_MATCH_COST = 1000
RIDGE = 3e-4
# A set of impostors speaks for a score if it should have this many pairs above it.
MIN_TAIL_PAIRS = 2.5
# Past the last measured score, each ten points need this much more evidence than any before.
TAIL_CAUTION = 1.3
# Other sensors and people will differ from these, so a score claims twice the measured rate.
MARGIN = 3.0


def directions(matcher: str) -> Tensor:
    """The weights are a positive mix of these columns, in the order of `Features` in
    crates/matcher. Unconstrained, they come to reward a large overlap of similar flow."""
    knots = torch.arange(7)
    # Close descriptors count for a match and far ones against it, the more the further.
    steps = [knots <= 0, knots <= 1, *(-1 * (knots >= first) for first in range(3, 7))]
    histogram = torch.stack(steps, 1).float()
    minutiae = torch.diag(torch.tensor([1.0, 1, -1, -1]))
    warp = torch.diag(torch.tensor([-1.0, -1, -1, -1, 1, 0]))
    cells = float(matcher == "fused")
    return torch.block_diag(
        torch.tensor(cells), cells * histogram, cells * histogram, minutiae, warp
    )


def fit_weights(features: Tensor, is_genuine: Tensor) -> Tensor:
    """Logistic regression with weights that cannot be negative."""
    spread = features[is_genuine].square().mean(0).sqrt() + 1e-6
    scaled, labels = (features / spread).double(), is_genuine.double()
    shares = torch.where(is_genuine, 1 / labels.sum(), FALSE_MATCH_COST / (1 - labels).sum())
    roots = torch.full((features.shape[1] + 1,), 0.5, dtype=torch.float64, requires_grad=True)
    solver = torch.optim.LBFGS([roots], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        solver.zero_grad()
        weights = roots[1:].square()
        logits = scaled @ weights + 10 * roots[0]
        total = F.binary_cross_entropy_with_logits(logits, labels, shares, reduction="sum")
        total = total + RIDGE * weights.square().sum()
        total.backward()
        return total

    solver.step(loss)
    return roots.detach()[1:].square().float() / spread * (spread > 2e-6)


def fit_curve(impostor_sets: list[Tensor]) -> list[list[float]]:
    """Knots of evidence and score, ten points apart, that hold for every one of the sets."""
    evidence = [min(values.min().item() for values in impostor_sets)]
    while large := [v for v in impostor_sets if len(v) >= MIN_TAIL_PAIRS * 10 ** len(evidence)]:
        highest = max(values.quantile(1 - 0.1 ** len(evidence)).item() for values in large)
        # The largest set may be the mildest, so no step is shorter than the one before.
        step = evidence[-1] - evidence[-2] if len(evidence) > 3 else 1e-3
        evidence.append(max(highest, evidence[-1] + step))
    if len(evidence) < 4:
        raise SystemExit(
            "too few real prints to calibrate on: about 100, of 15 fingers, are needed"
        )
    evidence.append(evidence[-1] + TAIL_CAUTION * (evidence[-1] - evidence[-2]))
    return [[value, max(0.0, 10 * index - MARGIN)] for index, value in enumerate(evidence)]


def fit(pairs: Batch, matcher: str) -> dict[str, Any]:
    groups = [pairs[f"{matcher}.{group}"] for group in GROUPS]
    features, mix = torch.cat(groups, 1), directions(matcher)
    is_genuine, is_held_out = pairs["genuine"][:, 0] > 0, pairs["held_out"][:, 0] > 0
    photos, source = pairs["photos"][:, 0], pairs["source"][:, 0]
    is_registered = features[:, -1] > 0
    weights = mix @ fit_weights(features[is_registered] @ mix, is_genuine[is_registered])
    # The matcher tells a registration by its warp's evidence, which must not be zero.
    weights[-1] = -1
    evidence = features @ weights
    evidence[~is_registered] = evidence[is_registered].quantile(0.05)

    def impostors(count: int) -> list[Tensor]:
        """Pairs with this many photos: all, those that training never saw, and each source's."""
        chosen = ~is_genuine & (photos == count)
        parts = [chosen, chosen & is_held_out, *(chosen & (source == s) for s in source.unique())]
        return [evidence[part] for part in parts if part.any()]

    # Rendered photos may be kinder than real ones, so real prints bound every curve.
    curves = [fit_curve(impostors(0) + impostors(count)) for count in range(3)]
    for count, curve in enumerate(curves):
        mates = evidence[is_genuine & is_held_out & (photos == count)]
        reached = (mates > curve[4][0]).float().mean()
        print(f"{matcher}, {count} photos: {reached:.1%} of held-out mates reach {curve[4][1]:.0f}")

    parts = dict(zip(GROUPS, weights.split([group.shape[1] for group in groups]), strict=True))
    parts["dense"] = parts["dense"].view(2, -1)
    return {"weights": {group: part.tolist() for group, part in parts.items()}, "curves": curves}


def calibrate(setup: Setup) -> None:
    pairs = joined(list(examples("calibration", setup, seed=0)))
    torch.save(pairs, setup.runs / "pairs.pt")
    fitted = {matcher: fit(pairs, matcher) for matcher in ("fused", "minutiae_only")}
    space = int.from_bytes((setup.models / "descriptor-space.bin").read_bytes(), "little")
    text = json.dumps({"space": space} | fitted, indent=1)
    (setup.models / "calibration.json").write_text(text + "\n")
