use crate::MAX_PIXELS;

/// Why a file cannot be read or written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("the file is cut short")]
    Truncated,
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    #[error("the image has {width}×{height} pixels; the limit is {} million", MAX_PIXELS / 1_000_000)]
    TooLarge { width: usize, height: usize },
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("not a WSQ, ISO 19794, ANSI 378 or ANSI/NIST file")]
    UnknownFormat,
    /// Lists what the file holds instead.
    #[error("the file holds no fingerprint that can be read{}", only(.0))]
    NoFingerprint(Vec<String>),
}

fn only(skipped: &[String]) -> String {
    if skipped.is_empty() { String::new() } else { format!(", only: {}", skipped.join(", ")) }
}

impl From<bytes::TryGetError> for FormatError {
    fn from(_: bytes::TryGetError) -> Self {
        Self::Truncated
    }
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), FormatError> {
    if holds { Ok(()) } else { Err(FormatError::Damaged(otherwise)) }
}

/// Refuses a size before anything is allocated for it.
pub(crate) fn check_size(width: usize, height: usize) -> Result<(), FormatError> {
    if width.saturating_mul(height) > MAX_PIXELS {
        return Err(FormatError::TooLarge { width, height });
    }
    require(width > 0 && height > 0, "an image has no pixels")
}

/// Splits the next `count` bytes off `rest`.
pub(crate) fn take<'a>(rest: &mut &'a [u8], count: usize) -> Result<&'a [u8], FormatError> {
    rest.split_off(..count).ok_or(FormatError::Truncated)
}
