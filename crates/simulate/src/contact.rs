//! A finger pressed on a scanner.

use glam::{Affine2, Vec2, Vec4Swizzles};
use hoverprint_raster::{Plane, mix, ramp};

use crate::creases::Creases;
use crate::photo::Shape;
use crate::{Dice, Master, Noise};

pub struct Impression<'a> {
    master: &'a Master,
    /// To skin coordinates, before the skin stretches.
    pub glass_from_image: Affine2,
    stretch: Noise,
    stretch_px: f32,
    /// The middle and the half-axes of the area that touches the glass.
    pub touch_centre: Vec2,
    touch_radii: Vec2,
    outline: Noise,
    /// Whether the master's real print shows, and not a rendering of its ridges.
    shows_scan: bool,
    severity: f32,
}

impl<'a> Impression<'a> {
    pub fn new(
        master: &'a Master,
        glass_from_image: Affine2,
        severity: f32,
        dice: &mut Dice,
    ) -> Self {
        let shows_scan = master.scan.is_some() && dice.chance(0.8);
        let half_width = Shape::of(master.anatomy_seed).half_width_px * dice.between(0.62, 0.98);
        let offset = dice.normal_2d(6.0 + 14.0 * severity);
        Self {
            master,
            glass_from_image,
            stretch: Noise::new(dice, 150.0),
            stretch_px: dice.between(0.5, 1.5 + 3.5 * severity),
            touch_centre: if shows_scan { Vec2::ZERO } else { offset },
            touch_radii: Vec2::new(half_width, half_width * dice.between(1.25, 1.85)),
            outline: Noise::new(dice, 45.0),
            shows_scan,
            severity,
        }
    }

    #[inline]
    pub fn skin_at(&self, pixel: Vec2) -> Vec2 {
        let glass = self.glass_from_image.transform_point2(pixel);
        glass + self.stretch.at(glass).xy() * self.stretch_px
    }

    /// 1 where the skin touches the glass, 0 where it does not.
    #[inline]
    pub fn touch_at(&self, skin: Vec2) -> f32 {
        if let Some(scan) = self.master.scan.as_ref().filter(|_| self.shows_scan) {
            return ramp(scan.clarity_at(skin), 0.0, 0.5);
        }
        let squared = ((skin - self.touch_centre) / self.touch_radii).map(|value| value * value);
        let radius = squared.element_sum() - 0.3 * squared.element_product().min(1.0);
        ramp(radius + 0.04 * self.outline.at(skin).x, 1.15, 0.8)
    }

    /// Grey levels, with dark ridges.
    pub fn render(&self, width: usize, height: usize, dice: &mut Dice) -> Plane {
        let severity = self.severity;
        let joint = Shape::of(self.master.anatomy_seed).joint_y_px;
        let creases = Creases::new(self.master.anatomy_seed, joint, severity, dice);
        let grain_px = dice.between(1.6, 3.5);
        let (patches, grain) = (Noise::new(dice, 50.0), Noise::new(dice, grain_px));
        let pressure = 0.1 + dice.normal(0.15 + 0.4 * severity);
        let patchiness = dice.between(0.05, 0.1 + 0.45 * severity);
        let graininess = dice.between(0.08, 0.2 + 0.55 * severity);
        let hardness = dice.log_between(0.4, 1.8);
        let paper = 255.0 - dice.sometimes(0.5, 110.0 * severity);
        let darkest = paper * dice.between(0.0, 0.25 + 0.45 * severity);
        let (dirt, ghost) =
            (dice.sometimes(0.4, 7.0 * severity), dice.sometimes(0.2, 14.0 * severity));
        let ghost_offset = dice.normal_2d(60.0);
        let scan = self.master.scan.as_ref().filter(|_| self.shows_scan);
        let fading = dice.sometimes(0.5, severity);

        let print = Plane::from_fn(width, height, |pixel| {
            let skin = self.skin_at(pixel);
            let (patch, grain) = (patches.at(skin), grain.at(skin));
            if let Some(scan) = scan {
                let dry = ramp(patch.x + graininess * 2.0 * grain.x, 0.3, 2.0)
                    .max(creases.depth_at(skin));
                return mix(scan.level_at(skin), 240.0, dry * fading);
            }
            let touch = self.touch_at(skin);
            let height =
                self.master.ridge_at(skin) + pressure + patchiness * patch.x + graininess * grain.x
                    - 2.2 * creases.depth_at(skin)
                    - 1.3 * (1.0 - touch);
            let ink = (0.5 + height * hardness).clamp(0.0, 1.0) * ramp(touch, 0.0, 0.3);
            let residue = ghost * self.master.ridge_at(ghost_offset - skin) * patch.z.max(0.0);
            mix(paper + dirt * (patch.y + grain.y) + residue, darkest, ink)
        });
        let noise = dice.sometimes(0.6, 1.0 + 9.0 * severity);
        let print = print.blurred(dice.between(0.0, 0.5 + 0.6 * severity));
        print.map(|level| (level + dice.normal(noise)).clamp(0.0, 255.0))
    }
}
