//! A latent as the describer saw it, turned or warped.

use glam::{Affine2, IVec2, Vec2};
use hoverprint_extract::{CpuInference, ExtractError};
use hoverprint_raster::Plane;

use crate::grid::{Grid, middle_of};
use crate::parameters::SAMPLING_CELLS;
use crate::sheet::Sheet;
use crate::trunk::{TILE_CELLS, describe_tiles};

#[derive(Clone)]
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

    /// The places of one tile with `focus` in its middle.
    pub fn turned_places(focus: Vec2, turn: Vec2) -> Plane<Vec2> {
        let [columns, rows] = TILE_CELLS;
        let latent_from_view = Affine2::from_cols(turn, turn.perp(), Vec2::ZERO).inverse();
        let middle = middle_of(IVec2::new(columns as i32, rows as i32) / 2);
        Plane::from_fn(columns, rows, |cell| {
            focus + latent_from_view.transform_point2(middle_of(cell.as_ivec2()) - middle)
        })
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
