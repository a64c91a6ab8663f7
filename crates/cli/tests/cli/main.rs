//! The `hoverprint` binary, used as a script would use it.

mod bad_input;
mod convert;
mod evaluate;
#[cfg(feature = "serve")]
mod import;
mod latent;
mod matching;
mod ordinary_files;
mod real_data;
mod real_data_accuracy;
#[cfg(feature = "serve")]
mod serve;
mod support;
