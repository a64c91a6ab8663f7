//! Grows a pairing from one anchor, always by the pair that is least likely to be chance.

use glam::Vec2;

use super::Side;
use super::anchors::Anchor;
use super::skin::Skin;
use crate::minutiae::Point;
use crate::parameters::constellation::*;

pub(super) struct Growth {
    /// Indices in the probe and in the reference.
    pub pairs: Vec<[usize; 2]>,
    /// Of all pairs but the anchor, against chance.
    pub log_odds: f32,
    pub turn: Vec2,
    /// The probe's minutiae on the reference's canvas.
    pub moved: Vec<Point>,
}

impl Growth {
    pub fn from_anchor(anchor: &Anchor, [probe, reference]: &[Side; 2]) -> Self {
        let [mut from, mut to] = anchor.pair;
        let (start, end) = (probe.points[from].place, reference.points[to].place);
        let mut skin = Skin::new(probe.points, start, end, anchor.turn);
        skin.pin(from, end);
        let mut candidates = candidates(&skin, probe.points, reference.points);
        let (mut pairs, mut log_odds) = (vec![anchor.pair], 0.0);
        loop {
            let turn = skin.turn().normalize_or_zero();
            let mut best = (MIN_PAIR_LOG_ODDS, None);
            candidates.retain(|&[a, b]| {
                let (other, variance) = (&reference.points[b], skin.variances_px2[a]);
                let stray = skin.place(a).distance_squared(other.place) / variance;
                let twist =
                    turn.rotate(probe.points[a].direction).distance_squared(other.direction);
                let ceiling = PAIR_LOG_ODDS
                    + (probe.log_rarities[a] + reference.log_rarities[b]) / 2.0
                    - (stray + twist / TWIST_RAD.powi(2)) / 2.0;
                let is_open = a != from && b != to && stray < GATE.powi(2);
                // The logarithm is the dear part.
                if is_open && ceiling > best.0 {
                    let odds = ceiling - (variance / JITTER_PX.powi(2)).ln();
                    if odds > best.0 {
                        best = (odds, Some([a, b]));
                    }
                }
                is_open
            });
            let (odds, Some(pair)) = best else { break };
            [from, to] = pair;
            skin.pin(from, reference.points[to].place);
            pairs.push(pair);
            log_odds += odds.exp().ln_1p();
        }
        let turn = skin.turn();
        let moved = probe.points.iter().enumerate().map(|(index, point)| Point {
            place: skin.place(index),
            direction: turn.normalize_or_zero().rotate(point.direction),
            ..*point
        });
        Self { pairs, log_odds, turn, moved: moved.collect() }
    }
}

/// The pairs that the anchor alone does not rule out.
fn candidates(skin: &Skin, probe: &[Point], reference: &[Point]) -> Vec<[usize; 2]> {
    let mut found = vec![[0; 2]; probe.len() * reference.len() + 1];
    let mut count = 0;
    for (from, point) in probe.iter().enumerate() {
        let (place, direction) = (skin.place(from), skin.turn().rotate(point.direction));
        let reach_px2 = GATE.powi(2) * skin.variances_px2[from];
        for (to, other) in reference.iter().enumerate() {
            found[count] = [from, to];
            count += usize::from(
                (place.distance_squared(other.place) < reach_px2)
                    & (direction.dot(other.direction) > MAX_TWIST_COS),
            );
        }
    }
    found.truncate(count);
    found
}
