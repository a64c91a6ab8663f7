//! Resamples the picture, once, from its original pixels.

use glam::{Affine2, UVec2, Vec2};
use hoverprint_raster::{Plane, mix};

use crate::align::Alignment;
use crate::parameters::CANVAS_PX;
use crate::{Picture, cell_at, cell_centre};

/// The spline is exact at this spacing and linear between.
const MESH_PX: usize = 8;

/// The print upright, flat and at the standard ridge period.
pub struct Canvas {
    pub levels: Plane,
    /// For each cell, how surely it shows this finger.
    pub mask: Plane,
    /// The share of cells that lie in the picture.
    pub in_frame: f32,
}

impl Canvas {
    /// Fades out what is not this finger. `enhanced` has the canvas's size.
    pub fn masked(&self, enhanced: &Plane) -> Plane {
        apply_mask(enhanced, &self.mask)
    }
}

/// `mask` has one value for each cell of `enhanced`.
pub fn apply_mask(enhanced: &Plane, mask: &Plane) -> Plane {
    let stride = enhanced.width / mask.width;
    let rows = Plane::from_fn(enhanced.width, mask.height, |at| {
        mask.sample(cell_at(at, stride).with_y(at.y))
    });
    let row = |y: usize| &rows.values[y.min(mask.height - 1) * enhanced.width..];
    let mut masked = enhanced.clone();
    for (y, values) in masked.values.chunks_exact_mut(enhanced.width).enumerate() {
        let place = cell_at(Vec2::splat(y as f32), stride).y.max(0.0);
        let share = place.fract();
        for ((value, above), below) in
            values.iter_mut().zip(row(place as usize)).zip(row(place as usize + 1))
        {
            *value *= (2.0 * mix(*above, *below, share)).min(1.0);
        }
    }
    masked
}

pub fn unwarp(picture: &Picture, alignment: &Alignment) -> Canvas {
    let [width, height] = CANVAS_PX;
    let middle = (Vec2::new(width as f32, height as f32) - 1.0) / 2.0;
    let picture_from_upright = alignment.pose.picture_from_upright();
    let displacement_at = alignment.spline.field();
    let mesh = Plane::from_fn(width / MESH_PX + 1, height / MESH_PX + 1, |node| {
        let upright = node * MESH_PX as f32 - middle;
        picture_from_upright.transform_point2(upright + displacement_at(upright))
    });
    let source_of = |pixel: Vec2| {
        let place = pixel / MESH_PX as f32;
        let node = place.as_ivec2();
        let (x, y, share) = (node.x as usize, node.y as usize, place - node.as_vec2());
        let along = |y| mesh[(x, y)].lerp(mesh[(x + 1, y)], share.x);
        along(y).lerp(along(y + 1), share.y)
    };

    let patch = Patch::around(picture, &mesh.values, alignment.pose.scale);
    let stride = hoverprint_template::CELL_PX;
    let cells = Plane::from_fn(width / stride, height / stride, |cell| {
        source_of(cell_centre(cell, stride))
    });
    let in_frame = cells.map(|source| f32::from(picture.contains(source)));
    let patch_mesh = mesh.map(|source| patch.patch_from_picture.transform_point2(source));
    let levels = patch.levels.resampled(CANVAS_PX, |y, xs, ys| {
        let (row, share) = (y / MESH_PX, (y % MESH_PX) as f32 / MESH_PX as f32);
        let node = |x| patch_mesh[(x, row)].lerp(patch_mesh[(x, row + 1)], share);
        let runs = xs.chunks_exact_mut(MESH_PX).zip(ys.chunks_exact_mut(MESH_PX));
        for (x, (xs, ys)) in runs.enumerate() {
            line(node(x), (node(x + 1) - node(x)) / MESH_PX as f32, xs, ys);
        }
    });
    Canvas {
        levels,
        mask: cells.zip(&in_frame, |source, inside| inside * alignment.mask_at(source)),
        in_frame: in_frame.mean(),
    }
}

/// A view of `size` through an affine map. Beyond the picture it is as even as possible.
pub fn view(picture: &Picture, picture_from_view: Affine2, [width, height]: [usize; 2]) -> Plane {
    let size = Vec2::new(width as f32, height as f32);
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
        .map(|corner| picture_from_view.transform_point2(corner * size));
    let patch = Patch::around(picture, &corners, picture_from_view.x_axis.length());
    let patch_from_view = patch.patch_from_picture * picture_from_view;
    let mut view = patch.levels.resampled([width, height], |y, xs, ys| {
        line(patch_from_view.transform_point2(Vec2::Y * y as f32), patch_from_view.x_axis, xs, ys);
    });
    if !corners.iter().all(|&corner| picture.contains(corner)) {
        let outside = patch.levels.mean();
        for (y, row) in view.values.chunks_exact_mut(width).enumerate() {
            let is_inside = |x: &usize| {
                picture.contains(picture_from_view.transform_point2(Vec2::new(*x as f32, y as f32)))
            };
            // A line enters and leaves a rectangle once.
            let first = (0..width).find(is_inside).unwrap_or(width);
            let end = (first..width).rfind(is_inside).map_or(width, |last| last + 1);
            row[..first].fill(outside);
            row[end..].fill(outside);
        }
    }
    view
}

#[inline(always)]
fn line(start: Vec2, step: Vec2, xs: &mut [f32], ys: &mut [f32]) {
    for (at, (x, y)) in xs.iter_mut().zip(ys).enumerate() {
        [*x, *y] = (start + step * at as i32 as f32).into();
    }
}

/// The part of a picture that a resampling reads, low-passed so that it does not alias.
struct Patch {
    levels: Plane,
    patch_from_picture: Affine2,
}

impl Patch {
    /// `step_px` is the distance between the samples that will be taken.
    fn around(picture: &Picture, points: &[Vec2], step_px: f32) -> Self {
        let block = (step_px / 1.2).clamp(1.0, picture.size().min_element() / 4.0).floor();
        let last_corner = picture.size() - 2.0 * block;
        let low = points.iter().copied().fold(Vec2::MAX, Vec2::min) - 2.0 * block;
        let high = points.iter().copied().fold(Vec2::MIN, Vec2::max) + 3.0 * block;
        let corner = low.floor().clamp(Vec2::ZERO, last_corner);
        let size = ((high.min(picture.size()) - corner) / block).as_uvec2().max(UVec2::splat(2));
        let levels = picture.luma_blocks(corner.as_uvec2(), size, block as usize);
        let remaining = step_px / block;
        Self {
            levels: levels.blurred(0.4 * (remaining * remaining - 1.0).clamp(0.0, 25.0).sqrt()),
            patch_from_picture: Affine2::from_scale(Vec2::splat(1.0 / block))
                * Affine2::from_translation(-corner - (block - 1.0) / 2.0),
        }
    }
}
