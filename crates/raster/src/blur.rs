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
    let (width, radius) = (plane.width, taps.len() - 1);
    let row = |y: usize| &plane.values[y.min(plane.height - 1) * width..][..width];
    let mut result = Plane::filled(width, plane.height, 0.0);
    let mut padded = vec![0.0; width + 2 * radius];
    for (y, target) in result.values.chunks_exact_mut(width).enumerate() {
        let vertical = |offset| (row(y.saturating_sub(offset)), row(y + offset));
        sum_taps(&mut padded[radius..][..width], taps, vertical);
        let (first, last) = (padded[radius], padded[radius + width - 1]);
        padded[..radius].fill(first);
        padded[radius + width..].fill(last);
        let horizontal = |offset| (&padded[radius - offset..], &padded[radius + offset..]);
        sum_taps(target, taps, horizontal);
    }
    result
}

/// Works on whole rows, which the compiler turns into SIMD on every target.
#[inline(always)]
fn sum_taps<'a>(target: &mut [f32], taps: &[f32], rows: impl Fn(usize) -> (&'a [f32], &'a [f32])) {
    target.iter_mut().zip(rows(0).0).for_each(|(sum, value)| *sum = taps[0] * value);
    for (offset, tap) in taps.iter().enumerate().skip(1) {
        let (before, after) = rows(offset);
        for ((sum, before), after) in target.iter_mut().zip(before).zip(after) {
            *sum += tap * (before + after);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn blurring_agrees_with_a_plain_two_dimensional_sum() {
        let plane = Plane::from_fn(37, 9, |point| (point.x * 1.7 + point.y * point.y).sin());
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
