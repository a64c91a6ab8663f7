use crate::InferenceError;
use crate::parameters::{MAX_PIXELS, MIN_SIDE_PX, PPI_RANGE};

/// Why a picture gave no template.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ExtractError {
    #[error("not a PNG, JPEG, TIFF, BMP, WebP or WSQ image")]
    UnknownFormat,
    #[error("HEIC and AVIF images cannot be read; save the photo as JPEG")]
    Heif,
    #[error("the image is cut short")]
    Truncated,
    #[error("the image cannot be read: {0}")]
    Unreadable(String),
    #[error("the image is too small: {0}×{1} pixels, where each side needs {MIN_SIDE_PX}")]
    TooSmall(u32, u32),
    #[error("the image is too large: {0}×{1} pixels, where the limit is {max} million", max = MAX_PIXELS / 1_000_000)]
    TooLarge(u32, u32),
    #[error("{0} ppi is not between {min} and {max}", min = PPI_RANGE.start(), max = PPI_RANGE.end())]
    Resolution(f32),
    #[error("the image is blank: it shows no finger")]
    Blank,
    #[error("no finger was found")]
    NoFinger,
    #[error("no fingerprint with clear ridges was found")]
    NoPrint,
    #[error(transparent)]
    Poor(#[from] Flaw),
    #[error(transparent)]
    Inference(#[from] InferenceError),
}

/// Why a photographed finger would not match.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("the ridges are blurred; hold still, where the camera can focus")]
    Blurred,
    #[error("the finger is too dark; add light")]
    Dark,
    #[error("glare hides the ridges; use less light")]
    Glare,
    #[error("the finger is too far away for its ridges to show; move closer")]
    TooFar,
    #[error("the fingertip is cut off; move it into the frame")]
    CutOff,
}

impl ExtractError {
    /// A name for the cause that programs can rely on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::UnknownFormat | Self::Heif => "unknown-format",
            Self::Truncated => "truncated",
            Self::Unreadable(_) => "unreadable",
            Self::TooSmall(..) => "too-small",
            Self::TooLarge(..) => "too-large",
            Self::Resolution(_) => "bad-resolution",
            Self::Blank | Self::NoFinger => "no-finger",
            Self::NoPrint => "no-print",
            Self::Poor(Flaw::Blurred) => "blurred",
            Self::Poor(Flaw::Dark) => "dark",
            Self::Poor(Flaw::Glare) => "glare",
            Self::Poor(Flaw::TooFar) => "too-far",
            Self::Poor(Flaw::CutOff) => "cut-off",
            Self::Inference(_) => "inference-failed",
        }
    }

    /// Whether the file was a proper image, and another capture may do.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Blank | Self::NoFinger | Self::NoPrint | Self::Poor(_))
    }
}
