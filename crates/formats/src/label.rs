use hoverprint_template::FingerPosition::{self, *};

use crate::{CM_PER_INCH, FormatError};

/// Which finger was taken, and how, in the codes that ISO 19794 and ANSI/NIST-ITL share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// 0 is unknown, 1 to 10 the fingers, 11 and 12 plain thumbs, 13 to 15 slaps.
    pub position: u8,
    /// 0 and 1 are live plain and rolled, 2 and 3 inked, 4 to 7 latent, 24 contactless.
    pub impression: u8,
}

impl Label {
    pub const LIVE_PLAIN: u8 = 0;
    pub const CONTACTLESS: u8 = 24;

    pub fn is_latent(self) -> bool {
        (4..=7).contains(&self.impression)
    }

    /// The fingers that the position stands for, from left to right in the image.
    pub fn fingers(self) -> Vec<FingerPosition> {
        match self.position {
            11 => vec![RightThumb],
            12 => vec![LeftThumb],
            13 => vec![RightIndex, RightMiddle, RightRing, RightLittle],
            14 => vec![LeftLittle, LeftRing, LeftMiddle, LeftIndex],
            15 => vec![LeftThumb, RightThumb],
            code => vec![FingerPosition::from_code(code).unwrap_or(Unknown)],
        }
    }
}

/// Pixels an inch, from a record's scale unit (1 for inches, 2 for centimetres) and sampling rates.
pub(crate) fn ppi(unit: u8, across: u16, down: u16) -> Result<Option<f32>, FormatError> {
    if across.abs_diff(down) > across / 50 {
        return Err(FormatError::Unsupported("an image whose pixels are not square".into()));
    }
    let ppi = match unit {
        1 => f32::from(across),
        2 => (f32::from(across) * CM_PER_INCH).round(),
        _ => 0.0,
    };
    Ok((ppi > 0.0).then_some(ppi))
}
