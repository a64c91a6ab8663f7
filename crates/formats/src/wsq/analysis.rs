//! The forward wavelet transform, with the standard's 9-tap and 7-tap filters.

use super::subbands::{Region, Span};

/// The right halves of the filters, from the centre outwards, in units of 10⁻⁹.
pub const LOW_PASS: [i32; 5] = [852_698_679, 377_402_856, -110_624_404, -23_849_465, 37_828_456];
pub const HIGH_PASS: [i32; 4] = [788_485_616, -418_092_273, -40_689_418, 64_538_883];
pub const FILTER_PLACES: u8 = 9;

const REACH: usize = LOW_PASS.len() - 1;

/// Replaces each region, in order, with its four quarters.
pub fn run(plane: &mut [f32], width: usize, splits: &[Region]) {
    let mut line = Vec::new();
    for region in splits {
        region.y.range().for_each(|y| split(&mut plane[y * width..], 1, region.x, &mut line));
        region.x.range().for_each(|x| split(&mut plane[x..], width, region.y, &mut line));
    }
}

/// Splits the samples of `span`, which lie `stride` apart.
fn split(samples: &mut [f32], stride: usize, span: Span, line: &mut Vec<f32>) {
    let period = 2 * span.len - 2;
    line.clear();
    line.extend((0..span.len + 2 * REACH).map(|index| {
        let index = (index + REACH * (period - 1)) % period;
        samples[(span.start + index.min(period - index)) * stride]
    }));
    let (low, high) = span.low_and_high();
    for (phase, band, filter) in [(0, low, &LOW_PASS[..]), (1, high, &HIGH_PASS[..])] {
        for (centre, index) in (REACH + phase..).step_by(2).zip(band) {
            let sides = (1..filter.len())
                .map(|tap| filter[tap] as f32 * (line[centre - tap] + line[centre + tap]));
            let sum = filter[0] as f32 * line[centre] + sides.sum::<f32>();
            samples[(span.start + index) * stride] = sum / 10_f32.powi(FILTER_PLACES.into());
        }
    }
}
