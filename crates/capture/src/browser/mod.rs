//! The main thread's side: the camera, the worker's handle, and the loop that joins them.

mod camera;
mod camera_error;
mod engine;
mod frames;
mod viewfinder;

pub use camera::{Camera, Controls, Zoom};
pub use engine::Engine;
pub use viewfinder::{Capture, Glimpse, Viewfinder};
