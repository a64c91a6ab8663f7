use crate::Plane;

impl Plane {
    /// A separable Gaussian blur. The border repeats outwards.
    pub fn blurred(&self, sigma_px: f32) -> Self {
        let radius = (2.3 * sigma_px + 0.5) as usize;
        if radius == 0 {
            return self.clone();
        }
        let bell = |offset: usize| (-0.5 * (offset as f32 / sigma_px).powi(2)).exp();
        let total = 2.0 * (0..=radius).map(bell).sum::<f32>() - 1.0;
        let taps: Vec<f32> = (0..=radius).map(|offset| bell(offset) / total).collect();

        filtered(self, &taps)
    }

    /// Removes what is coarser than `mean_sigma_px`, and divides the rest by its local spread.
    /// `floor` keeps flat areas from being amplified without bound.
    pub fn standardised(&self, mean_sigma_px: f32, spread_sigma_px: f32, floor: f32) -> Self {
        let detail = self.zip(&self.blurred(mean_sigma_px), |value, mean| value - mean);
        let variance = detail.map(|value| value * value).blurred(spread_sigma_px);
        detail.zip(&variance, |value, variance| value / (variance + floor * floor).sqrt())
    }
}

/// `taps` run from the middle outwards.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn filtered(plane: &Plane, taps: &[f32]) -> Plane {
    match plane.width {
        32.. => filtered_in_runs::<32>(plane, taps),
        16.. => filtered_in_runs::<16>(plane, taps),
        _ => filtered_in_runs::<1>(plane, taps),
    }
}

#[inline(always)]
fn filtered_in_runs<const RUN: usize>(plane: &Plane, taps: &[f32]) -> Plane {
    let (width, radius) = (plane.width, taps.len() - 1);
    let mut result = Plane::filled(width, plane.height, 0.0);
    let mut padded = vec![0.0; width + 2 * radius];
    let across: Vec<_> = (0..=radius).map(|offset| [radius - offset, radius + offset]).collect();
    let mut down = across.clone();
    for (y, target) in result.values.chunks_exact_mut(width).enumerate() {
        for (offset, starts) in down.iter_mut().enumerate() {
            *starts =
                [y.saturating_sub(offset) * width, (y + offset).min(plane.height - 1) * width];
        }
        sum_taps::<RUN>(&mut padded[radius..][..width], taps, &plane.values, &down);
        let (first, last) = (padded[radius], padded[radius + width - 1]);
        padded[..radius].fill(first);
        padded[radius + width..].fill(last);
        sum_taps::<RUN>(target, taps, &padded, &across);
    }
    result
}

/// Each tap weighs the two rows of `source` at its `starts`. A run's sums stay in SIMD registers.
#[inline(always)]
fn sum_taps<const RUN: usize>(
    target: &mut [f32],
    taps: &[f32],
    source: &[f32],
    starts: &[[usize; 2]],
) {
    for at in (0..target.len()).step_by(RUN) {
        // The last run overlaps the one before.
        let at = at.min(target.len() - RUN);
        let run = |start: usize| &source[start + at..start + at + RUN];
        let mut sums = [0.0; RUN];
        sums.iter_mut().zip(run(starts[0][0])).for_each(|(sum, value)| *sum = taps[0] * value);
        for (tap, &[before, after]) in taps[1..].iter().zip(&starts[1..]) {
            for ((sum, before), after) in sums.iter_mut().zip(run(before)).zip(run(after)) {
                *sum += tap * (before + after);
            }
        }
        target[at..at + RUN].copy_from_slice(&sums);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn blurring_agrees_with_a_plain_two_dimensional_sum() {
        [5, 21, 37].into_iter().for_each(assert_plain_at_width);
    }

    fn assert_plain_at_width(width: usize) {
        let plane = Plane::from_fn(width, 9, |point| (point.x * 1.7 + point.y * point.y).sin());
        for (point, blurred) in plane.blurred(2.0).pixels() {
            let (mut sum, mut total) = (0.0, 0.0);
            for (x, y) in (-5..=5).flat_map(|x| (-5..=5).map(move |y| (x, y))) {
                let offset = Vec2::new(x as f32, y as f32);
                let weight = (-offset.length_squared() / 8.0).exp();
                sum += weight * plane.sample(point + offset);
                total += weight;
            }
            assert!((blurred - sum / total).abs() < 2e-3);
        }
    }
}
