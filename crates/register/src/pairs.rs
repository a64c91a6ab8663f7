//! Candidate pairs of points: which are kept, and where their patches put them.

use std::collections::HashMap;

use glam::{IVec2, Vec2};
use hoverprint_matcher::nearest;
use hoverprint_template::CELL_PX;

use crate::grid::{Grid, cell_under, middle_of};
use crate::parameters::*;
use crate::patch::{PatchAligner, correlate, similarity};
use crate::view::View;
use crate::warp::Warp;

/// A point of the latent's sheet and its mate on the print's.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub latent: Vec2,
    pub print: Vec2,
    /// The rotation and scale from the latent to the print here, as a complex number.
    pub turn: Vec2,
    pub weight: f32,
}

pub(crate) struct Candidate<'a> {
    view: &'a View,
    cell: IVec2,
    mate: IVec2,
    similarity: f32,
}

/// The coarse stage: every point of every view, with its best mate anywhere on the print.
pub(crate) fn anywhere<'a>(views: &'a [View], print: &Grid) -> Vec<Candidate<'a>> {
    let mates: Vec<IVec2> = print.cells().collect();
    let descriptors: Vec<u64> = mates.iter().map(|&mate| print.get(mate).0).collect();
    let mut candidates = Vec::new();
    for view in views {
        let cells: Vec<IVec2> = view.points().collect();
        let queries: Vec<u64> = cells.iter().map(|&cell| view.grid.get(cell).0).collect();
        for (cell, (_, index)) in cells.into_iter().zip(nearest(&queries, &descriptors)) {
            candidates.extend(mates.get(index).map(|&mate| {
                let similarity = similarity((&view.grid, cell), (print, mate));
                Candidate { view, cell, mate, similarity }
            }));
        }
    }
    mutual(candidates, COARSE_PAIRS)
}

/// The precise stage: every point of one view, with its best mate near where `warp` puts it.
pub(crate) fn nearby<'a>(view: &'a View, print: &Grid, warp: &Warp) -> Vec<Candidate<'a>> {
    let candidates = view.points().filter_map(|cell| {
        let under = cell_under(warp.apply(view.place(cell)));
        let correlation =
            (print.weight(under) > 0.0).then(|| correlate((&view.grid, cell), (print, under)))?;
        let shifts = correlation.similarities().map(|(shift, alike)| (under + shift, alike));
        let on_print = shifts.filter(|&(mate, _)| print.weight(mate) > 0.0);
        let (mate, similarity) = on_print.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Candidate { view, cell, mate, similarity })
    });
    mutual(candidates.collect(), PRECISE_PAIRS)
}

/// The best `count` of the candidates that are among the nearest neighbours of both their points.
fn mutual(mut candidates: Vec<Candidate>, count: usize) -> Vec<Candidate> {
    candidates.retain(|candidate| candidate.similarity > MIN_SIMILARITY);
    candidates.sort_unstable_by(|a, b| b.similarity.total_cmp(&a.similarity));
    let mut ranks = [HashMap::new(), HashMap::new()];
    let mut rank = |side: usize, point: Vec2| {
        let sample = (point / (SAMPLING_CELLS * CELL_PX) as f32).floor().as_ivec2();
        *ranks[side].entry(sample).and_modify(|rank| *rank += 1).or_insert(1)
    };
    let kept = candidates.into_iter().filter(|Candidate { view, cell, mate, .. }| {
        rank(0, view.place(*cell)).max(rank(1, middle_of(*mate))) <= MUTUAL_NEIGHBOURS
    });
    kept.take(count).collect()
}

/// Without an aligner, a pair joins the middles of its cells.
pub(crate) fn aligned(
    candidates: &[Candidate],
    print: &Grid,
    aligner: Option<&PatchAligner>,
) -> Vec<Pair> {
    let pair = |&Candidate { view, cell, mate, similarity }: &Candidate| {
        let (shift, turn) = aligner.map_or((Vec2::ZERO, Vec2::X), |aligner| {
            aligner.align((&view.grid, cell), (print, mate))
        });
        Pair {
            latent: view.place(cell),
            print: middle_of(mate) + shift,
            turn: turn.rotate(view.turn),
            weight: similarity,
        }
    };
    candidates.iter().map(pair).collect()
}
