//! Evens out contrast, and makes ridges dark as a scanner does.

use hoverprint_raster::{Plane, mix, split};
use hoverprint_template::Kind;

use crate::parameters::{CLAHE_CLIP, CLAHE_TILE_PX};

const BINS: usize = 64;

/// CLAHE, inversion of a photo, and a local standardisation that removes the shading that CLAHE's
/// clip limit leaves. The result has about unit spread, for the networks.
pub fn enhance(levels: &Plane, kind: Kind) -> Plane {
    // In a photo the valleys lie in shadow; on a scanner the ridges are dark.
    let sign = if kind == Kind::Photo { -1.0 } else { 1.0 };
    clahe(levels).standardised(2.2, 4.0, 0.8).map(|value| sign * value)
}

/// What the networks get when enhancement is switched off.
pub fn unenhanced(levels: &Plane) -> Plane {
    let mean = levels.mean();
    let spread = levels.map(|level| (level - mean).powi(2)).mean().sqrt();
    levels.map(|level| (level - mean) / (spread + 2.0))
}

/// Contrast-limited adaptive histogram equalisation. It interpolates within bins, because a
/// photo's ridges may differ by less than one grey level.
fn clahe(levels: &Plane) -> Plane {
    let places = levels.map(|level| level * (BINS as f32 / 256.0));
    let bins = places.map(|place| split(place, BINS as f32 - 0.5).0);
    let (columns, rows) =
        (levels.width.div_ceil(CLAHE_TILE_PX), levels.height.div_ceil(CLAHE_TILE_PX));
    let mut histograms = Plane::filled(columns, rows, [0_u16; BINS]);
    for (y, row) in bins.values.chunks_exact(levels.width).enumerate() {
        for (column, tile) in row.chunks(CLAHE_TILE_PX).enumerate() {
            let histogram = &mut histograms[(column, y / CLAHE_TILE_PX)];
            tile.iter().for_each(|&bin| histogram[bin as usize % BINS] += 1);
        }
    }
    let curves = histograms.map(tone_curve);

    let tile_at = |pixel: usize| ((pixel as f32 + 0.5) / CLAHE_TILE_PX as f32 - 0.5).max(0.0);
    let across: Vec<_> = (0..levels.width).map(tile_at).collect();
    let mut result = Plane::filled(levels.width, levels.height, 0.0);
    // One curve in each row, so that a level's tone is a sample of this.
    let mut row_curves = Plane::filled(BINS + 1, columns.max(2), 0.0);
    for (y, row) in result.values.chunks_exact_mut(levels.width).enumerate() {
        let (above, down) = (tile_at(y) as usize, tile_at(y).fract());
        for (column, curve) in
            row_curves.values.as_chunks_mut::<{ BINS + 1 }>().0.iter_mut().enumerate()
        {
            let [above, below] =
                [above, above + 1].map(|y| &curves[(column.min(columns - 1), y.min(rows - 1))]);
            *curve = std::array::from_fn(|bin| mix(above[bin], below[bin], down));
        }
        row_curves.sample_each([&places.values[y * levels.width..], &across], row);
    }
    result
}

/// The output level at each bin's edge.
fn tone_curve(histogram: [u16; BINS]) -> [f32; BINS + 1] {
    let total: f32 = histogram.iter().map(|&count| f32::from(count)).sum();
    let clipped = histogram.map(|count| (f32::from(count) / total).min(CLAHE_CLIP / BINS as f32));
    let spread = (1.0 - clipped.iter().sum::<f32>()) / BINS as f32;
    let mut curve = [0.0; BINS + 1];
    for (bin, share) in clipped.into_iter().enumerate() {
        curve[bin + 1] = curve[bin] + 255.0 * (share + spread);
    }
    curve
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faint_ridges_on_a_slope_come_out_with_unit_spread_and_inverted() {
        let ridge = |x: f32| (x * std::f32::consts::TAU / 6.0).sin();
        let photo = Plane::from_fn(96, 96, |point| 60.0 + point.y + 1.5 * ridge(point.x));
        let enhanced = enhance(&photo, Kind::Photo);
        let agreement =
            Plane::from_fn(64, 64, |at| enhanced.sample(at + 16.0) * ridge(at.x + 16.0));
        assert!((-0.75..-0.6).contains(&agreement.mean()), "{}", agreement.mean());
    }
}
