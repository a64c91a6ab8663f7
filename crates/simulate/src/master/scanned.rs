//! Traces a real scanner print into a master, so that real ridges can be photographed too.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use hoverprint_raster::{Plane, mix, ramp};
use hoverprint_template::RIDGE_PERIOD_PX;
use serde::{Deserialize, Serialize};

use super::flow::arch_angle;
use super::{Flow, HEIGHT_PX, Master, ORIGIN, WIDTH_PX, gabor};
use crate::Dice;

/// Spacing of the points at which ridges are measured, in the source's pixels.
const PROBE_STEP_PX: f32 = 6.0;
/// The periods that fingers show at 500 ppi.
const PERIOD_RANGE_PX: [f32; 2] = [5.5, 15.0];

/// A real print, in skin coordinates.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    levels: Plane<u8>,
    clarity: Plane<u8>,
}

impl Scan {
    #[inline]
    pub fn level_at(&self, skin: Vec2) -> f32 {
        self.levels.sample(skin + ORIGIN)
    }

    /// 1 where clear ridges were found, 0 in the background.
    pub fn clarity_at(&self, skin: Vec2) -> f32 {
        self.clarity.sample(skin + ORIGIN) / 255.0
    }
}

impl Master {
    /// Keeps the ridges of a print of about 500 ppi, and grows new ones around and between them.
    pub fn trace(levels: &Plane, dice: &mut Dice) -> Self {
        let ink = levels.standardised(4.0, 7.0, 3.0).map(|value| -value).blurred(0.7);
        let survey = Survey::of(&ink);
        let scale = survey.mean_period_px / RIDGE_PERIOD_PX;
        let centre = survey.clarity.centroid() * PROBE_STEP_PX;
        let source_of = |skin: Vec2| centre + skin * scale;
        let in_skin = |outside: f32, value: &dyn Fn(Vec2) -> f32| {
            Plane::from_fn(WIDTH_PX, HEIGHT_PX, |point| {
                let source = source_of(point - ORIGIN);
                if levels.contains(source) { value(source) } else { outside }
            })
        };
        let clarity = in_skin(0.0, &|source| survey.clarity.sample(source / PROBE_STEP_PX));
        let ink = in_skin(0.0, &|source| ink.sample(source));

        let flow = Flow::from_fn(|skin| {
            let source = source_of(skin);
            let nearest = source.clamp(Vec2::ZERO, levels.size());
            let near = ramp(source.distance(nearest), 60.0, 0.0).powi(3);
            let probe = source / PROBE_STEP_PX;
            let measured = Vec2::from(survey.doubled.each_ref().map(|plane| plane.sample(probe)));
            let assumed = Vec2::from_angle(2.0 * arch_angle(skin, 1.8));
            (measured * near + assumed * 2e-4, survey.log_period.sample(probe).exp() / scale)
        });
        let filters = gabor::Filters::following(&flow, 0.0, dice);
        let field = filters.grow(gabor::scatter_seeds(dice), |field| {
            for ((height, ink), clarity) in
                field.values.iter_mut().zip(&ink.values).zip(&clarity.values)
            {
                *height = mix(*height, *ink, ramp(*clarity, 0.0, 0.5) * 0.93);
            }
        });

        let paper = levels.values.iter().copied().fold(0.0, f32::max);
        let smooth = levels.blurred(0.5);
        let levels = in_skin(paper, &|source| smooth.sample(source)).map(|level| level as u8);
        let scan = Scan { levels, clarity: clarity.map(|clarity| (clarity * 255.0) as u8) };
        Self { scan: Some(scan), ..Self::from_field(&filters, field, flow, dice.seed()) }
    }
}

/// What the ridges do at each probe point, filled in smoothly where they are unclear.
struct Survey {
    doubled: [Plane; 2],
    log_period: Plane,
    clarity: Plane,
    mean_period_px: f32,
}

impl Survey {
    fn of(ink: &Plane) -> Self {
        let squared_gradient = Plane::from_fn(ink.width, ink.height, |point| {
            let slope = |axis: Vec2| ink.sample(point + axis) - ink.sample(point - axis);
            let along_ridge = Vec2::new(slope(Vec2::X), slope(Vec2::Y)).perp();
            along_ridge.rotate(along_ridge)
        });
        let tensor = [0, 1].map(|axis| squared_gradient.map(|vector| vector[axis]).blurred(6.5));
        let grid = (ink.size() / PROBE_STEP_PX).as_uvec2() + 1;
        let probes = Plane::from_fn(grid.x as usize, grid.y as usize, |probe| {
            let point = probe * PROBE_STEP_PX;
            let doubled = Vec2::from(tensor.each_ref().map(|plane| plane.sample(point)));
            let (period, amplitude) = strongest_wave(ink, point, doubled.to_angle() / 2.0);
            // A picture's edge looks like a ridge.
            let inside = ramp(point.min(ink.size() - point).min_element(), 0.0, 14.0);
            (doubled * inside, period.ln(), amplitude * inside)
        });
        let amplitude = probes.map(|(.., amplitude)| amplitude).blurred(1.3);
        let clarity = amplitude.map(|amplitude| ramp(amplitude, 0.36, 0.62));

        let weighted = probes.zip(&clarity, |(_, log_period, _), clarity| log_period * clarity);
        let mean_log = (weighted.mean() + 1e-6 * 9f32.ln()) / (clarity.mean() + 1e-6);
        let log_period = weighted
            .blurred(2.0)
            .zip(&clarity.blurred(2.0), |sum, weight| (sum + 0.03 * mean_log) / (weight + 0.03));
        let doubled = [0, 1].map(|axis| {
            let measured = probes.zip(&clarity, |(doubled, ..), clarity| doubled[axis] * clarity);
            let near = measured.zip(&measured.blurred(2.0), |own, near| own + 0.2 * near);
            near.zip(&measured.blurred(6.0), |near, far| near + 0.01 * far)
        });
        Self { doubled, log_period, clarity, mean_period_px: mean_log.exp() }
    }
}

/// The period and amplitude that best explain a cut across the ridges.
fn strongest_wave(ink: &Plane, point: Vec2, ridge_angle: f32) -> (f32, f32) {
    const REACH: i32 = 17;
    const STEPS: usize = 28;
    let along = Vec2::from_angle(ridge_angle);
    let cut = (-REACH..=REACH).map(|across| {
        let centre = point + along.perp() * across as f32;
        let sum: f32 =
            [-6.0, -3.0, 0.0, 3.0, 6.0].map(|step| ink.sample(centre + along * step)).iter().sum();
        sum / 5.0 * (PI / 2.0 * across as f32 / (REACH + 1) as f32).cos().powi(2)
    });
    let cut: Vec<f32> = cut.collect();
    let waves = (0..STEPS).map(|step| {
        let [shortest, longest] = PERIOD_RANGE_PX;
        let period = shortest * (longest / shortest).powf(step as f32 / (STEPS - 1) as f32);
        let turn = Vec2::from_angle(TAU / period);
        let sum = cut.iter().fold(Vec2::ZERO, |sum, value| turn.rotate(sum) + Vec2::X * *value);
        (period, 2.0 * sum.length() / (REACH + 1) as f32)
    });
    waves.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there is more than one step")
}
