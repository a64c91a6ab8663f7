//! Runs the extractor's describer over an image of any size, in tiles.

use glam::{IVec2, Vec2};
use hoverprint_extract::describe::{CHANNELS, DESCRIPTOR_BITS, describe};
use hoverprint_extract::parameters::CANVAS_PX;
use hoverprint_extract::{CpuInference, ExtractError};
use hoverprint_raster::Plane;
use hoverprint_template::CELL_PX;

use crate::grid::Grid;
use crate::parameters::{MIN_RELIABILITY, TILE_MARGIN_CELLS};

pub(crate) const TILE_CELLS: [usize; 2] = [CANVAS_PX[0] / CELL_PX, CANVAS_PX[1] / CELL_PX];
const FLOW: usize = CHANNELS - 2;

/// The descriptors of enhanced `ridges`, and the ridges' doubled angle. `mask` has a value for
/// each cell.
pub fn describe_tiles(
    inference: &CpuInference,
    ridges: &Plane,
    mask: &Plane,
) -> Result<(Grid, Plane<Vec2>), ExtractError> {
    let mut grid = Grid::empty(mask.width, mask.height);
    let mut flow = mask.map(|_| Vec2::ZERO);
    let lefts = tile_starts(mask.width, TILE_CELLS[0]);
    for top in tile_starts(mask.height, TILE_CELLS[1]) {
        for &left in &lefts {
            let tile_mask = window(mask, [left, top], TILE_CELLS);
            if tile_mask.values.iter().all(|&share| share == 0.0) {
                continue;
            }
            let tile = window(ridges, [left * CELL_PX, top * CELL_PX], CANVAS_PX);
            let found = pollster::block_on(describe(inference, &tile, &tile_mask))?;
            let (maps, descriptors) = (&found.maps.0, sign_bits(&found.maps.0[..DESCRIPTOR_BITS]));
            // Each tile overwrites the far margin of those before it.
            let span = |start: usize, tile: usize, all: usize| {
                (if start == 0 { 0 } else { TILE_MARGIN_CELLS })..tile.min(all - start)
            };
            for y in span(top, TILE_CELLS[1], mask.height) {
                for x in span(left, TILE_CELLS[0], mask.width) {
                    let reliability = found.reliability[(x, y)];
                    let weight =
                        if reliability < MIN_RELIABILITY { 0.0 } else { reliability.sqrt() };
                    let (column, row) = (left + x, top + y);
                    grid.set(IVec2::new(column as i32, row as i32), descriptors[(x, y)], weight);
                    flow[(column, row)] = Vec2::new(maps[FLOW][(x, y)], maps[FLOW + 1][(x, y)]);
                }
            }
        }
    }
    Ok((grid, flow))
}

fn tile_starts(cells: usize, tile: usize) -> Vec<usize> {
    let spare = cells.saturating_sub(tile);
    let steps = spare.div_ceil(tile - 2 * TILE_MARGIN_CELLS);
    (0..=steps).map(|step| step * spare / steps.max(1)).collect()
}

/// Zero beyond the plane.
fn window(plane: &Plane, [left, top]: [usize; 2], [width, height]: [usize; 2]) -> Plane {
    let mut window = Plane::filled(width, height, 0.0);
    let (rows, count) = (plane.values.chunks_exact(plane.width), width.min(plane.width - left));
    for (target, source) in window.values.chunks_exact_mut(width).zip(rows.skip(top)) {
        target[..count].copy_from_slice(&source[left..][..count]);
    }
    window
}

/// As in a template, the first channel's sign is the lowest bit.
fn sign_bits(channels: &[Plane]) -> Plane<u64> {
    let mut descriptors = channels[0].map(|_| 0);
    for (bit, channel) in channels.iter().enumerate() {
        for (descriptor, value) in descriptors.values.iter_mut().zip(&channel.values) {
            *descriptor |= u64::from(*value > 0.0) << bit;
        }
    }
    descriptors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_reach_the_end_and_overlap_by_both_margins() {
        for cells in 2..250 {
            let starts = tile_starts(cells, 28);
            assert_eq!((starts[0], starts[starts.len() - 1] + 28), (0, cells.max(28)));
            assert!(starts.windows(2).all(|pair| pair[1] + 2 * TILE_MARGIN_CELLS <= pair[0] + 28));
        }
    }
}
