//! A picture at the describer's resolution, enhanced once.

use glam::{Affine2, Vec2};
use hoverprint_extract::enhance::enhance;
use hoverprint_extract::parameters::PPI_RANGE;
use hoverprint_extract::{CpuInference, ExtractError, Picture, cell_at, cell_centre, unwarp};
use hoverprint_raster::{Plane, ramp};
use hoverprint_template::{CELL_PX, Kind, NOMINAL_CANVAS_PPI};

use crate::grid::Grid;
use crate::parameters::{MAX_SHEET_PX, MIN_WEIGHT};
use crate::trunk::describe_tiles;
use crate::{RegisterError, mesh};

pub(crate) struct Sheet {
    /// With about unit spread. The sides are whole cells.
    pub ridges: Plane,
    /// For each cell, from 0 where it is masked to 1.
    mask: Plane,
    pub picture_from_sheet: Affine2,
}

impl Sheet {
    pub fn new(picture: &Picture, ppi: f32, mask: Option<&Picture>) -> Result<Self, RegisterError> {
        if !PPI_RANGE.contains(&ppi) {
            return Err(ExtractError::Resolution(ppi).into());
        }
        let step = ppi / NOMINAL_CANVAS_PPI;
        if picture.size().max_element() > step * MAX_SHEET_PX {
            return Err(RegisterError::TooLong(picture.size().max_element() / ppi));
        }
        let picture_from_sheet = Affine2::from_scale_angle_translation(
            Vec2::splat(step),
            0.0,
            Vec2::splat((step - 1.0) / 2.0),
        );
        let cells = (picture.size() / (step * CELL_PX as f32)).as_uvec2().max([2, 2].into());
        let [columns, rows] = cells.to_array().map(|count| count as usize);
        let levels = unwarp::view(picture, picture_from_sheet, [columns * CELL_PX, rows * CELL_PX]);
        let ridges = enhance(&levels, Kind::Contact);
        let Some(mask) = mask else {
            return Ok(Self {
                ridges,
                mask: Plane::filled(columns, rows, 1.0),
                picture_from_sheet,
            });
        };
        if mask.size() != picture.size() {
            return Err(RegisterError::MaskSize { mask: mask.size(), latent: picture.size() });
        }
        let mask = marked_cells(mask, picture_from_sheet, [columns, rows])?;
        Ok(Self { ridges: unwarp::apply_mask(&ridges, &mask), mask, picture_from_sheet })
    }

    /// Zero beyond the sheet.
    #[inline]
    pub fn mask_at(&self, point: Vec2) -> f32 {
        if self.ridges.contains(point) { self.mask.sample(cell_at(point, CELL_PX)) } else { 0.0 }
    }

    /// The ridges seen through a mesh of this sheet's points.
    pub fn resampled(&self, places: &Plane<Vec2>) -> Plane {
        // Interpolation flattens ridges this fine by a tenth.
        const GAIN: f32 = 1.1;
        mesh::render(places, |point| {
            if self.ridges.contains(point) { GAIN * self.ridges.sample(point) } else { 0.0 }
        })
    }

    /// The descriptors as the sheet lies, and the ridges' doubled angle.
    pub fn describe(&self, inference: &CpuInference) -> Result<(Grid, Plane<Vec2>), ExtractError> {
        let (grid, flow) = describe_tiles(inference, &self.ridges, &self.mask)?;
        if grid.total_weight() < MIN_WEIGHT { Err(ExtractError::NoPrint) } else { Ok((grid, flow)) }
    }
}

/// The mask's brightest level marks the area, so that one of zeros and ones will do too.
fn marked_cells(
    mask: &Picture,
    picture_from_sheet: Affine2,
    [columns, rows]: [usize; 2],
) -> Result<Plane, RegisterError> {
    let levels = mask.luma();
    let cells = Plane::from_fn(columns, rows, |cell| {
        levels.sample(picture_from_sheet.transform_point2(cell_centre(cell, CELL_PX)))
    });
    let brightest = cells.values.iter().copied().fold(0.0, f32::max);
    if brightest == 0.0 {
        return Err(RegisterError::EmptyMask);
    }
    Ok(cells.map(|level| ramp(level / brightest, 0.3, 0.7)))
}
