//! A mark that a finger left on a surface, made from a full print.

use glam::{Affine2, Vec2, Vec4Swizzles};
use hoverprint_raster::{Plane, mix, ramp};

use crate::{Dice, Noise};

/// Lengths in here are for ridges at the canvas's period, and are multiplied by `zoom`.
pub struct Latent {
    /// Takes the marked area to the unit disc, before its outline frays.
    disc_from_pixel: Affine2,
    outline: Noise,
    stretch: Noise,
    stretch_px: f32,
    zoom: f32,
    severity: f32,
}

impl Latent {
    /// A mark around `centre`. `zoom` is the print's pixels for each of the canvas's: 1.5 at 500 ppi.
    pub fn new(centre: Vec2, zoom: f32, severity: f32, dice: &mut Dice) -> Self {
        let radii = Vec2::new(dice.log_between(42.0, 100.0), dice.log_between(42.0, 100.0)) * zoom;
        Self {
            disc_from_pixel: Affine2::from_scale_angle_translation(radii, dice.angle(), centre)
                .inverse(),
            outline: Noise::new(dice, 50.0 * zoom),
            stretch: Noise::new(dice, 110.0 * zoom),
            stretch_px: dice.between(0.0, 2.5 * severity) * zoom,
            zoom,
            severity,
        }
    }

    /// The print's pixel that a pixel of the mark shows.
    #[inline]
    pub fn source_at(&self, pixel: Vec2) -> Vec2 {
        pixel + self.stretch.at(pixel).xy() * self.stretch_px
    }

    /// 1 where the finger left its ridges, 0 on the bare surface.
    #[inline]
    pub fn presence_at(&self, pixel: Vec2) -> f32 {
        let radius = self.disc_from_pixel.transform_point2(pixel).length();
        ramp(radius + 0.13 * self.outline.at(pixel).x, 1.1, 0.8)
    }

    /// Grey levels, of the print's size. The print has dark ridges, and so has the mark.
    pub fn render(&self, print: &Plane, dice: &mut Dice) -> Plane {
        let Self { zoom, severity, .. } = *self;
        let ink = print.standardised(6.0 * zoom, 9.0 * zoom, 12.0).map(|value| -value);
        let (patches, powder) = (Noise::new(dice, 38.0 * zoom), Noise::new(dice, 2.2 * zoom));
        let slip = Vec2::from_angle(dice.angle()) * dice.sometimes(0.5, 5.0 * zoom);
        let contrast = dice.log_between(45.0 - 36.0 * severity, 48.0);
        let (patchiness, powderiness) =
            (dice.between(0.0, 0.45), dice.sometimes(0.5, 0.9 * severity));
        let deposit = dice.sometimes(0.6, 1.6);

        let mut mark = self.surface(print.width, print.height, dice);
        for (index, level) in mark.values.iter_mut().enumerate() {
            let pixel = Vec2::new((index % print.width) as f32, (index / print.width) as f32);
            let presence = self.presence_at(pixel);
            if presence > 0.0 {
                let (source, patch) = (self.source_at(pixel), patches.at(pixel));
                let dragged = [0.0, 0.5, 1.0].map(|share| ink.sample(source + slip * share));
                let ridge =
                    mix(dragged[0], dragged.iter().sum::<f32>() / 3.0, ramp(patch.y, 0.3, 1.3));
                let strength = presence * (1.0 + patchiness * patch.x).max(0.1);
                *level -=
                    contrast * strength * (ridge + deposit + powderiness * powder.at(pixel).x);
            }
        }
        for _ in 0..dice.sometimes(0.75, 11.0) as usize {
            self.scratch(&mut mark, dice);
        }
        if dice.chance(0.25) {
            self.write(&mut mark, dice);
        }
        let noise = dice.between(1.0, 3.0 + 9.0 * severity);
        let mark = mark.map(|level| level + dice.normal(noise));
        mark.blurred(dice.between(0.3, 0.8) * zoom).map(|level| level.clamp(0.0, 255.0))
    }

    /// Stains at several sizes, and at times the parallel grain of wood or of ruled paper.
    fn surface(&self, width: usize, height: usize, dice: &mut Dice) -> Plane {
        let stains = [(70.0, 20.0), (14.0, 9.0), (3.5, 9.0)].map(|(blob_px, depth)| {
            (Noise::new(dice, blob_px * self.zoom), dice.between(0.2, 1.0) * depth)
        });
        let (grain, grain_depth) =
            (Noise::new(dice, self.zoom), dice.sometimes(0.25, 16.0 * self.severity));
        let (across, spacing) = (Vec2::from_angle(dice.angle()), dice.log_between(2.5, 9.0));
        let paper = dice.between(130.0, 225.0);
        Plane::from_fn(width, height, |pixel| {
            let along_grain = Vec2::new(across.dot(pixel) / spacing, across.perp_dot(pixel) / 90.0);
            let stained =
                stains.iter().map(|(noise, depth)| noise.at(pixel).x * depth).sum::<f32>();
            paper + stained + grain.at(along_grain).x * grain_depth
        })
    }

    fn scratch(&self, mark: &mut Plane, dice: &mut Dice) {
        let middle = dice.within(mark.size());
        let reach = Vec2::from_angle(dice.angle()) * dice.between(12.0, 90.0) * self.zoom;
        let gain = if dice.chance(0.8) { dice.between(0.2, 0.85) } else { dice.between(1.1, 1.5) };
        stroke(
            mark,
            [middle - reach, middle + reach],
            dice.log_between(0.3, 2.2) * self.zoom,
            gain,
        );
    }

    /// Rows of made-up letters.
    fn write(&self, mark: &mut Plane, dice: &mut Dice) {
        let height_px = dice.log_between(12.0, 36.0) * self.zoom;
        let mark_from_text = Affine2::from_scale_angle_translation(
            Vec2::splat(height_px / 2.0),
            dice.angle(),
            dice.within(mark.size()),
        );
        let (radius_px, gain) = (height_px * dice.between(0.04, 0.09), dice.between(0.15, 0.75));
        for letter in 0..12 * (1 + dice.below(3)) {
            let corner = Vec2::new((letter % 12) as f32 * 1.7 - 10.0, (letter / 12) as f32 * 3.2);
            let mut joint = || corner + Vec2::new(dice.below(2) as f32, dice.below(3) as f32);
            let path = [(); 5].map(|()| mark_from_text.transform_point2(joint()));
            path.windows(2).for_each(|ends| stroke(mark, [ends[0], ends[1]], radius_px, gain));
        }
    }
}

/// Multiplies the levels along a line by `gain`.
fn stroke(mark: &mut Plane, [from, to]: [Vec2; 2], radius_px: f32, gain: f32) {
    let low = (from.min(to) - radius_px - 1.0).as_uvec2();
    let high = (from.max(to) + radius_px + 2.0).min(mark.size()).as_uvec2();
    for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
        let offset = Vec2::new(x as f32, y as f32) - from;
        let share = (offset.dot(to - from) / (from.distance_squared(to) + 1e-3)).clamp(0.0, 1.0);
        let cover = ramp(offset.distance((to - from) * share), radius_px + 0.5, radius_px - 0.5);
        mark[(x as usize, y as usize)] *= mix(1.0, gain, cover);
    }
}
