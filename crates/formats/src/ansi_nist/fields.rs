//! Tagged records: `type.field:value`, with fields, subfields and items between separators.

use std::str::FromStr;

use crate::FormatError::{self, Damaged};
use crate::error::take;

pub const END_OF_RECORD: u8 = 0x1c;
pub const END_OF_FIELD: u8 = 0x1d;
pub const END_OF_SUBFIELD: u8 = 0x1e;
pub const END_OF_ITEM: u8 = 0x1f;
/// The image comes last, and may hold any byte.
pub const DATA_FIELD: u16 = 999;

pub struct Fields<'a>(Vec<(u16, &'a [u8])>);

impl<'a> Fields<'a> {
    /// Splits one record off `rest`, by the length in its first field.
    pub fn take(rest: &mut &'a [u8]) -> Result<Self, FormatError> {
        let (_, after_tag) = split_tag(rest)?;
        let digits = after_tag.iter().position(|byte| !byte.is_ascii_digit());
        let length = number(&after_tag[..digits.ok_or(FormatError::Truncated)?])?;
        let record = take(rest, length)?.strip_suffix(&[END_OF_RECORD]);
        let mut body = record.ok_or(Damaged("a record does not end where its length says"))?;
        let mut fields = Vec::new();
        while !body.is_empty() {
            let (field, value) = split_tag(body)?;
            let end = value.iter().position(|&byte| byte == END_OF_FIELD);
            let end = end.filter(|_| field != DATA_FIELD).unwrap_or(value.len());
            fields.push((field, &value[..end]));
            body = value.get(end + 1..).unwrap_or_default();
        }
        Ok(Self(fields))
    }

    pub fn get(&self, field: u16) -> Option<&'a [u8]> {
        self.0.iter().find(|&&(number, _)| number == field).map(|&(_, value)| value)
    }

    pub fn require(&self, field: u16) -> Result<&'a [u8], FormatError> {
        self.get(field).ok_or(Damaged("a record lacks a mandatory field"))
    }

    /// The first item of a field, as a number.
    pub fn number<T: FromStr>(&self, field: u16) -> Result<T, FormatError> {
        number(first_item(self.require(field)?))
    }

    /// The first item of a field, unless it is blank or not UTF-8.
    pub fn text(&self, field: u16) -> Option<String> {
        let text = str::from_utf8(first_item(self.get(field)?)).ok()?.trim();
        (!text.is_empty()).then(|| text.to_owned())
    }
}

fn first_item(value: &[u8]) -> &[u8] {
    let mut items = value.split(|&byte| byte == END_OF_SUBFIELD || byte == END_OF_ITEM);
    items.next().unwrap_or_default()
}

/// Each subfield's items.
pub fn subfields(value: &[u8]) -> impl Iterator<Item = Vec<&[u8]>> {
    let subfields = value.split(|&byte| byte == END_OF_SUBFIELD);
    subfields.map(|subfield| subfield.split(|&byte| byte == END_OF_ITEM).collect())
}

pub fn number<T: FromStr>(digits: &[u8]) -> Result<T, FormatError> {
    let number = str::from_utf8(digits).ok().and_then(|text| text.trim().parse().ok());
    number.ok_or(Damaged("a field that needs a number holds something else"))
}

/// The field's number, and all that follows its colon.
fn split_tag(bytes: &[u8]) -> Result<(u16, &[u8]), FormatError> {
    let colon = bytes.iter().position(|&byte| byte == b':').ok_or(FormatError::Truncated)?;
    let dot = bytes[..colon].iter().position(|&byte| byte == b'.');
    let dot = dot.ok_or(Damaged("a field has no tag"))?;
    Ok((number(&bytes[dot + 1..colon])?, &bytes[colon + 1..]))
}
