//! Global transforms from weighted correspondences.

use glam::{Affine2, Mat2, Vec2, Vec4};
use multiversion::multiversion;

use crate::parameters::*;

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub probe: Vec2,
    pub reference: Vec2,
    pub weight: f32,
}

/// A rotation and scale, given as a complex number, that takes `link.probe` to `link.reference`.
pub(crate) fn similarity(turn: Vec2, link: &Link) -> Affine2 {
    Affine2::from_cols(turn, turn.perp(), link.reference - turn.rotate(link.probe))
}

/// The transform with the most support, among those that pairs of the best links propose, and that
/// support: the weight of the links that it explains.
#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2+fma"))]
pub(crate) fn consensus(links: &[Link]) -> Option<(Affine2, f32)> {
    // Weights are positive, so their bits sort as they do, and integers sort fastest.
    let key = |(index, link): (usize, &Link)| !(link.weight.to_bits() & !0xffff | index as u32);
    let mut order: Vec<u32> = links.iter().enumerate().map(key).collect();
    order.sort_unstable();
    let best_links: Vec<Link> =
        order.iter().take(VOTERS).map(|key| links[!key as usize & 0xffff]).collect();
    let mut voters = [[0.0; VOTERS]; 5];
    for (index, Link { probe, reference, weight }) in best_links.iter().enumerate() {
        for (column, value) in
            voters.iter_mut().zip([probe.x, probe.y, reference.x, reference.y, *weight])
        {
            column[index] = value;
        }
    }

    let mut best = (Affine2::IDENTITY, MIN_SUPPORT);
    for (index, first) in best_links.iter().enumerate().take(PROPOSERS) {
        for second in &best_links[..index] {
            let (from, to) = (second.probe - first.probe, second.reference - first.reference);
            let turn = Vec2::new(from.dot(to), from.perp_dot(to)) / from.length_squared();
            if from.length_squared() >= MIN_BASELINE_PX.powi(2) && is_plausible(turn) {
                let proposal = similarity(turn, first);
                let support = support(&proposal, &voters);
                if support > best.1 {
                    best = (proposal, support);
                }
            }
        }
    }
    let (start, support) = best;
    (support > MIN_SUPPORT)
        .then(|| (refit(refit(start, links, INLIER_PX), links, INLIER_PX), support))
}

#[inline(always)]
fn is_plausible(turn: Vec2) -> bool {
    let scale = turn.length();
    (1.0 / MAX_SCALE_RATIO..MAX_SCALE_RATIO).contains(&scale) && turn.x > MAX_TURN_COS * scale
}

/// Summed in lanes, since the compiler may not reorder one sum of floats into SIMD.
#[inline(always)]
fn support(transform: &Affine2, [xs, ys, to_xs, to_ys, weights]: &[[f32; VOTERS]; 5]) -> f32 {
    let [a, b, c, d, e, f] = transform.to_cols_array();
    let mut shares = [0.0; VOTERS];
    for (at, share) in shares.iter_mut().enumerate() {
        let (x, y) =
            (a * xs[at] + c * ys[at] + e - to_xs[at], b * xs[at] + d * ys[at] + f - to_ys[at]);
        *share = weights[at] * (1.0 - (x * x + y * y) * (1.0 / INLIER_PX.powi(2))).max(0.0);
    }
    shares
        .as_chunks()
        .0
        .iter()
        .fold(Vec4::ZERO, |sum, lanes| sum + Vec4::from_array(*lanes))
        .element_sum()
}

/// The least-squares affine transform of the links within `reach_px` of `guess`, held towards it
/// where they are few or in a line.
pub(crate) fn refit(guess: Affine2, links: &[Link], reach_px: f32) -> Affine2 {
    const PRIOR_PX2: f32 = 1500.0;
    let misses = links.iter().map(|link| {
        let miss = link.reference - guess.transform_point2(link.probe);
        (
            link.probe,
            miss,
            link.weight * (1.0 - miss.length_squared() / (1.2 * reach_px).powi(2)).max(0.0),
        )
    });
    let total = misses.clone().map(|(.., weight)| weight).sum::<f32>() + 1e-6;
    let centre = misses.clone().map(|(point, _, weight)| point * weight).sum::<Vec2>() / total;
    let (mut shift, mut spread, mut cross) = (Vec2::ZERO, Mat2::IDENTITY * PRIOR_PX2, Mat2::ZERO);
    for (point, miss, weight) in misses {
        let arm = (point - centre) * weight;
        shift += miss * weight / total;
        spread += Mat2::from_cols((point - centre) * arm.x, (point - centre) * arm.y);
        cross += Mat2::from_cols(miss * arm.x, miss * arm.y);
    }
    let change = cross * spread.inverse();
    Affine2::from_mat2_translation(
        guess.matrix2 + change,
        guess.translation + shift - change * centre,
    )
}
