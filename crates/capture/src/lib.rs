//! From a camera to a template, in the browser.
//!
//! The decisions ([`plan`], [`guidance`], [`burst`], [`lens`]) are pure and tested natively. `browser` is
//! the shell around them on the main thread, and `worker` runs the pipeline off it.

pub mod burst;
pub mod guidance;
pub mod lens;
pub mod parameters;
pub mod plan;
mod problem;

#[cfg(target_arch = "wasm32")]
pub mod browser;
#[cfg(target_arch = "wasm32")]
pub mod headless;
#[cfg(target_arch = "wasm32")]
pub mod js;
#[cfg(target_arch = "wasm32")]
pub mod protocol;
#[cfg(target_arch = "wasm32")]
pub mod worker;

pub use problem::Problem;
