use glam::{BVec2, UVec2, Vec2, Vec2Swizzles, Vec3};
use hoverprint_raster::Plane;
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, Pixel};

use crate::ExtractError;
use crate::parameters::{MAX_PIXELS, MIN_SIDE_PX};
use crate::polarity;

/// An image within the size limits, upright and opaque. Pixels stay as they came: each stage
/// reads only the part that it needs.
pub struct Picture {
    /// Of the stored pixels, which `turn` makes upright.
    stored_size: UVec2,
    /// 1, 3 or 4. A fourth is ignored.
    channels: usize,
    bytes: Vec<u8>,
    turn: Turn,
}

/// From upright to stored pixels: reverse some axes, then perhaps swap them. Turning all of a
/// phone's photo would take longer than decoding it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Turn {
    reverses: BVec2,
    swaps: bool,
}

impl Turn {
    fn swapped(self, pair: UVec2) -> UVec2 {
        if self.swaps { pair.yx() } else { pair }
    }

    /// Where an upright block of `size` starts among the stored pixels of a `whole` upright image.
    fn stored_corner(self, corner: UVec2, size: UVec2, whole: UVec2) -> UVec2 {
        self.swapped(UVec2::select(self.reverses, whole - size - corner, corner))
    }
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
        Ok(Self::upright(width, height, channels, bytes))
    }

    pub fn from_rgba(width: u32, height: u32, bytes: Vec<u8>) -> Result<Self, ExtractError> {
        let bytes = over_white(buffer::<image::Rgba<u8>>(width, height, bytes)?.into_raw());
        Ok(Self::upright(width, height, 4, bytes))
    }

    pub fn from_gray(width: u32, height: u32, bytes: Vec<u8>) -> Result<Self, ExtractError> {
        let bytes = buffer::<image::Luma<u8>>(width, height, bytes)?.into_raw();
        Ok(Self::upright(width, height, 1, bytes))
    }

    fn upright(width: u32, height: u32, channels: usize, bytes: Vec<u8>) -> Self {
        Self { stored_size: UVec2::new(width, height), channels, bytes, turn: Turn::default() }
    }

    /// Reads the stored pixels as their EXIF orientation asks.
    pub fn oriented(self, orientation: Orientation) -> Self {
        let (reverses, swaps) = match orientation {
            Orientation::NoTransforms => ([false, false], false),
            Orientation::FlipHorizontal => ([true, false], false),
            Orientation::FlipVertical => ([false, true], false),
            Orientation::Rotate180 => ([true, true], false),
            Orientation::Rotate90FlipH => ([false, false], true),
            Orientation::Rotate90 => ([true, false], true),
            Orientation::Rotate270 => ([false, true], true),
            Orientation::Rotate270FlipH => ([true, true], true),
        };
        Self { turn: Turn { reverses: reverses.into(), swaps }, ..self }
    }

    /// A copy with dark ridges, if this is a scanner print that was saved with light ones.
    pub fn positive(&self) -> Option<Self> {
        polarity::is_negative(self)
            .then(|| Self { bytes: self.bytes.iter().map(|level| 255 - level).collect(), ..*self })
    }

    #[inline]
    pub fn size(&self) -> Vec2 {
        self.turn.swapped(self.stored_size).as_vec2()
    }

    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        point.min_element() >= 0.0 && (self.size() - point).min_element() >= 1.0
    }

    /// A colour copy whose longer side is `side_px`. Nine samples stand for each pixel's area, so
    /// the cost does not grow with the picture.
    pub fn thumbnail(&self, side_px: usize) -> Plane<Vec3> {
        let step = self.size().max_element() / side_px as f32;
        let size = (self.size() / step).round().as_uvec2().max(UVec2::splat(2));
        let whole = self.size().as_uvec2();
        let strides = self.turn.swapped(UVec2::new(1, self.stored_size.x));
        let [columns, rows] = [0, 1].map(|axis| {
            let offset = |third: u32| {
                let place = (((third as f32 + 0.5) * step / 3.0) as u32).min(whole[axis] - 1);
                let is_reversed = self.turn.reverses.test(axis);
                let place = if is_reversed { whole[axis] - 1 - place } else { place };
                (place * strides[axis]) as usize * self.channels
            };
            (0..3 * size[axis]).map(offset).collect::<Vec<_>>()
        });
        let values = match self.channels {
            1 => sample_nine::<1>(&self.bytes, &columns, &rows),
            _ => sample_nine::<3>(&self.bytes, &columns, &rows),
        };
        Plane { width: size.x as usize, height: size.y as usize, values }
    }

    pub fn luma(&self) -> Plane {
        self.luma_blocks(UVec2::ZERO, self.size().as_uvec2(), 1)
    }

    /// Grey levels of `size` blocks of `block_px` squared pixels, starting at `corner`.
    pub(crate) fn luma_blocks(&self, corner: UVec2, size: UVec2, block_px: usize) -> Plane {
        let (turn, whole) = (self.turn, self.size().as_uvec2());
        let corner = turn.stored_corner(corner, size * block_px as u32, whole);
        let blocks = match self.channels {
            1 => self.stored_blocks::<1>(corner, turn.swapped(size), block_px),
            3 => self.stored_blocks::<3>(corner, turn.swapped(size), block_px),
            _ => self.stored_blocks::<4>(corner, turn.swapped(size), block_px),
        };
        if turn == Turn::default() {
            return blocks;
        }
        Plane::from_fn(size.x as usize, size.y as usize, |block| {
            let place = turn.stored_corner(block.as_uvec2(), UVec2::ONE, size);
            blocks[(place.x as usize, place.y as usize)]
        })
    }

    /// Rows are summed as plain bytes, which vectorises whatever their channels are.
    fn stored_blocks<const CHANNELS: usize>(
        &self,
        corner: UVec2,
        size: UVec2,
        block_px: usize,
    ) -> Plane {
        let (width, height) = (size.x as usize, size.y as usize);
        let (pixels, _) = self.bytes.as_chunks::<CHANNELS>();
        let row = |y: usize| {
            let start = (corner.y as usize + y) * self.stored_size.x as usize + corner.x as usize;
            &pixels[start..][..width * block_px]
        };
        let gain = 1.0 / (256 * block_px * block_px) as f32;
        let mut values = Vec::with_capacity(width * height);
        let mut sums = vec![[0; CHANNELS]; width * block_px];
        for y in 0..height {
            if block_px == 1 {
                values.extend(row(y).iter().map(|pixel| luma(pixel.map(i32::from)) * gain));
                continue;
            }
            sums.as_flattened_mut().fill(0);
            for row in (y * block_px..(y + 1) * block_px).map(row) {
                for (sum, &level) in sums.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                    *sum += i32::from(level);
                }
            }
            let blocks = sums.chunks_exact(block_px);
            values.extend(blocks.map(|block| block.iter().copied().map(luma).sum::<f32>() * gain));
        }
        Plane { width, height, values }
    }
}

/// 256 times the Rec. 601 luma, where JPEG and video keep their detail.
#[inline(always)]
fn luma<const CHANNELS: usize>(pixel: [i32; CHANNELS]) -> f32 {
    (77 * pixel[0] + 150 * pixel[1 % CHANNELS] + 29 * pixel[2 % CHANNELS]) as f32
}

/// The mean colour at each three by three of these byte offsets.
fn sample_nine<const COLOURS: usize>(bytes: &[u8], columns: &[usize], rows: &[usize]) -> Vec<Vec3> {
    let mut means = Vec::with_capacity(columns.len() * rows.len() / 9);
    for rows in rows.as_chunks::<3>().0 {
        means.extend(columns.as_chunks::<3>().0.iter().map(|columns| {
            let mut sums = [0_u16; COLOURS];
            for sample in 0..9 {
                let pixel = &bytes[rows[sample / 3] + columns[sample % 3]..][..COLOURS];
                for (sum, &level) in sums.iter_mut().zip(pixel) {
                    *sum += u16::from(level);
                }
            }
            let mean = |colour: usize| f32::from(sums[colour % COLOURS]) / 9.0;
            Vec3::new(mean(0), mean(1), mean(2))
        }));
    }
    means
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

#[cfg(test)]
mod tests {
    use super::*;

    fn speckles() -> DynamicImage {
        let colour = |x: u32, y: u32| [x * 7 + y * y, x * y, x + 13 * y].map(|level| level as u8);
        image::RgbImage::from_fn(91, 70, |x, y| image::Rgb(colour(x, y))).into()
    }

    #[test]
    fn blocks_are_the_plain_means_of_their_pixels() {
        let image = speckles().into_rgb8();
        for block_px in [1, 3] {
            let picture = Picture::new(speckles()).unwrap();
            let blocks =
                picture.luma_blocks(UVec2::new(5, 2), UVec2::new(20, 9), block_px as usize);
            for (block, level) in blocks.pixels() {
                let corner = block.as_uvec2() * block_px + UVec2::new(5, 2);
                let pixels = (0..block_px.pow(2))
                    .map(|at| image[(corner.x + at % block_px, corner.y + at / block_px)].0);
                let sum: Vec3 = pixels.map(|pixel| Vec3::from(pixel.map(f32::from))).sum();
                let plain = sum.dot(Vec3::new(0.299, 0.587, 0.114)) / block_px.pow(2) as f32;
                assert!((level - plain).abs() < 0.6);
            }
        }
    }

    #[test]
    fn every_orientation_reads_as_the_turned_image_does() {
        for orientation in (1..=8).map(|code| Orientation::from_exif(code).unwrap()) {
            let mut turned = speckles();
            turned.apply_orientation(orientation);
            let turned = Picture::new(turned).unwrap();
            let picture = Picture::new(speckles()).unwrap().oriented(orientation);
            assert!(picture.luma() == turned.luma());
            assert!(picture.thumbnail(32) == turned.thumbnail(32));
            let [ours, theirs] = [picture, turned]
                .map(|picture| picture.luma_blocks(UVec2::new(5, 2), UVec2::new(20, 9), 3));
            assert!(ours == theirs);
        }
    }
}
