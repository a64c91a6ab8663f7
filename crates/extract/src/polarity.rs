//! Tells a scanner print that was saved as a negative: its bare ground is darker than its ridges.

use glam::{UVec2, Vec2};

use crate::Picture;

/// Blocks along the longer side, so that each spans a few ridges.
const BLOCKS: u32 = 32;
/// A block is read at about this many pixels a side.
const BLOCK_SAMPLES: u32 = 12;
/// Spreads and levels are measured in the spread of a well-ridged block.
const BARE_SPREAD: f32 = 0.3;
const RIDGED_SPREAD: f32 = 0.6;
const DISTINCT_LEVEL: f32 = 0.3;
/// Less dark ground than this share of the picture may be a smudge.
const MIN_DARK_GROUND: f32 = 0.07;
/// A print on light ground may have a black frame, so light ground outweighs dark.
const LIGHT_GROUND_WEIGHT: f32 = 6.0;

pub(crate) fn is_negative(picture: &Picture) -> bool {
    let blocks = blocks(picture);
    let spreads = blocks.iter().map(|block| block.y);
    let Some(unit) = quantile(spreads, 0.9) else { return false };
    let ridged = blocks.iter().filter(|block| block.y > RIDGED_SPREAD * unit);
    let Some(ridge_level) = quantile(ridged.map(|block| block.x), 0.5) else { return false };
    let vote = |block: &Vec2| match (block.x - ridge_level) / unit {
        level if level < -DISTINCT_LEVEL => 1.0,
        level if level > DISTINCT_LEVEL => -LIGHT_GROUND_WEIGHT,
        _ => 0.0,
    };
    let votes: f32 = blocks.iter().filter(|block| block.y < BARE_SPREAD * unit).map(vote).sum();
    votes > MIN_DARK_GROUND * blocks.len() as f32
}

/// Each block's mean grey level and spread.
fn blocks(picture: &Picture) -> Vec<Vec2> {
    let size = picture.size().as_uvec2();
    let step_px = (size.max_element() / (BLOCKS * BLOCK_SAMPLES)).clamp(1, size.min_element() / 2);
    let levels = picture.luma_blocks(UVec2::ZERO, size / step_px, step_px as usize);
    let side = BLOCK_SAMPLES as usize;
    let mut blocks = Vec::new();
    for band in levels.values.chunks_exact(side * levels.width) {
        let mut columns = vec![Vec2::ZERO; levels.width];
        for row in band.chunks_exact(levels.width) {
            for (sums, level) in columns.iter_mut().zip(row) {
                *sums += Vec2::new(*level, level * level);
            }
        }
        blocks.extend(columns.chunks_exact(side).map(|columns| {
            let means = columns.iter().sum::<Vec2>() / side.pow(2) as f32;
            means.with_y((means.y - means.x * means.x).max(0.0).sqrt())
        }));
    }
    blocks
}

fn quantile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let index = (values.len() as f32 * share) as usize;
    (index < values.len()).then(|| *values.select_nth_unstable_by(index, f32::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, Luma};

    use super::*;

    /// Ridges in the middle, then a ring of `ground`, then `frame`.
    fn print(ground: u8, frame: u8) -> Picture {
        let level = |x: u32, y: u32| match x.abs_diff(200).max(y.abs_diff(200)) {
            ..100 => (128.0 + 90.0 * (x as f32 * 0.7).sin()) as u8,
            100..140 => ground,
            _ => frame,
        };
        Picture::new(GrayImage::from_fn(400, 400, |x, y| Luma([level(x, y)])).into()).unwrap()
    }

    #[test]
    fn dark_ground_makes_a_negative_and_a_dark_frame_does_not() {
        assert!(is_negative(&print(10, 10)));
        assert!(!is_negative(&print(245, 245)));
        assert!(!is_negative(&print(245, 0)));
    }
}
