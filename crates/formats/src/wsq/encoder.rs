use std::ops::Range;

use bytes::BufMut;
use image::GrayImage;

use super::analysis::{self, FILTER_PLACES, HIGH_PASS, LOW_PASS};
use super::huffman_writer::{Codebook, tokenize};
use super::segments::{self, SUBBANDS};
use super::subbands::{CODED_SUBBANDS, Layout, Region};
use crate::FormatError;

/// The FBI's setting for about 15:1.
const BITS_A_PIXEL: f32 = 0.75;
const BIN_CENTRE: f32 = 0.44;
/// The zero bin's width, in steps.
const DEAD_ZONE: f32 = 1.2;
/// Quantisation is laid out for coefficients within this many standard deviations.
const LOADING: f32 = 2.5;
/// Subbands with less variance are left out.
const MIN_VARIANCE: f32 = 1.01;
/// Keeps every bin's number within 16 bits, however flat the image is.
const MIN_STEP: f32 = 0.25;
/// The standard's emphasis of subbands 52 to 59.
const FINE_EMPHASIS: [f32; 8] = [1.32, 1.08, 1.42, 1.08, 1.32, 1.42, 1.08, 1.08];
/// Each block's subbands. The first block has a Huffman table of its own.
const BLOCKS: [Range<usize>; 3] = [0..19, 19..52, 52..CODED_SUBBANDS];

/// Compresses at 0.75 bits a pixel. A known `ppi` goes into a `NIST_COM` comment.
pub fn encode(image: &GrayImage, ppi: Option<f32>) -> Result<Vec<u8>, FormatError> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    super::check_size(width, height)?;
    let mean = image.iter().map(|&grey| f64::from(grey)).sum::<f64>() / image.len() as f64;
    let centred = image.iter().map(|&grey| f32::from(grey) - mean as f32);
    let scale = centred.clone().fold(1.0_f32, |most, value| most.max(value.abs())) / 128.0;
    let mut plane: Vec<f32> = centred.map(|value| value / scale).collect();
    let layout = Layout::new(width, height);
    analysis::run(&mut plane, width, &layout.splits);

    let coefficients = |region: Region| {
        let rows = region.y.range().map(|y| &plane[y * width..][region.x.range()]);
        rows.collect::<Vec<_>>().concat()
    };
    let subbands: Vec<_> = layout.subbands.into_iter().map(coefficients).collect();
    let steps = choose_steps(&subbands, plane.len());

    let mut out = segments::START_OF_IMAGE.to_be_bytes().to_vec();
    put_segment(&mut out, segments::COMMENT, comment(width, height, ppi).as_bytes());
    put_segment(&mut out, segments::FILTERS, &filter_table());
    put_segment(&mut out, segments::QUANTIZER, &quantizer_table(&steps));
    let mut frame = vec![0, 255];
    [height, width].iter().for_each(|&side| frame.put_u16(side as u16));
    [mean as f32, scale].iter().for_each(|&value| put_decimal(&mut frame, value));
    frame.extend([2, 0, 0]);
    put_segment(&mut out, segments::FRAME, &frame);
    put_blocks(&mut out, &subbands, &steps);
    out.put_u16(segments::END_OF_IMAGE);
    Ok(out)
}

/// The standard's bit allocation: steps fall with the logarithm of a subband's variance, all scaled
/// to meet the bit rate. Zero leaves a subband out.
fn choose_steps(subbands: &[Vec<f32>], pixels: usize) -> Vec<f32> {
    let variances: Vec<f32> = subbands.iter().map(|values| variance(values)).collect();
    let relative_step = |index: usize| match index {
        0..4 => 1.0,
        4..52 => 10.0 / variances[index].ln(),
        _ => 10.0 / (FINE_EMPHASIS[index - 52] * variances[index].ln()),
    };
    // NIST's decoder needs at least one block, so the coarsest subband is always there.
    let is_coded = |&index: &usize| index == 0 || variances[index] >= MIN_VARIANCE;
    let share = |index: usize| subbands[index].len() as f32 / pixels as f32;
    let spread = |index: usize| variances[index].max(MIN_VARIANCE).sqrt() / relative_step(index);
    let mut funded: Vec<usize> = (0..subbands.len()).filter(is_coded).collect();
    let fineness = loop {
        let total: f32 = funded.iter().map(|&index| share(index)).sum();
        let cost: f32 = funded.iter().map(|&index| share(index) * spread(index).log2()).sum();
        let fineness = ((BITS_A_PIXEL - cost) / total - 1.0).exp2() / LOADING;
        let count = funded.len();
        funded.retain(|&index| 2.0 * LOADING * spread(index) * fineness > 1.0);
        if funded.len() == count {
            break fineness;
        }
    };
    let step = |index| (relative_step(index) / fineness).clamp(MIN_STEP, 50_000.0);
    (0..subbands.len()).map(|index| if is_coded(&index) { step(index) } else { 0.0 }).collect()
}

fn variance(values: &[f32]) -> f32 {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32
}

fn put_blocks(out: &mut Vec<u8>, subbands: &[Vec<f32>], steps: &[f32]) {
    let blocks = BLOCKS.map(|block| {
        let bins = block.filter(|&index| steps[index] > 0.0).flat_map(|index| {
            subbands[index].iter().map(move |value| {
                let bin = (value.abs() / steps[index] - DEAD_ZONE / 2.0 + 1.0).floor();
                bin.copysign(*value) as i16
            })
        });
        tokenize(&bins.collect::<Vec<_>>())
    });
    for (table, blocks) in [(0, &blocks[..1]), (1, &blocks[1..])] {
        let codebook = Codebook::new(blocks.iter().flatten());
        let mut blocks = blocks.iter().filter(|tokens| !tokens.is_empty()).peekable();
        if blocks.peek().is_some() {
            put_segment(out, segments::HUFFMAN_TABLES, &[vec![table], codebook.table()].concat());
        }
        for tokens in blocks {
            put_segment(out, segments::BLOCK, &[table]);
            codebook.write(tokens, out);
        }
    }
}

fn comment(width: usize, height: usize, ppi: Option<f32>) -> String {
    let ppi = ppi.map_or(-1, |ppi| ppi.round() as i32);
    format!(
        "NIST_COM 9\nPIX_WIDTH {width}\nPIX_HEIGHT {height}\nPIX_DEPTH 8\nPPI {ppi}\nLOSSY 1\n\
         COLORSPACE GRAY\nCOMPRESSION WSQ\nWSQ_BITRATE {BITS_A_PIXEL}"
    )
}

fn filter_table() -> Vec<u8> {
    let mut table = [LOW_PASS.len(), HIGH_PASS.len()].map(|half| 2 * half as u8 - 1).to_vec();
    for tap in LOW_PASS.into_iter().chain(HIGH_PASS) {
        table.extend([u8::from(tap < 0), FILTER_PLACES]);
        table.put_u32(tap.unsigned_abs());
    }
    table
}

fn quantizer_table(steps: &[f32]) -> Vec<u8> {
    let mut table = Vec::new();
    put_decimal(&mut table, BIN_CENTRE);
    for step in (0..SUBBANDS).map(|index| steps.get(index).copied().unwrap_or(0.0)) {
        put_decimal(&mut table, step);
        put_decimal(&mut table, step * DEAD_ZONE);
    }
    table
}

/// As many decimal places as fit 16 bits.
fn put_decimal(out: &mut Vec<u8>, value: f32) {
    let digits = |places: u8| (value * 10_f32.powi(places.into())).round();
    let places = (0..=6).rfind(|&places| digits(places) <= u16::MAX.into()).unwrap_or(0);
    out.put_u8(places);
    out.put_u16(digits(places) as u16);
}

fn put_segment(out: &mut Vec<u8>, marker: u16, body: &[u8]) {
    out.put_u16(marker);
    out.put_u16(body.len() as u16 + 2);
    out.extend(body);
}
