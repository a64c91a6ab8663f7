//! Seeded synthetic fingers with ground truth.
//!
//! A [`Master`] is a finger's ridges, laid flat in *skin coordinates*: pixels at the canvas's ridge
//! period, in a scanner's handedness, with the origin in the middle of the pad and the tip at
//! negative y. An [`Impression`] presses it on a scanner and a [`Scene`] holds it before a camera;
//! both tell which piece of skin any pixel shows. A [`Latent`] turns any print into a mark on a
//! surface. [`Person`] is the short way to finished images.
//!
//! Wherever a `severity` is asked for, 0 is a careful capture and 1 the worst worth training on.

mod contact;
mod creases;
mod dice;
mod latent;
pub mod master;
mod noise;
mod person;
pub mod photo;

pub use contact::Impression;
pub use dice::Dice;
pub use latent::Latent;
pub use master::Master;
pub use noise::Noise;
pub use person::{Hand, Person, empty_scene};
pub use photo::Scene;
