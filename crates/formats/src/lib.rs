//! The files of existing fingerprint databases: WSQ, ISO 19794, ANSI 378 and ANSI/NIST-ITL.

mod error;
pub mod wsq;

pub use error::FormatError;

/// The largest image that a file may hold. A full palm at 1000 ppi has 44 million pixels.
pub const MAX_PIXELS: usize = 50_000_000;
