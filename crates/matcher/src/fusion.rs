//! Several fingers to one score that is still a false-match rate.

use hoverprint_template::{FingerPosition, Template};

use crate::parameters::FURTHER_FINGER_SHARE;
use crate::{Comparison, FingerComparison};

/// Two hands whose fingers are named are compared name by name; otherwise any two fingers may be
/// the same.
pub(crate) fn possible_pairs(probe: &Template, reference: &Template) -> Vec<[usize; 2]> {
    let all = (0..probe.fingers.len())
        .flat_map(|from| (0..reference.fingers.len()).map(move |to| [from, to]));
    let is_named = |template: &Template| {
        template.fingers.len() > 1
            && template.fingers.iter().all(|finger| finger.position != FingerPosition::Unknown)
    };
    let namesakes: Vec<_> = all
        .clone()
        .filter(|&[from, to]| probe.fingers[from].position == reference.fingers[to].position)
        .collect();
    if is_named(probe) && is_named(reference) && !namesakes.is_empty() {
        namesakes
    } else {
        all.collect()
    }
}

/// Takes the best pair, then the best of the other fingers, and so on. Each pays for the rivals it
/// was chosen from, and Fisher's method joins them, so a poor finger costs only a few points.
pub(crate) fn fuse(mut pairs: Vec<FingerComparison>) -> Comparison {
    let tries_each = {
        let distinct = |of: fn(&FingerComparison) -> usize| {
            pairs.iter().map(of).collect::<std::collections::BTreeSet<_>>().len()
        };
        distinct(|pair| pair.probe_finger).min(distinct(|pair| pair.reference_finger))
            == pairs.len()
    };
    pairs.sort_by(|a, b| a.score.total_cmp(&b.score));
    let (mut fingers, mut sum) = (Vec::new(), 0.0);
    while let Some(best) = pairs.pop() {
        let rivals = if tries_each { 1 } else { pairs.len() + 1 };
        let share = if fingers.is_empty() { 1.0 } else { FURTHER_FINGER_SHARE };
        sum += share * (best.score - 10.0 * (rivals as f32).log10()).max(0.0);
        pairs.retain(|pair| {
            pair.probe_finger != best.probe_finger && pair.reference_finger != best.reference_finger
        });
        fingers.push(best);
    }
    Comparison { score: fisher(sum, fingers.len()), fingers }
}

/// The score of a sum of `count` independent scores: the tail of a gamma distribution.
fn fisher(sum: f32, count: usize) -> f32 {
    let nats = f64::from(sum) * std::f64::consts::LN_10 / 10.0;
    let (series, _) = (1..count).fold((1.0, 1.0), |(series, term), order| {
        let term = term * nats / order as f64;
        (series + term, term)
    });
    (sum - 10.0 * f64::log10(series) as f32).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(probe_finger: usize, reference_finger: usize, score: f32) -> FingerComparison {
        FingerComparison {
            probe_finger,
            reference_finger,
            score,
            evidence: Default::default(),
            points: Vec::new(),
        }
    }

    #[test]
    fn one_finger_keeps_its_score_and_a_bad_one_does_not_sink_three_good_ones() {
        assert_eq!(fuse(vec![pair(0, 0, 43.0)]).score, 43.0);
        assert!(
            fuse((0..4).map(|at| pair(at, at, [35.0, 35.0, 35.0, 0.0][at])).collect()).score > 50.0
        );
    }

    #[test]
    fn impostor_hands_reach_a_score_no_more_often_than_it_says() {
        let mut rng = fastrand::Rng::with_seed(1);
        for named in [true, false] {
            let mut hand = || {
                let all = (0..16).map(|at| pair(at / 4, at % 4, -10.0 * (1.0 - rng.f32()).log10()));
                fuse(
                    all.filter(|pair| !named || pair.probe_finger == pair.reference_finger)
                        .collect(),
                )
                .score
            };
            let reached = (0..20_000).filter(|_| hand() >= 20.0).count();
            assert!((5..=200).contains(&reached), "{reached}");
        }
    }
}
