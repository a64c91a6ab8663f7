import numpy as np
import torch

from training.calibration import fit_curve, fit_weights


def test_fresh_impostors_reach_a_score_no_more_often_than_it_says():
    generator = torch.Generator().manual_seed(1)
    fitted_on, fresh = torch.empty(2, 400_000).exponential_(generator=generator)
    evidence, scores = zip(*fit_curve([fitted_on - 1, fitted_on]), strict=True)
    reached = np.interp(fresh, evidence, scores)
    assert 0.004 < (reached >= 20).mean() < 0.006
    assert 0 < (reached >= 36).mean() < 10**-3.6


def test_the_telling_feature_gets_the_weight():
    features = torch.randn(4000, 3, generator=torch.Generator().manual_seed(1))
    is_genuine = torch.arange(4000) < 500
    features[is_genuine] += torch.tensor([6.0, 0, -2])
    telling, noise, contrary = fit_weights(features, is_genuine)
    assert telling > 4 * noise >= 0
    assert 0 <= contrary < 0.01
