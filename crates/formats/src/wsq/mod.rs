//! Wavelet Scalar Quantization, the FBI's compression for grey prints (IAFIS-IC-0110).

mod analysis;
mod decoder;
mod encoder;
mod huffman;
mod huffman_writer;
mod segments;
mod subbands;
mod synthesis;

pub use decoder::{decode, ppi};
pub use encoder::encode;

/// Below this, the five levels of the wavelet transform leave subbands empty.
const MIN_SIDE_PX: usize = 32;

/// Whether the bytes start as a WSQ file does.
pub fn is_wsq(bytes: &[u8]) -> bool {
    bytes.starts_with(&segments::START_OF_IMAGE.to_be_bytes())
}

fn check_size(width: usize, height: usize) -> Result<(), crate::FormatError> {
    crate::error::check_size(width, height)?;
    if width.min(height) < MIN_SIDE_PX || width.max(height) > usize::from(u16::MAX) {
        return Err(crate::FormatError::Unsupported(format!("WSQ of {width}×{height} pixels")));
    }
    Ok(())
}
