//! Splits a slap, the plain impression of four fingers or two thumbs, into its fingertips.

use glam::Vec2;
use hoverprint_template::FingerPosition;
use image::GrayImage;

use crate::{Label, Print, STANDARD_PPI};

/// All distances below are in blocks, of which an inch has this many.
const BLOCKS_AN_INCH: f32 = 32.0;
/// A block holds ridges if it has this share of the gradient of the image's strong blocks.
const RIDGE_SHARE: f32 = 0.3;
/// Grey levels a pixel. Less is the grain of paper or of a sensor.
const MIN_GRADIENT: f32 = 4.0;
/// Eroding by the least of these removes handwriting and print; more parts fingers that touch.
const EROSIONS: std::ops::RangeInclusive<usize> = 4..=7;
const MIN_CORE_BLOCKS: usize = 12;
/// Blobs closer than this across the hand are joints of one finger.
const SAME_FINGER: f32 = 11.0;
/// A fingertip is cut off at this length where no crease ends it.
const MAX_TIP_LENGTH: f32 = 32.0;
const MAX_TILT_RAD: f32 = 0.9;
/// Kept around a fingertip.
const MARGIN: usize = 3;

/// Any other print comes back as it is. If fingers are missing, nothing says which, so the rest
/// have unknown positions.
pub fn split(print: Print) -> Vec<Print> {
    let positions = print.label.fingers();
    if positions.len() == 1 {
        return vec![print];
    }
    let block_px = (print.ppi.unwrap_or(STANDARD_PPI) / BLOCKS_AN_INCH).round().max(4.0) as u32;
    let ridges = ridge_blocks(&print.image, block_px);
    let attempts =
        EROSIONS.rev().map(|erosion| (erosion, fingertips(&ridges, erosion, positions.len())));
    let (erosion, tips) = attempts.max_by_key(|(_, tips)| tips.len()).expect("there are erosions");
    let complete = tips.len() == positions.len();
    let fingers = tips.iter().zip(positions).map(|(tip, position)| {
        let position = if complete { position } else { FingerPosition::Unknown };
        Print {
            label: Label { position: position.code(), ..print.label },
            ppi: print.ppi,
            image: cut_out(&print.image, block_px, tip, &tips, erosion + MARGIN),
        }
    });
    fingers.collect()
}

#[derive(Clone)]
struct Mask {
    columns: usize,
    set: Vec<bool>,
}

impl Mask {
    fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> + use<> {
        let (columns, rows) = (self.columns, self.set.len() / self.columns);
        let around = |at: usize, count: usize| at.saturating_sub(1)..(at + 2).min(count);
        around(index / columns, rows)
            .flat_map(move |row| around(index % columns, columns).map(move |x| row * columns + x))
    }

    /// Sets the blocks that have at most `most_clear` clear blocks around them.
    fn filter(&self, most_clear: usize) -> Self {
        let clear = |index| self.neighbours(index).filter(|&other| !self.set[other]).count();
        let set = (0..self.set.len()).map(|index| clear(index) <= most_clear).collect();
        Self { columns: self.columns, set }
    }

    fn into_blobs(mut self) -> Vec<Blob> {
        let mut blobs = Vec::new();
        for seed in 0..self.set.len() {
            let (mut blob, mut pending) = (Vec::new(), vec![seed]);
            while let Some(index) = pending.pop() {
                if std::mem::take(&mut self.set[index]) {
                    blob.push(Vec2::new(
                        (index % self.columns) as f32,
                        (index / self.columns) as f32,
                    ));
                    pending.extend(self.neighbours(index));
                }
            }
            if blob.len() >= MIN_CORE_BLOCKS {
                blobs.push(blob);
            }
        }
        blobs
    }
}

/// The places of connected blocks.
type Blob = Vec<Vec2>;

fn centre(blob: &Blob) -> Vec2 {
    blob.iter().sum::<Vec2>() / blob.len() as f32
}

fn ridge_blocks(image: &GrayImage, block_px: u32) -> Mask {
    let columns = image.width().div_ceil(block_px) as usize;
    let mut gradients = vec![0.0_f32; columns * image.height().div_ceil(block_px) as usize];
    for (x, y, pixel) in image.enumerate_pixels() {
        let step =
            |x, y| image.get_pixel_checked(x, y).map_or(0, |next| next[0].abs_diff(pixel[0]));
        let gradient = f32::from(step(x + 1, y)) + f32::from(step(x, y + 1));
        let block = (y / block_px) as usize * columns + (x / block_px) as usize;
        gradients[block] += gradient / block_px.pow(2) as f32;
    }
    let rank = gradients.len() * 95 / 100;
    let strong = *gradients.clone().select_nth_unstable_by(rank, f32::total_cmp).1;
    let threshold = (strong * RIDGE_SHARE).max(MIN_GRADIENT);
    let set = gradients.into_iter().map(|gradient| gradient > threshold).collect();
    Mask { columns, set }.filter(4)
}

/// The cores of the `count` largest fingertips, from left to right.
fn fingertips(ridges: &Mask, erosion: usize, count: usize) -> Vec<Blob> {
    let mut blobs = (0..erosion).fold(ridges.clone(), |mask, _| mask.filter(0)).into_blobs();
    blobs.sort_by_key(|blob| std::cmp::Reverse(blob.len()));
    blobs.truncate(3 * count);
    let down = finger_axis(&blobs);
    let across = -down.perp();
    let all = blobs.clone();
    // A speck above a fingertip does not make that a lower joint.
    blobs.retain(|blob| {
        !all.iter().filter(|other| 2 * other.len() > blob.len()).any(|other| {
            let offset = centre(blob) - centre(other);
            offset.dot(down) > 0.0 && offset.dot(across).abs() < SAME_FINGER
        })
    });
    blobs.truncate(count);
    for blob in &mut blobs {
        let top = blob.iter().map(|place| place.dot(down)).fold(f32::INFINITY, f32::min);
        blob.retain(|place| place.dot(down) - top < MAX_TIP_LENGTH - erosion as f32);
    }
    blobs.sort_by(|a, b| centre(a).dot(across).total_cmp(&centre(b).dot(across)));
    blobs
}

/// The direction in which the blobs are longest, pointing down the image.
fn finger_axis(blobs: &[Blob]) -> Vec2 {
    let doubled_tilts = blobs.iter().map(|blob| {
        let centre = centre(blob);
        -blob.iter().map(|&place| (place - centre).rotate(place - centre)).sum::<Vec2>()
    });
    // Fingers point upwards, so blobs that are wider than long say nothing about the tilt.
    let upright = doubled_tilts.filter(|doubled| doubled.to_angle().abs() < 2.0 * MAX_TILT_RAD);
    Vec2::from_angle(upright.sum::<Vec2>().to_angle() / 2.0).rotate(Vec2::Y)
}

/// What lies within `reach` of the core and is nearer to no other, on white.
fn cut_out(image: &GrayImage, block_px: u32, core: &Blob, all: &[Blob], reach: usize) -> GrayImage {
    let distance = |blob: &Blob, place: Vec2| {
        blob.iter().map(|&block| block.distance(place)).fold(f32::INFINITY, f32::min)
    };
    let reach = reach as f32;
    let low = core.iter().fold(Vec2::INFINITY, |low, &place| low.min(place)) - reach;
    let high = core.iter().fold(Vec2::ZERO, |high, &place| high.max(place)) + reach + 1.0;
    let (low, high) = (low.max(Vec2::ZERO).as_uvec2(), high.as_uvec2());
    let (origin, size) = (low * block_px, (high - low) * block_px);
    let mut print = image::imageops::crop_imm(image, origin.x, origin.y, size.x, size.y).to_image();
    let columns = high.x - low.x;
    let kept: Vec<bool> = (0..columns * (high.y - low.y))
        .map(|index| {
            let place = (low + glam::uvec2(index % columns, index / columns)).as_vec2();
            let own = distance(core, place);
            own <= reach && all.iter().all(|other| distance(other, place) >= own)
        })
        .collect();
    for (x, y, pixel) in print.enumerate_pixels_mut() {
        if !kept[(y / block_px * columns + x / block_px) as usize] {
            pixel[0] = u8::MAX;
        }
    }
    print
}
