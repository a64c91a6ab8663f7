//! Matching by minutiae alone, for templates that share no descriptor space.
//!
//! Pairs whose neighbours lie alike are anchors. From each, the pairing grows by its surest next
//! pair, and every pair narrows down where the remaining mates may lie. A pair counts for as much
//! as it was unlikely by chance, so a warp that explains anything earns nothing.

mod anchors;
mod growth;
mod outline;
mod skin;

use glam::Vec2;

use crate::minutiae::Point;
use crate::parameters::constellation::*;
use growth::Growth;
use outline::Outline;

/// The best way in which one finger's minutiae lie on another's.
pub(crate) struct Constellation {
    /// The pairs' summed log-odds, their confidence, the confidence that lies in the overlap
    /// without a pair, and how much the ridge directions of close neighbours clash.
    pub evidence: [f32; 4],
    /// Rotation and scale, as a complex number.
    pub turn: Vec2,
    pub points: Vec<[Vec2; 2]>,
}

/// A finger's minutiae, with what is worked out once for each.
struct Side<'a> {
    points: &'a [Point],
    /// How much a pair with this minutia says: less in a crowd, and less for a doubtful one.
    log_rarities: Vec<f32>,
}

impl<'a> Side<'a> {
    fn new(points: &'a [Point]) -> Self {
        let log_rarity = |point: &Point| {
            let nearness = |other: &Point| {
                (1.0 - point.place.distance_squared(other.place) / CROWD_PX.powi(2)).max(0.0)
            };
            let crowd: f32 = points.iter().map(nearness).sum();
            let is_rival = |other: &&Point| {
                (other.direction.dot(point.direction) > RIVAL_COS)
                    & (other.place.distance_squared(point.place) < RIVAL_PX.powi(2))
            };
            let rivals = points.iter().filter(is_rival).count() as f32;
            let excess = (rivals / USUAL_RIVALS).max(1.0).powi(RIVALRY_POWER);
            ((DOUBT_FLOOR + point.confidence) / (CROWD_FLOOR + crowd) / excess).ln()
        };
        Self { points, log_rarities: points.iter().map(log_rarity).collect() }
    }
}

pub(crate) fn register(probe: &[Point], reference: &[Point]) -> Option<Constellation> {
    let (probe, reference) = (&levelled(probe), &levelled(reference));
    let sides = [Side::new(probe), Side::new(reference)];
    let outline = Outline::around(reference.iter().map(|point| point.place));
    let mut grown: Vec<(Growth, f32)> = Vec::new();
    for anchor in anchors::best(probe, reference) {
        if grown.iter().all(|(growth, _)| !growth.pairs.contains(&anchor.pair)) {
            let growth = Growth::from_anchor(&anchor, &sides);
            let missed = missed(&growth, reference, &outline);
            grown.push((growth, missed));
        }
    }
    let worth = |(growth, missed): &(Growth, f32)| growth.log_odds - MISS_COST * missed;
    let (growth, missed) = grown.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
    let ends = || growth.pairs.iter().map(|&[from, to]| [probe[from], reference[to]]);
    let confidence = ends().map(|[from, to]| from.confidence * to.confidence).sum();
    Some(Constellation {
        evidence: [growth.log_odds, confidence, missed, clash(&growth.moved, reference)],
        turn: growth.turn,
        points: ends().map(|ends| ends.map(|end| end.place)).collect(),
    })
}

/// Vendors' qualities have no common scale, and calling every minutia doubtful must not excuse its
/// misses.
fn levelled(points: &[Point]) -> Vec<Point> {
    let mean = points.iter().map(|point| point.confidence).sum::<f32>() / points.len() as f32;
    let gain = (MIN_MEAN_CONFIDENCE / mean).max(1.0);
    let level = |point: &Point| Point {
        confidence: (gain * point.confidence).clamp(MIN_CONFIDENCE, 1.0),
        ..*point
    };
    points.iter().map(level).collect()
}

/// The confidence of the unpaired minutiae that lie within the other finger.
fn missed(growth: &Growth, reference: &[Point], outline: &Outline) -> f32 {
    let moved_outline = Outline::around(growth.moved.iter().map(|point| point.place));
    let mut total = 0.0;
    for (side, points, other) in [(0, &growth.moved[..], outline), (1, reference, &moved_outline)] {
        for (index, point) in points.iter().enumerate() {
            if growth.pairs.iter().all(|pair| pair[side] != index) {
                total += point.confidence.powi(2) * other.covers(point.place);
            }
        }
    }
    total
}

/// Even unpaired minutiae follow the ridges, so close ones of one finger are nearly parallel.
fn clash(moved: &[Point], reference: &[Point]) -> f32 {
    let of_point = |point: &Point| {
        let (mut crossing, mut total) = (0.0, 0.0);
        for other in reference {
            let distance = point.place.distance_squared(other.place) / CLASH_PX.powi(2);
            let weight = (1.0 - distance).max(0.0) * other.confidence;
            crossing +=
                weight * (point.direction.perp_dot(other.direction) / CLASH_RAD).powi(2).min(1.0);
            total += weight;
        }
        point.confidence * crossing / total.max(1.0)
    };
    moved.iter().map(of_point).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn scattered(seed: u64, count: usize) -> Vec<Point> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let point = |_| Point {
            place: Vec2::new(rng.f32() * 200.0, rng.f32() * 280.0),
            direction: Vec2::from_angle(rng.f32() * std::f32::consts::TAU),
            confidence: 0.8,
        };
        (0..count).map(point).collect()
    }

    #[test]
    fn mates_are_found_at_another_scale_and_angle_on_bent_skin_among_strays() {
        let (probe, turn) = (scattered(1, 40), Vec2::from_angle(0.4) * 1.2);
        let warp = |place: Vec2| turn.rotate(place) + Vec2::X * 8.0 * (place.y / 80.0).sin();
        let moved = probe[..30].iter().map(|point| Point {
            place: warp(point.place),
            direction: turn.normalize().rotate(point.direction),
            ..*point
        });
        let reference: Vec<_> = moved.chain(scattered(2, 10)).collect();
        let found = register(&probe, &reference).unwrap();
        assert!(found.turn.distance(turn) < 0.1, "{}", found.turn);
        assert!(found.points.iter().filter(|[from, to]| warp(*from) == *to).count() >= 29);
        assert!(
            register(&scattered(3, 40), &reference).unwrap().evidence[0] < found.evidence[0] / 3.0
        );
    }

    #[test]
    fn too_few_minutiae_give_no_evidence() {
        let one = scattered(1, 1);
        assert!(register(&[], &one).is_none() && register(&one, &[]).is_none());
        assert_eq!(register(&one, &one).unwrap().evidence[0], 0.0);
    }
}
