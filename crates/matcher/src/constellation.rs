//! Registration by minutiae alone, for templates that share no descriptor space. Pairs whose
//! neighbours lie alike are anchors, and the pairing grows outwards from each.

use glam::Vec2;

use crate::minutiae::{Point, pair};
use crate::parameters::*;
use crate::rigid::{Link, refit, similarity};
use crate::warp::Warp;

pub(crate) fn register(probe: &[Point], reference: &[Point]) -> Option<Warp> {
    let (probe_stars, reference_stars) = (stars(probe), stars(reference));
    let mut anchors = Vec::new();
    for (from, star) in probe.iter().zip(&probe_stars) {
        for (to, other) in reference.iter().zip(&reference_stars) {
            let turn =
                Vec2::new(from.direction.dot(to.direction), from.direction.perp_dot(to.direction));
            if turn.x > 0.4 {
                let best = |near: &Point| {
                    other
                        .iter()
                        .map(|other| near.likeness(other, AFFINE_MINUTIA_DEVIATION_PX))
                        .fold(0.0, f32::max)
                };
                anchors.push((
                    turn,
                    Link {
                        probe: from.place,
                        reference: to.place,
                        weight: star.iter().map(best).sum(),
                    },
                ));
            }
        }
    }
    anchors.sort_unstable_by(|a, b| b.1.weight.total_cmp(&a.1.weight));

    let grown = anchors.iter().take(ANCHORS).map(|(turn, anchor)| {
        let mut warp = Warp::new(similarity(*turn, anchor), 2, 2);
        let mut support = 0.0;
        for reach_px in [55.0, 90.0, 140.0, f32::MAX, f32::MAX] {
            let near: Vec<Point> = probe
                .iter()
                .filter(|point| point.place.distance(anchor.probe) < reach_px)
                .copied()
                .collect();
            let links = pair(&near, reference, &warp, AFFINE_MINUTIA_DEVIATION_PX).links;
            support = links.iter().map(|link| link.weight).sum();
            warp.affine = refit(warp.affine, &links, 2.0 * INLIER_PX);
        }
        (support, warp)
    });
    grown.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, warp)| warp)
}

/// Each minutia's nearest neighbours, as it sees them from its own place and direction.
fn stars(points: &[Point]) -> Vec<Vec<Point>> {
    let star = |centre: &Point| {
        let back = centre.direction * Vec2::new(1.0, -1.0);
        let seen = |other: &Point| Point {
            place: back.rotate(other.place - centre.place),
            direction: back.rotate(other.direction),
            ..*other
        };
        let mut others: Vec<Point> =
            points.iter().map(seen).filter(|other| other.place != Vec2::ZERO).collect();
        others
            .sort_unstable_by(|a, b| a.place.length_squared().total_cmp(&b.place.length_squared()));
        others.truncate(NEIGHBOURS);
        others
    };
    points.iter().map(star).collect()
}
