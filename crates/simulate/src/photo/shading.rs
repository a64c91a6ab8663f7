//! How skin looks. Ridges show as relief lit from one side, as shade in their valleys and as
//! glints on their crests, so whether a ridge looks dark or light changes across a finger.

use glam::{Vec2, Vec3};
use hoverprint_raster::{mix, ramp};

use super::{Hit, PlacedFinger};
use crate::creases::Creases;
use crate::{Dice, Noise};

const LIGHTEST_SKIN: Vec3 = Vec3::new(238.0, 192.0, 175.0);
const DARKEST_SKIN: Vec3 = Vec3::new(150.0, 92.0, 66.0);
/// Blood colours shadows and creases.
const SHADOW_TINT: Vec3 = Vec3::new(0.8, 1.1, 1.15);

/// The state of one finger's skin in one picture.
pub(super) struct Skin {
    /// Absent when the picture is too coarse to show ridges.
    creases: Option<Creases>,
    patches: Noise,
    mottle: Noise,
    beads: Noise,
    beading: f32,
    wear: f32,
    ridge_bias: f32,
    crease_depth: f32,
    /// Fades the relief out as ridges approach the size of a pixel.
    resolved: f32,
    joint_shade: f32,
    joint_width_px: f32,
}

impl Skin {
    pub fn new(finger: &PlacedFinger, severity: f32, dice: &mut Dice) -> Self {
        let resolved = if finger.is_palm { 0.0 } else { ramp(finger.coarseness(), 2.8, 1.2) };
        let (seed, joint) = (finger.master.anatomy_seed, finger.shape.joint_y_px);
        let (bead_px, mottle_px) = (dice.between(2.6, 5.0), dice.log_between(7.0, 25.0));
        Self {
            creases: (resolved > 0.0).then(|| Creases::new(seed, joint, severity, dice)),
            patches: Noise::new(dice, 75.0),
            mottle: Noise::new(dice, mottle_px),
            beads: Noise::new(dice, bead_px),
            beading: dice.between(0.08, 0.2 + 0.55 * severity),
            wear: dice.between(0.0, 0.15 + 0.5 * severity),
            ridge_bias: dice.between(-0.1, 0.6),
            crease_depth: dice.between(0.8, 3.0),
            resolved,
            joint_shade: dice.between(0.03, 0.4),
            joint_width_px: dice.between(4.0, 14.0).max(0.7 * finger.coarseness()),
        }
    }

    #[inline]
    fn height_at(
        &self,
        finger: &PlacedFinger,
        creases: &Creases,
        skin: Vec2,
        strength: f32,
    ) -> f32 {
        let ridge = (1.3 * finger.master.ridge_at(skin) + self.ridge_bias).min(1.0) * strength;
        let beaded = ridge + self.beading * self.beads.at(skin).x * (1.0 + 0.4 * ridge);
        mix(beaded, -self.crease_depth, creases.depth_at(skin))
    }
}

/// Light and exposure, the same for every finger in a picture.
pub(super) struct Lighting {
    colour: Vec3,
    /// Towards the lamp, in the image's axes with z towards the camera.
    lamp: Vec3,
    ambient: f32,
    /// Contrast from valleys being shaded, or lighter when they hold dry skin.
    valley_shade: f32,
    relief: f32,
    gloss: f32,
    gloss_width: f32,
    mottling: f32,
    blotching: f32,
    /// The shade where a finger curves out of sight.
    rim: f32,
}

impl Lighting {
    pub fn random(skin_tone: f32, severity: f32, dice: &mut Dice) -> Self {
        let cast = Vec3::ONE
            + Vec3::new(dice.normal(0.06), dice.normal(0.03), dice.normal(0.09)) * (0.4 + severity);
        let flush = dice.sometimes(0.6, 0.3);
        let exposure = dice.log_between(1.0 - 0.6 * severity, 1.0 + 0.15 * severity);
        let tone = LIGHTEST_SKIN.lerp(DARKEST_SKIN, skin_tone)
            * Vec3::new(1.0, 1.0 - flush, 1.0 - 0.8 * flush);
        let is_flash = dice.chance(0.45);
        let slant = if is_flash { dice.between(0.0, 0.3) } else { dice.between(0.3, 1.1) };
        let contrast = dice.log_between(0.05 - 0.036 * severity, 0.08);
        let valleys =
            if dice.chance(0.2) { dice.between(-0.6, 0.1) } else { dice.between(0.05, 0.9) };
        Self {
            colour: tone * cast * exposure,
            lamp: (Vec2::from_angle(dice.angle()) * slant).extend(1.0).normalize(),
            ambient: dice.between(0.25, 0.85),
            valley_shade: contrast * mix(0.8, valleys, ramp(severity, 0.0, 0.4)),
            relief: contrast * dice.between(0.3, 2.2),
            gloss: dice.sometimes(0.7, 20.0 + 70.0 * severity),
            gloss_width: dice.log_between(0.01, 0.15),
            mottling: contrast * dice.between(0.05, 0.2 + 0.4 * severity),
            blotching: dice.between(0.005, 0.045),
            rim: dice.between(0.03, 0.45),
        }
    }

    #[inline]
    pub fn shade(&self, finger: &PlacedFinger, skin: &Skin, hit: &Hit) -> Vec3 {
        let lamp_across =
            finger.finger_from_image.transform_vector2(self.lamp.truncate()) / finger.coarseness();
        let lamp = lamp_across.extend(self.lamp.z);
        let (patch, mottle) = (skin.patches.at(hit.skin), skin.mottle.at(hit.skin));
        let past_joint = finger
            .shape
            .past_joint_px(hit.point.y + 3.0 * patch.w + 0.06 * hit.point.x * hit.outward.x);
        let pad_slope = -0.3 * past_joint * 50.0 / (past_joint * past_joint + 2500.0);
        let slope = hit.outward * (0.55 + 0.4 * hit.radius)
            + Vec2::new(0.05 * patch.y, 0.05 * patch.z + pad_slope);
        let normal = slope.extend((1.0 - slope.length_squared()).max(0.02).sqrt());
        let lit = normal.dot(lamp);

        let mut texture = self.mottling * mottle.x + self.blotching * patch.y;
        let mut glint = 0.4 + 0.1 * mottle.y;
        if let Some(creases) = &skin.creases {
            let strength = (1.0 - skin.wear * (0.8 + patch.x)).clamp(0.05, 1.2);
            let grazing = (lamp - normal * lit).truncate();
            let step = grazing.normalize_or_zero() * 0.7;
            let near = skin.height_at(finger, creases, hit.skin + step, strength);
            let far = skin.height_at(finger, creases, hit.skin - step, strength);
            let (height, facing) = ((near + far) / 2.0, (far - near) * 0.7 * grazing.length());
            let visible = skin.resolved * ramp(hit.radius, 1.02, 0.85);
            texture += visible * (self.valley_shade * height + self.relief * facing);
            let crest = (0.35 + 0.4 * height + 0.9 * facing + 0.15 * mottle.y).max(0.0);
            glint = mix(glint, crest * crest, visible);
        }
        let joint = skin.joint_shade * (1.0 + 0.3 * mottle.z)
            / (1.0 + (past_joint / skin.joint_width_px).powi(2));
        let rim = self.rim * hit.radius.powi(12);
        let darkening = (1.0 - self.ambient) * (1.0 - lit.max(0.0)) + joint + rim - texture;
        let off_mirror = 1.0 - normal.dot((lamp + Vec3::Z).normalize());
        let highlight = self.gloss * glint / (1.0 + off_mirror.max(0.0) / self.gloss_width).powi(2);
        let blush = Vec3::new(0.0, 1.0, 0.7) * (self.blotching * patch.z);
        self.colour * (Vec3::ONE + blush - SHADOW_TINT * darkening).max(Vec3::splat(0.04))
            + highlight
    }
}
