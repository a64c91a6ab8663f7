use std::f32::consts::TAU;

use glam::Vec2;

/// The seeded source of every random choice.
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// An independent stream for each `branch` of one seed.
    pub fn branch(seed: u64, branch: u64) -> Self {
        Self::new(Self::new(seed).seed() ^ Self::new(!branch).seed())
    }

    pub fn seed(&mut self) -> u64 {
        self.0.u64(..)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u32(..count as u32) as usize
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.f32() < probability
    }

    pub fn sign(&mut self) -> f32 {
        if self.0.bool() { 1.0 } else { -1.0 }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    /// Uniform in the logarithm, for scales and gains.
    pub fn log_between(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// Up to `high` with the given probability, else zero.
    pub fn sometimes(&mut self, probability: f32, high: f32) -> f32 {
        if self.chance(probability) { self.between(0.0, high) } else { 0.0 }
    }

    /// Nearly Gaussian, and never beyond 3.5 deviations.
    #[inline]
    pub fn normal(&mut self, deviation: f32) -> f32 {
        let bits = self.seed();
        let sum: u32 = [0, 16, 32, 48].map(|shift| u32::from((bits >> shift) as u16)).iter().sum();
        (sum as f32 / 65535.0 - 2.0) * 3f32.sqrt() * deviation
    }

    pub fn normal_2d(&mut self, deviation: f32) -> Vec2 {
        Vec2::new(self.normal(deviation), self.normal(deviation))
    }

    pub fn angle(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    /// A point between the origin and `corner`.
    pub fn within(&mut self, corner: Vec2) -> Vec2 {
        Vec2::new(self.0.f32(), self.0.f32()) * corner
    }
}
