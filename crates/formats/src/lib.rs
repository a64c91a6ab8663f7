//! The files of existing fingerprint databases: WSQ, ISO 19794, ANSI 378 and ANSI/NIST-ITL.
//!
//! [`Record::read`] opens any of them, and [`Record::template`] makes one template of its fingers.
//! Each format's module has the writer.

pub mod ansi_nist;
mod error;
mod iso_header;
pub mod iso_image;
mod label;
pub mod minutiae;
mod print;
mod record;
mod slap;
pub mod wsq;

pub use error::FormatError;
pub use label::Label;
pub use print::{Print, StoredPrint};
pub use record::Record;

/// The largest image that a file may hold. A full palm at 1000 ppi has 44 million pixels.
pub const MAX_PIXELS: usize = 50_000_000;
/// The resolution of nearly all scanner prints, assumed where a file states none.
pub const STANDARD_PPI: f32 = 500.0;

const CM_PER_INCH: f32 = 2.54;
