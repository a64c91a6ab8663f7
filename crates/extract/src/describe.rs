//! DeepPrint's trunk, with its heads for dense descriptors and minutiae.

use std::f32::consts::TAU;

use glam::Vec2;
use hoverprint_raster::{Plane, ramp};
use hoverprint_template::{CELL_PX, Cell, FULL_WEIGHT, Minutia};

use crate::parameters::*;
use crate::{ExtractError, Inference, Maps, Network, cell_centre};

/// The descriptor takes the first channels.
pub const DESCRIPTOR_BITS: usize = 64;
/// The logit of the descriptor finding its mate in another capture.
const RELIABILITY: usize = 64;
const MINUTIA: usize = 65;
/// From the cell's middle to its minutia, in cells.
const MINUTIA_OFFSET: usize = 66;
const MINUTIA_DIRECTION: usize = 68;
/// The last two hold the ridges' doubled angle, which only the embedder reads.
pub const CHANNELS: usize = 72;

pub struct Description {
    pub maps: Maps,
    /// From 0 to 1 for each cell, and 0 off the finger.
    pub reliability: Plane,
}

/// `print` is the enhanced, masked canvas, and `mask` has a value for each of its cells.
pub async fn describe(
    inference: &impl Inference,
    print: &Plane,
    mask: &Plane,
) -> Result<Description, ExtractError> {
    let maps = Maps::infer(inference, Network::Describer, print.values.clone()).await?;
    let reliability = maps
        .probabilities(RELIABILITY)
        .zip(mask, |reliability, mask| reliability * ramp(mask, 0.2, 0.6));
    Ok(Description { maps, reliability })
}

impl Description {
    /// The most reliable cells, in row-major order.
    pub fn cells(&self) -> Vec<Cell> {
        let usable = self
            .reliability
            .pixels()
            .enumerate()
            .filter(|(_, (_, trust))| *trust >= MIN_CELL_RELIABILITY);
        let mut usable: Vec<_> = usable.collect();
        usable.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
        usable.truncate(MAX_CELLS);
        usable.sort_by_key(|(index, _)| *index);
        let cell = |(index, (place, trust)): (usize, (Vec2, f32))| Cell {
            column: place.x as u8,
            row: place.y as u8,
            weight: weight_of(trust),
            descriptor: sign_bits((0..DESCRIPTOR_BITS).map(|bit| self.maps.value(bit, index))),
        };
        usable.into_iter().map(cell).collect()
    }

    /// The most probable first.
    pub fn minutiae(&self) -> Vec<Minutia> {
        let probabilities = self
            .maps
            .probabilities(MINUTIA)
            .zip(&self.reliability, |probability, trust| probability * ramp(trust, 0.0, 0.2));
        let likely = probabilities
            .pixels()
            .enumerate()
            .filter(|(_, (_, probability))| *probability >= MIN_MINUTIA_PROBABILITY);
        let mut likely: Vec<_> = likely.collect();
        likely.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));

        let mut minutiae: Vec<Minutia> = Vec::new();
        for (index, (cell, probability)) in likely {
            let offset = self.maps.vector(MINUTIA_OFFSET, index).clamp(Vec2::NEG_ONE, Vec2::ONE);
            let point = cell_centre(cell + offset, CELL_PX).round();
            let place = |minutia: &Minutia| Vec2::new(minutia.x_px.into(), minutia.y_px.into());
            if minutiae.iter().all(|other| place(other).distance(point) >= MINUTIA_SPACING_PX) {
                let turns = self.maps.vector(MINUTIA_DIRECTION, index).to_angle() / TAU;
                let direction = (turns * 256.0).round() as i32 as u8;
                minutiae.push(Minutia {
                    x_px: point.x as u16,
                    y_px: point.y as u16,
                    direction,
                    confidence: weight_of(probability),
                });
            }
        }
        minutiae.truncate(MAX_MINUTIAE);
        minutiae
    }
}

fn weight_of(probability: f32) -> u8 {
    ((probability * f32::from(FULL_WEIGHT)).round() as u8).clamp(1, FULL_WEIGHT)
}

/// The first value's sign is the lowest bit.
pub(crate) fn sign_bits(values: impl Iterator<Item = f32>) -> u64 {
    values.enumerate().map(|(bit, value)| u64::from(value > 0.0) << bit).sum()
}
