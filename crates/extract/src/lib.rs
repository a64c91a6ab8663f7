//! From a photo or a scanner print to a template, by the stages of Grosz, Engelsma and Jain,
//! "C2CL: Contact to Contactless Fingerprint Matching". [`extract`] runs them all.
//!
//! ```
//! use hoverprint_extract::{CpuInference, Options, Picture, extract};
//! # use hoverprint_template::FingerPosition::RightIndex;
//! # let photo = hoverprint_simulate::Person::new(1).photo(RightIndex, 1);
//!
//! let inference = CpuInference::bundled();
//! let picture = Picture::new(photo.into())?;
//! let template = pollster::block_on(extract(&inference, &picture, &Options::default(), &mut ()))?;
//! assert_eq!(template.fingers.len(), 1);
//! # Ok::<(), hoverprint_extract::ExtractError>(())
//! ```

pub mod align;
mod cpu;
#[cfg(feature = "decode")]
mod decode;
pub mod describe;
pub mod embed;
pub mod enhance;
mod error;
mod hand;
mod inference;
mod known_answers;
#[cfg(feature = "decode")]
mod palette_tiff;
pub mod parameters;
mod picture;
mod pipeline;
mod polarity;
mod quality;
pub mod segment;
pub mod spline;
mod trace;
pub mod unwarp;

use hoverprint_template::DescriptorSpace;

pub use cpu::CpuInference;
pub use error::{ExtractError, Flaw};
pub use inference::{Inference, InferenceError, Maps, Network, cell_at, cell_centre};
pub use known_answers::{check_answers, check_known_answers};
pub use picture::Picture;
pub use pipeline::{Options, extract, extract_share, find_fingertips};
pub use segment::Fingertip;
pub use trace::{Stage, Trace};

/// The space of the shipped describer and embedder: a checksum of their weights.
pub const DESCRIPTOR_SPACE: DescriptorSpace =
    DescriptorSpace(u32::from_le_bytes(*include_bytes!("../../../models/descriptor-space.bin")));
