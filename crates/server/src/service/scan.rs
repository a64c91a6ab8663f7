//! Templates from the image files that a backend sends.

use hoverprint_extract::{ExtractError, Options};
use hoverprint_template::{FingerPosition, Kind, Template};
use serde::Deserialize;
use utoipa::ToSchema;

use super::Service;
use crate::problem::{Code, Problem, Result};
use crate::values::Base64;

/// A PNG, JPEG, TIFF, BMP, WebP, WSQ, ISO 19794, ANSI 378 or ANSI/NIST file. It is not kept.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Image {
    data: Base64,
    /// Such as `right-index`, for an image of one finger.
    #[schema(value_type = Option<String>)]
    position: Option<FingerPosition>,
    /// `photo` or `contact`. By default the pixels decide.
    #[schema(value_type = Option<String>)]
    kind: Option<Kind>,
    /// A scanner's resolution, where the file does not state it.
    ppi: Option<f32>,
}

impl From<ExtractError> for Problem {
    fn from(error: ExtractError) -> Self {
        match error {
            ExtractError::Inference(_) => Self::internal(error),
            _ if error.is_refusal() => Code::PoorImage.because(error),
            _ => Code::InvalidImage.because(error),
        }
    }
}

impl Service {
    pub fn extract(&self, image: &Image) -> Result<Template> {
        let options = Options { kind: image.kind, ppi: image.ppi, ..Options::default() };
        let mut template =
            self.models.extractor().template_with(&image.data.0, &options, &mut ())?;
        match (image.position, &mut template.fingers[..]) {
            (None, _) => {}
            (Some(position), [finger]) => finger.position = position,
            (Some(_), fingers) => {
                let detail = format!("one position was given for {} fingers", fingers.len());
                return Err(Code::WrongFingers.because(detail));
            }
        }
        Ok(template)
    }
}
