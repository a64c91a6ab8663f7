//! Registers a latent or a part of a print on a full one, without minutiae, after
//! "Latent Fingerprint Registration via Matching Densely Sampled Points".
//!
//! Each image is described once, as a [`Latent`] or a [`Print`]. A [`Registrar`] takes any two.
//!
//! ```
//! use hoverprint_extract::{CpuInference, Picture};
//! use hoverprint_register::{Against, Latent, Print, Registrar};
//! # use hoverprint_template::FingerPosition::RightIndex;
//! # let scan = hoverprint_simulate::Person::new(1).scan(RightIndex, 1);
//! # let piece = image::imageops::rotate90(&*image::imageops::crop_imm(&scan, 100, 150, 200, 200));
//!
//! let inference = CpuInference::bundled();
//! let (piece, scan) = (Picture::new(piece.into())?, Picture::new(scan.into())?);
//! let latent = Latent::describe(&inference, &piece, 500.0, None, Against::Images)?;
//! let print = Print::describe(&inference, &scan, 500.0)?;
//! let found = Registrar::new(&inference).register(&latent, &print)?;
//! assert!(found.is_some_and(|found| found.registered));
//! # Ok::<(), hoverprint_register::RegisterError>(())
//! ```

mod codec;
mod error;
mod evidence;
mod graph;
pub mod grid;
mod latent;
mod mesh;
mod overlap;
mod overlay;
mod pairs;
pub mod parameters;
pub mod patch;
mod print;
mod registrar;
mod registration;
mod ridges;
mod sheet;
mod spline;
pub mod trunk;
mod view;
mod warp;

pub use error::RegisterError;
pub use latent::{Against, Latent, LatentTemplate};
pub use print::{Print, Reference};
pub use registrar::Registrar;
pub use registration::{Correspondence, Registration};
pub use spline::Spline;
