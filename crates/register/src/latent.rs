//! A latent, described once at every turn.

use std::f32::consts::TAU;

use glam::Vec2;
use hoverprint_extract::{CpuInference, Inference, Picture};
use hoverprint_template::DescriptorSpace;

use crate::RegisterError;
use crate::grid::{Grid, middle_of};
use crate::parameters::{FOCUS_CELLS, TURNS, ZOOMS};
use crate::sheet::Sheet;
use crate::view::View;

/// What a latent is to be compared with.
#[derive(Clone, Copy)]
pub enum Against {
    Images,
    /// Takes three times as long.
    ImagesAndTemplates,
}

pub struct Latent {
    pub(crate) sheet: Sheet,
    /// The whole sheet, described as it lies. It tells where the ridges are.
    pub(crate) survey: Grid,
    pub template: LatentTemplate,
}

/// All that a search keeps of a latent. It is no `Template`, so nothing that decides can take it.
pub struct LatentTemplate {
    pub(crate) space: DescriptorSpace,
    /// Every turn at the first zoom, then at any others.
    pub(crate) views: Vec<View>,
}

impl Latent {
    /// `mask` has the picture's size, and is white on the region of interest.
    pub fn describe(
        inference: &CpuInference,
        picture: &Picture,
        ppi: f32,
        mask: Option<&Picture>,
        against: Against,
    ) -> Result<Self, RegisterError> {
        let sheet = Sheet::new(picture, ppi, mask)?;
        let (survey, _) = sheet.describe(inference)?;
        let nearby = survey.weights().map(|weight| weight * weight).blurred(FOCUS_CELLS);
        let best = nearby.pixels().max_by(|a, b| a.1.total_cmp(&b.1));
        let focus = middle_of(best.unwrap_or_default().0.as_ivec2());
        let zooms = match against {
            Against::Images => 1,
            Against::ImagesAndTemplates => ZOOMS.len(),
        };
        let mut views = Vec::new();
        for first in (0..zooms * TURNS).step_by(2) {
            let turns = [first, first + 1].map(turn_of_view);
            views.extend(View::describe_two(inference, &sheet, focus, turns)?);
        }
        Ok(Self { sheet, survey, template: LatentTemplate { space: inference.space(), views } })
    }
}

pub(crate) fn turn_of_view(index: usize) -> Vec2 {
    Vec2::from_angle((index % TURNS) as f32 * TAU / TURNS as f32) * ZOOMS[index / TURNS]
}

impl LatentTemplate {
    /// From 0 to 100, as an ordinary template's.
    pub fn quality(&self) -> u8 {
        self.views[0].grid.quality()
    }
}
