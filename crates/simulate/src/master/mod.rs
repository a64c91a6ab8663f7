//! Master prints: a finger's ridges and minutiae, in skin coordinates.

mod flow;
mod gabor;
mod minutiae;
mod scanned;

use glam::Vec2;
use hoverprint_raster::Plane;
use serde::{Deserialize, Serialize};

pub use flow::{Flow, Pattern};
pub use minutiae::TrueMinutia;
pub use scanned::Scan;

use crate::Dice;

pub(crate) const WIDTH_PX: usize = 320;
pub(crate) const HEIGHT_PX: usize = 448;
/// Where the skin's origin lies in a master's planes.
pub(crate) const ORIGIN: Vec2 = Vec2::new(WIDTH_PX as f32 / 2.0, HEIGHT_PX as f32 / 2.0);
/// The stored value of a ridge's crest.
const CREST: f32 = 100.0;

#[derive(Serialize, Deserialize)]
pub struct Master {
    ridges: Plane<i8>,
    pub flow: Flow,
    pub minutiae: Vec<TrueMinutia>,
    /// The real print that the ridges were traced from, if any.
    pub scan: Option<Scan>,
    /// Decides the finger's shape and lasting creases.
    pub anatomy_seed: u64,
}

impl Master {
    pub fn random(dice: &mut Dice) -> Self {
        let pattern = Pattern::random(dice);
        let anatomy_seed = dice.seed();
        Self::grow(Flow::of_pattern(pattern, dice), anatomy_seed, dice)
    }

    /// The hardest impostor: the same flow, shape and creases, with other minutiae.
    pub fn twin(&self, dice: &mut Dice) -> Self {
        Self::grow(self.flow.clone(), self.anatomy_seed, dice)
    }

    pub fn grow(flow: Flow, anatomy_seed: u64, dice: &mut Dice) -> Self {
        let seeds = gabor::scatter_seeds(dice);
        let filters = gabor::Filters::following(&flow, 1.0, dice);
        Self::from_field(&filters, filters.grow(seeds, |_| {}), flow, anatomy_seed)
    }

    fn from_field(filters: &gabor::Filters, field: Plane, flow: Flow, anatomy_seed: u64) -> Self {
        let minutiae = minutiae::find(filters, &field);
        let ridges = field.map(|height| (height * CREST) as i8);
        Self { ridges, flow, minutiae, scan: None, anatomy_seed }
    }

    /// About 1 on a crest and -1 in a valley. Below the master, the ridges repeat as in a mirror.
    #[inline]
    pub fn ridge_at(&self, skin: Vec2) -> f32 {
        let edge = ORIGIN.y - 2.0;
        let folded = Vec2::new(skin.x, edge - (edge - skin.y).abs());
        self.ridges.sample(folded + ORIGIN) * (1.0 / CREST)
    }

    /// How far the ridges and minutiae here are known, from 0 to 1.
    pub fn certainty_at(&self, skin: Vec2) -> f32 {
        let inside = (ORIGIN - skin.abs()).min_element() > 8.0;
        let traced = self.scan.as_ref().map_or(1.0, |scan| scan.clarity_at(skin));
        if inside { traced } else { 0.0 }
    }
}
