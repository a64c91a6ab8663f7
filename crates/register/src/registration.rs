//! The result, in the pixels of the two pictures.

use glam::{Affine2, Vec2};
use serde::{Serialize, Serializer};

use crate::pairs::Pair;
use crate::parameters::REGISTERED_SCORE;
use crate::spline::Spline;
use crate::warp::Warp;
use crate::{Latent, Print};

/// The best way that was found to lay a latent on a print, which need not be a good one.
#[derive(Serialize)]
pub struct Registration {
    /// Whether the evidence bears the transform out. It is no decision on identity.
    pub registered: bool,
    /// From 0 up: 10·log₁₀ of one plus the odds for one finger against two.
    pub score: f32,
    /// From 0 to 1; a half where the prints begin to register.
    pub confidence: f32,
    /// A rotation, a shift and one scale.
    #[serde(serialize_with = "rows")]
    pub affine: Affine2,
    pub spline: Spline,
    pub points: Vec<Correspondence>,
}

#[derive(Serialize)]
pub struct Correspondence {
    pub latent: Vec2,
    pub print: Vec2,
    /// The ridges' direction, from +x towards +y. The latent's follows from the print's.
    pub latent_angle_deg: f32,
    pub print_angle_deg: f32,
    /// Of the two patches, from 0 to 1.
    pub similarity: f32,
}

impl Registration {
    pub(crate) fn new(
        latent: &Latent,
        print: &Print,
        warp: &Warp,
        pairs: &[Pair],
        score: f32,
    ) -> Self {
        let (from, to) = (latent.sheet.picture_from_sheet, print.sheet.picture_from_sheet);
        let points = pairs.iter().map(|pair| {
            let direction = print.direction_at(pair.print);
            Correspondence {
                latent: from.transform_point2(pair.latent),
                print: to.transform_point2(pair.print),
                latent_angle_deg: pair.turn.angle_to(direction).to_degrees(),
                print_angle_deg: direction.to_angle().to_degrees(),
                similarity: pair.weight,
            }
        });
        Self {
            registered: score >= REGISTERED_SCORE,
            score,
            confidence: 1.0 / (1.0 + 10_f32.powf((REGISTERED_SCORE - score) / 10.0)),
            affine: to * warp.rigid * from.inverse(),
            spline: warp.spline.between(from, to),
            points: points.collect(),
        }
    }
}

/// Two rows of three.
pub(crate) fn rows<S: Serializer>(affine: &Affine2, serializer: S) -> Result<S::Ok, S::Error> {
    [0, 1].map(|row| affine.to_cols_array_2d().map(|column| column[row])).serialize(serializer)
}
