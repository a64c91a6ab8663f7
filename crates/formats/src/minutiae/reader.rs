use bytes::Buf;

use super::{MAGIC, PIXELS_A_CM, Point, Standard, VERSION_20, View, stated_quality};
use crate::error::{require, take};
use crate::iso_header::open_representation;
use crate::{FormatError, Label};

const COORDINATE_MASK: u16 = 0x3fff;

/// Reads from after the version. Returns the length that the header states, and the views.
type Layout = fn(&mut &[u8]) -> Result<(usize, Vec<View>), FormatError>;

/// ISO and ANSI use the same signature and version numbers for different layouts. Under a wrong
/// one, the stated length or the count of views makes no sense.
pub fn read(bytes: &[u8]) -> Result<Vec<View>, FormatError> {
    let mut body = &bytes[MAGIC.len()..];
    let layouts: &[Layout] = match take(&mut body, 4)? {
        VERSION_20 | b"020\0" => &[iso_2005, ansi_2004],
        b"030\0" | b"035\0" => &[iso_2011, ansi_2009::<3>, ansi_2009::<2>],
        other => {
            let version = other.escape_ascii();
            return Err(FormatError::Unsupported(format!(
                "a minutiae record of version {version}"
            )));
        }
    };
    let fitting = layouts.iter().find_map(|layout| {
        let (stated, views) = layout(&mut { body }).ok()?;
        (stated <= bytes.len() && !views.is_empty()).then_some(views)
    });
    fitting.ok_or_else(|| {
        let stated = match body.try_get_u16() {
            Ok(0) => body.try_get_u16(),
            short => short,
        };
        match stated {
            Ok(stated) if usize::from(stated) <= bytes.len() => {
                FormatError::Damaged("its minutiae do not fit any ISO or ANSI layout")
            }
            _ => FormatError::Truncated,
        }
    })
}

fn iso_2005(rest: &mut &[u8]) -> Result<(usize, Vec<View>), FormatError> {
    Ok((rest.try_get_u32()? as usize, views_of_one_size(rest, Standard::Iso)?))
}

fn ansi_2004(rest: &mut &[u8]) -> Result<(usize, Vec<View>), FormatError> {
    let length = match rest.try_get_u16()? {
        0 => rest.try_get_u32()? as usize,
        short => short.into(),
    };
    let _product = rest.try_get_u32()?;
    Ok((length, views_of_one_size(rest, Standard::Ansi)?))
}

fn views_of_one_size(rest: &mut &[u8], standard: Standard) -> Result<Vec<View>, FormatError> {
    let _equipment = rest.try_get_u16()?;
    let (size, resolution) = (get_pair(rest)?, get_pair(rest)?);
    let (count, _reserved) = (rest.try_get_u8()?, rest.try_get_u8()?);
    let views = (0..count).map(|_| {
        let label = Label { position: rest.try_get_u8()?, impression: rest.try_get_u8()? & 0xf };
        let quality = Some(rest.try_get_u8()?);
        ViewHeader { standard, label, quality, size, resolution, rated: true }.read_minutiae(rest)
    });
    views.collect()
}

/// The equipment field has three bytes in the standard and two in its 2007 draft.
fn ansi_2009<const EQUIPMENT_BYTES: usize>(
    rest: &mut &[u8],
) -> Result<(usize, Vec<View>), FormatError> {
    let length = rest.try_get_u32()? as usize;
    let _product_and_equipment = take(rest, 4 + EQUIPMENT_BYTES)?;
    let (count, _reserved) = (rest.try_get_u8()?, rest.try_get_u8()?);
    let views = (0..count).map(|_| {
        let (position, _view) = (rest.try_get_u8()?, rest.try_get_u8()?);
        let label = Label { position, impression: rest.try_get_u8()? };
        let (quality, _algorithm) = (Some(rest.try_get_u8()?), rest.try_get_u32()?);
        let (size, resolution) = (get_pair(rest)?, get_pair(rest)?);
        let standard = Standard::Ansi;
        ViewHeader { standard, label, quality, size, resolution, rated: true }.read_minutiae(rest)
    });
    Ok((length, views.collect::<Result<_, _>>()?))
}

fn iso_2011(rest: &mut &[u8]) -> Result<(usize, Vec<View>), FormatError> {
    let length = rest.try_get_u32()? as usize;
    let (count, certified) = (rest.try_get_u16()?, rest.try_get_u8()? != 0);
    let views = (0..count).map(|_| {
        let (quality, mut body) = open_representation(rest, certified)?;
        let body = &mut body;
        let (position, _view) = (body.try_get_u8()?, body.try_get_u8()?);
        let resolution = get_pair(body)?;
        let label = Label { position, impression: body.try_get_u8()? };
        let size = get_pair(body)?;
        let rated = body.try_get_u8()? >> 4 == 6;
        let standard = Standard::Iso;
        ViewHeader { standard, label, quality, size, resolution, rated }.read_minutiae(body)
    });
    Ok((length, views.collect::<Result<_, _>>()?))
}

fn get_pair(rest: &mut &[u8]) -> Result<[u16; 2], FormatError> {
    Ok([rest.try_get_u16()?, rest.try_get_u16()?])
}

struct ViewHeader {
    standard: Standard,
    label: Label,
    quality: Option<u8>,
    size: [u16; 2],
    /// Pixels a centimetre.
    resolution: [u16; 2],
    /// Whether each minutia has a quality byte.
    rated: bool,
}

impl ViewHeader {
    /// Reads the count and the minutiae, and passes over the extended data.
    fn read_minutiae(self, rest: &mut &[u8]) -> Result<View, FormatError> {
        require(!self.resolution.contains(&0), "a resolution of zero")?;
        let scale = self.resolution.map(|resolution| PIXELS_A_CM / f32::from(resolution));
        let minutiae = (0..rest.try_get_u8()?).map(|_| {
            let [x, y] = get_pair(rest)?;
            Ok(Point {
                x_px: f32::from(x & COORDINATE_MASK) * scale[0],
                y_px: f32::from(y & COORDINATE_MASK) * scale[1],
                kind: (x >> 14) as u8 % 3,
                angle_deg: f32::from(rest.try_get_u8()?) * self.standard.degrees_a_step(),
                quality: if self.rated { stated_quality(rest.try_get_u8()?) } else { None },
            })
        });
        let minutiae = minutiae.collect::<Result<_, FormatError>>()?;
        let extended = rest.try_get_u16()?;
        // NIST's own records misstate the last view's extended data.
        rest.advance(rest.len().min(extended.into()));
        Ok(View {
            label: self.label,
            size_px: [0, 1].map(|axis| f32::from(self.size[axis]) * scale[axis]),
            quality: self.quality.and_then(stated_quality),
            minutiae,
        })
    }
}
