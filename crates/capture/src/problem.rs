use hoverprint_template::TemplateError;
use serde::{Deserialize, Serialize};

/// Why something failed. The page finds the remedy, in the person's language, by the code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Stable, such as `camera-denied` or `no-finger`.
    pub code: String,
    /// The cause, in English, for a developer.
    pub detail: String,
}

impl Problem {
    pub fn new(code: &str, detail: impl std::fmt::Display) -> Self {
        Self { code: code.to_owned(), detail: detail.to_string() }
    }
}

impl From<TemplateError> for Problem {
    fn from(error: TemplateError) -> Self {
        Self::new("invalid-template", error)
    }
}
