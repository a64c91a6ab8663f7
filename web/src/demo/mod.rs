//! The demo: enrol, verify and identify, against `serve --demo` or a gallery in the browser.

mod actions;
mod gallery;
mod inspector;
mod local;
mod page;
mod remote;

pub use page::page;
