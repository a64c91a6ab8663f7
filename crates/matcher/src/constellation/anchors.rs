//! The pairs of minutiae whose nearest neighbours lie alike.

use glam::{Vec2, Vec4};

use crate::minutiae::Point;
use crate::parameters::constellation::*;

pub(super) struct Anchor {
    /// The minutia's index in the probe and in the reference.
    pub pair: [usize; 2],
    /// From the one's direction to the other's, as a complex number.
    pub turn: Vec2,
}

/// Four neighbours, as a minutia sees them from its own place and direction.
#[derive(Clone, Copy, Default)]
struct Quartet {
    places: [Vec4; 2],
    directions: [Vec4; 2],
    /// One over the square of how far each may stray.
    strictness: Vec4,
    weights: Vec4,
}

type Star = [Quartet; NEIGHBOURS / 4];

/// The likeliest first.
pub(super) fn best(probe: &[Point], reference: &[Point]) -> impl Iterator<Item = Anchor> {
    let (probe_stars, reference_stars) = (stars(probe), stars(reference));
    let mut anchors = Vec::new();
    for (from, (point, star)) in probe.iter().zip(&probe_stars).enumerate() {
        for (to, (other, other_star)) in reference.iter().zip(&reference_stars).enumerate() {
            let turn = conjugate(point.direction).rotate(other.direction);
            if turn.x > MAX_ANCHOR_TURN_COS {
                anchors.push((likeness(star, other_star), Anchor { pair: [from, to], turn }));
            }
        }
    }
    let likeliest_first = |a: &(f32, Anchor), b: &(f32, Anchor)| b.0.total_cmp(&a.0);
    if anchors.len() > ANCHORS {
        anchors.select_nth_unstable_by(ANCHORS, likeliest_first);
        anchors.truncate(ANCHORS);
    }
    anchors.sort_unstable_by(likeliest_first);
    anchors.into_iter().map(|(_, anchor)| anchor)
}

pub(super) fn conjugate(number: Vec2) -> Vec2 {
    Vec2::new(number.x, -number.y)
}

fn stars(points: &[Point]) -> Vec<Star> {
    let mut order = Vec::new();
    let star = |centre: &Point| {
        order.clear();
        let distances =
            points.iter().map(|other| other.place.distance_squared(centre.place) as u32);
        order.extend(distances.zip(0..).filter(|&(distance, _)| distance > 0));
        if order.len() > NEIGHBOURS {
            order.select_nth_unstable(NEIGHBOURS);
        }
        let (mut star, back) = (Star::default(), conjugate(centre.direction));
        for (slot, &(_, index)) in order.iter().take(NEIGHBOURS).enumerate() {
            let (other, quartet, lane): (&Point, _, _) =
                (&points[index], &mut star[slot / 4], slot % 4);
            let place = back.rotate(other.place - centre.place);
            for axis in 0..2 {
                quartet.places[axis][lane] = place[axis];
                quartet.directions[axis][lane] = back.rotate(other.direction)[axis];
            }
            quartet.strictness[lane] = (STAR_REACH_PX + STAR_REACH_SHARE * place.length()).powi(-2);
            quartet.weights[lane] = (DOUBT_FLOOR + other.confidence).sqrt();
        }
        star
    };
    points.iter().map(star).collect()
}

fn likeness(star: &Star, other: &Star) -> f32 {
    let mut total = Vec4::ZERO;
    for quartet in star {
        let mut best = Vec4::ZERO;
        for others in other {
            for lane in 0..4 {
                let squared = |[x, y]: [Vec4; 2], [other_x, other_y]: [Vec4; 2]| {
                    let (x, y) = (x - other_x[lane], y - other_y[lane]);
                    x * x + y * y
                };
                let stray = squared(quartet.places, others.places) * quartet.strictness
                    + squared(quartet.directions, others.directions) * STAR_REACH_RAD.powi(-2);
                best = best.max((1.0 - stray) * others.weights[lane]);
            }
        }
        total += best * quartet.weights;
    }
    total.element_sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::constellation::tests::scattered;

    #[test]
    fn likeness_in_lanes_agrees_with_a_plain_sum() {
        // With one more point than a star has neighbours, the first's star holds all the others.
        let mut fingers = [1, 1].map(|seed| scattered(seed, NEIGHBOURS + 1));
        fingers[1][3..].iter_mut().for_each(|point| point.place += 9.0);
        let [ours, theirs] = fingers.each_ref().map(|points| &points[1..]);
        let best = |a: &Point| {
            let reach_px = STAR_REACH_PX + STAR_REACH_SHARE * a.place.distance(fingers[0][0].place);
            let strays = theirs.iter().map(|b| {
                (a.place.distance(b.place) / reach_px).powi(2)
                    + (a.direction.distance(b.direction) / STAR_REACH_RAD).powi(2)
            });
            (1.0 - strays.fold(1.0, f32::min)) * (DOUBT_FLOOR + a.confidence)
        };
        let found = likeness(&stars(&fingers[0])[0], &stars(&fingers[1])[0]);
        assert!((found - ours.iter().map(best).sum::<f32>()).abs() < 1e-3);
    }
}
