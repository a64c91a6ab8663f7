use std::sync::LazyLock;

use glam::{Affine2, Mat2, Vec2, Vec4};
use hoverprint_raster::Plane;

use crate::Dice;

const SIDE: usize = 128;
/// The width of a blob in the texture.
const BLOB_TEXELS: f32 = 4.0;

/// Four independent tiling fields of unit deviation, so that one look-up serves four purposes.
static TEXTURE: LazyLock<Vec<Vec4>> = LazyLock::new(|| {
    let mut dice = Dice::new(0);
    let fields = [(); 4].map(|()| {
        let white = Plane::from_fn(SIDE, SIDE, |_| dice.normal(1.0));
        let wrapped = |point: Vec2| white[(point.x as usize % SIDE, point.y as usize % SIDE)];
        let smooth = Plane::from_fn(2 * SIDE, 2 * SIDE, wrapped).blurred(BLOB_TEXELS / 3.0);
        let tile = Plane::from_fn(SIDE, SIDE, |point| smooth.sample(point + SIDE as f32 / 2.0));
        let deviation = tile.map(|value| value * value).mean().sqrt();
        tile.map(|value| value / deviation)
    });
    (0..SIDE * SIDE).map(|at| Vec4::from(fields.each_ref().map(|field| field.values[at]))).collect()
});

/// Four smooth random fields over the whole plane.
#[derive(Clone, Copy)]
pub struct Noise {
    texture_from_point: Affine2,
    texture: &'static [Vec4],
}

impl Noise {
    pub fn new(dice: &mut Dice, blob_px: f32) -> Self {
        let turn = Mat2::from_angle(dice.angle()) * (BLOB_TEXELS / blob_px);
        // Far into the positive quadrant, where truncating is flooring.
        let origin = dice.within(Vec2::splat(SIDE as f32)) + 16384.0;
        Self { texture_from_point: Affine2::from_mat2_translation(turn, origin), texture: &TEXTURE }
    }

    #[inline]
    pub fn at(&self, point: Vec2) -> Vec4 {
        let point = self.texture_from_point.transform_point2(point);
        let corner = point.as_ivec2();
        let fraction = point - corner.as_vec2();
        let (x, y) = (corner.x as usize, corner.y as usize);
        let texel = |x: usize, y: usize| self.texture[y % SIDE * SIDE + x % SIDE];
        let along = |y| texel(x, y).lerp(texel(x.wrapping_add(1), y), fraction.x);
        along(y).lerp(along(y.wrapping_add(1)), fraction.y)
    }
}
