//! Pairs minutiae under a known warp.

use glam::Vec2;
use hoverprint_template::{FULL_WEIGHT, Minutia};

use crate::parameters::{MINUTIA_DEVIATION_PX, MINUTIA_DEVIATION_RAD};
use crate::rigid::Link;
use crate::warp::Warp;

#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub place: Vec2,
    pub direction: Vec2,
    pub confidence: f32,
}

impl From<&Minutia> for Point {
    fn from(minutia: &Minutia) -> Self {
        Self {
            place: Vec2::new(minutia.x_px.into(), minutia.y_px.into()),
            direction: Vec2::from_angle(minutia.direction_rad()),
            confidence: f32::from(minutia.confidence) / f32::from(FULL_WEIGHT),
        }
    }
}

impl Point {
    /// From 1 when two points coincide to 0 at three deviations, much as a Gaussian falls.
    #[inline]
    fn likeness(&self, other: &Self) -> f32 {
        let distance = self.place.distance_squared(other.place) / MINUTIA_DEVIATION_PX.powi(2);
        let turn = self.direction.distance_squared(other.direction) / MINUTIA_DEVIATION_RAD.powi(2);
        (1.0 - (distance + turn) / 9.0).max(0.0).powi(3)
    }
}

pub(crate) struct Pairing {
    /// Weighted by their likeness.
    pub links: Vec<Link>,
    /// The links' likeness times the confidence of both ends.
    pub confident: f32,
}

/// The most alike first, each minutia once.
pub(crate) fn pair(probe: &[Point], reference: &[Point], warp: &Warp) -> Pairing {
    let mut candidates = Vec::new();
    for (from, point) in probe.iter().enumerate() {
        let moved = Point {
            place: warp.apply(point.place),
            direction: warp.turn(point.place, point.direction),
            ..*point
        };
        let likenesses = reference.iter().map(|other| moved.likeness(other)).enumerate();
        candidates.extend(
            likenesses
                .filter(|(_, likeness)| *likeness > 0.0)
                .map(|(to, likeness)| (likeness, from, to)),
        );
    }
    candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut probe_taken, mut reference_taken) =
        (vec![false; probe.len()], vec![false; reference.len()]);
    let mut pairing = Pairing { links: Vec::new(), confident: 0.0 };
    for (weight, from, to) in candidates {
        if !probe_taken[from] && !reference_taken[to] {
            (probe_taken[from], reference_taken[to]) = (true, true);
            pairing.links.push(Link {
                probe: probe[from].place,
                reference: reference[to].place,
                weight,
            });
            pairing.confident += weight * probe[from].confidence * reference[to].confidence;
        }
    }
    pairing
}
