//! The gallery store and the HTTP API.
//!
//! A request passes from `http` (credentials, limits, JSON) to `service` (the rules that need the
//! gallery) to `store` (SQL and encryption). `session`, `evidence`, `decision`, `sketch` and
//! `index` are plain functions over plain data.

pub mod admin;
pub mod command;
mod data;
mod decision;
mod evidence;
mod http;
mod index;
mod local;
mod metrics;
mod models;
mod parameters;
mod problem;
mod secret;
mod service;
mod session;
mod sketch;
mod store;
mod values;

pub use data::DataArguments;
pub use decision::{Decision, Reason};
pub use local::LocalGallery;
pub use problem::{Code, Problem};
pub use service::{EnrolOptions, Enrolled, IfExists};
pub use values::Time;
