//! TIFF with a palette, as some scanners save grey. The decoder refuses it, but reads the same
//! file labelled as grey, which gives the indices.

use image::{GrayImage, Rgb, RgbImage};

const ENTRY_BYTES: usize = 12;
const INTERPRETATION: usize = 262;
const COLOUR_MAP: usize = 320;
const GREY: u8 = 1;
const PALETTE: usize = 3;
const COLOURS: usize = 256;

pub(crate) struct PaletteTiff {
    pub as_grey: Vec<u8>,
    colours: Vec<Rgb<u8>>,
}

impl PaletteTiff {
    /// `None` for any other TIFF, and for a palette of other than eight bits.
    pub fn read(file: &[u8]) -> Option<Self> {
        let is_big_endian = file.starts_with(b"MM");
        let number = |at: usize, length: usize| {
            let digits = file.get(at..)?.get(..length)?.iter();
            let append = |number, &digit| number << 8 | usize::from(digit);
            Some(if is_big_endian { digits.fold(0, append) } else { digits.rfold(0, append) })
        };
        let directory = number(4, 4)?;
        let entries = (0..number(directory, 2)?).map(|entry| directory + 2 + entry * ENTRY_BYTES);
        let find = |tag| entries.clone().find(|&entry| number(entry, 2) == Some(tag));
        // An entry holds its tag, its type, its count, and its value or where that lies.
        let (interpretation, map) = (find(INTERPRETATION)? + 8, find(COLOUR_MAP)?);
        if number(interpretation, 2)? != PALETTE || number(map + 4, 4)? != 3 * COLOURS {
            return None;
        }
        let levels = file.get(number(map + 8, 4)?..)?.get(..2 * 3 * COLOURS)?;
        let high_byte = |index: usize| levels[2 * index + usize::from(!is_big_endian)];
        let colour = |index| Rgb([0, 1, 2].map(|channel| high_byte(channel * COLOURS + index)));
        let mut as_grey = file.to_vec();
        as_grey[interpretation + usize::from(is_big_endian)] = GREY;
        Some(Self { as_grey, colours: (0..COLOURS).map(colour).collect() })
    }

    pub fn colour(&self, indices: &GrayImage) -> RgbImage {
        let colour_at = |x, y| self.colours[usize::from(indices[(x, y)][0])];
        RgbImage::from_fn(indices.width(), indices.height(), colour_at)
    }
}
