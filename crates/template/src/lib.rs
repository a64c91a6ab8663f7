//! The template: all that is kept of a finger, and all that leaves the browser.
//!
//! Coordinates are pixels of the *canvas*: the print upright, in a scanner's handedness, scaled to
//! a ridge period of [`RIDGE_PERIOD_PX`], with x to the right and y down.

mod codec;
mod error;
pub mod limits;
mod position;

use serde::{Deserialize, Serialize};

pub use codec::{FORMAT_VERSION, MAGIC};
pub use error::TemplateError;
pub use position::FingerPosition;

/// Mean distance between ridges on the canvas.
pub const RIDGE_PERIOD_PX: f32 = 6.0;
/// The canvas's resolution for a finger of average ridge spacing.
pub const NOMINAL_CANVAS_PPI: f32 = 333.0;
/// Distance between the centres of dense cells.
pub const CELL_PX: usize = 8;
/// The highest weight of a cell and the highest confidence of a minutia.
pub const FULL_WEIGHT: u8 = 15;

/// The fingers found in one image or record.
#[derive(Clone, PartialEq)]
pub struct Template {
    pub kind: Kind,
    pub space: DescriptorSpace,
    pub fingers: Vec<Finger>,
}

/// Shows no features, so that a template cannot reach a log through `{:?}`.
impl std::fmt::Debug for Template {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Template({:?}, {} fingers)", self.kind, self.fingers.len())
    }
}

/// How the finger was imaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Photo,
    Contact,
}

/// Names the weights that made the descriptors. Descriptors of two spaces cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DescriptorSpace(pub u32);

impl DescriptorSpace {
    /// For templates that hold only minutiae, such as imported ISO records.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, PartialEq)]
pub struct Finger {
    pub position: FingerPosition,
    /// From 0 to 100.
    pub quality: u8,
    /// The canvas's true resolution, where the source had one.
    pub canvas_ppi: Option<std::num::NonZeroU16>,
    pub minutiae: Vec<Minutia>,
    /// Absent exactly when the template's space is [`DescriptorSpace::NONE`].
    pub descriptors: Option<Descriptors>,
}

/// A ridge ending or bifurcation. A photo's lighting swaps the two, so the type is not kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Minutia {
    pub x_px: u16,
    pub y_px: u16,
    /// In 256ths of a turn from +x towards +y, pointing to the side that has one more ridge.
    pub direction: u8,
    /// From 1 to [`FULL_WEIGHT`].
    pub confidence: u8,
}

impl Minutia {
    pub fn direction_rad(self) -> f32 {
        f32::from(self.direction) * std::f32::consts::TAU / 256.0
    }
}

#[derive(Clone, PartialEq)]
pub struct Descriptors {
    pub embedding: Embedding,
    /// In row-major order, each grid position at most once.
    pub cells: Vec<Cell>,
}

/// The signs of DeepPrint's 512 dimensions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Embedding(pub [u64; 8]);

impl Embedding {
    pub const BITS: u32 = 512;

    #[inline]
    pub fn distance(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a ^ b).count_ones()).sum()
    }
}

/// The ridges around one grid position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub column: u8,
    pub row: u8,
    /// How far the descriptor can be trusted, from 1 to [`FULL_WEIGHT`].
    pub weight: u8,
    /// The signs of 64 dimensions.
    pub descriptor: u64,
}
