//! The descriptors of an image, by position.

use glam::{IVec2, Vec2};
use hoverprint_extract::parameters::FULL_QUALITY_CELLS;
use hoverprint_extract::{cell_at, cell_centre};
use hoverprint_raster::Plane;
use hoverprint_template::{CELL_PX, Cell, FULL_WEIGHT};

use crate::patch::{PATCH_REACH, SHIFT_REACH};

/// Empty cells around a grid, so that a correlation needs no bounds of its own.
const BORDER: usize = PATCH_REACH + SHIFT_REACH;

/// A weight is the root of the cell's reliability, and zero where it shows no ridges.
pub struct Grid {
    size: IVec2,
    descriptors: Vec<u64>,
    weights: Vec<f32>,
}

impl Grid {
    pub(crate) fn empty(columns: usize, rows: usize) -> Self {
        let count = (columns + 2 * BORDER) * (rows + 2 * BORDER);
        let size = IVec2::new(columns as i32, rows as i32);
        Self { size, descriptors: vec![0; count], weights: vec![0.0; count] }
    }

    pub(crate) fn of_cells(cells: &[Cell]) -> Self {
        let extent = |of: fn(&Cell) -> u8| usize::from(cells.iter().map(of).max().unwrap_or(0)) + 1;
        let mut grid = Self::empty(extent(|cell| cell.column), extent(|cell| cell.row));
        for cell in cells {
            let reliability = f32::from(cell.weight) / f32::from(FULL_WEIGHT);
            let place = IVec2::new(cell.column.into(), cell.row.into());
            grid.set(place, cell.descriptor, reliability.sqrt());
        }
        grid
    }

    pub(crate) fn size(&self) -> IVec2 {
        self.size
    }

    #[inline(always)]
    fn index(&self, cell: IVec2) -> usize {
        let padded = cell + BORDER as i32;
        (padded.y * (self.size.x + 2 * BORDER as i32) + padded.x) as usize
    }

    pub(crate) fn set(&mut self, cell: IVec2, descriptor: u64, weight: f32) {
        let index = self.index(cell);
        (self.descriptors[index], self.weights[index]) = (descriptor, weight);
    }

    /// The descriptor and the weight of a cell of the grid or its border.
    #[inline(always)]
    pub(crate) fn get(&self, cell: IVec2) -> (u64, f32) {
        let index = self.index(cell);
        (self.descriptors[index], self.weights[index])
    }

    /// `N` cells from `first` to the right.
    #[inline(always)]
    pub(crate) fn run<const N: usize>(&self, first: IVec2) -> (&[u64; N], &[f32; N]) {
        let index = self.index(first);
        let run = self.descriptors[index..].first_chunk().zip(self.weights[index..].first_chunk());
        run.expect("the border holds every run")
    }

    /// Zero beyond the grid.
    #[inline]
    pub fn weight(&self, cell: IVec2) -> f32 {
        if cell.min_element() >= 0 && cell.cmplt(self.size).all() { self.get(cell).1 } else { 0.0 }
    }

    pub(crate) fn weights(&self) -> Plane {
        Plane::from_fn(self.size.x as usize, self.size.y as usize, |cell| {
            self.get(cell.as_ivec2()).1
        })
    }

    pub(crate) fn total_weight(&self) -> f32 {
        self.weights.iter().sum()
    }

    pub(crate) fn quality(&self) -> u8 {
        let reliable: f32 = self.weights.iter().map(|weight| weight * weight).sum();
        (100.0 * reliable / FULL_QUALITY_CELLS).min(100.0) as u8
    }

    /// The cells that show ridges, row by row.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> {
        let all = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| IVec2::new(x, y)));
        all.filter(|&cell| self.get(cell).1 > 0.0)
    }
}

#[inline]
pub fn middle_of(cell: IVec2) -> Vec2 {
    cell_centre(cell.as_vec2(), CELL_PX)
}

#[inline]
pub fn cell_under(point: Vec2) -> IVec2 {
    (cell_at(point, CELL_PX) + 0.5).floor().as_ivec2()
}
