//! ANSI/NIST-ITL transactions in the traditional encoding (`.an2`, `.eft`).

mod fields;
mod type9;
mod writer;

use bytes::Buf;

use self::fields::{DATA_FIELD, Fields};
pub use self::writer::write;
use crate::iso_header::take_sized;
use crate::print::Coding;
use crate::{CM_PER_INCH, FormatError, Label, Record, STANDARD_PPI, StoredPrint, label};

/// The position of a fingertip or a whole finger's joints; field 14 then names the finger.
const JOINT_IMAGE: u8 = 19;

const CONTROL_NUMBER: u16 = 9;
const DOMAIN: u16 = 13;
/// Type 2 is each domain's own. These fields are those of North America's, which is the default.
const DEFAULT_DOMAIN: &str = "NORAM";
const FEDERAL_NUMBER: u16 = 14;
const STATE_NUMBER: u16 = 15;
const NAME: u16 = 18;

pub(crate) fn is_transaction(bytes: &[u8]) -> bool {
    bytes.starts_with(b"1.001:") || bytes.starts_with(b"1.01:")
}

pub(crate) fn read(mut rest: &[u8]) -> Result<Record<'_>, FormatError> {
    let header = Fields::take(&mut rest)?;
    let mut record = Record { subject: header.text(CONTROL_NUMBER), ..Record::default() };
    let knows_domain = header.text(DOMAIN).is_none_or(|domain| domain == DEFAULT_DOMAIN);
    for entry in fields::subfields(header.require(3)?).skip(1) {
        let record_type: u8 = fields::number(entry[0])?;
        let mut skip = || {
            let name = format!("type {record_type} ({})", type_name(record_type));
            if !record.skipped.contains(&name) {
                record.skipped.push(name);
            }
        };
        if (3..=8).contains(&record_type) {
            let body = take_sized(&mut rest)?;
            match record_type {
                4 => record.prints.push(fixed_image(body, &header)?),
                _ => skip(),
            }
            continue;
        }
        let fields = Fields::take(&mut rest)?;
        match record_type {
            2 if knows_domain => {
                skip();
                let number = fields.text(FEDERAL_NUMBER).or(fields.text(STATE_NUMBER));
                record.subject = number.or(record.subject);
                record.name = fields.text(NAME).or(record.name);
            }
            9 => match type9::read(&fields)? {
                Some(view) => record.views.push(view),
                None => skip(),
            },
            // An amputated finger has a record and no image.
            13 | 14 if fields.get(DATA_FIELD).is_some() => {
                record.prints.push(tagged_image(&fields)?)
            }
            _ => skip(),
        }
    }
    Ok(record)
}

/// Type 4, after its length.
fn fixed_image<'a>(mut body: &'a [u8], header: &Fields) -> Result<StoredPrint<'a>, FormatError> {
    let (_designation, impression) = (body.try_get_u8()?, body.try_get_u8()?);
    let position = crate::error::take(&mut body, 6)?[0];
    let at_native_resolution = body.try_get_u8()? != 0;
    let stated =
        header.number::<f32>(12).ok().filter(|&per_mm| at_native_resolution && per_mm > 0.0);
    let ppi = stated.map_or(STANDARD_PPI, |per_mm| (per_mm * 10.0 * CM_PER_INCH).round());
    let (width, height) = (body.try_get_u16()?, body.try_get_u16()?);
    let coding = match body.try_get_u8()? {
        0 => Coding::Raw { width, height, bits: 8 },
        _ => Coding::Compressed,
    };
    Ok(StoredPrint { label: Label { position, impression }, ppi: Some(ppi), coding, data: body })
}

/// Types 13 and 14.
fn tagged_image<'a>(fields: &Fields<'a>) -> Result<StoredPrint<'a>, FormatError> {
    let position = match fields.number(13)? {
        JOINT_IMAGE => fields.number(14).unwrap_or(0),
        position => position,
    };
    let coding = match fields.require(11)? {
        b"NONE" => Coding::Raw {
            width: fields.number(6)?,
            height: fields.number(7)?,
            bits: fields.number(12)?,
        },
        _ => Coding::Compressed,
    };
    Ok(StoredPrint {
        label: Label { position, impression: fields.number(3)? },
        ppi: label::ppi(fields.number(8)?, fields.number(9)?, fields.number(10)?)?,
        coding,
        data: fields.require(DATA_FIELD)?,
    })
}

fn type_name(record_type: u8) -> &'static str {
    match record_type {
        2 => "descriptive text",
        3 => "low-resolution grey print",
        5 => "low-resolution binary print",
        6 => "binary print",
        7 | 16 => "user-defined image",
        8 => "signature",
        9 => "minutiae in a vendor's own fields",
        10 => "face or body photo",
        11 => "voice",
        12 => "dental data",
        13 | 14 => "finger without an image",
        15 => "palm print",
        17 => "iris",
        18 => "DNA",
        19 => "sole print",
        _ => "other data",
    }
}
