//! Type 9: minutiae, in one of the field blocks that different agencies use.

use super::fields::{Fields, number, subfields};
use crate::FormatError::{self, Damaged};
use crate::minutiae::{PIXELS_A_CM, Point, View, stated_quality};
use crate::{CM_PER_INCH, Label, STANDARD_PPI, label};

/// All blocks but M1 measure in hundredths of a millimetre.
const PIXELS_A_UNIT: f32 = PIXELS_A_CM / 1000.0;

/// `None` if the record has none of the known blocks.
pub fn read(fields: &Fields) -> Result<Option<View>, FormatError> {
    let (position_field, minutiae) = if let Some(list) = fields.get(137) {
        (134, m1(fields, list)?)
    } else if let Some(list) = fields.get(23) {
        (14, packed(list)?)
    } else if let Some(list) = fields.get(12) {
        (6, from_bottom_left(packed(list)?))
    } else {
        return Ok(None);
    };
    let label = Label { position: fields.number(position_field)?, impression: fields.number(3)? };
    let quality = fields.number(135).ok().and_then(stated_quality);
    Ok(Some(View { label, size_px: [0.0; 2], quality, minutiae }))
}

/// The block that follows ANSI 378: index, x, y, angle, kind and quality.
fn m1(fields: &Fields, list: &[u8]) -> Result<Vec<Point>, FormatError> {
    let ppi = label::ppi(fields.number(130)?, fields.number(131)?, fields.number(132)?)?;
    let scale = (PIXELS_A_CM * CM_PER_INCH).round() / ppi.unwrap_or(STANDARD_PPI);
    let points = subfields(list).map(|items| {
        let [_, x, y, angle, kind, quality, ..] = items[..] else {
            return Err(Damaged("a minutia lacks a value"));
        };
        Ok(Point {
            x_px: f32::from(number::<u16>(x)?) * scale,
            y_px: f32::from(number::<u16>(y)?) * scale,
            angle_deg: f32::from(number::<u8>(angle)?) * 2.0,
            kind: number::<u8>(kind)? % 3,
            quality: stated_quality(number(quality)?),
        })
    });
    points.collect()
}

/// The FBI's block and the original one: index, `XXXXYYYYTTT`, quality and kind.
fn packed(list: &[u8]) -> Result<Vec<Point>, FormatError> {
    let points = subfields(list).map(|items| {
        let place = items.get(1).filter(|place| place.len() == 11);
        let place = place.ok_or(Damaged("a minutia's place is not eleven digits"))?;
        let value = |digits| number::<u16>(digits).map(f32::from);
        Ok(Point {
            x_px: value(&place[..4])? * PIXELS_A_UNIT,
            y_px: value(&place[4..8])? * PIXELS_A_UNIT,
            angle_deg: value(&place[8..])?,
            kind: match items.get(3).copied() {
                Some(b"A") => 1,
                Some(b"B") => 2,
                _ => 0,
            },
            quality: None,
        })
    });
    points.collect()
}

/// The original block has y upwards, and its angles point the opposite way. It does not state the
/// image's height, so the topmost minutia becomes the top.
fn from_bottom_left(mut points: Vec<Point>) -> Vec<Point> {
    let top = points.iter().map(|point| point.y_px).fold(0.0, f32::max);
    for point in &mut points {
        point.y_px = top - point.y_px;
        point.angle_deg = (point.angle_deg + 180.0) % 360.0;
    }
    points
}
