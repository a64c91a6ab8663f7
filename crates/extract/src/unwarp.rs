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
    let mut levels = Plane::filled(width, height, 0.0);
    for (index, run) in levels.values.as_chunks_mut::<MESH_PX>().0.iter_mut().enumerate() {
        let (x, y) = (index % (width / MESH_PX), index / (width / MESH_PX));
        let share = (y % MESH_PX) as f32 / MESH_PX as f32;
        let [start, end] =
            [x, x + 1].map(|x| mesh[(x, y / MESH_PX)].lerp(mesh[(x, y / MESH_PX + 1)], share));
        for (step, level) in run.iter_mut().enumerate() {
            *level = patch.level_at(start + (end - start) * (step as f32 / MESH_PX as f32));
        }
    }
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
    let outside = patch.levels.mean();
    Plane::from_fn(width, height, |pixel| {
        let source = picture_from_view.transform_point2(pixel);
        if picture.contains(source) { patch.level_at(source) } else { outside }
    })
}

/// The part of a picture that a resampling reads, low-passed so that it does not alias.
struct Patch {
    levels: Plane,
    /// The picture's pixel at the patch's first.
    origin: Vec2,
    px_per_picture_px: f32,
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
            origin: corner + (block - 1.0) / 2.0,
            px_per_picture_px: 1.0 / block,
        }
    }

    #[inline(always)]
    fn level_at(&self, source: Vec2) -> f32 {
        self.levels.sample((source - self.origin) * self.px_per_picture_px)
    }
}
