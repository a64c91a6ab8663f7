//! A master as the describer sees it: after alignment, with the errors that alignment leaves.

use glam::{Affine2, Mat2, Vec2};
use hoverprint_extract::enhance::enhance;
use hoverprint_extract::{cell_centre, unwarp};
use hoverprint_raster::Plane;
use hoverprint_simulate::photo::{Camera, PlacedFinger, backdrop, luma};
use hoverprint_simulate::{Dice, Impression, Latent, Master, Scene};
use hoverprint_template::{CELL_PX, Kind};

const ANGLE_ERROR_RAD: f32 = 0.11;
const SCALE_ERROR: f32 = 0.04;
const ASPECT_ERROR: f32 = 0.025;

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Photo,
    Contact,
    Latent,
}

impl From<Kind> for Medium {
    fn from(kind: Kind) -> Self {
        if kind == Kind::Photo { Self::Photo } else { Self::Contact }
    }
}

impl Medium {
    /// As a share of the aligner's errors. A latent's pose is only searched for, in steps.
    pub fn misalignment(self) -> f32 {
        if self == Self::Latent { 1.6 } else { 1.0 }
    }

    /// The media of two views that are to be matched. A photo against a print matters most.
    pub fn pair(dice: &mut Dice) -> [Self; 2] {
        match dice.below(20) {
            0..4 => [Self::Contact; 2],
            4..6 => [Self::Photo; 2],
            _ => [Self::Photo, Self::Contact],
        }
    }
}

/// The skin around a cell's middle.
#[derive(Clone, Copy)]
pub struct Spot {
    pub skin: Vec2,
    pub skin_from_pixels: Mat2,
}

pub struct View {
    pub print: Plane,
    pub mask: Plane,
    /// For each cell that shows the finger.
    pub spots: Plane<Option<Spot>>,
}

impl View {
    /// `skin_from_view` maps pixels from the view's middle, before the errors.
    pub fn render(
        master: &Master,
        medium: Medium,
        skin_from_view: Affine2,
        [width, height]: [usize; 2],
        dice: &mut Dice,
    ) -> Self {
        let skin_from_image =
            misaligned(skin_from_view, [width, height], medium.misalignment(), dice);
        let severity = dice.between(0.0, 1.0).powf(0.6);
        match medium {
            Medium::Contact | Medium::Latent => {
                let impression = Impression::new(master, skin_from_image, severity, dice);
                let skin_at = |pixel| {
                    Some(impression.skin_at(pixel)).filter(|skin| impression.touch_at(*skin) > 0.3)
                };
                Self::of(&impression.render(width, height, dice), medium, skin_at, dice)
            }
            Medium::Photo => {
                let mut finger = PlacedFinger::new(master, skin_from_image, severity, dice);
                // Unwarping spreads the finger out, and leaves an error of either sign.
                finger.shape.half_width_px *= 1.12;
                finger.roundness = 0.1 + dice.normal(0.3);
                finger.finger_from_image.translation -= 0.7 * finger.facing;
                let scene =
                    Scene { fingers: vec![finger], skin_tone: dice.between(0.0, 1.0), severity };
                let light = luma(&scene.paint(backdrop(width, height, dice), dice));
                let levels = Camera::random(severity, 1.0, dice).record(&light, dice);
                Self::of(&levels, medium, |pixel| Some(scene.hit(pixel)?.1.skin), dice)
            }
        }
    }

    /// `skin_at` is None off the finger. For a latent, `levels` is the print that it is made from.
    pub fn of(
        levels: &Plane,
        medium: Medium,
        skin_at: impl Fn(Vec2) -> Option<Vec2>,
        dice: &mut Dice,
    ) -> Self {
        match medium {
            Medium::Photo => Self::masked(levels, Kind::Photo, skin_at, 0.15, dice),
            Medium::Contact => Self::masked(levels, Kind::Contact, skin_at, 0.25, dice),
            Medium::Latent => {
                let (centre, severity) =
                    (levels.centre() + dice.normal_2d(14.0), dice.between(0.0, 1.0));
                let latent = Latent::new(centre, 1.0, severity, dice);
                let skin_at = |pixel| {
                    skin_at(latent.source_at(pixel)).filter(|_| latent.presence_at(pixel) > 0.3)
                };
                Self::masked(&latent.render(levels, dice), Kind::Contact, skin_at, 0.9, dice)
            }
        }
    }

    fn masked(
        levels: &Plane,
        kind: Kind,
        skin_at: impl Fn(Vec2) -> Option<Vec2>,
        unmasked_share: f32,
        dice: &mut Dice,
    ) -> Self {
        let spots = Plane::from_fn(levels.width / CELL_PX, levels.height / CELL_PX, |cell| {
            let pixel = cell_centre(cell, CELL_PX);
            let skin = skin_at(pixel)?;
            let skin_from_pixels =
                Mat2::from_cols(skin_at(pixel + Vec2::X)? - skin, skin_at(pixel + Vec2::Y)? - skin);
            Some(Spot { skin, skin_from_pixels })
        });
        // The aligner's masks are soft, and at times far too wide.
        let spread = if dice.chance(unmasked_share) { 1.0 } else { dice.between(-0.25, 0.1) };
        let mask = spots.map(|spot| f32::from(spot.is_some())).blurred(0.8);
        let mask = mask.map(|share| (share * (1.0 - spread.min(0.0)) + spread).clamp(0.0, 1.0));
        let mask = mask.map(|share| if share < 0.12 { 0.0 } else { share });
        Self { print: unwarp::apply_mask(&enhance(levels, kind), &mask), mask, spots }
    }
}

/// From the pixels of an image of `size`, with this share of the usual errors of alignment.
pub fn misaligned(
    skin_from_view: Affine2,
    size: [usize; 2],
    share: f32,
    dice: &mut Dice,
) -> Affine2 {
    let aspect = 1.0 + Vec2::new(1.0, -1.0) * dice.normal(share * ASPECT_ERROR);
    let (scale, angle) =
        (dice.normal(share * SCALE_ERROR).exp(), dice.normal(share * ANGLE_ERROR_RAD));
    let error = Affine2::from_scale_angle_translation(scale * aspect, angle, dice.normal_2d(7.0));
    skin_from_view
        * error
        * Affine2::from_translation(Vec2::from(size.map(|side| side as f32)) / -2.0)
}
