//! The gallery store and the HTTP API.
//!
//! A request passes from `http` (credentials, limits, JSON) to `service` (the rules that need the
//! gallery) to `store` (queries and encryption) to `database` (SQLite or PostgreSQL). `session`,
//! `handoff`, `evidence`, `decision`, `sketch`, `index` and `stars` are plain functions over plain
//! data.

pub mod admin;
pub mod command;
mod copy;
mod data;
mod database;
mod decision;
mod evidence;
mod handoff;
mod http;
mod https;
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
mod stars;
mod store;
mod tls;
mod values;

pub use data::DataArguments;
pub use decision::{Decision, Reason};
pub use index::{Codes, Index};
pub use local::LocalGallery;
pub use parameters::DEFAULT_RETENTION_DAYS;
pub use parameters::{DEFAULT_ERROR_RATE, SHORTLIST_LENGTH};
pub use problem::{Code, Problem};
pub use service::{EnrolOptions, Enrolled, IfExists};
pub use tls::tls_provider;
pub use values::Time;
