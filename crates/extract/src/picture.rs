use glam::{UVec2, Vec2, Vec3};
use hoverprint_raster::Plane;
use image::{DynamicImage, ImageBuffer, Pixel};

use crate::ExtractError;
use crate::parameters::{MAX_PIXELS, MIN_SIDE_PX};

/// An image within the size limits, upright and opaque. Pixels stay as they came: each stage
/// reads only the part that it needs.
pub struct Picture {
    width: usize,
    height: usize,
    /// 1, 3 or 4. A fourth is ignored.
    channels: usize,
    bytes: Vec<u8>,
}

impl Picture {
    /// Transparent pixels are laid over white, as a viewer shows a scanner print.
    pub fn new(image: DynamicImage) -> Result<Self, ExtractError> {
        let (width, height) = (image.width(), image.height());
        check_size(width, height)?;
        let (channels, bytes) = match (image.color().has_color(), image.color().has_alpha()) {
            (_, true) => (4, over_white(image.into_rgba8().into_raw())),
            (true, false) => (3, image.into_rgb8().into_raw()),
            (false, false) => (1, image.into_luma8().into_raw()),
        };
        Ok(Self { width: width as usize, height: height as usize, channels, bytes })
    }

    pub fn from_rgba(width: u32, height: u32, bytes: Vec<u8>) -> Result<Self, ExtractError> {
        let bytes = over_white(buffer::<image::Rgba<u8>>(width, height, bytes)?.into_raw());
        Ok(Self { width: width as usize, height: height as usize, channels: 4, bytes })
    }

    pub fn from_gray(width: u32, height: u32, bytes: Vec<u8>) -> Result<Self, ExtractError> {
        let bytes = buffer::<image::Luma<u8>>(width, height, bytes)?.into_raw();
        Ok(Self { width: width as usize, height: height as usize, channels: 1, bytes })
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    pub fn contains(&self, point: Vec2) -> bool {
        point.min_element() >= 0.0 && (self.size() - point).min_element() >= 1.0
    }

    /// A colour copy whose longer side is `side_px`. Nine samples stand for each pixel's area, so
    /// the cost does not grow with the picture.
    pub fn thumbnail(&self, side_px: usize) -> Plane<Vec3> {
        let step = self.size().max_element() / side_px as f32;
        let size = (self.size() / step).round().as_uvec2().max(UVec2::splat(2));
        let sources = |count: u32, limit: usize| -> Vec<usize> {
            (0..3 * count)
                .map(|third| (((third as f32 + 0.5) * step / 3.0) as usize).min(limit - 1))
                .collect()
        };
        let (columns, rows) = (sources(size.x, self.width), sources(size.y, self.height));
        let next = usize::from(self.channels > 1);
        Plane::from_fn(size.x as usize, size.y as usize, |point| {
            let mut sum = glam::UVec3::ZERO;
            for row in &rows[3 * point.y as usize..][..3] {
                for column in &columns[3 * point.x as usize..][..3] {
                    let pixel = &self.bytes[(row * self.width + column) * self.channels..];
                    sum += glam::U8Vec3::new(pixel[0], pixel[next], pixel[2 * next]).as_uvec3();
                }
            }
            sum.as_vec3() / 9.0
        })
    }

    pub fn luma(&self) -> Plane {
        self.luma_blocks(UVec2::ZERO, self.size().as_uvec2(), 1)
    }

    /// Grey levels of `size` blocks of `block_px` squared pixels, starting at `corner`.
    pub(crate) fn luma_blocks(&self, corner: UVec2, size: UVec2, block_px: usize) -> Plane {
        let mut plane = Plane::filled(size.x as usize, size.y as usize, 0.0);
        let mut sums = vec![0_u32; plane.width * block_px];
        let gain = 1.0 / (256 * block_px * block_px) as f32;
        for (y, target) in plane.values.chunks_exact_mut(size.x as usize).enumerate() {
            sums.fill(0);
            for row in (0..block_px).map(|offset| corner.y as usize + y * block_px + offset) {
                let source = &self.bytes[(row * self.width + corner.x as usize) * self.channels..];
                match self.channels {
                    1 => add_luma::<1>(&mut sums, source),
                    3 => add_luma::<3>(&mut sums, source),
                    _ => add_luma::<4>(&mut sums, source),
                }
            }
            for (level, block) in target.iter_mut().zip(sums.chunks_exact(block_px)) {
                *level = block.iter().map(|&sum| sum as i32 as f32).sum::<f32>() * gain;
            }
        }
        plane
    }
}

/// Adds 256 times each pixel's Rec. 601 luma, where JPEG and video keep their detail.
fn add_luma<const CHANNELS: usize>(sums: &mut [u32], source: &[u8]) {
    for (sum, pixel) in sums.iter_mut().zip(source.as_chunks::<CHANNELS>().0) {
        let level = |channel: usize| u32::from(pixel[channel % CHANNELS]);
        *sum += 77 * level(0) + 150 * level(1) + 29 * level(2);
    }
}

fn over_white(mut rgba: Vec<u8>) -> Vec<u8> {
    let (pixels, _) = rgba.as_chunks_mut::<4>();
    // Camera frames are opaque, and this check is far quicker than the blend.
    if pixels.iter().fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel)) >> 24 != 255 {
        for [colour @ .., alpha] in pixels {
            *colour =
                colour.map(|level| 255 - (u16::from(255 - level) * u16::from(*alpha) / 255) as u8);
        }
    }
    rgba
}

fn buffer<P: Pixel<Subpixel = u8>>(
    width: u32,
    height: u32,
    bytes: Vec<u8>,
) -> Result<ImageBuffer<P, Vec<u8>>, ExtractError> {
    check_size(width, height)?;
    ImageBuffer::from_raw(width, height, bytes).ok_or(ExtractError::Truncated)
}

pub(crate) fn check_size(width: u32, height: u32) -> Result<(), ExtractError> {
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        Err(ExtractError::TooLarge(width, height))
    } else if width.min(height) < MIN_SIDE_PX {
        Err(ExtractError::TooSmall(width, height))
    } else {
        Ok(())
    }
}
