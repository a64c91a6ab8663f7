//! A minutia is a point around which the ridges' phase winds once. That holds for endings and
//! bifurcations alike, so it does not depend on which of ridge and valley looks dark.

use std::f32::consts::PI;

use glam::Vec2;
use hoverprint_raster::Plane;
use serde::{Deserialize, Serialize};

use super::ORIGIN;
use super::gabor::Filters;

/// Opposite windings closer than this are a flaw in one ridge, not two minutiae.
const CANCELLING_PX: f32 = 4.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TrueMinutia {
    pub skin: Vec2,
    /// A unit vector towards the side that has one more ridge.
    pub direction: Vec2,
}

pub(super) fn find(filters: &Filters, field: &Plane) -> Vec<TrueMinutia> {
    let phase = filters.phase(field);
    let mut found: Vec<TrueMinutia> = Vec::new();
    for (x, y) in (4..field.height - 5).flat_map(|y| (4..field.width - 5).map(move |x| (x, y))) {
        // The amplitude vanishes at a singularity, so strong ridges need no closer look.
        if phase[(x, y)].length_squared() > 0.4 {
            continue;
        }
        let normal = filters.normal_at((x, y));
        let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)].map(|corner| {
            phase[corner] * Vec2::new(1.0, filters.normal_at(corner).dot(normal).signum())
        });
        let winding: f32 = (0..4).map(|at| corners[at].angle_to(corners[(at + 1) % 4])).sum();
        if winding.abs() > PI {
            let skin = Vec2::new(x as f32, y as f32) + 0.5 - ORIGIN;
            let direction = -winding.signum() * normal.perp();
            match found.iter().position(|other| other.skin.distance(skin) < CANCELLING_PX) {
                Some(at) if found[at].direction.dot(direction) < 0.0 => drop(found.remove(at)),
                Some(_) => {}
                None => found.push(TrueMinutia { skin, direction }),
            }
        }
    }
    found
}
