//! A latent as the describer saw it, turned or warped.

use glam::{Affine2, IVec2, Vec2};
use hoverprint_extract::{CpuInference, ExtractError};
use hoverprint_raster::Plane;

use crate::grid::{Grid, middle_of};
use crate::parameters::SAMPLING_CELLS;
use crate::sheet::Sheet;
use crate::trunk::{TILE_CELLS, describe_tiles};

/// Half a tile: 17 by 12 mm of the latent.
const TURNED_CELLS: [usize; 2] = [TILE_CELLS[0], TILE_CELLS[1] / 2];

pub(crate) struct View {
    pub grid: Grid,
    /// The point of the latent's sheet at the middle of each cell.
    pub places: Plane<Vec2>,
    /// The rotation and scale from the latent to the view, as a complex number.
    pub turn: Vec2,
}

impl View {
    pub fn describe(
        inference: &CpuInference,
        latent: &Sheet,
        places: Plane<Vec2>,
        turn: Vec2,
    ) -> Result<Self, ExtractError> {
        let mask = places.map(|place| latent.mask_at(place));
        let (grid, _) = describe_tiles(inference, &latent.resampled(&places), &mask)?;
        Ok(Self { grid, places, turn })
    }

    /// Two views with `focus` in their middles, described one above the other in one run.
    pub fn describe_two(
        inference: &CpuInference,
        latent: &Sheet,
        focus: Vec2,
        turns: [Vec2; 2],
    ) -> Result<[Self; 2], ExtractError> {
        let mut views = turns.map(|turn| Self::empty(focus, turn));
        let ridges = stacked(views.each_ref().map(|view| latent.resampled(&view.places)));
        let mask = stacked(views.each_ref().map(|view| view.places.map(|at| latent.mask_at(at))));
        let (both, _) = describe_tiles(inference, &ridges, &mask)?;
        let rows = TURNED_CELLS[1] as i32;
        for cell in both.cells() {
            let (descriptor, weight) = both.get(cell);
            views[(cell.y / rows) as usize].grid.set(
                cell.with_y(cell.y % rows),
                descriptor,
                weight,
            );
        }
        Ok(views)
    }

    /// A turned view with `focus` in its middle, and no descriptors yet.
    pub fn empty(focus: Vec2, turn: Vec2) -> Self {
        let [columns, rows] = TURNED_CELLS;
        let latent_from_view = Affine2::from_cols(turn, turn.perp(), Vec2::ZERO).inverse();
        let middle = middle_of(IVec2::new(columns as i32, rows as i32) / 2);
        let places = Plane::from_fn(columns, rows, |cell| {
            focus + latent_from_view.transform_point2(middle_of(cell.as_ivec2()) - middle)
        });
        Self { grid: Grid::empty(columns, rows), places, turn }
    }

    #[inline]
    pub fn place(&self, cell: IVec2) -> Vec2 {
        self.places[(cell.x as usize, cell.y as usize)]
    }

    /// The sampled points. They have no direction: each takes one from its mate on the print.
    pub fn points(&self) -> impl Iterator<Item = IVec2> {
        self.grid.cells().filter(|cell| *cell % SAMPLING_CELLS as i32 == IVec2::ZERO)
    }
}

fn stacked([upper, lower]: [Plane; 2]) -> Plane {
    Plane { height: 2 * upper.height, values: [upper.values, lower.values].concat(), ..upper }
}
