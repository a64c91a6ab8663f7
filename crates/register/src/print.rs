//! A full print, described once as it lies.

use glam::Vec2;
use hoverprint_extract::{CpuInference, Inference, Picture};
use hoverprint_raster::Plane;
use hoverprint_template::{DescriptorSpace, Template};

use crate::RegisterError;
use crate::grid::{Grid, cell_under};
use crate::sheet::Sheet;

pub struct Print {
    pub(crate) sheet: Sheet,
    /// The ridges' doubled angle in each cell.
    flow: Plane<Vec2>,
    pub reference: Reference,
}

/// A finger's dense points, from a print or from an ordinary template.
pub struct Reference {
    pub(crate) space: DescriptorSpace,
    pub(crate) grid: Grid,
    /// A template's cells are scaled to its ridges, and a print's to its resolution.
    pub(crate) has_true_scale: bool,
}

impl Print {
    pub fn describe(
        inference: &CpuInference,
        picture: &Picture,
        ppi: f32,
    ) -> Result<Self, RegisterError> {
        let sheet = Sheet::new(picture.positive().as_ref().unwrap_or(picture), ppi, None)?;
        let (grid, flow) = sheet.describe(inference)?;
        let reference = Reference { space: inference.space(), grid, has_true_scale: true };
        Ok(Self { sheet, flow, reference })
    }

    /// A unit vector along the ridges at a point of the sheet.
    pub(crate) fn direction_at(&self, point: Vec2) -> Vec2 {
        let cell = cell_under(point).clamp(glam::IVec2::ZERO, self.reference.grid.size() - 1);
        Vec2::from_angle(self.flow[(cell.x as usize, cell.y as usize)].to_angle() / 2.0)
    }
}

impl Reference {
    /// From 0 to 100, as a template's.
    pub fn quality(&self) -> u8 {
        self.grid.quality()
    }

    /// One for each finger.
    pub fn of_template(template: &Template) -> Result<Vec<Self>, RegisterError> {
        let references = template.fingers.iter().map(|finger| {
            let descriptors = finger.descriptors.as_ref().ok_or(RegisterError::OnlyMinutiae)?;
            let grid = Grid::of_cells(&descriptors.cells);
            Ok(Self { space: template.space, grid, has_true_scale: false })
        });
        references.collect()
    }
}
