use bytes::BufMut;

use super::{MAGIC, PIXELS_A_CM, Standard, UNSTATED_QUALITY, VERSION_20, View};
use crate::{FormatError, Label};

const MAX_COORDINATE_PX: f32 = 16383.0;
/// The registered product owner "unknown", with no product type.
const UNKNOWN_PRODUCT: [u8; 4] = [0x01, 0x03, 0, 0];
/// What fits the two-byte length of an ANSI record, at 255 minutiae a view.
const MAX_VIEWS: usize = 40;

/// A record of ISO/IEC 19794-2:2005 or of ANSI INCITS 378-2004.
pub fn write(views: &[View], standard: Standard) -> Result<Vec<u8>, FormatError> {
    let extents = views.iter().map(View::extent_px);
    let size = extents.fold([0.0_f32; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
    let too_many = views.len() > MAX_VIEWS || views.iter().any(|view| view.minutiae.len() > 255);
    if too_many || size[0].max(size[1]) > MAX_COORDINATE_PX {
        let limits = format!("a record of over {MAX_VIEWS} views, 255 minutiae a view, or 83 cm");
        return Err(FormatError::Unsupported(limits));
    }
    let mut body = vec![0; 2];
    for value in [size[0], size[1], PIXELS_A_CM, PIXELS_A_CM] {
        body.put_u16(value.round() as u16);
    }
    body.extend([views.len() as u8, 0]);
    for (index, view) in views.iter().enumerate() {
        let earlier = views[..index].iter().filter(|other| position(other) == position(view));
        put_view(&mut body, view, earlier.count() as u8, standard);
    }

    let mut bytes = [MAGIC, VERSION_20].concat();
    match standard {
        Standard::Iso => bytes.put_u32((bytes.len() + 4 + body.len()) as u32),
        Standard::Ansi => {
            bytes.put_u16((bytes.len() + 2 + UNKNOWN_PRODUCT.len() + body.len()) as u16);
            bytes.extend(UNKNOWN_PRODUCT);
        }
    }
    bytes.extend(body);
    Ok(bytes)
}

/// These editions know the ten fingers, and no slaps.
fn position(view: &View) -> u8 {
    match view.label.fingers()[..] {
        [finger] => finger.code(),
        _ => 0,
    }
}

fn put_view(body: &mut Vec<u8>, view: &View, number: u8, standard: Standard) {
    // Four bits have no room for the contactless code.
    let impression = Some(view.label.impression).filter(|&code| code < 16);
    body.extend([position(view), number << 4 | impression.unwrap_or(Label::LIVE_PLAIN)]);
    body.extend([view.quality.unwrap_or(UNSTATED_QUALITY), view.minutiae.len() as u8]);
    let steps_a_turn = (360.0 / standard.degrees_a_step()) as u32;
    for point in &view.minutiae {
        body.put_u16(u16::from(point.kind) << 14 | point.x_px.round() as u16);
        body.put_u16(point.y_px.round() as u16);
        let steps = (point.angle_deg / standard.degrees_a_step()).round() as u32;
        body.extend([(steps % steps_a_turn) as u8, point.quality.unwrap_or(0)]);
    }
    body.put_u16(0);
}
