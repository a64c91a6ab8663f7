//! Minutiae records of ISO/IEC 19794-2 and ANSI INCITS 378, and their way to and from a template.

mod reader;
mod writer;

use std::num::NonZeroU16;

use hoverprint_template::{
    FULL_WEIGHT, Finger, FingerPosition, Minutia, NOMINAL_CANVAS_PPI, limits,
};

pub(crate) use reader::read;
pub use writer::write;

use crate::{CM_PER_INCH, Label};

pub(crate) const MAGIC: &[u8] = b"FMR\0";
const VERSION_20: &[u8] = b" 20\0";
/// Every [`View`] is held at this resolution, which is how the standards spell 500 ppi.
pub const PIXELS_A_CM: f32 = 197.0;
/// A finger's quality where its record states none.
const UNSTATED_QUALITY: u8 = 50;
/// Left clear around the outermost minutiae when the image's size is unknown.
const MARGIN_PX: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// ISO/IEC 19794-2; written as the 2005 edition.
    Iso,
    /// ANSI INCITS 378; written as the 2004 edition.
    Ansi,
}

impl Standard {
    fn degrees_a_step(self) -> f32 {
        match self {
            Self::Iso => 360.0 / 256.0,
            Self::Ansi => 2.0,
        }
    }
}

/// The minutiae of one impression, at [`PIXELS_A_CM`], with x to the right and y down.
#[derive(Clone, PartialEq)]
pub struct View {
    pub label: Label,
    /// Zero where the record does not state the image's size.
    pub size_px: [f32; 2],
    /// From 0 to 100.
    pub quality: Option<u8>,
    pub minutiae: Vec<Point>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub x_px: f32,
    pub y_px: f32,
    /// Anticlockwise as seen, from +x, along an ending's ridge or between a bifurcation's branches.
    pub angle_deg: f32,
    /// 1 is an ending, 2 a bifurcation, 0 either.
    pub kind: u8,
    /// From 1 to 100.
    pub quality: Option<u8>,
}

impl View {
    /// A finger without a true resolution, as from a photo, is taken to have average ridges.
    pub fn from_finger(finger: &Finger, impression: u8) -> Self {
        let canvas_ppi = finger.canvas_ppi.map_or(NOMINAL_CANVAS_PPI, |ppi| ppi.get().into());
        let scale = PIXELS_A_CM * CM_PER_INCH / canvas_ppi;
        let minutiae = finger.minutiae.iter().map(|minutia| Point {
            x_px: f32::from(minutia.x_px) * scale,
            y_px: f32::from(minutia.y_px) * scale,
            angle_deg: (-minutia.direction_rad().to_degrees()).rem_euclid(360.0),
            kind: 0,
            quality: Some((u32::from(minutia.confidence) * 100 / u32::from(FULL_WEIGHT)) as u8),
        });
        let label = Label { position: finger.position.code(), impression };
        Self {
            label,
            size_px: [0.0; 2],
            quality: Some(finger.quality),
            minutiae: minutiae.collect(),
        }
    }

    /// `None` if no minutia lies on the canvas. Past a template's limit, the best are kept.
    pub fn to_finger(&self) -> Option<Finger> {
        let scale = NOMINAL_CANVAS_PPI / (PIXELS_A_CM * CM_PER_INCH);
        let on_canvas = self.minutiae.iter().map(|point| Minutia {
            x_px: (point.x_px * scale).round() as u16,
            y_px: (point.y_px * scale).round() as u16,
            direction: (-point.angle_deg * 256.0 / 360.0).round() as i32 as u8,
            confidence: point.quality.map_or(FULL_WEIGHT, |quality| {
                (u32::from(quality) * u32::from(FULL_WEIGHT)).div_ceil(100) as u8
            }),
        });
        let mut minutiae: Vec<_> = on_canvas
            .filter(|minutia| minutia.x_px.max(minutia.y_px) < limits::MAX_CANVAS_PX)
            .collect();
        minutiae.sort_by_key(|minutia| std::cmp::Reverse(minutia.confidence));
        minutiae.truncate(limits::MAX_MINUTIAE);
        let position = match self.label.fingers()[..] {
            [position] => position,
            _ => FingerPosition::Unknown,
        };
        (!minutiae.is_empty()).then(|| Finger {
            position,
            quality: self.quality.unwrap_or(UNSTATED_QUALITY),
            canvas_ppi: NonZeroU16::new(NOMINAL_CANVAS_PPI as u16),
            minutiae,
            descriptors: None,
        })
    }

    /// The stated size, or more where the minutiae need it.
    fn extent_px(&self) -> [f32; 2] {
        let margin = if self.size_px == [0.0; 2] { MARGIN_PX } else { 1.0 };
        self.minutiae.iter().fold(self.size_px, |[width, height], point| {
            [width.max(point.x_px + margin), height.max(point.y_px + margin)]
        })
    }
}

/// Zero and the codes above 100 mean that no quality was reported.
pub(crate) fn stated_quality(code: u8) -> Option<u8> {
    (1..=100).contains(&code).then_some(code)
}
