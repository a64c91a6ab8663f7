//! Registration by densely sampled points: nearest descriptors give a rough transform, and each
//! cell's best neighbour then bends it to the skin.

use std::sync::LazyLock;

use glam::{Affine2, Vec2};
use hoverprint_raster::Plane;
use hoverprint_template::{CELL_PX, Cell, FULL_WEIGHT};
use multiversion::multiversion;

use crate::features::{DISTANCE_KNOT_BITS, DISTANCE_KNOTS, FIRST_KNOT_BITS};
use crate::hamming::nearest;
use crate::parameters::*;
use crate::rigid::{Link, consensus};
use crate::warp::{Warp, canvas_of, grid_of};

/// Empty positions around a grid, so that a cell's neighbours need no bounds of their own.
const BORDER: usize = 2;

#[derive(Clone, Copy)]
struct Slot {
    descriptor: u64,
    /// All ones where there is no cell, so that every bit differs without a branch.
    absent: u64,
    weight: f32,
}

impl Slot {
    const EMPTY: Self = Self { descriptor: 0, absent: u64::MAX, weight: 0.0 };

    #[inline(always)]
    fn distance(&self, cell: &Cell) -> u32 {
        (self.descriptor ^ cell.descriptor | self.absent).count_ones()
    }
}

/// A print's cells by position.
pub(crate) struct Grid<'a> {
    cells: &'a [Cell],
    slots: Plane<Slot>,
}

impl<'a> Grid<'a> {
    pub fn new(cells: &'a [Cell]) -> Self {
        let extent = |of: fn(&Cell) -> u8| {
            usize::from(cells.iter().map(of).max().unwrap_or(0)) + 1 + 2 * BORDER
        };
        let mut slots =
            Plane::filled(extent(|cell| cell.column), extent(|cell| cell.row), Slot::EMPTY);
        for cell in cells {
            let (column, row) = place(cell);
            slots[(column + BORDER, row + BORDER)] =
                Slot { descriptor: cell.descriptor, absent: 0, weight: weight(cell) };
        }
        Self { cells, slots }
    }

    /// The weight of the cell at a point of the canvas.
    pub fn weight_at(&self, point: Vec2) -> f32 {
        self.slot_below(grid_of(point) + 0.5)
            .map_or(0.0, |(slot, _)| self.slots.values[slot].weight)
    }

    /// The slot that a grid position rounds down to, and the remainder, if it has neighbours.
    #[inline]
    fn slot_below(&self, position: Vec2) -> Option<(usize, Vec2)> {
        let position = position + BORDER as f32;
        let inside =
            position.min_element() >= 1.0 && (self.slots.size() - position).min_element() > 1.0;
        let corner = position.as_ivec2();
        inside.then(|| {
            (corner.y as usize * self.slots.width + corner.x as usize, position - corner.as_vec2())
        })
    }
}

fn place(cell: &Cell) -> (usize, usize) {
    (cell.column.into(), cell.row.into())
}

fn middle(cell: &Cell) -> Vec2 {
    canvas_of(Vec2::new(cell.column.into(), cell.row.into()))
}

fn weight(cell: &Cell) -> f32 {
    f32::from(cell.weight) / f32::from(FULL_WEIGHT)
}

/// The transform that nearest descriptors agree on, and its support. Most impostors end here.
pub(crate) fn roughly(probe: &[Cell], reference: &[Cell]) -> Option<(Affine2, f32)> {
    // Adjacent cells say much the same, so every third one is enough to search with.
    let seeds: Vec<&Cell> = probe.iter().filter(|cell| (cell.column + cell.row) % 3 == 0).collect();
    let queries: Vec<u64> = seeds.iter().map(|cell| cell.descriptor).collect();
    let candidates: Vec<u64> = reference.iter().map(|cell| cell.descriptor).collect();
    let links =
        seeds.iter().zip(nearest(&queries, &candidates)).filter_map(|(seed, (bits, index))| {
            let found = reference.get(index)?;
            let closeness = 1.0 - bits as f32 / CHANCE_BITS;
            let weight = closeness * closeness * (weight(seed) * weight(found)).sqrt();
            (closeness > 0.0).then(|| Link {
                probe: middle(seed),
                reference: middle(found),
                weight,
            })
        });
    consensus(&links.collect::<Vec<_>>())
}

pub(crate) fn precisely(probe: &Grid, reference: &Grid, affine: Affine2) -> Warp {
    let mut warp = Warp::new(affine, probe.slots.width - BORDER, probe.slots.height - BORDER);
    for smoothing in SMOOTHING_CELLS {
        let [x, y, confidence] =
            pulls(probe, reference, &warp).map(|plane| plane.blurred(smoothing));
        for (stretch, pull) in warp.stretch.iter_mut().zip([x, y]) {
            let step = pull.zip(&confidence, |pull, confidence| pull / (confidence + STIFFNESS));
            *stretch = stretch.zip(&step, |stretch, step| stretch + step);
        }
    }
    warp
}

/// Where each cell's neighbours on the reference draw it, times how sure it is, and how sure.
#[multiversion(targets("x86_64+avx2+popcnt+fma"))]
fn pulls(probe: &Grid, reference: &Grid, warp: &Warp) -> [Plane; 3] {
    static ATTRACTION: LazyLock<[f32; 65]> =
        LazyLock::new(|| std::array::from_fn(|bits| (-(bits as f32) / PULL_BITS).exp()));
    let attraction = &*ATTRACTION;
    let mut planes = [(); 3].map(|()| warp.stretch[0].map(|_| 0.0));
    for cell in probe.cells {
        let Some((slot, remainder)) =
            reference.slot_below(grid_of(warp.apply_at(place(cell))) + 0.5)
        else {
            continue;
        };
        let (mut rows, mut columns, mut fewest_bits) = ([0.0; 3], [0.0; 3], 64);
        for (y, row) in rows.iter_mut().enumerate() {
            let start = slot + y * reference.slots.width - reference.slots.width - 1;
            for (column, other) in columns.iter_mut().zip(&reference.slots.values[start..start + 3])
            {
                let bits = other.distance(cell);
                *row += attraction[bits as usize];
                *column += attraction[bits as usize];
                fewest_bits = fewest_bits.min(bits);
            }
        }
        let sum = Vec2::new(columns[2] - columns[0], rows[2] - rows[0]);
        let total = rows.iter().sum::<f32>() + 1e-12;
        let sure = (1.0 - fewest_bits as f32 / (CHANCE_BITS + 3.0)).max(0.0).powi(2) * weight(cell);
        let pull = (sum / total + 0.5 - remainder) * (CELL_PX as f32 * sure);
        for (plane, value) in planes.iter_mut().zip([pull.x, pull.y, sure]) {
            plane[place(cell)] = value;
        }
    }
    planes
}

/// A soft histogram of the distances between overlapping cells, once counting the doubtful cells
/// and once the reliable ones, and the mean stretch over them.
#[multiversion(targets("x86_64+avx2+popcnt+fma"))]
pub(crate) fn agreement(
    probe: &Grid,
    reference: &Grid,
    warp: &Warp,
) -> ([[f32; DISTANCE_KNOTS]; 2], f32) {
    let (mut histograms, mut stretch, mut overlap) = ([[0.0; DISTANCE_KNOTS]; 2], 0.0, 1.0);
    for cell in probe.cells {
        let Some((slot, Vec2 { x, y })) = reference.slot_below(grid_of(warp.apply_at(place(cell))))
        else {
            continue;
        };
        let below = slot + reference.slots.width;
        let corners = [
            (slot, (1.0 - x) * (1.0 - y)),
            (slot + 1, x * (1.0 - y)),
            (below, (1.0 - x) * y),
            (below + 1, x * y),
        ];
        let (mut bits, mut trust, mut present) = (0.0, 0.0, 1e-6);
        for (slot, share) in corners {
            let other = &reference.slots.values[slot];
            let share = if other.weight > 0.0 { share } else { 0.0 };
            bits += share * other.distance(cell) as f32;
            trust += share * other.weight;
            present += share;
        }
        let knot = ((bits / present - FIRST_KNOT_BITS) / DISTANCE_KNOT_BITS)
            .clamp(0.0, DISTANCE_KNOTS as f32 - 1.001);
        let (lower, reliable) = (knot as usize, trust * weight(cell));
        for (histogram, count) in histograms.iter_mut().zip([present - reliable, reliable]) {
            histogram[lower] += count * (lower as f32 + 1.0 - knot);
            histogram[lower + 1] += count * (knot - lower as f32);
        }
        stretch += present * warp.stretch_at(place(cell)).length();
        overlap += present;
    }
    (histograms, stretch / overlap)
}
