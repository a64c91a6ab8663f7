//! Single-channel images, shared by the extractor and the simulator.
//!
//! A point `(x, y)` with whole coordinates is the centre of that pixel.

mod blur;
mod resample;

use std::ops::{Index, IndexMut};

use glam::Vec2;
use image::GrayImage;
use serde::{Deserialize, Serialize};

pub use resample::split;

/// Row-major values, at least two pixels wide and high.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Plane<T = f32> {
    pub width: usize,
    pub height: usize,
    pub values: Vec<T>,
}

impl<T: Copy> Plane<T> {
    pub fn filled(width: usize, height: usize, value: T) -> Self {
        Self { width, height, values: vec![value; width * height] }
    }

    #[inline]
    pub fn from_fn(width: usize, height: usize, mut value_at: impl FnMut(Vec2) -> T) -> Self {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height as i32 {
            values.extend((0..width as i32).map(|x| value_at(Vec2::new(x as f32, y as f32))));
        }
        Self { width, height, values }
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    pub fn centre(&self) -> Vec2 {
        (self.size() - 1.0) / 2.0
    }

    /// Just short of the last pixel, by a margin that a float still holds in a very wide plane.
    #[inline]
    fn last_point(&self) -> Vec2 {
        (self.size() - 1.001) * (1.0 - 1e-6)
    }

    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        point.min_element() >= 0.0 && (self.size() - point).min_element() >= 1.0
    }

    /// Every pixel's centre with its value, row by row.
    pub fn pixels(&self) -> impl Iterator<Item = (Vec2, T)> {
        self.values.chunks_exact(self.width).enumerate().flat_map(|(y, row)| {
            row.iter().enumerate().map(move |(x, &value)| (Vec2::new(x as f32, y as f32), value))
        })
    }

    #[inline]
    pub fn map<U>(&self, change: impl FnMut(T) -> U) -> Plane<U> {
        let values = self.values.iter().copied().map(change).collect();
        Plane { width: self.width, height: self.height, values }
    }

    #[inline]
    pub fn zip<U: Copy, V>(&self, other: &Plane<U>, mut join: impl FnMut(T, U) -> V) -> Plane<V> {
        assert_eq!((self.width, self.height), (other.width, other.height));
        let values = self.values.iter().zip(&other.values).map(|(&a, &b)| join(a, b)).collect();
        Plane { width: self.width, height: self.height, values }
    }
}

impl<T: Copy + Into<f32>> Plane<T> {
    /// Bilinear interpolation. The border repeats outwards.
    #[inline(always)]
    pub fn sample(&self, point: Vec2) -> f32 {
        let point = point.max(Vec2::ZERO).min(self.last_point());
        let corner = point.as_ivec2();
        let fraction = point - corner.as_vec2();
        let start = corner.y as usize * self.width + corner.x as usize;
        let rows = &self.values[start..start + self.width + 2];
        let along = |x: usize| mix(rows[x].into(), rows[x + 1].into(), fraction.x);
        mix(along(0), along(self.width), fraction.y)
    }

    pub fn mean(&self) -> f32 {
        // In lanes, since the compiler may not reorder one sum of floats into SIMD.
        let (mut sums, (chunks, rest)) = ([0.0; 8], self.values.as_chunks::<8>());
        let mut add = |values: &[T]| {
            sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value.into()));
        };
        chunks.iter().for_each(|chunk| add(chunk));
        add(rest);
        (sums.iter().sum::<f64>() / self.values.len() as f64) as f32
    }

    /// The mean position under these weights, or the centre where they are all zero.
    pub fn centroid(&self) -> Vec2 {
        let weighted = self.pixels().map(|(point, weight)| point.extend(1.0) * weight.into());
        let sum = weighted.map(|vector| vector.as_dvec3()).sum::<glam::DVec3>().as_vec3();
        if sum.z > 0.0 { sum.truncate() / sum.z } else { self.centre() }
    }
}

impl Plane {
    pub fn from_gray(image: &GrayImage) -> Self {
        let values = image.iter().map(|&level| f32::from(level)).collect();
        Self { width: image.width() as usize, height: image.height() as usize, values }
    }

    /// Rounds, and clips to 0..=255.
    pub fn to_gray(&self) -> GrayImage {
        let levels = self.values.iter().map(|value| (value + 0.5) as u8).collect();
        GrayImage::from_raw(self.width as u32, self.height as u32, levels)
            .expect("a plane holds a value for every pixel")
    }
}

impl<T> Index<(usize, usize)> for Plane<T> {
    type Output = T;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.values[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Plane<T> {
    #[inline]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.values[y * self.width + x]
    }
}

#[inline]
pub fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Rises linearly from 0 at `zero` to 1 at `one`, and stays level beyond both.
#[inline]
pub fn ramp(value: f32, zero: f32, one: f32) -> f32 {
    ((value - zero) / (one - zero)).clamp(0.0, 1.0)
}
