//! The stages, in order.

use hoverprint_extract::CpuInference;

use crate::evidence::{CellEvidence, dense_odds, full_odds, score};
use crate::graph::consistent_groups;
use crate::grid::Grid;
use crate::overlap::Overlap;
use crate::pairs::{self, Candidate, Pair};
use crate::parameters::*;
use crate::patch::PatchAligner;
use crate::view::View;
use crate::warp::Warp;
use crate::{Latent, LatentTemplate, Print, Reference, RegisterError, Registration};

pub struct Registrar<'a> {
    inference: &'a CpuInference,
    aligner: PatchAligner,
    /// These two switch a stage off, to measure what it gains.
    pub aligns_patches: bool,
    pub is_precise: bool,
}

/// One way to lay the latent on the print.
struct Hypothesis {
    pairs: Vec<Pair>,
    warp: Warp,
    cells: CellEvidence,
}

impl<'a> Registrar<'a> {
    pub fn new(inference: &'a CpuInference) -> Self {
        Self { inference, aligner: PatchAligner::bundled(), aligns_patches: true, is_precise: true }
    }

    /// The score of the stored dense points alone, on the scale of [`Registration::score`].
    pub fn compare(
        &self,
        latent: &LatentTemplate,
        reference: &Reference,
    ) -> Result<f32, RegisterError> {
        let best = self.by_points(latent, reference)?;
        Ok(best.map_or(0.0, |best| score(dense_odds(&best.cells))))
    }

    /// The full method. `None` if no points correspond at all.
    pub fn register(
        &self,
        latent: &Latent,
        print: &Print,
    ) -> Result<Option<Registration>, RegisterError> {
        let Some(mut best) = self.by_points(&latent.template, &print.reference)? else {
            return Ok(None);
        };
        let mut odds = dense_odds(&best.cells);
        if self.is_precise
            && let Some(overlap) = Overlap::new(latent, print, &best.warp)
        {
            let view = overlap.view(self.inference)?;
            best = self.precisely(&view, &print.reference.grid, &best.warp).unwrap_or(best);
            for sigma_cells in SNAPPING_CELLS {
                let overlap = Overlap::new(latent, print, &best.warp);
                best.warp = overlap.and_then(|at| at.snapped(sigma_cells)).unwrap_or(best.warp);
            }
            let ridges = Overlap::new(latent, print, &best.warp).map(|at| at.phases().evidence());
            odds = full_odds(&best.cells, &ridges.unwrap_or_default());
        }
        Ok(Some(Registration::new(latent, print, &best.warp, &best.pairs, score(odds))))
    }

    /// The coarse stage, then the precise one on the stored view nearest to each of its answers.
    fn by_points(
        &self,
        latent: &LatentTemplate,
        reference: &Reference,
    ) -> Result<Option<Hypothesis>, RegisterError> {
        if latent.space != reference.space {
            return Err(RegisterError::OtherSpace);
        }
        let views = if reference.has_true_scale { &latent.views[..TURNS] } else { &latent.views };
        let print = &reference.grid;
        let groups = self.groups(&pairs::anywhere(views, print), print, HYPOTHESES);
        let hypotheses = groups.into_iter().filter_map(|pairs| {
            let warp = Warp::rigid(&pairs);
            let gap = |view: &View| view.turn.distance(warp.turn());
            let view = views.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            if self.is_precise {
                self.precisely(view, print, &warp)
            } else {
                Some(Hypothesis { cells: CellEvidence::new(view, print, &warp), pairs, warp })
            }
        });
        Ok(hypotheses.max_by(|a, b| dense_odds(&a.cells).total_cmp(&dense_odds(&b.cells))))
    }

    fn precisely(&self, view: &View, print: &Grid, guess: &Warp) -> Option<Hypothesis> {
        let pairs = self.groups(&pairs::nearby(view, print, guess), print, 1).pop()?;
        let warp = Warp::elastic(&pairs);
        Some(Hypothesis { cells: CellEvidence::new(view, print, &warp), pairs, warp })
    }

    /// What both stages do with their candidates: patch alignment, then graph matching.
    fn groups(&self, candidates: &[Candidate], print: &Grid, count: usize) -> Vec<Vec<Pair>> {
        let aligner = self.aligns_patches.then_some(&self.aligner);
        consistent_groups(&pairs::aligned(candidates, print, aligner), count)
    }
}
