//! The part of a print that a warp lays the latent on.

use glam::{IVec2, Vec2};
use hoverprint_extract::{CpuInference, ExtractError};
use hoverprint_raster::Plane;

use crate::grid::{cell_under, middle_of};
use crate::pairs::Pair;
use crate::parameters::{MIN_PAIRS, OVERLAP_WEIGHT, SNAPPING_WEIGHT, TILE_MARGIN_CELLS};
use crate::ridges::Phases;
use crate::view::View;
use crate::warp::Warp;
use crate::{Latent, Print};

pub(crate) struct Overlap<'a> {
    latent: &'a Latent,
    print: &'a Print,
    /// The print's cell that is the first of these.
    corner: IVec2,
    /// The latent's point on each cell.
    places: Plane<Vec2>,
    turn: Vec2,
}

impl<'a> Overlap<'a> {
    pub fn new(latent: &'a Latent, print: &'a Print, warp: &Warp) -> Option<Self> {
        let grid = &print.reference.grid;
        let covered = latent.survey.cells().filter_map(|cell| {
            let under = cell_under(warp.rigid.transform_point2(middle_of(cell)));
            (latent.survey.weight(cell) * grid.weight(under) >= OVERLAP_WEIGHT).then_some(under)
        });
        let (low, high) =
            covered.map(|cell| (cell, cell + 1)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let corner = (low - TILE_MARGIN_CELLS as i32).max(IVec2::ZERO);
        let size = (high + TILE_MARGIN_CELLS as i32).min(grid.size()) - corner;
        let places = Plane::from_fn(size.x as usize, size.y as usize, |cell| {
            warp.spline.undo(middle_of(corner + cell.as_ivec2()))
        });
        Some(Self { latent, print, corner, places, turn: warp.turn() })
    }

    /// The latent, described as it lies on the print.
    pub fn view(self, inference: &CpuInference) -> Result<View, ExtractError> {
        View::describe(inference, &self.latent.sheet, self.places, self.turn)
    }

    pub fn weights(&self) -> Plane {
        let on_print = Plane::from_fn(self.places.width, self.places.height, |cell| {
            self.print.reference.grid.weight(self.corner + cell.as_ivec2())
        });
        self.places
            .zip(&on_print, |place, weight| weight * self.latent.survey.weight(cell_under(place)))
    }

    pub fn phases(&self) -> Phases {
        let ridges = self.latent.sheet.resampled(&self.places);
        Phases::new(&ridges, &self.print.sheet.ridges, self.corner, &self.weights())
    }

    /// The warp that puts the latent's ridges on the print's nearest.
    pub fn snapped(&self, sigma_cells: f32) -> Option<Warp> {
        let (pulls, weights) = (self.phases().pulls(sigma_cells), self.weights());
        let cells = pulls.pixels().zip(&self.places.values).zip(weights.values);
        let pairs = cells.filter_map(|(((cell, (pull, sureness)), &latent), weight)| {
            let (cell, turn) = (cell.as_ivec2(), self.turn);
            let print = middle_of(self.corner + cell) + pull;
            (weight * sureness > 0.0 && cell.element_sum() % 2 == 0).then_some(Pair {
                latent,
                print,
                turn,
                weight: sureness * SNAPPING_WEIGHT,
            })
        });
        let pairs: Vec<Pair> = pairs.collect();
        (pairs.len() >= MIN_PAIRS).then(|| Warp::elastic(&pairs))
    }
}
