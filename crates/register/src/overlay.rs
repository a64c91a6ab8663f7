//! Pictures of a registration, in the print's pixels.

use glam::{UVec2, Vec2, Vec3};
use hoverprint_extract::{Picture, cell_at};
use hoverprint_raster::{Plane, ramp};
use hoverprint_template::CELL_PX;
use image::{Rgb, RgbImage, Rgba, RgbaImage};

use crate::grid::middle_of;
use crate::{Latent, Registration, mesh};

const RIDGE: Vec3 = Vec3::new(230.0, 20.0, 50.0);
const POINT: Vec3 = Vec3::new(0.0, 110.0, 255.0);
const POINT_RADIUS_PX: f32 = 2.5;

impl Registration {
    /// The latent's picture on the print, and transparent beyond its edges.
    pub fn warped(&self, latent: &Picture, print_size: Vec2) -> RgbaImage {
        let (levels, size) = (latent.luma(), print_size.as_uvec2());
        let pixels = mesh::render(&self.places(size), |point| {
            let level = levels.sample(point) as u8;
            Rgba([level, level, level, 255 * u8::from(levels.contains(point))])
        });
        RgbaImage::from_fn(size.x, size.y, |x, y| pixels[(x as usize, y as usize)])
    }

    /// The print in grey, the latent's clear ridges in red, and the corresponding points in blue.
    pub fn overlay(&self, latent: &Latent, print: &Picture) -> RgbImage {
        let (sheet, clarity) = (&latent.sheet, latent.survey.weights().blurred(1.0));
        let (sheet_from_picture, size) =
            (sheet.picture_from_sheet.inverse(), print.size().as_uvec2());
        let places = self.places(size).map(|place| sheet_from_picture.transform_point2(place));
        let mut layer = mesh::render(&places, |point| {
            let clarity = ramp(clarity.sample(cell_at(point, CELL_PX)), 0.15, 0.45);
            (
                RIDGE,
                0.75 * ramp(sheet.ridges.sample(point), 0.0, -0.9) * clarity * sheet.mask_at(point),
            )
        });
        for point in &self.points {
            let square =
                (-3..=3).flat_map(|y| (-3..=3).map(move |x| Vec2::new(x as f32, y as f32)));
            for pixel in square.map(|offset| point.print.round() + offset) {
                if pixel.distance(point.print) <= POINT_RADIUS_PX && layer.contains(pixel) {
                    layer[(pixel.x as usize, pixel.y as usize)] = (POINT, 1.0);
                }
            }
        }
        let levels = print.luma();
        RgbImage::from_fn(size.x, size.y, |x, y| {
            let at = (x as usize, y as usize);
            let (colour, cover) = layer[at];
            Rgb(Vec3::splat(80.0 + 0.68 * levels[at]).lerp(colour, cover).as_u8vec3().to_array())
        })
    }

    /// The latent's pixel on each cell of a print of this size.
    fn places(&self, size: UVec2) -> Plane<Vec2> {
        let [columns, rows] = size.to_array().map(|side| (side as usize).div_ceil(CELL_PX));
        Plane::from_fn(columns, rows, |cell| self.spline.undo(middle_of(cell.as_ivec2())))
    }
}
