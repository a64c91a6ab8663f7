use crate::{FORMAT_VERSION, limits};

/// Why bytes are not a template, or a template cannot be written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TemplateError {
    #[error("not a Hoverprint template")]
    NotATemplate,
    #[error("the template has format version {0}; this release reads version {FORMAT_VERSION}")]
    UnknownVersion(u8),
    #[error("the template has {0} bytes; the limit is {max}", max = limits::MAX_BYTES)]
    TooLarge(usize),
    #[error("the template is cut short")]
    Truncated,
    #[error("the template is damaged: its checksum does not match")]
    Damaged,
    #[error("the template is invalid: {0}")]
    Invalid(&'static str),
}

impl From<bytes::TryGetError> for TemplateError {
    fn from(_: bytes::TryGetError) -> Self {
        Self::Truncated
    }
}
