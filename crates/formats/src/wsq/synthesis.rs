//! The inverse wavelet transform. Both passes are weighted sums of slices, which vectorise.

use multiversion::multiversion;

use super::segments::Filters;
use super::subbands::Region;

const LOW: usize = 0;
const HIGH: usize = 1;
const LANES: usize = 16;

/// Output sample `2k + phase` gains `weight` times coefficient `k + offset` of `band`.
struct Tap {
    band: usize,
    offset: isize,
    weight: f32,
}

pub struct Synthesis {
    even_length: bool,
    taps_by_phase: [Vec<Tap>; 2],
    /// The largest offset of any tap.
    reach: usize,
}

impl Synthesis {
    /// Each synthesis filter is the other band's analysis filter with every second sign changed.
    pub fn new(filters: &Filters) -> Self {
        let mut taps_by_phase = [Vec::new(), Vec::new()];
        for (band, half) in [(LOW, &filters.high), (HIGH, &filters.low)] {
            // `sample` counts from the first of the two samples that coefficient 0 stands for.
            let mut add = |sample: isize, weight: f32| {
                let tap = Tap { band, offset: -sample.div_euclid(2), weight };
                taps_by_phase[sample.rem_euclid(2) as usize].push(tap);
            };
            for (distance, &value) in (0..).zip(half) {
                let weight = if distance % 2 == 0 { value } else { -value };
                if filters.even_length {
                    add(-distance, weight);
                    add(1 + distance, if band == HIGH { -weight } else { weight });
                } else {
                    add(band as isize + distance, weight);
                    if distance > 0 {
                        add(band as isize - distance, weight);
                    }
                }
            }
        }
        let reach = taps_by_phase.iter().flatten().map(|tap| tap.offset.unsigned_abs()).max();
        Self { even_length: filters.even_length, taps_by_phase, reach: reach.unwrap_or(0) }
    }

    /// Replaces the four quarters of each region, last region first, with what they stand for.
    pub fn run(&self, plane: &mut [f32], width: usize, splits: &[Region]) {
        let mut scratch = vec![0.0; plane.len()];
        for &region in splits.iter().rev() {
            self.join_across(plane, width, region, &mut scratch);
            self.join_down(&scratch, plane, width, region);
        }
    }

    /// The stored coefficient, and its sign, that mirroring puts at `index` of a band whose
    /// signal has `len` samples.
    fn mirror(&self, band: usize, index: isize, len: usize) -> (usize, f32) {
        if !self.even_length {
            let period = 2 * len - 2;
            let sample = (2 * index + band as isize).rem_euclid(period as isize) as usize;
            return (sample.min(period - sample) / 2, 1.0);
        }
        let index = index.rem_euclid(len as isize) as usize;
        let opposite = len - 1 - index;
        match band {
            LOW => (index.min(opposite), 1.0),
            _ if index == opposite => (0, 0.0),
            _ => (index.min(opposite), if index < opposite { 1.0 } else { -1.0 }),
        }
    }

    fn join_across(&self, plane: &[f32], width: usize, region: Region, out: &mut [f32]) {
        let (len, pairs) = (region.x.len, region.x.len.div_ceil(2));
        let bands = <[_; 2]>::from(region.x.low_and_high());
        // One line holds both bands, each with mirrored margins.
        let padded = pairs + 2 * self.reach;
        let origin =
            |band: usize, index: isize| (band * padded + self.reach).wrapping_add_signed(index);
        let mut margins = Vec::new();
        for band in [LOW, HIGH] {
            let reach = self.reach as isize;
            for index in (-reach..0).chain(bands[band].len() as isize..pairs as isize + reach) {
                let (source, sign) = self.mirror(band, index, len);
                margins.push((origin(band, index), bands[band].start + source, sign));
            }
        }
        let terms_by_phase = self.taps_by_phase.each_ref().map(|taps| {
            taps.iter().map(|tap| (origin(tap.band, tap.offset), tap.weight)).collect::<Vec<_>>()
        });
        let mut line = vec![0.0; 2 * padded];
        let (mut evens, mut odds) = (vec![0.0; pairs], vec![0.0; pairs]);
        for (y, out) in region.y.range().zip(out.chunks_exact_mut(len)) {
            let row = &plane[y * width..][region.x.range()];
            for (band, range) in bands.iter().enumerate() {
                line[origin(band, 0)..][..range.len()].copy_from_slice(&row[range.clone()]);
            }
            margins.iter().for_each(|&(to, from, sign)| line[to] = sign * row[from]);
            weighted_sum(&mut evens, &line, &terms_by_phase[0]);
            weighted_sum(&mut odds, &line, &terms_by_phase[1]);
            let (whole_pairs, last) = out.as_chunks_mut::<2>();
            for (pair, (&even, &odd)) in whole_pairs.iter_mut().zip(evens.iter().zip(&odds)) {
                *pair = [even, odd];
            }
            last.fill(evens[pairs - 1]);
        }
    }

    fn join_down(&self, rows: &[f32], plane: &mut [f32], width: usize, region: Region) {
        let bands = <[_; 2]>::from(region.y.low_and_high());
        let mut terms = Vec::new();
        for (sample, y) in region.y.range().enumerate() {
            terms.clear();
            terms.extend(self.taps_by_phase[sample % 2].iter().map(|tap| {
                let index = (sample / 2) as isize + tap.offset;
                let (source, sign) = self.mirror(tap.band, index, region.y.len);
                ((bands[tap.band].start + source) * region.x.len, sign * tap.weight)
            }));
            weighted_sum(&mut plane[y * width..][region.x.range()], rows, &terms);
        }
    }
}

/// `out[i] = Σ weight × source[start + i]` over `terms` of `(start, weight)`.
#[multiversion(targets("x86_64+avx2"))]
fn weighted_sum(out: &mut [f32], source: &[f32], terms: &[(usize, f32)]) {
    let Some(last_chunk) = out.len().checked_sub(LANES) else {
        for (i, out) in out.iter_mut().enumerate() {
            *out = terms.iter().map(|&(start, weight)| weight * source[start + i]).sum();
        }
        return;
    };
    for chunk in (0..out.len()).step_by(LANES) {
        // The last chunk overlaps the one before it, which spares a scalar tail.
        let chunk = chunk.min(last_chunk);
        let mut sums = [0.0; LANES];
        for &(start, weight) in terms {
            let values = &source[start + chunk..][..LANES];
            for lane in 0..LANES {
                sums[lane] += weight * values[lane];
            }
        }
        out[chunk..][..LANES].copy_from_slice(&sums);
    }
}
