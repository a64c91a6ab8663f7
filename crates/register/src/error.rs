use hoverprint_extract::ExtractError;
use hoverprint_template::NOMINAL_CANVAS_PPI;

use crate::parameters::MAX_SHEET_PX;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum RegisterError {
    #[error(
        "the image is {0:.1} inches long, where the limit is {max:.0}; crop it, or give its true ppi",
        max = MAX_SHEET_PX / NOMINAL_CANVAS_PPI
    )]
    TooLong(f32),
    #[error("the mask has {}×{} pixels and the latent {}×{}", .mask.x, .mask.y, .latent.x, .latent.y)]
    MaskSize { mask: glam::Vec2, latent: glam::Vec2 },
    #[error("the mask is black all over; paint the latent's area white")]
    EmptyMask,
    #[error("a latent is matched by dense points, and this holds only minutiae")]
    OnlyMinutiae,
    #[error("the template was made with other weights; extract it again from its image")]
    OtherSpace,
    #[error(transparent)]
    Extract(#[from] ExtractError),
}
