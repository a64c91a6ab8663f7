//! The marker segments of a WSQ file. Numbers are big-endian.

use bytes::Buf;

use crate::FormatError;
use crate::error::{require, take};

pub const START_OF_IMAGE: u16 = 0xffa0;
pub const END_OF_IMAGE: u16 = 0xffa1;
pub const FRAME: u16 = 0xffa2;
pub const BLOCK: u16 = 0xffa3;
pub const FILTERS: u16 = 0xffa4;
pub const QUANTIZER: u16 = 0xffa5;
pub const HUFFMAN_TABLES: u16 = 0xffa6;
pub const RESTART_INTERVAL: u16 = 0xffa7;
pub const COMMENT: u16 = 0xffa8;

pub const SUBBANDS: usize = 64;
const MAX_FILTER_TAPS: u8 = 32;

/// The next segment's marker and body, or `None` at the end of the image.
pub fn next<'a>(rest: &mut &'a [u8]) -> Result<Option<(u16, &'a [u8])>, FormatError> {
    let marker = rest.try_get_u16()?;
    if marker == END_OF_IMAGE {
        return Ok(None);
    }
    require((FRAME..=COMMENT).contains(&marker), "an unknown WSQ marker")?;
    let length = usize::from(rest.try_get_u16()?).checked_sub(2);
    let length = length.ok_or(FormatError::Damaged("a WSQ segment has no length"))?;
    Ok(Some((marker, take(rest, length)?)))
}

/// A pixel is `sample × scale + shift`.
pub struct Frame {
    pub width: usize,
    pub height: usize,
    pub shift: f32,
    pub scale: f32,
}

impl Frame {
    pub fn parse(mut body: &[u8]) -> Result<Self, FormatError> {
        let _black_and_white = body.try_get_u16()?;
        let (height, width) = (body.try_get_u16()?.into(), body.try_get_u16()?.into());
        super::check_size(width, height)?;
        Ok(Self { width, height, shift: get_decimal(&mut body)?, scale: get_decimal(&mut body)? })
    }
}

/// The right halves of the two analysis filters, from the centre outwards.
pub struct Filters {
    /// Even filters are symmetric about a point between samples, and the high-pass changes sign.
    pub even_length: bool,
    pub low: Vec<f32>,
    pub high: Vec<f32>,
}

impl Filters {
    pub fn parse(mut body: &[u8]) -> Result<Self, FormatError> {
        let (low_taps, high_taps) = (body.try_get_u8()?, body.try_get_u8()?);
        require(low_taps % 2 == high_taps % 2, "the WSQ filters are of different types")?;
        let mut get_half = |taps: u8| {
            require((1..=MAX_FILTER_TAPS).contains(&taps), "a WSQ filter has a wrong length")?;
            let half = (0..taps.div_ceil(2)).map(|_| {
                let sign = if body.try_get_u8()? == 0 { 1.0 } else { -1.0 };
                Ok(sign * decimal(body.try_get_u8()?, body.try_get_u32()?))
            });
            half.collect::<Result<Vec<_>, FormatError>>()
        };
        let (low, high) = (get_half(low_taps)?, get_half(high_taps)?);
        Ok(Self { even_length: low_taps % 2 == 0, low, high })
    }
}

/// A subband's bin widths. A subband whose `step` is zero is not in the file.
#[derive(Clone, Copy, Default)]
pub struct Bins {
    pub step: f32,
    pub dead_zone: f32,
}

pub struct Quantizer {
    /// Where a bin's value lies, as a share of the way from its outer edge to its inner.
    pub bin_centre: f32,
    pub bins: [Bins; SUBBANDS],
}

impl Quantizer {
    pub fn parse(mut body: &[u8]) -> Result<Self, FormatError> {
        let bin_centre = get_decimal(&mut body)?;
        let mut bins = [Bins::default(); SUBBANDS];
        for bins in &mut bins {
            *bins = Bins { step: get_decimal(&mut body)?, dead_zone: get_decimal(&mut body)? };
        }
        Ok(Self { bin_centre, bins })
    }
}

fn get_decimal(body: &mut &[u8]) -> Result<f32, FormatError> {
    Ok(decimal(body.try_get_u8()?, body.try_get_u16()?.into()))
}

fn decimal(places: u8, digits: u32) -> f32 {
    (f64::from(digits) / 10_f64.powi(places.into())) as f32
}
