//! Latents and partial prints. `docs/latents.md` is their manual.

mod files;
pub mod ranking;
pub mod register;
pub mod search;

pub use files::{LatentArguments, LatentFiles, holds_latent_template};
