//! Which way ridges run and how far apart they lie.

use glam::Vec2;
use hoverprint_raster::{Plane, ramp};
use hoverprint_template::RIDGE_PERIOD_PX;
use serde::{Deserialize, Serialize};

use super::{HEIGHT_PX, ORIGIN, WIDTH_PX};
use crate::{Dice, Noise};

const STEP_PX: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Arch,
    TentedArch,
    LeftLoop,
    RightLoop,
    Whorl,
    DoubleLoop,
}

impl Pattern {
    /// Roughly in the proportions of real fingers.
    pub fn random(dice: &mut Dice) -> Self {
        match dice.below(100) {
            0..5 => Self::Arch,
            5..9 => Self::TentedArch,
            9..38 => Self::LeftLoop,
            38..67 => Self::RightLoop,
            67..90 => Self::Whorl,
            _ => Self::DoubleLoop,
        }
    }

    /// Pairs of a core and a delta, for Sherlock and Monro's zero-pole model.
    fn singularities(self, dice: &mut Dice) -> Vec<[Vec2; 2]> {
        let core = Vec2::new(dice.normal(12.0), dice.between(-70.0, 15.0));
        let delta = |side: f32, dice: &mut Dice| {
            let reach = dice.between(0.35, 1.0);
            core + Vec2::new(side * dice.between(60.0, 120.0), dice.between(85.0, 135.0)) * reach
        };
        match self {
            Self::Arch => vec![],
            Self::TentedArch => vec![[core, core + Vec2::new(0.0, dice.between(20.0, 70.0))]],
            Self::LeftLoop => vec![[core, delta(1.0, dice)]],
            Self::RightLoop => vec![[core, delta(-1.0, dice)]],
            Self::Whorl | Self::DoubleLoop => {
                let spread = if self == Self::Whorl { 5.0 } else { 24.0 };
                let second = core + Vec2::new(dice.normal(spread), dice.between(3.0, 42.0));
                let wider = Vec2::new(30.0, 20.0);
                let left = delta(-1.0, dice) + wider * Vec2::new(-1.0, 1.0);
                vec![[core, left], [second, delta(1.0, dice) + wider]]
            }
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Flow {
    /// Cosine and sine of twice the ridges' angle, which is the same along either direction.
    doubled: [Plane; 2],
    period_px: Plane,
}

impl Flow {
    pub fn of_pattern(pattern: Pattern, dice: &mut Dice) -> Self {
        let singularities = pattern.singularities(dice);
        let arching = match singularities.len() {
            0 => dice.between(1.0, 2.0),
            1 => dice.between(0.4, 0.9),
            _ => dice.between(0.0, 0.3),
        };
        let (bend, wander) = (Noise::new(dice, 150.0), Noise::new(dice, 55.0));
        let (widening, tilt) = (dice.between(0.05, 0.35), dice.normal(0.08));
        let widens_from_px = dice.between(-10.0, 70.0);
        let flow = Self::from_fn(|skin| {
            let bent = skin + Vec2::new(bend.at(skin).x, bend.at(skin).y) * 7.0;
            let turn = |[core, delta]: &[Vec2; 2]| (bent - *delta).angle_to(bent - *core);
            let arch = arch_angle(bent, arching) + tilt + 0.035 * wander.at(skin).x;
            let doubled =
                Vec2::from_angle(singularities.iter().map(turn).sum::<f32>() + 2.0 * arch);
            // Ridges run level next to the joint's crease.
            let doubled = doubled.lerp(Vec2::X, ramp(skin.y, 110.0, 210.0));
            let spacing = widening * ramp(skin.y - widens_from_px, 0.0, 110.0)
                + 0.05 * bend.at(skin).z
                + 0.04 * wander.at(skin).y;
            (doubled, spacing.exp())
        });
        let on_pad = |point: Vec2| (skin_of(point) / Vec2::new(85.0, 125.0)).length() < 1.0;
        let pad = flow.period_px.pixels().filter(|(point, _)| on_pad(*point));
        let logs: Vec<f32> = pad.map(|(_, period)| period.ln()).collect();
        let mean = (logs.iter().sum::<f32>() / logs.len() as f32).exp();
        Self { period_px: flow.period_px.map(|period| period * RIDGE_PERIOD_PX / mean), ..flow }
    }

    /// From the doubled angle's vector and the period at each point of the skin.
    pub(super) fn from_fn(at: impl Fn(Vec2) -> (Vec2, f32)) -> Self {
        let (columns, rows) = (WIDTH_PX / STEP_PX + 1, HEIGHT_PX / STEP_PX + 1);
        let samples = Plane::from_fn(columns, rows, |point| at(skin_of(point)));
        let doubled =
            [0, 1].map(|axis| samples.map(|(doubled, _)| doubled.normalize_or(Vec2::X)[axis]));
        Self { doubled, period_px: samples.map(|(_, period)| period) }
    }

    /// Cosine and sine of twice the ridges' angle.
    pub fn doubled_at(&self, skin: Vec2) -> Vec2 {
        let point = (skin + ORIGIN) / STEP_PX as f32;
        Vec2::new(self.doubled[0].sample(point), self.doubled[1].sample(point))
    }

    pub fn period_at(&self, skin: Vec2) -> f32 {
        self.period_px.sample((skin + ORIGIN) / STEP_PX as f32)
    }
}

fn skin_of(grid_point: Vec2) -> Vec2 {
    grid_point * STEP_PX as f32 - ORIGIN
}

/// Ridges that are level at the joint and follow the fingertip's outline further up.
pub(super) fn arch_angle(skin: Vec2, arching: f32) -> f32 {
    let peak_px = 45.0 + 0.4 * (skin.y - 20.0).abs();
    let flank = skin.x / (skin.x * skin.x + peak_px * peak_px).sqrt();
    (arching * flank * ramp(skin.y, 150.0, -60.0)).atan()
}
