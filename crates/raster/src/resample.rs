use crate::{Plane, mix};

/// Points that are sampled together.
const BATCH: usize = 64;

impl Plane {
    /// [`Self::sample`] at a row of points, given as their x and their y, and several times as fast.
    pub fn sample_each(&self, points: [&[f32]; 2], target: &mut [f32]) {
        interpolate(self, points, target);
    }

    /// `place_row` writes where each pixel of a row comes from, as their x and their y.
    pub fn resampled(
        &self,
        [width, height]: [usize; 2],
        mut place_row: impl FnMut(usize, &mut [f32], &mut [f32]),
    ) -> Self {
        let mut result = Self::filled(width, height, 0.0);
        let (mut xs, mut ys) = (vec![0.0; width], vec![0.0; width]);
        for (y, row) in result.values.chunks_exact_mut(width).enumerate() {
            place_row(y, &mut xs, &mut ys);
            self.sample_each([&xs, &ys], row);
        }
        result
    }
}

/// Only fetching the pixels is done point by point. The loops before and after it become SIMD.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn interpolate(plane: &Plane, [xs, ys]: [&[f32]; 2], target: &mut [f32]) {
    let (width, last) = (plane.width, plane.last_point());
    let (tops, bottoms) = (&plane.values[..plane.values.len() - width], &plane.values[width..]);
    let (mut starts, mut across, mut down) = ([0; BATCH], [0.0; BATCH], [0.0; BATCH]);
    let (mut above, mut below) = ([[0.0; 2]; BATCH], [[0.0; 2]; BATCH]);
    for ((target, xs), ys) in target.chunks_mut(BATCH).zip(xs.chunks(BATCH)).zip(ys.chunks(BATCH)) {
        let (xs, ys) = (&xs[..target.len()], &ys[..target.len()]);
        for at in 0..target.len().min(BATCH) {
            let ((column, right), (row, lower)) = (split(xs[at], last.x), split(ys[at], last.y));
            (starts[at], across[at], down[at]) = (row * width as u32 + column, right, lower);
        }
        for (at, start) in starts[..target.len()].iter().enumerate() {
            let pair = *start as usize..*start as usize + 2;
            above[at].copy_from_slice(&tops[pair.clone()]);
            below[at].copy_from_slice(&bottoms[pair]);
        }
        for at in 0..target.len().min(BATCH) {
            let along = |[left, right]: [f32; 2]| mix(left, right, across[at]);
            target[at] = mix(along(above[at]), along(below[at]), down[at]);
        }
    }
}

/// The whole part and the rest of a value, which is first held between 0 and `last`. Unlike a cast,
/// this vectorises. The rest may stray from 0..1 by a rounding error.
#[inline(always)]
pub fn split(value: f32, last: f32) -> (u32, f32) {
    /// In a float of this size, the last bits are the nearest whole number.
    const SHIFT: f32 = (3 << 22) as f32;
    let value = if value > 0.0 { value } else { 0.0 };
    let value = if value < last { value } else { last };
    let shifted = value - 0.49999 + SHIFT;
    (shifted.to_bits() - SHIFT.to_bits(), value - (shifted - SHIFT))
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn resampling_agrees_with_sampling_each_point_inside_and_outside() {
        let plane = Plane::from_fn(37, 9, |point| (point.x * 1.7 + point.y * point.y).sin());
        let source = |pixel: Vec2| Vec2::new(pixel.x * 0.75 - 4.0, pixel.y - 2.0 + pixel.x / 50.0);
        let resampled = plane.resampled([70, 13], |y, xs, ys| {
            for x in 0..70 {
                [xs[x], ys[x]] = source(Vec2::new(x as f32, y as f32)).into();
            }
        });
        for (pixel, value) in resampled.pixels() {
            assert!((value - plane.sample(source(pixel))).abs() < 1e-4);
        }
    }

    #[test]
    fn no_point_reads_past_a_wide_plane() {
        let plane = Plane::filled(100_000, 2, 1.0);
        let mut values = [0.0; 3];
        plane.sample_each([&[f32::INFINITY, f32::NAN, 99_999.0], &[9.0, 1.0, 1.0]], &mut values);
        assert_eq!(values, [1.0; 3]);
    }
}
