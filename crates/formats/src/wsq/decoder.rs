use bytes::Buf;
use image::GrayImage;

use super::huffman::{Coefficients, Table};
use super::segments::{self, Bins, Filters, Frame, Quantizer};
use super::subbands::{Layout, Region};
use super::synthesis::Synthesis;
use crate::FormatError::{self, Damaged};
use crate::error::require;

const HUFFMAN_TABLE_SLOTS: usize = 8;

/// Decodes a WSQ file to within one grey level of NIST's reference decoder.
pub fn decode(bytes: &[u8]) -> Result<GrayImage, FormatError> {
    require(super::is_wsq(bytes), "it does not start as WSQ does")?;
    let mut rest = &bytes[2..];
    let (mut frame, mut filters, mut quantizer) = (None, None, None);
    let mut tables = [const { None }; HUFFMAN_TABLE_SLOTS];
    let mut coefficients = Coefficients::default();
    while let Some((marker, mut body)) = segments::next(&mut rest)? {
        match marker {
            segments::FRAME => frame = Some(Frame::parse(body)?),
            segments::FILTERS => filters = Some(Filters::parse(body)?),
            segments::QUANTIZER => quantizer = Some(Quantizer::parse(body)?),
            segments::HUFFMAN_TABLES => {
                while !body.is_empty() {
                    let slot = tables.get_mut(usize::from(body.try_get_u8()?));
                    let slot = slot.ok_or(Damaged("a Huffman table has a wrong number"))?;
                    *slot = Some(Table::parse(&mut body)?);
                }
            }
            segments::BLOCK => {
                let table = tables.get(usize::from(body.try_get_u8()?)).and_then(Option::as_ref);
                let (Some(table), Some(frame)) = (table, &frame) else {
                    return Err(Damaged("WSQ data comes before its tables"));
                };
                coefficients.read_block(&mut rest, table, frame.width * frame.height)?;
            }
            segments::RESTART_INTERVAL if body.try_get_u16()? > 0 => {
                return Err(FormatError::Unsupported("WSQ with restart markers".into()));
            }
            _ => {}
        }
    }
    let (Some(frame), Some(filters), Some(quantizer)) = (frame, filters, quantizer) else {
        return Err(Damaged("a WSQ table is missing"));
    };
    let layout = Layout::new(frame.width, frame.height);
    let mut plane = dequantize(&coefficients, &quantizer, &layout, &frame)?;
    Synthesis::new(&filters).run(&mut plane, frame.width, &layout.splits);
    let pixels = plane.iter().map(|sample| to_grey(sample * frame.scale + frame.shift)).collect();
    let image = GrayImage::from_raw(frame.width as u32, frame.height as u32, pixels);
    Ok(image.expect("the plane has the frame's size"))
}

/// The resolution that a `NIST_COM` comment states, if there is one.
pub fn ppi(bytes: &[u8]) -> Option<f32> {
    let mut rest = bytes.get(2..)?;
    std::iter::from_fn(|| segments::next(&mut rest).ok().flatten())
        .take_while(|&(marker, _)| marker != segments::BLOCK)
        .filter(|(marker, body)| *marker == segments::COMMENT && body.starts_with(b"NIST_COM"))
        .flat_map(|(_, body)| body.split(|&byte| byte == b'\n'))
        .find_map(|line| str::from_utf8(line.strip_prefix(b"PPI ")?).ok()?.parse::<u16>().ok())
        .filter(|&ppi| ppi > 0)
        .map(f32::from)
}

fn dequantize(
    coefficients: &Coefficients,
    quantizer: &Quantizer,
    layout: &Layout,
    frame: &Frame,
) -> Result<Vec<f32>, FormatError> {
    let coded: Vec<(&Region, Bins)> =
        layout.subbands.iter().zip(quantizer.bins).filter(|(_, bins)| bins.step > 0.0).collect();
    let expected: usize = coded.iter().map(|(subband, _)| subband.area()).sum();
    require(coefficients.count == expected, "the WSQ data does not fit the image's size")?;

    let mut plane = vec![0.0; frame.width * frame.height];
    let mut nonzero = coefficients.nonzero.iter().peekable();
    let mut row_start = 0;
    for (subband, bins) in coded {
        let offset = bins.dead_zone / 2.0 - bins.step * quantizer.bin_centre;
        for y in subband.y.range() {
            let row = &mut plane[y * frame.width..][subband.x.range()];
            let row_end = row_start + row.len() as u32;
            while let Some(&(index, bin)) = nonzero.next_if(|(index, _)| *index < row_end) {
                let bin = bin as f32;
                row[(index - row_start) as usize] = bin * bins.step + bin.signum() * offset;
            }
            row_start = row_end;
        }
    }
    Ok(plane)
}

/// Adding 2²³ leaves the rounded value in the low bits. Unlike a saturating cast, it vectorises.
fn to_grey(value: f32) -> u8 {
    (value.clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8
}
