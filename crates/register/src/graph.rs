//! Spectral, second-order graph matching, after Leordeanu and Hebert. Pairs are the nodes, and two
//! are joined if they agree on the line between them. The principal eigenvector marks the true ones.

use glam::Vec2;
use multiversion::multiversion;
use nalgebra::{DMatrix, DVector};

use crate::pairs::Pair;
use crate::parameters::*;

/// Up to `count` groups of pairs that agree, the strongest first.
pub(crate) fn consistent_groups(pairs: &[Pair], count: usize) -> Vec<Vec<Pair>> {
    let affinities = affinities(pairs);
    let mut weights = DVector::from_iterator(pairs.len(), pairs.iter().map(|pair| pair.weight));
    let mut groups = Vec::new();
    for _ in 0..count {
        let mut standing = weights.clone();
        for _ in 0..POWER_ITERATIONS {
            standing = (&affinities * standing).component_mul(&weights);
            standing /= standing.sum() + 1e-12;
        }
        let mut order: Vec<usize> = (0..pairs.len()).filter(|&node| standing[node] > 0.0).collect();
        order.sort_unstable_by(|&a, &b| standing[b].total_cmp(&standing[a]));

        let (mut group, mut support) = (Vec::new(), DVector::<f32>::zeros(pairs.len()));
        for node in order {
            if support[node] >= MIN_AFFINITY * group.len() as f32 {
                support += affinities.column(node);
                weights[node] = 0.0;
                group.push(pairs[node]);
            }
        }
        groups.extend((group.len() >= MIN_PAIRS).then_some(group));
    }
    groups
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn affinities(pairs: &[Pair]) -> DMatrix<f32> {
    let mut values = Vec::with_capacity(pairs.len().pow(2));
    for first in pairs {
        values.extend(pairs.iter().map(|second| affinity(first, second)));
    }
    DMatrix::from_vec(pairs.len(), pairs.len(), values)
}

/// Each pair's turn says how the line on the latent must lie on the print.
#[inline(always)]
fn affinity(first: &Pair, second: &Pair) -> f32 {
    let (on_latent, on_print) = (second.latent - first.latent, second.print - first.print);
    let length = on_print.length() + 1e-3;
    let slack = (SLACK_PX + length * Vec2::new(SLACK_ALONG, SLACK_ACROSS)) * length;
    let misfit = |turn: Vec2| {
        let miss = turn.rotate(on_latent) - on_print;
        (Vec2::new(on_print.dot(miss), on_print.perp_dot(miss)) / slack).length_squared()
    };
    let twist = first.turn.distance_squared(second.turn) / (2.0 * SLACK_ACROSS).powi(2);
    let agreement = (1.0 - (misfit(first.turn) + misfit(second.turn)) / 2.0 - twist).max(0.0);
    // Two pairs of one point are rivals, and say nothing of each other.
    if length.min(on_latent.length()) > SLACK_PX { agreement } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use hoverprint_simulate::Dice;

    use super::*;

    #[test]
    fn twelve_true_pairs_are_found_among_a_hundred_and_twenty_false_ones_of_the_same_weight() {
        let (dice, turn) = (&mut Dice::new(1), Vec2::from_angle(2.5));
        let place = |point| turn.rotate(point) + 250.0;
        let pairs = (0..132).map(|index| {
            let latent = dice.within(Vec2::splat(150.0));
            match index % 11 {
                0 => Pair { latent, print: place(latent) + dice.normal_2d(1.5), turn, weight: 0.5 },
                _ => {
                    let (print, angle) = (dice.within(Vec2::splat(300.0)), dice.angle());
                    Pair { latent, print, turn: Vec2::from_angle(angle), weight: 0.5 }
                }
            }
        });
        let groups = consistent_groups(&pairs.collect::<Vec<_>>(), 1);
        let is_true = |pair: &&Pair| pair.print.distance(place(pair.latent)) < 8.0;
        assert_eq!(groups[0].iter().filter(is_true).count(), 12);
        assert!(groups[0].len() <= 13);
    }
}
