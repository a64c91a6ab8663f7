//! Global transforms from weighted correspondences.

use glam::{Affine2, Mat2, Vec2};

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

/// The transform with the most support, among those that pairs of the best links propose.
pub(crate) fn consensus(links: &mut [Link]) -> Option<Affine2> {
    links.sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight));
    let columns: [Vec<f32>; 5] = std::array::from_fn(|column| {
        links
            .iter()
            .map(|Link { probe, reference, weight }| {
                [probe.x, probe.y, reference.x, reference.y, *weight][column]
            })
            .collect()
    });
    let mut best = (0, None);
    let proposers = &links[..links.len().min(PROPOSERS)];
    for (index, first) in proposers.iter().enumerate() {
        for second in &proposers[..index] {
            let (from, to) = (second.probe - first.probe, second.reference - first.reference);
            let turn = Vec2::new(from.dot(to), from.perp_dot(to)) / from.length_squared();
            if from.length_squared() >= MIN_BASELINE_PX.powi(2) && is_plausible(turn) {
                let proposal = similarity(turn, first);
                let support = support(&proposal, &columns);
                if support > best.0 {
                    best = (support, Some(proposal));
                }
            }
        }
    }
    best.1.map(|start| (0..2).fold(start, |guess, _| refit(guess, links, INLIER_PX)))
}

fn is_plausible(turn: Vec2) -> bool {
    let scale = turn.length();
    (1.0 / MAX_SCALE_RATIO..MAX_SCALE_RATIO).contains(&scale) && turn.x > MAX_TURN_COS * scale
}

/// Summed as integers, which the compiler may reorder into SIMD.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn support(transform: &Affine2, [xs, ys, to_xs, to_ys, weights]: &[Vec<f32>; 5]) -> u32 {
    // Adding this leaves a small float's rounded value in the low bits.
    const ROUNDER: f32 = 8_388_608.0;
    let mut sum = 0;
    for ((((&x, &y), &to_x), &to_y), weight) in xs.iter().zip(ys).zip(to_xs).zip(to_ys).zip(weights)
    {
        let miss =
            transform.transform_point2(Vec2::new(x, y)).distance_squared(Vec2::new(to_x, to_y));
        let share = (1.0 - miss * (1.0 / INLIER_PX.powi(2))).max(0.0);
        sum += (1024.0 * share * weight + ROUNDER).to_bits() - ROUNDER.to_bits();
    }
    sum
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
