//! ISO/IEC 19794-4 finger image records: reads the 2005 and 2011 editions, writes the latter.

use std::collections::HashSet;

use bytes::{Buf, BufMut};

use crate::error::take;
use crate::iso_header::{open_representation, take_sized, unknown_capture};
use crate::print::Coding;
use crate::{FormatError, Label, Print, STANDARD_PPI, StoredPrint, label, wsq};

pub(crate) const MAGIC: &[u8] = b"FIR\0";
const VERSION_2005: &[u8] = b"010\0";
const VERSION_2011: &[u8] = b"020\0";
const HEADER_BYTES: usize = 16;
const PIXELS_AN_INCH: u8 = 1;
const WSQ: u8 = 2;

pub(crate) fn read(bytes: &[u8]) -> Result<Vec<StoredPrint<'_>>, FormatError> {
    let mut rest = &bytes[MAGIC.len()..];
    match take(&mut rest, 4)? {
        VERSION_2005 => read_2005(rest),
        VERSION_2011 => read_2011(rest),
        other => {
            Err(FormatError::Unsupported(format!("ISO 19794-4 version {}", other.escape_ascii())))
        }
    }
}

fn read_2005(mut rest: &[u8]) -> Result<Vec<StoredPrint<'_>>, FormatError> {
    let _length_device_and_level = take(&mut rest, 10)?;
    let _fingers = rest.try_get_u8()?;
    let sampling = Sampling::parse(&mut rest)?;
    let _reserved = rest.try_get_u16()?;
    let mut prints = Vec::new();
    // The header counts fingers, and each may have several views.
    while !rest.is_empty() {
        let mut body = take_sized(&mut rest)?;
        let position = body.try_get_u8()?;
        let _views_and_quality = take(&mut body, 3)?;
        let label = Label { position, impression: body.try_get_u8()? };
        let coding = sampling.coding(&mut body)?;
        let _reserved = body.try_get_u8()?;
        prints.push(StoredPrint { label, ppi: sampling.ppi, coding, data: body });
    }
    Ok(prints)
}

fn read_2011(mut rest: &[u8]) -> Result<Vec<StoredPrint<'_>>, FormatError> {
    let _length = rest.try_get_u32()?;
    let (count, certified) = (rest.try_get_u16()?, rest.try_get_u8()? != 0);
    let _positions = rest.try_get_u8()?;
    let prints = (0..count).map(|_| {
        let (_quality, mut body) = open_representation(&mut rest, certified)?;
        let (position, _view) = (body.try_get_u8()?, body.try_get_u8()?);
        let sampling = Sampling::parse(&mut body)?;
        let label = Label { position, impression: body.try_get_u8()? };
        let coding = sampling.coding(&mut body)?;
        let length = body.try_get_u32()? as usize;
        Ok(StoredPrint { label, ppi: sampling.ppi, coding, data: take(&mut body, length)? })
    });
    prints.collect()
}

/// Eleven bytes that both editions have, in different places.
struct Sampling {
    ppi: Option<f32>,
    bits: u8,
    compression: u8,
}

impl Sampling {
    fn parse(rest: &mut &[u8]) -> Result<Self, FormatError> {
        let (unit, _scanner_rates) = (rest.try_get_u8()?, rest.try_get_u32()?);
        let ppi = label::ppi(unit, rest.try_get_u16()?, rest.try_get_u16()?)?;
        Ok(Self { ppi, bits: rest.try_get_u8()?, compression: rest.try_get_u8()? })
    }

    /// Reads the width and the height.
    fn coding(&self, rest: &mut &[u8]) -> Result<Coding, FormatError> {
        let (width, height) = (rest.try_get_u16()?, rest.try_get_u16()?);
        let raw = Coding::Raw { width, height, bits: self.bits };
        Ok(if self.compression < WSQ { raw } else { Coding::Compressed })
    }
}

/// A record of the 2011 edition, with each image as WSQ.
pub fn write(prints: &[Print]) -> Result<Vec<u8>, FormatError> {
    let mut representations = Vec::new();
    for (index, print) in prints.iter().enumerate() {
        let data = wsq::encode(&print.image, print.ppi)?;
        let Label { position, impression } = print.label;
        let view = prints[..index].iter().filter(|other| other.label.position == position).count();
        let mut body = unknown_capture();
        body.extend([position, view as u8, PIXELS_AN_INCH]);
        (0..4).for_each(|_| body.put_u16(print.ppi.unwrap_or(STANDARD_PPI).round() as u16));
        body.extend([8, WSQ, impression]);
        body.put_u16(print.image.width() as u16);
        body.put_u16(print.image.height() as u16);
        body.put_u32(data.len() as u32);
        body.extend(data);
        representations.put_u32(4 + body.len() as u32);
        representations.extend(body);
    }
    let positions: HashSet<_> = prints.iter().map(|print| print.label.position).collect();
    let mut bytes = [MAGIC, VERSION_2011].concat();
    bytes.put_u32((HEADER_BYTES + representations.len()) as u32);
    bytes.put_u16(prints.len() as u16);
    bytes.extend([0, positions.len() as u8]);
    bytes.extend(representations);
    Ok(bytes)
}
